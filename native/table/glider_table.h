// A table that is compiled together with the user's kernels. It tells Glider what only the compiler knows:
// each kernel's entry point and parameter types, and the values of the file's macros and constants.
// extension/core/toolchain/table.ts writes the rows and reads them back.
//
// It includes nothing and keeps to C++11, so that it compiles wherever the user's file does.
#pragma once

namespace glider_table {

enum Kind { kOther, kSigned, kUnsigned, kFloat, kBool };

struct Parameter {
  unsigned short bytes, kind, isPointer, pointsAtConst;  // for a pointer, `bytes` and `kind` are its target's
};

constexpr int kMostParameters = 32;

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
  static constexpr unsigned short bytes = 1;
};
template <class T>
struct Size<T, decltype(void(sizeof(T)))> {
  static constexpr unsigned short bytes = sizeof(T);
};
template <>
struct Size<void> {
  static constexpr unsigned short bytes = 1;
};

template <class T>
struct Scalar {
  static constexpr unsigned short kind = __is_enum(T) ? kSigned : kOther;
};

#define GLIDER_SCALAR(T, itsKind)                   \
  template <>                                       \
  struct Scalar<T> {                                \
    static constexpr unsigned short kind = itsKind; \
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
#undef GLIDER_INTEGER
#undef GLIDER_SCALAR

template <class T, int IsPointer = 0, int IsConst = 0>
struct Type {
  static constexpr Parameter value = {Size<T>::bytes, Scalar<T>::kind, IsPointer, IsConst};
};
template <class T>
struct Type<T*, 0, 0> : Type<T, 1, 0> {};
template <class T>
struct Type<const T, 1, 0> : Type<T, 1, 1> {};
template <class T, int IsConst>
struct Type<volatile T, 1, IsConst> : Type<T, 1, IsConst> {};

template <class Pointer>
struct Kernel;
template <class... Parameters>
struct Kernel<void (*)(Parameters...)> {
  static constexpr Signature signature = {sizeof...(Parameters), {Type<Parameters>::value...}};
};

}  // namespace glider_table

#ifdef __GLIDER_EMULATOR__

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

#define GLIDER_TABLE_ROW __attribute__((visibility("default")))
#define GLIDER_TABLE_ENTRY(row, ...) \
  GLIDER_TABLE_ROW void glider_entry_##row(void** arguments) { glider_table::call(&__VA_ARGS__, arguments); }

#else

#define GLIDER_TABLE_ROW __device__
#define GLIDER_TABLE_ENTRY(row, ...) GLIDER_TABLE_ROW void* glider_entry_##row = (void*)&__VA_ARGS__;

#endif

#define GLIDER_TABLE_KERNEL(row, ...)                          \
  extern "C" {                                                 \
  GLIDER_TABLE_ENTRY(row, __VA_ARGS__)                         \
  GLIDER_TABLE_ROW glider_table::Signature glider_row_##row =  \
      glider_table::Kernel<decltype(&__VA_ARGS__)>::signature; \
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
