// Atomics. Blocks run on several cores at once, so these are the host's real atomic operations.
#pragma once

#include "kernel.h"

// Called by an atomic that changed nothing, which is how a thread waits for a lock or a flag.
// Now and then it lets the block's other threads run.
GLIDER_EMU_API void glider_emu_spin();

// Twice the same `Settles` is as once, so a thread may look first. Locks are made of the third kind.
enum class GliderEmuAtomic { Counts, Settles, Exchanges };

GLIDER_EMU_API void glider_emu_check_atomic(const void* address, size_t bytes, GliderEmuAtomic kind,
                                            bool isWithHost);

namespace glider_emu {

template <class T, class Change>
GLIDER_EMU_INLINE T update(T* address, Change change,
                           [[maybe_unused]] GliderEmuAtomic kind = GliderEmuAtomic::Counts,
                           [[maybe_unused]] bool isWithHost = false) {
#if defined(GLIDER_EMU_CHECK) || defined(GLIDER_EMU_PROFILE)
  glider_emu_check_atomic(address, sizeof(T), kind, isWithHost);
#endif
  T before, after;
  __atomic_load(address, &before, __ATOMIC_RELAXED);
  do {
    after = change(before);
  } while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  if (before == after) glider_emu_spin();
  return before;
}

}  // namespace glider_emu

#define GLIDER_ATOMIC(name, T, result) GLIDER_UPDATE(name, T, result, Counts)
#define GLIDER_SCOPES(FORM, name, ...) \
  FORM(name, false, __VA_ARGS__) FORM(name##_block, false, __VA_ARGS__) FORM(name##_system, true, __VA_ARGS__)

#define GLIDER_UPDATE(name, T, result, kind) GLIDER_SCOPES(GLIDER_SCOPED_UPDATE, name, T, result, kind)
#define GLIDER_SCOPED_UPDATE(name, isWithHost, T, result, kind)                                  \
  GLIDER_EMU_INLINE T name(T* address, T value) {                                                \
    return glider_emu::update(                                                                   \
        address, [value]([[maybe_unused]] T old) -> T { return result; }, GliderEmuAtomic::kind, \
        isWithHost);                                                                             \
  }

#define GLIDER_ATOMIC_CAS(T) GLIDER_SCOPES(GLIDER_SCOPED_CAS, atomicCAS, T)
#define GLIDER_SCOPED_CAS(name, isWithHost, T)                                                     \
  GLIDER_EMU_INLINE T name(T* address, T expected, T value) {                                      \
    return glider_emu::update(                                                                     \
        address, [=](T old) { return old == expected ? value : old; }, GliderEmuAtomic::Exchanges, \
        isWithHost);                                                                               \
  }

#define GLIDER_INTEGER_ATOMICS(T)                                 \
  GLIDER_ATOMIC(atomicAdd, T, 0ull + old + value)                 \
  GLIDER_UPDATE(atomicExch, T, value, Exchanges)                  \
  GLIDER_UPDATE(atomicMin, T, value < old ? value : old, Settles) \
  GLIDER_UPDATE(atomicMax, T, value > old ? value : old, Settles) \
  GLIDER_UPDATE(atomicAnd, T, (old & value), Settles)             \
  GLIDER_UPDATE(atomicOr, T, old | value, Settles)                \
  GLIDER_ATOMIC(atomicXor, T, old ^ value)                        \
  GLIDER_ATOMIC_CAS(T)

GLIDER_INTEGER_ATOMICS(int)
GLIDER_INTEGER_ATOMICS(unsigned)
GLIDER_INTEGER_ATOMICS(unsigned long long)
GLIDER_ATOMIC(atomicSub, int, 0u + old - value)
GLIDER_ATOMIC(atomicSub, unsigned, old - value)
GLIDER_UPDATE(atomicMin, long long, value < old ? value : old, Settles)
GLIDER_UPDATE(atomicMax, long long, value > old ? value : old, Settles)
GLIDER_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
GLIDER_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
GLIDER_ATOMIC(atomicAdd, float, old + value)
GLIDER_ATOMIC(atomicAdd, double, old + value)
GLIDER_ATOMIC(atomicExch, float, value)
GLIDER_ATOMIC_CAS(unsigned short)

#undef GLIDER_INTEGER_ATOMICS
#undef GLIDER_ATOMIC_CAS
#undef GLIDER_UPDATE
#undef GLIDER_ATOMIC
#undef GLIDER_SCOPED_CAS
#undef GLIDER_SCOPED_UPDATE
#undef GLIDER_SCOPES
