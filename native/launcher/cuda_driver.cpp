#include "cuda_driver.h"

namespace glider::cuda {
namespace {

constexpr Result kLaunchTimeout = 702;

Library open_driver() {
#ifdef _WIN32
  return Library("nvcuda.dll");
#else
  try {
    return Library("libcuda.so.1");
  } catch (const DeviceError&) {
    // WSL keeps the driver here, which is not always on the loader's path.
    return Library("/usr/lib/wsl/lib/libcuda.so.1");
  }
#endif
}

const char* fault_kind(Result result) {
  switch (result) {
    case 2:  // OUT_OF_MEMORY
      return "memory";
    case 700:  // ILLEGAL_ADDRESS
    case 717:  // INVALID_ADDRESS_SPACE
      return "address";
    case 701:  // LAUNCH_OUT_OF_RESOURCES
      return "launch";
    case kLaunchTimeout:
      return "timeout";
    case 710:  // ASSERT
    case 714:  // HARDWARE_STACK_ERROR
    case 715:  // ILLEGAL_INSTRUCTION
    case 716:  // MISALIGNED_ADDRESS
    case 718:  // INVALID_PC
    case 719:  // LAUNCH_FAILED
      return "crash";
    default:
      return "driver";
  }
}

}  // namespace

const Driver& driver() {
  // Never unloaded: the driver has threads of its own.
  static const Driver& instance = *new Driver{open_driver()};
  return instance;
}

void check(Result result, const char* call) {
  if (result == 0) return;
  const char *name = nullptr, *text = nullptr;
  driver().errorName.unchecked(result, &name);
  driver().errorText.unchecked(result, &text);
  const std::string code = name ? name : "error " + std::to_string(result);
  throw DeviceError(fault_kind(result),
                    std::string("The GPU reports: ") + (text ? text : "unknown error") + " (" + code +
                        " from " + call + ")." +
                        (result == kLaunchTimeout
                             ? " The system stops any kernel after about 2 s on a GPU that drives a display."
                             : ""));
}

}  // namespace glider::cuda
