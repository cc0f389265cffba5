// What a capture asks of the driver that the program has loaded.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cinttypes>

#include "snapshot.h"

namespace glider_trace {

// A driver that lacks the function fails the call.
template <class... Parameters>
CUresult call_driver(const char* name, Parameters... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto function = reinterpret_cast<CUresult (*)(Parameters...)>(dlsym(library, name));
  return function ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
}

template <class... Parameters>
bool driver_does(const char* name, Parameters... arguments) {
  return call_driver(name, arguments...) == CUDA_SUCCESS;
}

class DriverMemory : public DeviceMemory {
 public:
  // Most words of data are no address, and the driver takes long to say so. Every allocation of CUDA's is
  // also reserved in the process, so a word outside of those reservations needs no asking. Nor does a recent
  // miss.
  void prepareForData() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      uint64_t first = 0, end = 0;
      if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64, &first, &end) == 2) firstByEnd_[end] = first;
    }
    misses_.resize(1 << 16);
  }

  std::optional<Region> allocationAt(uint64_t address) override {
    if (firstByEnd_.empty()) return ask(address);
    const auto reserved = firstByEnd_.upper_bound(address);
    if (reserved == firstByEnd_.end() || address < reserved->second) return {};
    uint64_t& miss = misses_[(address ^ address >> 16 ^ address >> 32) % misses_.size()];
    std::optional<Region> found = miss == address ? std::nullopt : ask(address);
    if (!found) miss = address;
    return found;
  }

  bool read(uint64_t address, char* to, size_t bytes) override {
    return driver_does("cuMemcpy", reinterpret_cast<CUdeviceptr>(to), CUdeviceptr{address}, bytes);
  }

 private:
  static std::optional<Region> ask(CUdeviceptr address) {
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    uint64_t type = 0, isManaged = 0, start = 0, size = 0;
    void* answers[] = {&type, &isManaged, &start, &size};
    if (!driver_does("cuPointerGetAttributes", 4u, +asked, +answers, address) || type == 0) return {};
    Region region{start, size, isManaged ? "managed" : type == CU_MEMORYTYPE_HOST ? "pinned" : "device"};
    uint64_t handle = 0;
    if (driver_does("cuMemRetainAllocationHandle", &handle, address)) {
      call_driver("cuMemRelease", handle);
      region.pool = start;
    }
    // In a pool, the range above is all that is reserved, and this is what is mapped.
    if (driver_does("cuMemGetAddressRange_v2", &start, &size, address))
      region.address = start, region.bytes = size;
    return address - region.address < region.bytes ? std::optional(region) : std::nullopt;
  }

  std::map<uint64_t, uint64_t> firstByEnd_;
  std::vector<uint64_t> misses_;
};

}  // namespace glider_trace
