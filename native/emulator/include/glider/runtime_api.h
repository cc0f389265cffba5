// The part of the CUDA runtime API that the emulator has. Codes and flags have CUDA's values.
#pragma once

#include "kernel.h"

#define GLIDER_EMU_ERRORS(X)                                                         \
  X(cudaSuccess, 0, "no error")                                                      \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                    \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                   \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")              \
  X(cudaErrorMissingConfiguration, 52, "__global__ function call is not configured") \
  X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                    \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                           \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                  \
  X(cudaErrorNotReady, 600, "device not ready")                                      \
  X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")        \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                       \
  X(cudaErrorUnknown, 999, "unknown error")

enum cudaError {
#define GLIDER_ENUMERATOR(name, code, text) name = code,
  GLIDER_EMU_ERRORS(GLIDER_ENUMERATOR)
#undef GLIDER_ENUMERATOR
};

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};

using cudaError_t = cudaError;
using cudaStream_t = CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock, totalConstMem;
  int warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int major, minor, multiProcessorCount, maxThreadsPerMultiProcessor, regsPerBlock;
};

#define cudaMemAttachGlobal 1
#define cudaHostAllocDefault 0

GLIDER_EMU_API cudaError_t cudaGetLastError();
GLIDER_EMU_API cudaError_t cudaPeekAtLastError();
GLIDER_EMU_API const char* cudaGetErrorName(cudaError_t error);
GLIDER_EMU_API const char* cudaGetErrorString(cudaError_t error);

GLIDER_EMU_API cudaError_t cudaGetDeviceCount(int* count);
GLIDER_EMU_API cudaError_t cudaGetDevice(int* device);
GLIDER_EMU_API cudaError_t cudaSetDevice(int device);
GLIDER_EMU_API cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
GLIDER_EMU_API cudaError_t cudaDeviceSynchronize();
GLIDER_EMU_API cudaError_t cudaDeviceReset();

GLIDER_EMU_API cudaError_t cudaMalloc(void** memory, size_t bytes);
GLIDER_EMU_API cudaError_t cudaMallocManaged(void** memory, size_t bytes,
                                             unsigned flags = cudaMemAttachGlobal);
GLIDER_EMU_API cudaError_t cudaMallocHost(void** memory, size_t bytes);
GLIDER_EMU_API cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned flags);
GLIDER_EMU_API cudaError_t cudaFree(void* memory);
GLIDER_EMU_API cudaError_t cudaFreeHost(void* memory);
GLIDER_EMU_API cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
GLIDER_EMU_API cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                           cudaStream_t stream = nullptr);
GLIDER_EMU_API cudaError_t cudaMemset(void* memory, int value, size_t bytes);
GLIDER_EMU_API cudaError_t glider_emu_copy_symbol(bool toSymbol, void* symbol, size_t symbolBytes,
                                                  size_t offset, void* other, size_t bytes);

GLIDER_EMU_API cudaError_t cudaStreamCreate(cudaStream_t* stream);
GLIDER_EMU_API cudaError_t cudaStreamSynchronize(cudaStream_t stream);
GLIDER_EMU_API cudaError_t cudaStreamDestroy(cudaStream_t stream);
GLIDER_EMU_API cudaError_t cudaEventCreate(cudaEvent_t* event);
GLIDER_EMU_API cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
GLIDER_EMU_API cudaError_t cudaEventSynchronize(cudaEvent_t event);
GLIDER_EMU_API cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);
GLIDER_EMU_API cudaError_t cudaEventDestroy(cudaEvent_t event);

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaMalloc(T** memory, size_t bytes) {
  return cudaMalloc((void**)memory, bytes);
}

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaMallocManaged(T** memory, size_t bytes,
                                                unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void**)memory, bytes, flags);
}

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaMallocHost(T** memory, size_t bytes) {
  return cudaMallocHost((void**)memory, bytes);
}

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaHostAlloc(T** memory, size_t bytes, unsigned flags) {
  return cudaHostAlloc((void**)memory, bytes, flags);
}

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaMemcpyToSymbol(T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                                 cudaMemcpyKind = cudaMemcpyHostToDevice) {
  return glider_emu_copy_symbol(true, (void*)&symbol, sizeof symbol, offset, (void*)from, bytes);
}

template <class T>
GLIDER_EMU_INLINE cudaError_t cudaMemcpyFromSymbol(void* to, T& symbol, size_t bytes, size_t offset = 0,
                                                   cudaMemcpyKind = cudaMemcpyDeviceToHost) {
  return glider_emu_copy_symbol(false, (void*)&symbol, sizeof symbol, offset, to, bytes);
}
