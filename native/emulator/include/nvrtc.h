// NVRTC. Glider builds the source for the emulator, and the "PTX" or "cubin" is a note of where the result
// is.
#pragma once

#include "glider/abi.h"

enum nvrtcResult { NVRTC_SUCCESS, NVRTC_ERROR_INVALID_PROGRAM = 4, NVRTC_ERROR_COMPILATION = 6 };
using nvrtcProgram = struct _nvrtcProgram*;

GLIDER_EMU_API const char* nvrtcGetErrorString(nvrtcResult result);
GLIDER_EMU_API nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                                              int headerCount, const char* const* headers,
                                              const char* const* headerNames);
GLIDER_EMU_API nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount,
                                               const char* const* options);
GLIDER_EMU_API nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes);
GLIDER_EMU_API nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
GLIDER_EMU_API nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes);
GLIDER_EMU_API nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* image);
GLIDER_EMU_API nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);

#define nvrtcGetCUBINSize nvrtcGetPTXSize
#define nvrtcGetCUBIN nvrtcGetPTX
