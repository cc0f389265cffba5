// Watches every call to the CUDA runtime and the driver, and records those that fail, with the stack that
// made them.
#include <cupti.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

#include "activity.h"
#include "capture.h"
#include "launches.h"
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

// Whether the driver was called by the program itself. A library tries calls out, and deals with their
// errors.
bool is_called_by_program() {
  void* stack[48];
  for (int depth = backtrace(stack, 48), at = 0; at < depth; ++at) {
    Dl_info info;
    link_map* object = nullptr;
    if (!dladdr1(stack[at], &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP)) continue;
    const auto is = [object](const char* name) { return std::strstr(object->l_name, name) != nullptr; };
    if (!is("libglider_trace") && !is("libcupti.") && !is("libcuda.")) return object->l_prev == nullptr;
  }
  return false;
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

void record_failure(const CUpti_CallbackData& call, cudaError_t error, const std::optional<Launch>& launch) {
  Record record(launch ? "failedLaunch" : "failedCall");
  std::string detail = describe(error);
  if (launch) {
    record.text("kernel", demangle(call.symbolName))
        .numbers("grid", {launch->grid.x, launch->grid.y, launch->grid.z})
        .numbers("block", {launch->block.x, launch->block.y, launch->block.z})
        .number("sharedBytes", launch->sharedBytes);
  } else if (is_named(call, {"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cuMemAlloc",
                             "cuMemAllocManaged"})) {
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

// Kernels on the default stream never overlap. Once a program uses anything else, its kernels must be free
// to.
void allow_overlap_after(const CUpti_CallbackData& call) {
  if (may_overlap) return;
  const auto mentions = [&call](const char* part) { return std::strstr(call.functionName, part) != nullptr; };
  const auto launch = launch_of(call);
  const bool leavesDefaultStream = mentions("StreamCreate") || mentions("Graph") ||
                                   mentions("BeginCapture") || mentions("_ptsz") ||
                                   (launch && launch->stream == cudaStreamPerThread);
  if (leavesDefaultStream && !may_overlap.exchange(true)) record_overlapping(true);
}

// These return no error code, or only repeat one, or answer a question with one.
bool has_no_error(const CUpti_CallbackData& call) {
  return is_named(call, {"cudaGetErrorString", "cudaGetErrorName", "cudaCreateChannelDesc",
                         "cudaGetLastError", "cudaPeekAtLastError", "cuGetErrorString", "cuGetErrorName",
                         "cuGetProcAddress", "cuGetExportTable", "cuCtxGetDevice", "cuPointerGetAttribute"});
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return note_module(*static_cast<const CUpti_ModuleResourceData*>(
        static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor));
  if (is_inside_capture()) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const bool isOfDriver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (isOfDriver) capture_call(call);
  // What the runtime asks of the driver for one of its own calls is told of as that call.
  static thread_local int runtimeDepth = 0;
  if (call.callbackSite == CUPTI_API_ENTER) {
    runtimeDepth += !isOfDriver;
    allow_overlap_after(call);
    // The end of a context would take the records with it.
    if (is_named(call, {"cudaDeviceReset", "cuCtxDestroy", "cuDevicePrimaryCtxReset"}))
      cuptiActivityFlushAll(0);
    return;
  }
  // The call in which this library was loaded has had no start.
  if (!isOfDriver && runtimeDepth > 0) --runtimeDepth;
  if ((isOfDriver && runtimeDepth > 0) || !call.functionReturnValue || has_no_error(call)) return;

  const auto launch = launch_of(call);
  // The compiler's own calls, such as __cudaRegisterFunction, return no error code either.
  if (call.functionName[0] == '_' && !launch) return;
  const cudaError_t error = *static_cast<const cudaError_t*>(call.functionReturnValue);
  if (isOfDriver && error != cudaSuccess && !is_called_by_program()) return;

  const std::lock_guard<std::mutex> lock(watch().mutex);
  auto& inFlight = watch().inFlight;
  if (error == cudaSuccess) {
    if (is_named(call, {"cudaDeviceSynchronize", "cudaMemcpy", "cuCtxSynchronize"})) inFlight.clear();
    if (launch && call.symbolName && inFlight.count(call.symbolName) == 0) inFlight.emplace(call.symbolName);
    return;
  }
  if (watch().hasFaulted || error == cudaErrorNotReady || error == cudaErrorCudartUnloading) return;
  const bool isFault = error == cudaErrorIllegalAddress || error == cudaErrorAssert ||
                       (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
  if (isFault) return record_fault(call, error);
  // A program that fails in a loop should not fill the disk.
  static int failures = 0;
  if (++failures <= 1000) record_failure(call, error, launch);
}

}  // namespace

bool watch_calls() {
  CUpti_SubscriberHandle subscriber;
  return cuptiSubscribe(&subscriber, on_call, nullptr) == CUPTI_SUCCESS &&
         cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) == CUPTI_SUCCESS &&
         cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) == CUPTI_SUCCESS &&
         cuptiEnableCallback(is_capturing(), subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                             CUPTI_CBID_RESOURCE_MODULE_LOADED) == CUPTI_SUCCESS;
}

}  // namespace glider_trace
