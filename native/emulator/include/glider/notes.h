// What rewritten source tells the runtime of itself, so that it can point out a mistake or capture a launch.
#pragma once

#include "kernel.h"

// `anchor` is any address in the program.
GLIDER_EMU_API bool glider_emu_start_check(const void* anchor);
GLIDER_EMU_API bool glider_emu_start_profile();

// Host code is about to read a clock.
GLIDER_EMU_API void glider_emu_read_clock();
GLIDER_EMU_API void glider_emu_note_memset(double value, bool isReal, size_t elementBytes);

struct GliderEmuVariable {
  const volatile void* address;
  size_t bytes;
  const char* name;
  bool isManaged, isConstant, isInConstantMemory;
};

GLIDER_EMU_API bool glider_emu_note_variable(const GliderEmuVariable& variable);

// An array of the calling thread's own, which a GPU may have to keep in local memory. Returns `begin`.
GLIDER_EMU_API void* glider_emu_note_array(const volatile void* begin, size_t bytes, bool isIndexed);

// A turn of a loop that nvcc unrolls so many times. The turns that are left over come first, or last.
GLIDER_EMU_API bool glider_emu_note_turn(bool goesOn, unsigned unrolling, bool isRestFirst) noexcept;
// Of the thread's next atomic. native/profile/costs.h says what these mean.
GLIDER_EMU_API void glider_emu_note_atomic(bool merges, bool increments, bool retries) noexcept;

// What nvcc cannot know of an access, or do with it.
struct GliderEmuTraits {
  bool isUnaligned;  // its alignment depends on the launch
  bool isMoving;     // a loop whose length is unknown moves it, so a register holds only its last value
  bool isGuarded;    // a test comes before it in each turn of a loop
};

// Of an element that the thread is about to use.
GLIDER_EMU_API void glider_emu_note_access(const volatile void* address, GliderEmuTraits traits) noexcept;

struct GliderEmuArgument {
  const volatile void* bytes;
  size_t count;
};

// Those of the pending launch, for a capture.
GLIDER_EMU_API void glider_emu_note_arguments(const GliderEmuArgument* arguments, size_t count);

struct GliderEmuCopyEnd {
  size_t room;          // to the end of the variable that it points into; all ones if that is unknown
  size_t elementBytes;  // 0 for void
};

GLIDER_EMU_API void glider_emu_note_copy(GliderEmuCopyEnd to, GliderEmuCopyEnd from);

// What nvcc knows of the memory behind a kernel's parameter.
struct GliderEmuPointee {
  size_t bytes, alignment;  // of an element; 0 for void
  size_t castAlignment;     // of a vector type that the kernel casts the pointer to
  bool isRestricted;
};

GLIDER_EMU_API void glider_emu_note_pointee(const volatile void* pointer, const char* name,
                                            GliderEmuPointee pointee);

namespace glider_emu {

template <class Array>
GLIDER_EMU_INLINE Array& note_array(Array& array, bool isIndexed) {
  return *static_cast<Array*>(glider_emu_note_array(&array, sizeof array, isIndexed));
}

// The members of a vector are aligned by its type.
template <bool IsUnaligned, bool IsMoving, bool IsGuarded, class T>
GLIDER_EMU_INLINE T* note_access(T* element) {
  glider_emu_note_access(element, {IsUnaligned && std::is_scalar<T>::value, IsMoving, IsGuarded});
  return element;
}

// Whether a signed counter stays of its own type beside a T.
template <class Counter, class T>
constexpr bool kFitsIn =
    std::is_enum<T>::value ||
    (std::is_integral<T>::value && sizeof(T) + std::is_unsigned<T>::value <= sizeof(Counter));

// nvcc must know the number of turns, so the counter may not wrap round. It puts the rest last if any of the
// integers that the loop changes starts as a constant.
template <unsigned Unrolling, bool IsStepOne, class Counter, class Bound, class Step, class... Constants>
GLIDER_EMU_INLINE bool note_turn(bool goesOn) {
  using Own = std::decay_t<Counter>;
  constexpr bool isCounted = std::is_integral<Own>::value &&
                             (IsStepOne || (std::is_signed<Own>::value && kFitsIn<Own, std::decay_t<Bound>> &&
                                            kFitsIn<Own, std::decay_t<Step>>));
  constexpr bool isRestFirst = !(std::is_integral<std::decay_t<Constants>>::value || ...);
  return isCounted ? glider_emu_note_turn(goesOn, Unrolling, isRestFirst) : goesOn;
}

// ptxas merges atomics on 32-bit integers, and sums of 64-bit ones if all lanes add the same.
template <bool MayMerge, bool AddsAlike, bool AddsOne, bool Swaps, class Address>
GLIDER_EMU_INLINE Address&& note_atomic(Address&& address) {
  using T = std::remove_pointer_t<std::decay_t<Address>>;
  constexpr bool isWord = std::is_same<T, int>::value || std::is_same<T, unsigned>::value;
  glider_emu_note_atomic(MayMerge && (isWord || (AddsAlike && std::is_integral<T>::value)), AddsOne && isWord,
                         !isWord && !Swaps);
  return static_cast<Address&&>(address);
}

template <class T, class Element = std::remove_all_extents_t<T>,
          size_t = sizeof(std::enable_if_t<std::is_object<T>::value, Element>)>
void note_pointee(T* pointer, const char* name, size_t castAlignment, bool isRestricted) {
  glider_emu_note_pointee(pointer, name, {sizeof(Element), alignof(Element), castAlignment, isRestricted});
}
inline void note_pointee(const volatile void* pointer, const char* name, size_t castAlignment,
                         bool isRestricted) {
  glider_emu_note_pointee(pointer, name, {0, 0, castAlignment, isRestricted});
}

template <class T>
bool note_variable(T& variable, const char* name, bool isManaged, bool isInConstantMemory) {
  return glider_emu_note_variable({__builtin_addressof(variable), sizeof variable, name, isManaged,
                                   std::is_const<T>::value, isInConstantMemory});
}

// Stands for a parameter that has no name, and so no use.
struct Unnamed {};

template <class... Parameters>
void note_arguments(const Parameters&... parameters) {
  const GliderEmuArgument arguments[] = {
      {(const volatile void*)__builtin_addressof(parameters),
       std::is_same<Parameters, Unnamed>::value ? 0 : sizeof parameters}...,
      {}};
  glider_emu_note_arguments(arguments, sizeof...(Parameters));
}

// Never called: the size of its result is one more than that of what a pointer points at.
template <class T>
auto beyond_element(T*) -> std::enable_if_t<!std::is_void<T>::value, char (&)[sizeof(T) + 1]>;
char (&beyond_element(const volatile void*))[1];

}  // namespace glider_emu
