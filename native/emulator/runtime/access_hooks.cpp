// The functions that code compiled with the sanitizers' flags calls. They tell the observer, not a sanitizer.
//
// Code that uses `volatile` counts on a warp's lanes moving in step, or waits for another thread. Run one
// after another, lanes would give a wrong answer or never end. So it gets these hooks in a plain run too, and
// each volatile access first waits for the warp.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "block.h"
#include "capture.h"
#include "glider/atomics.h"
#include "glider/tensor.h"
#include "observer.h"
#include "site.h"

static uint8_t stepping_uses = 0;
static bool has_noted_arrays = false;

bool glider_emu_step_at_every_access() {
  stepping_uses = glider_emu::kVolatile;
  return true;
}

__attribute__((noinline)) static void step_to_access(const void* address, size_t bytes, uint8_t use,
                                                     const void* site) {
  using namespace glider_emu;
  if (Block* block = Block::running()) block->step(__builtin_frame_address(0), site), keep_frame();
  if (observer) observer->accessed(address, bytes, use, site);
}

// Most accesses are to a thread's own stack or its built-in variables, and end here.
static GLIDER_EMU_INLINE void tell_access(const void* address, size_t bytes, uint8_t use, const void* site) {
  using namespace glider_emu;
  if (is_unobserved && !((use | stepping_uses) & kVolatile)) return;
  if (is_own(address)) return has_noted_arrays ? observer->accessedOwn(address, bytes, use, site) : void();
  if ((use | stepping_uses) & kVolatile) return step_to_access(address, bytes, use, site);
  if (observer) observer->accessed(address, bytes, use, site);
}

#define GLIDER_HOOK(name, bytes, use)                      \
  GLIDER_EMU_API void __tsan_##name(const void* address) { \
    tell_access(address, bytes, use, GLIDER_CALL_SITE);    \
  }
