// The shared memory of whichever block one host thread is running.
#pragma once

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "check.h"
#include "memory.h"

namespace glider_emu {

constexpr unsigned kMaxSharedBytes = 48 * 1024;

class SharedMemory {
 public:
  SharedMemory() { dynamic_.restrictTo(0); }
  ~SharedMemory() {
    for (const Variable& variable : variables_) release(variable.memory);
    if (check::enabled) check::forget(dynamic());
  }

  void* addVariable(size_t bytes, size_t alignment, const char* name) {
    // Code casts shared arrays to 16-byte vectors, which the host loads with aligned instructions.
    const size_t wanted = bytes >= 16 && alignment < 16 ? 16 : alignment;
    char* memory = static_cast<char*>(allocate(bytes, wanted, std::string("shared `") + name + "`"));
    if (check::enabled)
      check::allocated(mapping_of(memory), memory, bytes, check::Space::Shared, name, nullptr);
    variables_.push_back({memory, bytes});
    return memory;
  }

  // For Check, at the start of a block: nothing has written any of it yet.
  void poison() {
    for (const Variable& variable : variables_) std::memset(variable.memory, check::kPoison, variable.bytes);
    std::memset(dynamic(), check::kPoison, dynamicBytes_);
    if (std::exchange(checkedBytes_, dynamicBytes_) != dynamicBytes_)
      check::allocated(dynamic_, dynamic_.begin(), dynamicBytes_, check::Space::Shared, "extern", nullptr);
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
  struct Variable {
    char* memory;
    size_t bytes;
  };

  std::vector<Variable> variables_;
  Mapping dynamic_{kMaxSharedBytes, 1024 * 1024};
  size_t dynamicBytes_ = 0, checkedBytes_ = ~size_t{0};
};

}  // namespace glider_emu
