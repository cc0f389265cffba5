// The runtime API's devices, streams and events. All work is over by the time its call returns.
#include <cstdio>
#include <memory>

#include "errors.h"
#include "site.h"
#include "trace.h"

using namespace glider_emu;

struct CUstream_st {};
struct CUevent_st {
  uint64_t recordedNs = 0;
};

namespace {

cudaError_t check_device(const char* call, const void* site, int device) {
  if (device == 0) return cudaSuccess;
  return fail_call(call, cudaErrorInvalidDevice, site, "The emulator has only device 0.");
}

// A handle belongs to the program from its Create call to its Destroy call.
template <class T>
cudaError_t create(T** handle) {
  *handle = std::make_unique<T>().release();
  return sticky_error();
}

template <class T>
cudaError_t destroy(T* handle) {
  const std::unique_ptr<T> owner(handle);
  return sticky_error();
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return check_device(__func__, GLIDER_CALL_SITE, device); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (const cudaError_t error = check_device(__func__, GLIDER_CALL_SITE, device)) return error;
  GliderEmuLimits limits;
  glider_emu_limits(&limits);
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "Glider CPU emulator");
  properties->totalGlobalMem = limits.memoryBytes;
  properties->sharedMemPerBlock = limits.sharedBytes;
  properties->totalConstMem = properties->regsPerBlock = 65536;
  properties->warpSize = warpSize;
  properties->maxThreadsPerBlock = properties->maxThreadsPerMultiProcessor =
      static_cast<int>(limits.threadsPerBlock);
  for (int axis = 0; axis < 3; ++axis) {
    properties->maxThreadsDim[axis] = static_cast<int>(limits.block[axis]);
    properties->maxGridSize[axis] = static_cast<int>(limits.grid[axis]);
  }
  properties->major = 7;
  properties->minor = 5;
  properties->multiProcessorCount = static_cast<int>(limits.cores);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return sticky_error(); }

cudaError_t cudaDeviceReset() {
  set_sticky_error(cudaSuccess);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return sticky_error(); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return sticky_error(); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  if (!event)
    return fail_call(__func__, cudaErrorInvalidResourceHandle, GLIDER_CALL_SITE, "Create the event first.");
  event->recordedNs = now_ns();
  return sticky_error();
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start || !end || start->recordedNs == 0 || end->recordedNs == 0) {
    return fail_call(__func__, cudaErrorInvalidResourceHandle, GLIDER_CALL_SITE, "Record both events first.");
  }
  *milliseconds = static_cast<float>(static_cast<int64_t>(end->recordedNs - start->recordedNs)) * 1e-6f;
  return sticky_error();
}
