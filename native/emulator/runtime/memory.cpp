#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "glider/abi.h"
#include "observer.h"
#include "site.h"

namespace glider_emu {
namespace {

// Address space is free but finite. A wide guard catches an unsigned index that wrapped below zero.
constexpr size_t kWideGuardBytes = size_t{33} << 30;
constexpr size_t kNarrowGuardBytes = 256 * 1024;
constexpr size_t kMostWideGuards = 256;

struct Allocation {
  std::unique_ptr<Mapping> mapping;
  size_t bytes;
  std::string label;
  Memory kind;
};

struct Heap {
  std::mutex mutex;
  std::map<const char*, Allocation> allocations;
  std::map<const char*, size_t> adopted;
  size_t bytes = 0;
  std::atomic<bool> adoptsEverything{false};
};

// Never destroyed: a program's own static destructors may still free device memory.
Heap& heap() {
  static Heap& instance = *new Heap;
  return instance;
}

size_t round_up(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }
size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }
std::string count_bytes(size_t bytes) { return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes"); }

}  // namespace

Mapping::Mapping(size_t bytes, size_t guardBytes)
    : bytes_(round_up(bytes, page_bytes())), guardBytes_(guardBytes) {
  const size_t total = bytes_ + 2 * guardBytes_;
  void* base = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return;
  if (bytes_ == 0 || mprotect(static_cast<char*>(base) + guardBytes_, bytes_, PROT_READ | PROT_WRITE) == 0) {
    base_ = static_cast<char*>(base);
  } else {
    munmap(base, total);
  }
}

Mapping::~Mapping() {
  if (base_) munmap(base_, bytes_ + 2 * guardBytes_);
}

void Mapping::preferLargePages() const {
#ifdef MADV_HUGEPAGE
  madvise(begin(), bytes_, MADV_HUGEPAGE);
#endif
}

void Mapping::restrictTo(size_t bytes) const {
  const size_t open = round_up(bytes, page_bytes());
  mprotect(begin(), open, PROT_READ | PROT_WRITE);
  mprotect(begin() + open, bytes_ - open, PROT_NONE);
}

size_t physical_memory_bytes() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes(); }

void* allocate(size_t bytes, size_t alignment, std::string label, Memory kind) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  if (bytes > physical_memory_bytes() - heap().bytes) return nullptr;
  const size_t padded = round_up(bytes, alignment);
  std::unique_ptr<Mapping> mapping;
  if (heap().allocations.size() < kMostWideGuards)
    mapping = std::make_unique<Mapping>(padded, kWideGuardBytes);
  if (!mapping || !mapping->valid()) mapping = std::make_unique<Mapping>(padded, kNarrowGuardBytes);
  if (!mapping->valid()) return nullptr;
  mapping->preferLargePages();
  char* memory = mapping->end() - padded;
  heap().allocations[memory] = {std::move(mapping), bytes, std::move(label), kind};
  heap().bytes += bytes;
  return memory;
}

const Mapping& mapping_of(const void* memory) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  return *heap().allocations.at(static_cast<const char*>(memory)).mapping;
}

void retire(void* memory) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  Allocation& allocation = heap().allocations.at(static_cast<char*>(memory));
  heap().bytes -= std::exchange(allocation.bytes, 0);
  madvise(allocation.mapping->begin(),
          static_cast<size_t>(allocation.mapping->end() - allocation.mapping->begin()), MADV_DONTNEED);
}

bool release(void* memory) {
  if (observer) observer->released(memory);
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const auto found = heap().allocations.find(static_cast<char*>(memory));
  if (found == heap().allocations.end()) return false;
  heap().bytes -= found->second.bytes;
  heap().allocations.erase(found);
  return true;
}

size_t allocated_bytes() {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  return heap().bytes;
}

void adopt(const void* memory, size_t bytes) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  if (!memory)
    heap().adoptsEverything = bytes != 0;
  else if (bytes == 0)
    heap().adopted.erase(static_cast<const char*>(memory));
  else
    heap().adopted[static_cast<const char*>(memory)] = bytes;
}

bool adopts_everything() { return heap().adoptsEverything; }

Extent allocation_at(const void* address) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const char* at = static_cast<const char*>(address);
  auto found = heap().allocations.upper_bound(at);
  if (found == heap().allocations.begin() || (--found, at >= found->first + found->second.bytes))
    return {nullptr, 0, Memory::Host};
  return {const_cast<char*>(found->first), found->second.bytes, found->second.kind};
}

Extent adopted_at(const void* address) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const char* at = static_cast<const char*>(address);
  auto found = heap().adopted.upper_bound(at);
  if (found == heap().adopted.begin() || (--found, at >= found->first + found->second))
    return {nullptr, 0, Memory::Host};
  return {const_cast<char*>(found->first), found->second, Memory::Host};
}

std::optional<size_t> bytes_from(const void* address) {
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const char* at = static_cast<const char*>(address);
  if (auto found = heap().allocations.upper_bound(at); found != heap().allocations.begin()) {
    --found;
    if (const size_t offset = static_cast<size_t>(at - found->first); offset <= found->second.bytes)
      return found->second.bytes - offset;
  }
  if (auto found = heap().adopted.upper_bound(at); found != heap().adopted.begin()) {
    --found;
    if (const size_t offset = static_cast<size_t>(at - found->first); offset < found->second)
      return found->second - offset;
  }
  return adopts_everything() ? std::optional(~size_t{0}) : std::nullopt;
}

bool is_global(const void* address) { return !bytes_from(address) && site_of(address).binary; }

bool is_host_memory(const void* address) {
  if (!address || bytes_from(address) || site_of(address).binary) return false;
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) / page_bytes() * page_bytes();
  // This fails where nothing is mapped, as for a pointer that was freed or never set.
  if (msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) != 0) return false;
  const std::lock_guard<std::mutex> lock(heap().mutex);
  for (const auto& [begin, allocation] : heap().allocations)
    if (allocation.mapping->surrounds(address)) return false;
  return true;
}

std::string describe_address(const void* address) {
  if (reinterpret_cast<uintptr_t>(address) < kNarrowGuardBytes) return "through a null pointer";
  const std::lock_guard<std::mutex> lock(heap().mutex);
  const char* at = static_cast<const char*>(address);
  for (const auto& [begin, allocation] : heap().allocations) {
    if (!allocation.mapping->surrounds(at)) continue;
    const std::string whole = allocation.label + " (" + count_bytes(allocation.bytes) + ")";
    if (at < begin) return count_bytes(static_cast<size_t>(begin - at)) + " before the start of " + whole;
    return "byte " + std::to_string(at - begin) + ", past the end of " + whole;
  }
  return "at an address that belongs to no buffer";
}

}  // namespace glider_emu

// The addon fills its buffers unobserved, as a host fills mapped memory.
void* glider_emu_allocate(size_t bytes, const char* label, GliderEmuSide side) {
  using namespace glider_emu;
  char* memory = static_cast<char*>(
      allocate(bytes, 16, label, side == GliderEmuSide::Host ? Memory::Pinned : Memory::Device));
  if (!memory || !observer) return memory;
  const bool isDevices = side == GliderEmuSide::Device;
  observer->allocated(mapping_of(memory), memory, bytes, isDevices ? Space::Device : Space::Mapped, label,
                      nullptr);
  // The launcher will fill it, out of the observer's sight.
  if (isDevices) observer->filling(memory, bytes);
  return memory;
}

bool glider_emu_free(void* memory) { return glider_emu::release(memory); }