#define GLIDER_HOOKS(prefix, bytes, use)       \
  GLIDER_HOOK(prefix##read##bytes, bytes, use) \
  GLIDER_HOOK(prefix##write##bytes, bytes, use | glider_emu::kWrite)
#define GLIDER_SIZE(bytes)                              \
  GLIDER_HOOKS(, bytes, 0)                              \
  GLIDER_HOOKS(unaligned_, bytes, 0)                    \
  GLIDER_HOOKS(volatile_, bytes, glider_emu::kVolatile) \
  GLIDER_HOOKS(unaligned_volatile_, bytes, glider_emu::kVolatile)
GLIDER_SIZE(1)
GLIDER_SIZE(2)
GLIDER_SIZE(4)
GLIDER_SIZE(8)
GLIDER_SIZE(16)

GLIDER_EMU_API void __tsan_init() {}
GLIDER_EMU_API void __tsan_func_entry(const char* returnAddress) {
  if (glider_emu::observer) glider_emu::observer->enteredCall(returnAddress - 1);
}
GLIDER_EMU_API void __tsan_func_exit() {
  if (glider_emu::observer) glider_emu::observer->leftCall();
}
GLIDER_EMU_API void __sanitizer_cov_trace_pc() {
  if (!glider_emu::is_unobserved && glider_emu::observer) glider_emu::observer->reachedCode(GLIDER_CALL_SITE);
}
GLIDER_EMU_API void __tsan_vptr_read(void*) {}
GLIDER_EMU_API void __tsan_vptr_update(void*, void*) {}
GLIDER_EMU_API void __tsan_read_range(const void* address, size_t bytes) {
  tell_access(address, bytes, glider_emu::kRead, GLIDER_CALL_SITE);
}
GLIDER_EMU_API void __tsan_write_range(const void* address, size_t bytes) {
  tell_access(address, bytes, glider_emu::kWrite, GLIDER_CALL_SITE);
}

// The sanitizer's data for a check of alignment. A `kind` of 0 is a load and 1 a store.
struct AlignmentCheck {
  const char* file;
  uint32_t line, column;
  const void* type;
  unsigned char logAlignment, kind;
};

GLIDER_EMU_API void __ubsan_handle_type_mismatch_v1(void* data, void* address) {
  const AlignmentCheck& failed = *static_cast<AlignmentCheck*>(data);
  if (glider_emu::observer && failed.kind <= glider_emu::kWrite)
    glider_emu::observer->misaligned(address, size_t{1} << failed.logAlignment, failed.kind,
                                     GLIDER_CALL_SITE);
}

GLIDER_EMU_API void __ubsan_handle_alignment_assumption(void*, void*, void*, void*) {}

// The sanitizer's description of an integer or an array.
struct CheckedType {
  uint16_t kind, info;
  char name[1];

  unsigned bits() const { return 1u << (info >> 1); }
  int64_t valueOf(const void* handle) const {
    const auto value = reinterpret_cast<uintptr_t>(handle);
    return info & 1 && bits() < 64 ? static_cast<int64_t>(value << (64 - bits())) >> (64 - bits()) : value;
  }
};

struct TypedCheck {
  const char* file;
  uint32_t line, column;
  const CheckedType *type, *indexType;
};

GLIDER_EMU_API void __ubsan_handle_out_of_bounds(void* data, void* index) {
  const TypedCheck& failed = *static_cast<TypedCheck*>(data);
  if (glider_emu::observer)
    glider_emu::observer->indexedOutside(failed.type->name, failed.indexType->valueOf(index),
                                         GLIDER_CALL_SITE);
}

#define GLIDER_OVERFLOW(name, sign)                                                                      \
  GLIDER_EMU_API void __ubsan_handle_##name##_overflow(void* data, void* left, void* right) {            \
    const CheckedType& type = *static_cast<TypedCheck*>(data)->type;                                     \
    if (glider_emu::observer && type.bits() == 32)                                                       \
      glider_emu::observer->overflowed(type.valueOf(left), sign, type.valueOf(right), GLIDER_CALL_SITE); \
  }
GLIDER_OVERFLOW(add, '+')
GLIDER_OVERFLOW(sub, '-')
GLIDER_OVERFLOW(mul, '*')
GLIDER_EMU_API void __ubsan_handle_negate_overflow(void*, void*) {}
GLIDER_EMU_API void __ubsan_handle_divrem_overflow(void*, void*, void*) {}

// The linker sends Check's programs here for their memory on the host's heap.
static void* noted_on_host(void* memory, size_t bytes, const void* site) {
  if (glider_emu::observer && memory) glider_emu::observer->allocatedOnHost(memory, bytes, site);
  return memory;
}

static void* to_free(void* memory, const void* site) {
  return glider_emu::observer && glider_emu::observer->freedOnHost(memory, site) ? nullptr : memory;
}

GLIDER_EMU_API void* __wrap_malloc(size_t bytes) {
  return noted_on_host(std::malloc(bytes), bytes, GLIDER_CALL_SITE);
}
GLIDER_EMU_API void* __wrap_calloc(size_t count, size_t bytes) {
  return noted_on_host(std::calloc(count, bytes), count * bytes, GLIDER_CALL_SITE);
}
GLIDER_EMU_API void* __wrap_realloc(void* memory, size_t bytes) {
  return noted_on_host(std::realloc(to_free(memory, GLIDER_CALL_SITE), bytes), bytes, GLIDER_CALL_SITE);
}
GLIDER_EMU_API void __wrap_free(void* memory) { std::free(to_free(memory, GLIDER_CALL_SITE)); }
GLIDER_EMU_API void* __wrap__Znwm(size_t bytes) {
  return noted_on_host(operator new(bytes), bytes, GLIDER_CALL_SITE);
}
GLIDER_EMU_API void* __wrap__Znam(size_t bytes) {
  return noted_on_host(operator new[](bytes), bytes, GLIDER_CALL_SITE);
}
#define GLIDER_DELETE(name, form, ...)                             \
  GLIDER_EMU_API void __wrap_##name(void* memory, ##__VA_ARGS__) { \
    operator form(to_free(memory, GLIDER_CALL_SITE));              \
  }
GLIDER_DELETE(_ZdlPv, delete)
GLIDER_DELETE(_ZdlPvm, delete, size_t)
GLIDER_DELETE(_ZdaPv, delete[])
GLIDER_DELETE(_ZdaPvm, delete[], size_t)

// Newer compilers call the first of each pair, and the linker sends the C library's names to the second.
#define GLIDER_MOVE(name)                                               \
  GLIDER_EMU_API void* name(void* to, const void* from, size_t bytes) { \
    tell_access(from, bytes, glider_emu::kRead, GLIDER_CALL_SITE);      \
    tell_access(to, bytes, glider_emu::kWrite, GLIDER_CALL_SITE);       \
    return std::memmove(to, from, bytes);                               \
  }
#define GLIDER_SET(name)                                          \
  GLIDER_EMU_API void* name(void* to, int value, size_t bytes) {  \
    tell_access(to, bytes, glider_emu::kWrite, GLIDER_CALL_SITE); \
    return std::memset(to, value, bytes);                         \
  }
GLIDER_MOVE(__tsan_memcpy)
GLIDER_MOVE(__wrap_memcpy)
GLIDER_MOVE(__tsan_memmove)
GLIDER_MOVE(__wrap_memmove)
GLIDER_SET(__tsan_memset)
GLIDER_SET(__wrap_memset)

// The host's own atomics, and those that CUDA's are made of, only have to work.
#define GLIDER_FETCH(bits, name)                                                                             \
  GLIDER_EMU_API uint##bits##_t __tsan_atomic##bits##_fetch_##name(uint##bits##_t* at, uint##bits##_t value, \
                                                                   int) {                                    \
    return __atomic_fetch_##name(at, value, __ATOMIC_SEQ_CST);                                               \
  }
