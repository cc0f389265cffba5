#include "back_ends.h"
#include "cuda_driver.h"

namespace glider {
namespace {

using cuda::driver;

// CUdevice_attribute
enum Attribute {
  kThreadsPerBlock = 1,
  kBlockX = 2,
  kGridX = 5,
  kMultiprocessors = 16,
  kWatchdog = 17,
  kL2Bytes = 38,
  kProcessorThreads = 39,
  kMajor = 75,
  kMinor = 76,
  kProcessorSharedBytes = 81,
  kProcessorRegisters = 82,
  kSharedBytesOptIn = 97,
  kProcessorBlocks = 106,
  kReservedSharedBytes = 111,
};

DeviceInfo describe(int index) {
  int device = 0;
  driver().device(&device, index);
  const auto attribute = [device](int which) {
    int value = 0;
    driver().deviceAttribute(&value, which, device);
    return static_cast<unsigned>(value);
  };
  char name[256] = {};
  driver().deviceName(name, sizeof name - 1, device);
  size_t memoryBytes = 0;
  driver().deviceMemory(&memoryBytes, device);

  DeviceInfo info;
  info.name = name;
  info.memoryBytes = memoryBytes;
  info.processors = attribute(kMultiprocessors);
  info.threadsPerBlock = attribute(kThreadsPerBlock);
  for (int axis = 0; axis < 3; ++axis) {
    info.block[axis] = attribute(kBlockX + axis);
    info.grid[axis] = attribute(kGridX + axis);
  }
  info.sharedBytes = attribute(kSharedBytesOptIn);
  info.computeCapability = attribute(kMajor) * 10 + attribute(kMinor);
  info.cacheBytes = attribute(kL2Bytes);
  info.hasWatchdog = attribute(kWatchdog) != 0;
  info.processor = {attribute(kProcessorThreads), attribute(kProcessorBlocks), attribute(kProcessorRegisters),
                    attribute(kProcessorSharedBytes), attribute(kReservedSharedBytes)};
  return info;
}

}  // namespace

GpuSurvey survey_gpus() {
  constexpr cuda::Result kStubLibrary = 34, kNoDevice = 100;
  GpuSurvey survey;
  survey.status = "noDriver";
  try {
    const cuda::Result started = driver().init.unchecked(0);
    if (started == kStubLibrary) return survey;
    survey.status = started == kNoDevice ? "noDevice" : "brokenDriver";
    driver().version(&survey.driverVersion);
    cuda::check(started, "cuInit");
    int count = 0;
    driver().deviceCount(&count);
    for (int index = 0; index < count; ++index) survey.gpus.push_back(describe(index));
    survey.status = count > 0 ? "ready" : "noDevice";
  } catch (const DeviceError& error) {
    survey.detail = error.what();
  }
  return survey;
}

}  // namespace glider
