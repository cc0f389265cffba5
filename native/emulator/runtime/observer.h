// An observer is told of all that a program does on the device. A plain run has none. Accesses reach one only
// from code that is compiled with the sanitizers' flags: see access_hooks.cpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fiber.h"
#include "glider/atomics.h"
#include "glider/notes.h"
#include "memory.h"
#include "streams.h"
#include "thread.h"

namespace glider_emu {

enum class Space { Device, Shared, Mapped, Static };
enum Use : uint8_t { kRead = 0, kWrite = 1, kVolatile = 2, kAtomic = 4, kFenced = 8, kInFlight = 16 };

// Each `site` is a place in the program. One block runs at a time, in order, so every run tells the same.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void allocated(const Mapping&, char* /*begin*/, size_t /*bytes*/, Space,
                         const std::string& /*name*/, const void* /*site*/) {}
  // The program frees it. True if the observer takes it over, and will release it itself.
  virtual bool keepsFreed(const void* /*begin*/, const void* /*site*/) { return false; }
  // True if it has taken that memory over before.
  virtual bool freedAgain(const void* /*begin*/, const void* /*site*/) { return false; }
  virtual void released(const void* /*begin*/) {}
  // Shared memory passes to a new block.
  virtual void renewed(char* /*begin*/, size_t /*bytes*/) {}
  virtual void declared(const GliderEmuVariable&) {}
  // On the host's heap. The second returns true for memory that is not, and so must not be freed.
  virtual void allocatedOnHost(const void* /*begin*/, size_t /*bytes*/, const void* /*site*/) {}
  virtual bool freedOnHost(const void* /*begin*/, const void* /*site*/) { return false; }

  // All that is told until the next one is this work's doing. What `after` covers is over when it ends.
  virtual void issued(const Work&, const Progress& /*after*/) {}
  // The host has waited, and knows this much to be over.
  virtual void waited(const Progress&) {}
  // What the compiler knows of the two ends of this thread's next copy.
  virtual void describedCopy(const GliderEmuCopyEnd& /*to*/, const GliderEmuCopyEnd& /*from*/) {}
  // These two come before the bytes change. A copy is cut to as many bytes as the first returns.
  virtual size_t copying(void* /*to*/, const void* /*from*/, size_t bytes) { return bytes; }
  virtual void filling(void* /*begin*/, size_t /*bytes*/) {}
  virtual void resetDevice(const void* /*site*/) {}
  // A call or a launch did not do what it was asked to.
  virtual void failed() {}

  // For each pointer of the next launch, in code that is built for Profile.
  virtual void givenPointer(const void* /*address*/, const char* /*name*/, const GliderEmuPointee&) {}
  // `body` holds the kernel's parameters.
  virtual void launched(const GliderEmuKernel&, const GliderEmuShape&, const void* /*body*/) {}
  virtual void endedLaunch() {}
  // True if that block is not to run. A cooperative launch runs them all.
  virtual bool skipsBlock(uint64_t /*rank*/) { return false; }
  virtual void beganBlock() {}
  virtual void endedBlock() {}
  // A thread ends early, by a fault.
  virtual void droppedThread() {}
  // `other` is a thread that waits at another barrier, if one does.
  virtual void passedBarrier(const Thread& /*first*/, const Thread* /*other*/, size_t /*waiting*/) {}
  // `lanes` has null for one that has ended. Those in `group` have their results, which it may change.
  virtual void passedWarpOperation(Thread* const (& /*lanes*/)[warpSize], unsigned /*group*/) {}
  // One block reaches it, and all of them pass it.
  virtual void reachedGridBarrier() {}
  virtual void passedGridBarrier() {}
  virtual void fenced() {}
  virtual void printing() {}

  // Code that is built for Profile tells of its threads, its calls, and each run of instructions that has no
  // branch.
  virtual void beganOrEndedThread(bool /*isRunning*/) {}
  virtual void enteredCall(const void* /*site*/) {}
  virtual void leftCall() {}
  virtual void reachedCode(const void* /*site*/) {}
  // These say what nvcc makes of an access, a loop, the next atomic and an asynchronous copy.
  virtual void describedAccess(const void* /*address*/, GliderEmuTraits) {}
  virtual void reachedTurn(bool /*goesOn*/, unsigned /*unrolling*/, bool /*isRestFirst*/,
                           const void* /*site*/) {}
  virtual void describedAtomic(bool /*merges*/, bool /*increments*/, bool /*retries*/) {}
  virtual void staged(const void* /*to*/, const void* /*from*/, unsigned /*bytes*/, bool /*skipsL1*/,
                      const void* /*site*/) {}
  // An array on a thread's stack; and, once there has been one, each access to a stack.
  virtual void declaredOwn(const void* /*begin*/, size_t /*bytes*/, bool /*isIndexed*/,
                           const void* /*site*/) {}
  virtual void accessedOwn(const void* /*address*/, size_t /*bytes*/, uint8_t /*use*/, const void* /*site*/) {
  }
  // By a thread or by the host, of anything but its own stack.
  virtual void accessed(const void* /*address*/, size_t /*bytes*/, uint8_t /*use*/, const void* /*site*/) {}
  // A write that was `kInFlight` is over.
  virtual void arrived(const void* /*address*/, size_t /*bytes*/, const void* /*site*/) {}
  virtual void misaligned(const void* /*address*/, size_t /*alignment*/, uint8_t /*use*/,
                          const void* /*site*/) {}
  virtual void atomic(const void* /*address*/, size_t /*bytes*/, GliderEmuAtomic, bool /*isWithHost*/,
                      const void* /*site*/) {}
  // `type` is as the compiler spells it, such as "'float [15]'".
  virtual void indexedOutside(const char* /*type*/, int64_t /*index*/, const void* /*site*/) {}
  // The result does not fit in an `int`.
  virtual void overflowed(int64_t /*left*/, char /*sign*/, int64_t /*right*/, const void* /*site*/) {}
};

// Set before any of the program's own code runs, and never destroyed: the program's destructors are observed
// too.
inline Observer* observer = nullptr;

// An observer sets this while it wants to hear nothing of the code that this host thread runs.
inline GLIDER_EMU_THREAD_LOCAL bool is_unobserved = false;

// Whether it is on the caller's stack, or one of its built-in variables. A stack has guards wider than
// itself, but the loader may put a module's own variables a page from the thread's.
GLIDER_EMU_INLINE bool is_own(const void* address) {
  const auto isNear = [&](const void* anchor, uintptr_t bytes) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(anchor) + bytes < 2 * bytes;
  };
  return isNear(__builtin_frame_address(0), FiberStack::kBytes) || isNear(&threadIdx, 512);
}

}  // namespace glider_emu
