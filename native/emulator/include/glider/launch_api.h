// The runtime calls that take a kernel. It must keep its type, so the rewriter drops a cast to void* in the
// call.
#pragma once

#include <utility>

#include "runtime_api.h"

// The launch that is being configured needs all its blocks to run at once. Fails if they cannot.
GLIDER_EMU_API cudaError_t glider_emu_cooperate();
// Why this host thread's last launch did not start, if it did not.
GLIDER_EMU_API cudaError_t glider_emu_launch_error();

namespace glider_emu {

template <class... Parameters, size_t... Indices>
GLIDER_EMU_INLINE void call_with(void (*kernel)(Parameters...), void** arguments,
                                 std::index_sequence<Indices...>) {
  kernel(*static_cast<Parameters*>(arguments[Indices])...);
}

}  // namespace glider_emu

template <class... Parameters>
GLIDER_EMU_INLINE cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                               void** arguments, size_t sharedBytes = 0,
                                               cudaStream_t = nullptr) {
  glider_emu::configure(grid, block, sharedBytes);
  glider_emu::call_with(kernel, arguments, std::index_sequence_for<Parameters...>());
  return glider_emu_launch_error();
}

template <class... Parameters>
GLIDER_EMU_INLINE cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid,
                                                          dim3 block, void** arguments,
                                                          size_t sharedBytes = 0, cudaStream_t = nullptr) {
  glider_emu::configure(grid, block, sharedBytes);
  if (const cudaError_t error = glider_emu_cooperate()) return error;
  glider_emu::call_with(kernel, arguments, std::index_sequence_for<Parameters...>());
  return glider_emu_launch_error();
}

// By threads and dynamic shared memory alone: the emulator has no registers to run out of.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int threads,
                                                          size_t sharedBytes) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  if (threads <= 0) return cudaErrorInvalidValue;
  *blocks = device.maxThreadsPerMultiProcessor / ((threads + warpSize - 1) / warpSize * warpSize);
  if (*blocks > device.maxBlocksPerMultiProcessor) *blocks = device.maxBlocksPerMultiProcessor;
  if (*blocks * sharedBytes > device.sharedMemPerMultiprocessor)
    *blocks = int(device.sharedMemPerMultiprocessor / sharedBytes);
  return cudaSuccess;
}

// Any kernel can have 256 threads a block, unless its __launch_bounds__ ask for fewer.
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel,
                                               size_t sharedBytes = 0, int mostThreads = 0) {
  int processors = 0;
  *threads = mostThreads > 0 && mostThreads < 256 ? mostThreads : 256;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads, sharedBytes);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  *blocks *= processors;
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel, cudaFuncCache) {
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel, cudaFuncAttribute attribute, int value) {
  int mostBytes = 0;
  cudaDeviceGetAttribute(&mostBytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  return attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value > mostBytes ? cudaErrorInvalidValue
                                                                                       : cudaSuccess;
}
