// The runtime API's error state.
#pragma once

#include <string>

#include "glider/runtime_api.h"

namespace glider_emu {

// After a kernel faults, every later call fails with its error.
cudaError_t sticky_error();
void set_sticky_error(cudaError_t error);
void set_last_error(cudaError_t error);

// Records that `call` failed, for cudaGetLastError and for Glider, and returns `error`.
cudaError_t fail_call(const char* call, cudaError_t error, const void* site, const std::string& detail);

// Ends the program, because its host code needs a `feature` that the emulator lacks.
[[noreturn]] void refuse_call(const char* feature, const void* site);

}  // namespace glider_emu
