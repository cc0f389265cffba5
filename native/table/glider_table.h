// A table that is compiled together with the user's kernels. It tells Glider what only the compiler knows:
// each kernel's entry point and parameter types, the layout of structs, variables, and the values of macros.
// extension/core/toolchain/table.ts writes the rows and reads them back.
//
// It includes nothing and keeps to C++11, so that it compiles wherever the user's file does.
#pragma once

struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
namespace c10 {
struct Half;
struct BFloat16;
}  // namespace c10

namespace glider_table {

enum Kind { kOther, kSigned, kUnsigned, kFloat, kBool, kBfloat, kE4m3, kE5m2, kPointer };

// For a pointer or an array, `bytes` and `kind` are those of an element. `count` is an array's length.
struct Parameter {
  unsigned bytes, kind, isPointer, pointsAtConst, count;
};

constexpr int kMostParameters = 64;

struct Signature {
  unsigned long long count;
  Parameter parameters[kMostParameters];
};

struct Value {
  double real;
  long long integer;
  long long isInteger;
};

// A pointer's target may be void or only declared.
template <class T, class = void>
struct Size {
  static constexpr unsigned bytes = 1;
};
template <class T>
struct Size<T, decltype(void(sizeof(T)))> {
  static constexpr unsigned bytes = sizeof(T);
};
template <>
struct Size<void> {
  static constexpr unsigned bytes = 1;
};

template <class T>
struct Scalar {
  static constexpr unsigned kind = __is_enum(T) ? kSigned : kOther;
};

template <class T>
struct Scalar<T*> {
  static constexpr unsigned kind = kPointer;
};

#define GLIDER_SCALAR(T, itsKind)             \
  template <>                                 \
  struct Scalar<T> {                          \
    static constexpr unsigned kind = itsKind; \
  };
#define GLIDER_INTEGER(T) GLIDER_SCALAR(signed T, kSigned) GLIDER_SCALAR(unsigned T, kUnsigned)
GLIDER_INTEGER(char)
GLIDER_INTEGER(short)
GLIDER_INTEGER(int)
GLIDER_INTEGER(long)
GLIDER_INTEGER(long long)
GLIDER_SCALAR(char, kSigned)
GLIDER_SCALAR(bool, kBool)
GLIDER_SCALAR(float, kFloat)
GLIDER_SCALAR(double, kFloat)
GLIDER_SCALAR(__half, kFloat)
GLIDER_SCALAR(__nv_bfloat16, kBfloat)
GLIDER_SCALAR(__nv_fp8_e4m3, kE4m3)
GLIDER_SCALAR(__nv_fp8_e5m2, kE5m2)
GLIDER_SCALAR(c10::Half, kFloat)
GLIDER_SCALAR(c10::BFloat16, kBfloat)
#undef GLIDER_INTEGER
#undef GLIDER_SCALAR

template <class T>
struct Plain {
  using Element = T;
  static constexpr unsigned isConst = 0, count = 1;
};
template <class T>
struct Plain<const T> : Plain<T> {
  static constexpr unsigned isConst = 1;
};
template <class T>
struct Plain<volatile T> : Plain<T> {};
template <class T>
struct Plain<const volatile T> : Plain<const T> {};

template <class T>
struct Flat : Plain<T> {};
template <class T, decltype(sizeof 0) Length>
struct Flat<T[Length]> : Flat<T> {
  static constexpr unsigned count = Length * Flat<T>::count;
};

template <class T, unsigned IsPointer = 0>
struct Type {
  using Element = typename Flat<T>::Element;
  static constexpr Parameter value = {Size<Element>::bytes, Scalar<Element>::kind, IsPointer,
                                      IsPointer&& Flat<T>::isConst, Flat<T>::count};
};
template <class T>
struct Type<T*, 0> : Type<T, 1> {};
template <class T>
struct Type<T* const, 0> : Type<T, 1> {};
template <class T>
struct Type<T&, 0> : Type<T> {};
// Apple's C headers define the word away.
#pragma push_macro("__restrict")
#undef __restrict
template <class T>
struct Type<T* __restrict, 0> : Type<T, 1> {};
#pragma pop_macro("__restrict")

template <int Index, class... All>
struct Nth;
template <int Index, class First, class... Rest>
struct Nth<Index, First, Rest...> : Nth<Index - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> : Type<First> {};

// The ABIs of GCC, Clang and MSVC all keep a pointer to a member as its offset.
// That of an inherited member counts from its base, until it is converted.
template <class Pointer, class Owner>
struct Member;
template <class T, class Base, class Owner>
struct Member<T Base::*, Owner> {
  Parameter type;
  unsigned padding;
  T Owner::* offset;
  using Is = Type<T>;
};

template <class Pointer>
struct Kernel;
template <class Result, class... Parameters>
struct Kernel<Result (*)(Parameters...)> {
  static constexpr Signature signature = {sizeof...(Parameters), {Type<Parameters>::value...}};
  template <int Index>
  using At = typename Nth<Index, Parameters...>::Element;
};

#ifdef __cpp_noexcept_function_type
template <class Result, class... Parameters>
struct Kernel<Result (*)(Parameters...) noexcept> : Kernel<Result (*)(Parameters...)> {};
#endif

// The struct that a parameter or a member is, or points at.
template <class Pointer, int Index>
using ParameterOf = typename Kernel<Pointer>::template At<Index>;
template <class T>
using ElementOf = typename Type<T>::Element;

// The kind and the size of what lies behind any number of pointers, as one number.
template <class T>
struct Innermost {
  static constexpr unsigned value = Size<T>::bytes * 16 + Scalar<T>::kind;
};
template <class T>
struct Innermost<T*> : Innermost<typename Flat<T>::Element> {};

}  // namespace glider_table

