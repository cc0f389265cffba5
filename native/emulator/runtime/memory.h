// Device and shared memory between guard pages, so that a stray access faults and can be named.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace glider_emu {

// Zeroed pages with an inaccessible stretch of address space on each side.
class Mapping {
 public:
  Mapping(size_t bytes, size_t guardBytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  bool valid() const { return base_ != nullptr; }
  char* begin() const { return base_ + guardBytes_; }
  char* end() const { return begin() + bytes_; }
  const char* first() const { return base_; }
  const char* last() const { return end() + guardBytes_; }
  bool surrounds(const void* address) const { return address >= base_ && address < end() + guardBytes_; }
  // Spares most page faults, where the system has such pages.
  void preferLargePages() const;
  // Leaves accessible only the pages that hold the first `bytes`.
  void restrictTo(size_t bytes) const;

 private:
  size_t bytes_, guardBytes_;
  char* base_ = nullptr;
};

size_t physical_memory_bytes();

// `Host` is any memory that the emulator did not allocate.
enum class Memory { Device, Managed, Pinned, Host };

// The allocation ends as close to its upper guard as `alignment` allows. Null if there is no room.
void* allocate(size_t bytes, size_t alignment, std::string label, Memory kind = Memory::Device);
bool release(void* memory);
// For Check: the allocation stops counting as one and gives back its pages, but keeps its addresses.
void retire(void* memory);
const Mapping& mapping_of(const void* memory);
size_t allocated_bytes();
// Counts memory from elsewhere as the device's. With no bytes, stops doing so.
void adopt(const void* memory, size_t bytes);

// After an `adopt` of a null pointer, as for Thrust, all memory counts as the device's.
bool adopts_everything();

struct Extent {
  char* begin;
  size_t bytes;
  Memory kind;
};

Extent allocation_at(const void* address);
// The same among what was adopted.
Extent adopted_at(const void* address);

// How many bytes of its allocation lie from `address` on; nothing if it is not device memory.
std::optional<size_t> bytes_from(const void* address);

// Whether it is a global variable's, and the runtime has not given its address out.
bool is_global(const void* address);

// Whether it is on the host's heap or stack. A global may be a __device__ variable, so it does not count.
bool is_host_memory(const void* address);

// Such as "4 bytes before the start of `board` (4096 bytes)".
std::string describe_address(const void* address);

}  // namespace glider_emu
