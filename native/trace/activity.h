// CUPTI's activity records, which carry the GPU's own timestamps.
#pragma once

#include <cupti.h>

#include <atomic>
#include <cstdlib>
#include <string>

#include "record.h"

namespace glider_trace {

// Each toolkit appends fields to these records. The early versions name all that Glider reads.
using KernelActivity = CUpti_ActivityKernel4;
using CopyActivity = CUpti_ActivityMemcpy;

// The serial kind takes a timestamp before and after each kernel, much as Nsight Compute does, and lets no
// two overlap. The concurrent kind instruments the kernel itself, and reads a fixed amount less.
constexpr auto kSerialKernels = CUPTI_ACTIVITY_KIND_KERNEL;
constexpr auto kConcurrentKernels = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;

// Whether a program has come to need the concurrent kind.
inline std::atomic<bool> may_overlap{false};

inline void record_overlapping(bool overlaps) {
  cuptiActivityDisable(overlaps ? kSerialKernels : kConcurrentKernels);
  cuptiActivityEnable(overlaps ? kConcurrentKernels : kSerialKernels);
}

// Gives CUPTI its buffers, and calls Receiver::take with each record and Receiver::done after each buffer,
// with the number of records that CUPTI has had no room for since the last.
template <class Receiver>
bool receive_activity() {
  const auto lend = [](uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
    constexpr size_t kBytes = 1 << 20;
    *buffer = static_cast<uint8_t*>(std::malloc(kBytes));
    *bytes = *buffer ? kBytes : 0;
    *mostRecords = 0;
  };
  const auto drain = [](CUcontext context, uint32_t stream, uint8_t* buffer, size_t, size_t usedBytes) {
    CUpti_Activity* record = nullptr;
    while (cuptiActivityGetNextRecord(buffer, usedBytes, &record) == CUPTI_SUCCESS) Receiver::take(*record);
    std::free(buffer);
    size_t dropped = 0;
    cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    Receiver::done(dropped);
  };
  return cuptiActivityRegisterCallbacks(lend, drain) == CUPTI_SUCCESS;
}

// Null unless the record is of a kernel that ran to its end.
inline const KernelActivity* as_kernel(const CUpti_Activity& record) {
  if (record.kind != kSerialKernels && record.kind != kConcurrentKernels) return nullptr;
  const auto* kernel = reinterpret_cast<const KernelActivity*>(&record);
  return kernel->start != 0 && kernel->end >= kernel->start ? kernel : nullptr;
}

inline std::string line_of(const KernelActivity& kernel, const std::string& name, uint64_t launch = 0) {
  const auto sides = [](uint64_t x, uint64_t y, uint64_t z) { return std::vector<uint64_t>{x, y, z}; };
  return Record("kernel")
      .text("kernel", name)
      .numbers("grid", sides(kernel.gridX, kernel.gridY, kernel.gridZ))
      .numbers("block", sides(kernel.blockX, kernel.blockY, kernel.blockZ))
      .number("sharedBytes", kernel.dynamicSharedMemory)
      .span(kernel.start, kernel.end, kernel.streamId)
      .counted(launch)
      .line();
}

template <class Activity>
std::string line_of_copy(const Activity& copy, const char* direction) {
  if (copy.start == 0 || copy.end < copy.start) return "";
  return Record("copy")
      .text("direction", direction)
      .number("bytes", copy.bytes)
      .span(copy.start, copy.end, copy.streamId)
      .line();
}

// Empty unless the record is of a copy or a fill that the device took part in.
inline std::string line_of_copy(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET)
    return line_of_copy(reinterpret_cast<const CUpti_ActivityMemset&>(record), "fill");
  if (record.kind != CUPTI_ACTIVITY_KIND_MEMCPY) return "";
  const auto& copy = reinterpret_cast<const CopyActivity&>(record);
  const auto kind = copy.copyKind;
  const bool toDevice = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  const bool toHost = kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH) return "";
  return line_of_copy(copy, toDevice ? "toDevice" : toHost ? "toHost" : "onDevice");
}

}  // namespace glider_trace