#if defined(__GLIDER_EMULATOR__) || defined(GLIDER_TABLE_ON_HOST)

namespace glider_table {

template <int... Indices>
struct Sequence {};
template <int Count, int... Indices>
struct CountUp : CountUp<Count - 1, Count - 1, Indices...> {};
template <int... Indices>
struct CountUp<0, Indices...> : Sequence<Indices...> {};

template <class... Parameters, int... Indices>
void call(void (*kernel)(Parameters...), void** arguments, Sequence<Indices...>) {
  kernel(*static_cast<Parameters*>(arguments[Indices])...);
}

template <class... Parameters>
void call(void (*kernel)(Parameters...), void** arguments) {
  call(kernel, arguments, CountUp<sizeof...(Parameters)>());
}

}  // namespace glider_table

#ifdef _WIN32
#define GLIDER_TABLE_ROW __declspec(dllexport)
#else
#define GLIDER_TABLE_ROW __attribute__((visibility("default")))
#endif
#define GLIDER_TABLE_ENTRY(row, ...) \
  GLIDER_TABLE_ROW void glider_entry_##row(void** arguments) { glider_table::call(__VA_ARGS__, arguments); }
#ifdef __GLIDER_EMULATOR__
#define GLIDER_TABLE_ADDRESS(row, name) \
  GLIDER_TABLE_ROW void* glider_entry_##row() { return (void*)&name; }
#else
#define GLIDER_TABLE_ADDRESS(row, name)          \
  GLIDER_TABLE_ROW void* glider_entry_##row() {  \
    void* glider_address = nullptr;              \
    cudaGetSymbolAddress(&glider_address, name); \
    return glider_address;                       \
  }
#endif

#else

#define GLIDER_TABLE_ROW __device__
#define GLIDER_TABLE_ENTRY(row, ...) GLIDER_TABLE_ROW decltype(__VA_ARGS__) glider_entry_##row = __VA_ARGS__;
// The PTX of this function shows the variable's symbol. The pointer keeps the function from being dropped.
#define GLIDER_TABLE_ADDRESS(row, name)                            \
  __device__ void* glider_address_##row() { return (void*)&name; } \
  __device__ void* (*glider_keep_##row)() = glider_address_##row;

#endif

#define GLIDER_TABLE_KERNEL(row, Pointer, ...)                                                          \
  using Pointer = decltype(__VA_ARGS__);                                                                \
  extern "C" {                                                                                          \
  GLIDER_TABLE_ENTRY(row, __VA_ARGS__)                                                                  \
  GLIDER_TABLE_ROW glider_table::Signature glider_row_##row = glider_table::Kernel<Pointer>::signature; \
  }

#define GLIDER_TABLE_MEMBER(row, name, ...)                                                    \
  using glider_member_##row = glider_table::Member<decltype(&__VA_ARGS__::name), __VA_ARGS__>; \
  extern "C" {                                                                                 \
  GLIDER_TABLE_ROW glider_member_##row glider_row_##row = {glider_member_##row::Is::value, 0,  \
                                                           &__VA_ARGS__::name};                \
  }

#define GLIDER_TABLE_VARIABLE(row, name)                                                                  \
  extern "C" {                                                                                            \
  GLIDER_TABLE_ADDRESS(row, name)                                                                         \
  GLIDER_TABLE_ROW glider_table::Parameter glider_row_##row = glider_table::Type<decltype(&name)>::value; \
  }

// A half is zero only in integer arithmetic.
#define GLIDER_TABLE_IS_INTEGER(value) (1 / ((value) * 0 + 2) == 0)

#define GLIDER_TABLE_VALUE(row, value)                                          \
  constexpr glider_table::Value glider_value_##row = {                          \
      (double)(value), GLIDER_TABLE_IS_INTEGER(value) ? (long long)(value) : 0, \
      GLIDER_TABLE_IS_INTEGER(value)};                                          \
  extern "C" {                                                                  \
  GLIDER_TABLE_ROW glider_table::Value glider_row_##row = glider_value_##row;   \
  }
