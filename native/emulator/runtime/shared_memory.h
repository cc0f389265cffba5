// The shared memory of whichever block one host thread is running.
#pragma once

#include <string>
#include <vector>

#include "memory.h"

namespace glider_emu {

constexpr unsigned kMaxSharedBytes = 48 * 1024;

class SharedMemory {
 public:
  SharedMemory() { dynamic_.restrictTo(0); }
  ~SharedMemory() {
    for (void* variable : variables_) release(variable);
  }

  void* addVariable(size_t bytes, size_t alignment, const char* name) {
    // Code casts shared arrays to 16-byte vectors, which the host loads with aligned instructions.
    const size_t wanted = bytes >= 16 && alignment < 16 ? 16 : alignment;
    return variables_.emplace_back(allocate(bytes, wanted, std::string("shared `") + name + "`"));
  }

  // The address never changes, because each `extern __shared__` array is bound to it once.
  void* dynamic() const { return dynamic_.begin(); }

  void resizeDynamic(size_t bytes) {
    if (bytes != dynamicBytes_) dynamic_.restrictTo(bytes);
    dynamicBytes_ = bytes;
  }

  std::string describe(const void* address) const {
    if (!dynamic_.surrounds(address)) return describe_address(address);
    return "byte " + std::to_string(static_cast<const char*>(address) - dynamic_.begin()) +
           " of dynamic shared memory, but the launch asked for " + std::to_string(dynamicBytes_) + " bytes";
  }

 private:
  std::vector<void*> variables_;
  Mapping dynamic_{kMaxSharedBytes, 1024 * 1024};
  size_t dynamicBytes_ = 0;
};

}  // namespace glider_emu
