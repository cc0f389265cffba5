// Finding and opening devices.
#pragma once

#include "device.h"

namespace glider {

struct GpuSurvey {
  // No driver, a driver that cannot start and a driver with no GPU each need a different cure.
  std::string status;  // ready | noDriver | noDevice | brokenDriver
  std::string detail;
  int driverVersion = 0;  // 13000 for CUDA 13.0
  std::vector<DeviceInfo> gpus;
};

GpuSurvey survey_gpus();
std::unique_ptr<Device> open_gpu(int index);

// `runtimePath` is the emulator's runtime library, which every emulated module links to.
std::unique_ptr<Device> open_emulator(const std::string& runtimePath);

struct OpenclInfo : DeviceInfo {
  std::string driver;
  bool isCpu = false;
};

struct OpenclSurvey {
  std::string detail;  // what went wrong, if anything did
  std::vector<OpenclInfo> devices;
};

OpenclSurvey survey_opencl();
std::unique_ptr<Device> open_opencl(int index, const std::string& runtimePath);

}  // namespace glider
