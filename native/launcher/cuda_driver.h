// The part of the CUDA driver API that Glider calls, declared here so that no toolkit is needed to build.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "library.h"

namespace glider::cuda {

using Result = int;
using Pointer = unsigned long long;

// Throws a DeviceError that names `call`, unless `result` is success.
void check(Result result, const char* call);

// For cuMemHostAlloc.
constexpr unsigned kDeviceMapped = 2;

// One driver function. Calling it checks its result; `unchecked` is for destructors and probes.
template <class... Parameters>
struct Call {
  Call(const Library& library, const char* name)
      : name(name), unchecked(library.require<Result (*)(Parameters...)>(name)) {}
  void operator()(Parameters... arguments) const { check(unchecked(arguments...), name); }

  const char* name;
  Result (*unchecked)(Parameters...);
};

// CUlaunchAttribute, whose value is a union of 64 bytes.
struct LaunchAttribute {
  int id;
  alignas(8) Dim3 value;
  char rest[52] = {};
};

// CUlaunchConfig
struct LaunchConfig {
  Dim3 grid, block;
  unsigned sharedBytes;
  void* stream;
  const LaunchAttribute* attributes;
  unsigned attributeCount;
};

struct Driver {
  const Library library;

  Call<unsigned> init{library, "cuInit"};
  Call<int*> version{library, "cuDriverGetVersion"};
  Call<Result, const char**> errorName{library, "cuGetErrorName"};
  Call<Result, const char**> errorText{library, "cuGetErrorString"};

  Call<int*> deviceCount{library, "cuDeviceGetCount"};
  Call<int*, int> device{library, "cuDeviceGet"};
  Call<char*, int, int> deviceName{library, "cuDeviceGetName"};
  Call<size_t*, int> deviceMemory{library, "cuDeviceTotalMem_v2"};
  Call<int*, int, int> deviceAttribute{library, "cuDeviceGetAttribute"};

  Call<void**, int> retainContext{library, "cuDevicePrimaryCtxRetain"};
  Call<int> releaseContext{library, "cuDevicePrimaryCtxRelease_v2"};
  Call<void*> setContext{library, "cuCtxSetCurrent"};
  Call<int, size_t> setLimit{library, "cuCtxSetLimit"};
  Call<> synchronize{library, "cuCtxSynchronize"};

  Call<void**, const void*> loadModule{library, "cuModuleLoadData"};
  Call<unsigned, int*, void**, void**> startLink{library, "cuLinkCreate_v2"};
  Call<void*, int, const void*, size_t, const char*, unsigned, int*, void**> addToLink{library,
                                                                                       "cuLinkAddData_v2"};
  Call<void*, void**, size_t*> completeLink{library, "cuLinkComplete"};
  Call<void*> destroyLink{library, "cuLinkDestroy"};
  Call<void*> unloadModule{library, "cuModuleUnload"};
  Call<void**, void*, const char*> function{library, "cuModuleGetFunction"};
  Call<Pointer*, size_t*, void*, const char*> global{library, "cuModuleGetGlobal_v2"};
  Call<int*, int, void*> functionAttribute{library, "cuFuncGetAttribute"};
  Call<void*, int, int> setFunctionAttribute{library, "cuFuncSetAttribute"};

  Call<size_t*, size_t*> memoryInfo{library, "cuMemGetInfo_v2"};
  Call<Pointer*, size_t> allocate{library, "cuMemAlloc_v2"};
  Call<Pointer> release{library, "cuMemFree_v2"};
  Call<void**, size_t, unsigned> allocateHost{library, "cuMemHostAlloc"};
  Call<void*> releaseHost{library, "cuMemFreeHost"};
  Call<Pointer*, void*, unsigned> mapHost{library, "cuMemHostGetDevicePointer_v2"};
  Call<Pointer, const void*, size_t> copyToDevice{library, "cuMemcpyHtoD_v2"};
  Call<void*, Pointer, size_t> copyToHost{library, "cuMemcpyDtoH_v2"};
  Call<Pointer, Pointer, size_t, void*> copyOnDevice{library, "cuMemcpyDtoDAsync_v2"};
  Call<Pointer, unsigned char, size_t> fill{library, "cuMemsetD8_v2"};

  Call<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**>
      launch{library, "cuLaunchKernel"};
  Call<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**>
      launchCooperatively{library, "cuLaunchCooperativeKernel"};
  Call<int*, void*, int, size_t> residentBlocks{library, "cuOccupancyMaxActiveBlocksPerMultiprocessor"};
  Call<void**, unsigned> createStream{library, "cuStreamCreate"};
  Call<void*> destroyStream{library, "cuStreamDestroy_v2"};
  Call<void**, unsigned> createEvent{library, "cuEventCreate"};
  Call<void*> destroyEvent{library, "cuEventDestroy_v2"};
  Call<void*, void*> recordEvent{library, "cuEventRecord"};
  Call<float*, void*, void*> elapsedMs{library, "cuEventElapsedTime"};
};

// Loads the driver on first use. Throws if there is none.
const Driver& driver();

template <Call<void*> Driver::* Destroy>
struct Destroyer {
  void operator()(void* handle) const { (driver().*Destroy).unchecked(handle); }
};

template <Call<void*> Driver::* Destroy>
using Handle = std::unique_ptr<void, Destroyer<Destroy>>;

// Owns what a driver call returns through its first parameter.
template <class Owner, class Create, class... Arguments>
Owner make(const Create& create, Arguments... arguments) {
  void* handle = nullptr;
  create(&handle, arguments...);
  return Owner(handle);
}

}  // namespace glider::cuda