#define GLIDER_SWAP(bits, name)                                                                         \
  GLIDER_EMU_API int __tsan_atomic##bits##_compare_exchange_##name(                                     \
      uint##bits##_t* at, uint##bits##_t* expected, uint##bits##_t value, int, int) {                   \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }
#define GLIDER_HOST_ATOMICS(bits, T)                                                                  \
  GLIDER_EMU_API T __tsan_atomic##bits##_load(const T* at, int) {                                     \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                     \
  }                                                                                                   \
  GLIDER_EMU_API void __tsan_atomic##bits##_store(T* at, T value, int) {                              \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                                    \
  }                                                                                                   \
  GLIDER_EMU_API T __tsan_atomic##bits##_exchange(T* at, T value, int) {                              \
    return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST);                                          \
  }                                                                                                   \
  GLIDER_EMU_API T __tsan_atomic##bits##_compare_exchange_val(T* at, T expected, T value, int, int) { \
    return __sync_val_compare_and_swap(at, expected, value);                                          \
  }                                                                                                   \
  GLIDER_SWAP(bits, weak)                                                                             \
  GLIDER_SWAP(bits, strong)                                                                           \
  GLIDER_FETCH(bits, add)                                                                             \
  GLIDER_FETCH(bits, sub)                                                                             \
  GLIDER_FETCH(bits, and)                                                                             \
  GLIDER_FETCH(bits, or)                                                                              \
  GLIDER_FETCH(bits, xor)
GLIDER_HOST_ATOMICS(8, uint8_t)
GLIDER_HOST_ATOMICS(16, uint16_t)
GLIDER_HOST_ATOMICS(32, uint32_t)
GLIDER_HOST_ATOMICS(64, uint64_t)

// __threadfence and __threadfence_block come down to these.
GLIDER_EMU_API void __tsan_atomic_thread_fence(int) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (glider_emu::observer) glider_emu::observer->fenced();
}
GLIDER_EMU_API void __tsan_atomic_signal_fence(int order) { __tsan_atomic_thread_fence(order); }

void glider_emu_check_atomic(const void* address, size_t bytes, GliderEmuAtomic kind, bool isWithHost) {
  if (glider_emu::observer) glider_emu::observer->atomic(address, bytes, kind, isWithHost, GLIDER_CALL_SITE);
}

bool glider_emu_note_variable(const GliderEmuVariable& variable) {
  if (variable.isManaged) glider_emu::adopt(const_cast<const void*>(variable.address), variable.bytes);
  glider_emu::note_captured_variable(variable);
  if (glider_emu::observer) glider_emu::observer->declared(variable);
  return true;
}

void* glider_emu_note_array(const volatile void* begin, size_t bytes, bool isIndexed) {
  void* const array = const_cast<void*>(begin);
  if (glider_emu::observer && glider_emu::Block::running()) {
    has_noted_arrays = true;
    glider_emu::observer->declaredOwn(array, bytes, isIndexed, GLIDER_CALL_SITE);
  }
  return array;
}

bool glider_emu_note_turn(bool goesOn, unsigned unrolling, bool isRestFirst) noexcept {
  if (glider_emu::observer)
    glider_emu::observer->reachedTurn(goesOn, unrolling, isRestFirst, GLIDER_CALL_SITE);
  return goesOn;
}

void glider_emu_note_atomic(bool merges, bool increments, bool retries) noexcept {
  if (glider_emu::observer) glider_emu::observer->describedAtomic(merges, increments, retries);
}

void glider_emu_note_access(const volatile void* address, GliderEmuTraits traits) noexcept {
  if (glider_emu::observer) glider_emu::observer->describedAccess(const_cast<const void*>(address), traits);
}

void glider_emu_note_piece(const void* address, size_t bytes, bool writes) {
  using namespace glider_emu;
  if (observer) observer->accessed(address, bytes, kVolatile | (writes ? kWrite : kRead), GLIDER_CALL_SITE);
}

void glider_emu_copy_unseen(void* to, const void* from, size_t bytes) {
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

void glider_emu_note_copy(GliderEmuCopyEnd to, GliderEmuCopyEnd from) {
  if (glider_emu::observer) glider_emu::observer->describedCopy(to, from);
}

void glider_emu_note_pointee(const volatile void* pointer, const char* name, GliderEmuPointee pointee) {
  if (glider_emu::observer)
    glider_emu::observer->givenPointer(const_cast<const void*>(pointer), name, pointee);
}

void glider_emu_note_thread(bool isRunning) {
  if (glider_emu::observer) glider_emu::observer->beganOrEndedThread(isRunning);
}
