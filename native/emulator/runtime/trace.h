// Tells Glider what a whole program did on the emulated device. Each does nothing outside such a run.
#pragma once

#include <string>
#include <vector>

#include "glider/runtime_api.h"
#include "thread.h"

namespace glider_emu {

uint64_t now_ns();

// Keeps the sites that are in the user's own code, and not in this runtime or in the C library.
std::vector<uint64_t> frames_of(const std::vector<const void*>& sites);

// With its template arguments.
std::string instance_name(const GliderEmuKernel& kernel);
// `number` is the launch's in a capture, or 0.
void trace_kernel(const GliderEmuKernel& kernel, const GliderEmuShape& shape, uint64_t startNs,
                  uint64_t endNs, uint64_t number);
void trace_copy(bool fromDevice, bool toDevice, size_t bytes, uint64_t startNs, uint64_t endNs);
void trace_failed_call(const char* call, cudaError_t error, const std::string& detail, const void* site);
void trace_bad_launch(const GliderEmuKernel& kernel, const GliderEmuShape& shape, unsigned maxThreads,
                      const void* site);
void trace_host_argument(const char* kernel, const char* parameter, bool isGlobal, const void* launchSite);
void trace_fault(const GliderEmuKernel& kernel, const Fault& fault, const void* launchSite);

}  // namespace glider_emu
