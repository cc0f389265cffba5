// Check: a program is compiled with -fsanitize=thread, and its accesses come here and not to the sanitizer.
// One block runs at a time, in order, so the findings are the same on every run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fiber.h"
#include "memory.h"
#include "thread.h"

namespace glider_emu::check {

// Set before any of the program's own code runs.
inline bool enabled = false;
void start();

// Device memory starts out as this. The sanitizer misses some writes, such as of a returned struct, so memory
// counts as unwritten only while it still holds it.
constexpr unsigned char kPoison = 0xa7;

enum class Space { Device, Shared, Mapped, Static };
enum Use : uint8_t { kRead = 0, kWrite = 1, kVolatile = 2, kAtomic = 4, kFenced = 8 };

// What the runtime tells the checker about memory. `site` is the call in the program.
void allocated(const Mapping& mapping, char* begin, size_t bytes, Space space, const std::string& name,
               const void* site);
void forget(const void* begin);
// Returns whether the memory is the checker's to keep, so that a later use can be named.
bool freed(const void* begin, const void* site);
void written(const void* begin, size_t bytes);
// Makes what nothing wrote zero, as it is in a plain run.
void settle(const void* begin, size_t bytes);
void device_reset();

// And about the order of threads.
void begin_launch(const GliderEmuKernel& kernel, const GliderEmuShape& shape, const void* body,
                  bool isCooperative);

void begin_block(uint64_t rank);
void end_block();
// `other` is a thread that waits at another barrier, if one does.
void passed_barrier(const Thread& first, const Thread* other, size_t waiting);
void passed_warp_operation(unsigned warp, unsigned lanes);
// False if a block ended instead of arriving.
bool pass_grid_barrier();
void fenced();

void shared_access(const void* address, size_t bytes, uint8_t use, const void* site);

inline bool is_near(const void* address, const void* anchor, uintptr_t bytes) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(anchor) + bytes < 2 * bytes;
}

// Most accesses are to a thread's own stack or its built-in variables, and end here.
GLIDER_EMU_INLINE void access(const void* address, size_t bytes, uint8_t use, const void* site) {
  const bool isOwn = is_near(address, __builtin_frame_address(0), FiberStack::kBytes) ||
                     is_near(address, &threadIdx, 64 * 1024);
  if (!isOwn) shared_access(address, bytes, use, site);
}

void misaligned(const void* address, size_t alignment, uint8_t use, const void* site);
// `isExchange` is for the atomics that locks are made of.
void atomic(const void* address, size_t bytes, bool isExchange, const void* site);

}  // namespace glider_emu::check
