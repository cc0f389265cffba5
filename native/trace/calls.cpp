// Watches every call to the CUDA runtime, and records those that fail, with the stack that made them.
#include <cupti.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <set>

#include "activity.h"
#include "names.h"
#include "record.h"

namespace glider_trace {
namespace {

struct Watch {
  std::mutex mutex;
  // Kernels launched since the device was last known to be idle.
  std::set<std::string, std::less<>> inFlight;
  bool hasFaulted = false;
};

// Never destroyed: the runtime makes calls while the program exits.
Watch& watch() {
  static Watch& instance = *new Watch;
  return instance;
}

// The callers that lie in the program itself, as its debug information counts addresses.
std::vector<uint64_t> program_frames() {
  dl_phdr_info program{};
  dl_iterate_phdr(
      [](dl_phdr_info* first, size_t, void* out) { return *static_cast<dl_phdr_info*>(out) = *first, 1; },
      &program);
  void* stack[48];
  std::vector<uint64_t> frames;
  for (int depth = backtrace(stack, 48), at = 0; at < depth; ++at) {
    const uint64_t address = reinterpret_cast<uintptr_t>(stack[at]) - program.dlpi_addr - 1;
    const auto holds = [address](const ElfW(Phdr) & part) {
      return part.p_type == PT_LOAD && address - part.p_vaddr < part.p_memsz;
    };
    if (std::any_of(program.dlpi_phdr, program.dlpi_phdr + program.dlpi_phnum, holds))
      frames.push_back(address);
  }
  return frames;
}

// The runtime's codes are the driver's, wherever both have one.
std::string describe(cudaError_t error) {
  using Describe = int (*)(int, const char**);
  static const auto ask =
      reinterpret_cast<Describe>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuGetErrorString"));
  const char* text = nullptr;
  const std::string code = "error " + std::to_string(error);
  return "CUDA says: " + (ask && ask(error, &text) == 0 ? text + (" (" + code + ").") : code + ".");
}

bool is_named(const CUpti_CallbackData& call, std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(), [&call](const char* name) {
    const size_t length = std::strlen(name);
    return std::strncmp(call.functionName, name, length) == 0 &&
           (call.functionName[length] == 0 || call.functionName[length] == '_');
  });
}

template <class Parameters>
const Parameters& parameters_of(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

// A fault inside a kernel shows only at a later call, and then at every call.
void record_fault(const CUpti_CallbackData& call, cudaError_t error) {
  Record record("lateFault");
  std::string names;
  for (const std::string& suspect : watch().inFlight)
    names += (names.empty() ? "" : "|") + demangle(suspect.c_str());
  record.text("suspects", names)
      .text("call", call.functionName)
      .number("error", error)
      .text("detail", describe(error));
  record.numbers("frames", program_frames()).write();
  watch().hasFaulted = true;
}

void record_failure(const CUpti_CallbackData& call, cudaError_t error, bool isLaunch) {
  Record record(isLaunch ? "failedLaunch" : "failedCall");
  std::string detail = describe(error);
  if (isLaunch) {
    const auto& launch = parameters_of<cudaLaunchKernel_v7000_params>(call);
    record.text("kernel", demangle(call.symbolName))
        .numbers("grid", {launch.gridDim.x, launch.gridDim.y, launch.gridDim.z})
        .numbers("block", {launch.blockDim.x, launch.blockDim.y, launch.blockDim.z})
        .number("sharedBytes", launch.sharedMem);
  } else if (is_named(call, {"cudaMalloc", "cudaMallocManaged", "cudaMallocHost"})) {
    detail +=
        " It asked for " + std::to_string(parameters_of<cudaMalloc_v3020_params>(call).size) + " bytes.";
  } else if (is_named(call, {"cudaMemcpy", "cudaMemcpyAsync"})) {
    detail += " It covers " + std::to_string(parameters_of<cudaMemcpy_v3020_params>(call).count) +
              " bytes: check that size, both pointers and the direction.";
  }
  record.text("call", call.functionName)
      .number("error", error)
      .text("detail", detail)
      .numbers("frames", program_frames())
      .write();
}

bool is_launch(const CUpti_CallbackData& call) {
  return is_named(call, {"cudaLaunchKernel", "__cudaLaunchKernel", "cudaLaunchCooperativeKernel"});
}

// Kernels on the default stream never overlap. Once a program uses anything else, its kernels must be free
// to.
void allow_overlap_after(const CUpti_CallbackData& call) {
  static std::atomic<bool> isAllowed{false};
  if (isAllowed) return;
  const auto mentions = [&call](const char* part) { return std::strstr(call.functionName, part) != nullptr; };
  const bool leavesDefaultStream =
      mentions("StreamCreate") || mentions("Graph") || mentions("Capture") || mentions("_ptsz") ||
      (is_launch(call) && call.functionParams &&
       parameters_of<cudaLaunchKernel_v7000_params>(call).stream == cudaStreamPerThread);
  if (!leavesDefaultStream || isAllowed.exchange(true)) return;
  cuptiActivityDisable(kSerialKernels);
  cuptiActivityEnable(kConcurrentKernels);
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId, const void* data) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite == CUPTI_API_ENTER) allow_overlap_after(call);
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API) return;
  if (call.callbackSite == CUPTI_API_ENTER) {
    // A reset would take the records with it.
    if (is_named(call, {"cudaDeviceReset"})) cuptiActivityFlushAll(0);
    return;
  }
  // These return no error code, or only repeat one.
  if (!call.functionReturnValue ||
      is_named(call, {"cudaGetErrorString", "cudaGetErrorName", "cudaCreateChannelDesc", "cudaGetLastError",
                      "cudaPeekAtLastError"}))
    return;

  const bool isLaunch = is_launch(call);

  // The compiler's own calls, such as __cudaRegisterFunction, return no error code either.
  if (call.functionName[0] == '_' && !isLaunch) return;
  const cudaError_t error = *static_cast<const cudaError_t*>(call.functionReturnValue);

  const std::lock_guard<std::mutex> lock(watch().mutex);
  auto& inFlight = watch().inFlight;
  if (error == cudaSuccess) {
    if (is_named(call, {"cudaDeviceSynchronize", "cudaMemcpy"})) inFlight.clear();
    if (isLaunch && call.symbolName && inFlight.count(call.symbolName) == 0)
      inFlight.emplace(call.symbolName);
    return;
  }
  if (watch().hasFaulted || error == cudaErrorNotReady || error == cudaErrorCudartUnloading) return;
  const bool isFault = error == cudaErrorIllegalAddress || error == cudaErrorAssert ||
                       (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
  if (isFault) return record_fault(call, error);
  // A program that fails in a loop should not fill the disk.
  static int failures = 0;
  if (++failures <= 1000) record_failure(call, error, isLaunch && call.functionParams);
}

}  // namespace

bool watch_calls() {
  CUpti_SubscriberHandle subscriber;
  if (cuptiSubscribe(&subscriber, on_call, nullptr) != CUPTI_SUCCESS) return false;
  for (const auto call :
       {CUPTI_DRIVER_TRACE_CBID_cuStreamCreate, CUPTI_DRIVER_TRACE_CBID_cuStreamCreateWithPriority,
        CUPTI_DRIVER_TRACE_CBID_cuGraphCreate, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  return cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) == CUPTI_SUCCESS;
}

}  // namespace glider_trace
