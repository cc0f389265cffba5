// Integer and maths functions that CUDA adds to C's.
#pragma once

#include <math.h>

#include "kernel.h"

#define GLIDER_MIN_MAX(Result, A, B)                                                    \
  inline Result min(A a, B b) { return (Result)b < (Result)a ? (Result)b : (Result)a; } \
  inline Result max(A a, B b) { return (Result)b > (Result)a ? (Result)b : (Result)a; }
#define GLIDER_INTEGER_MIN_MAX(T)                    \
  GLIDER_MIN_MAX(T, T, T)                            \
  GLIDER_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  GLIDER_MIN_MAX(unsigned T, T, unsigned T)          \
  GLIDER_MIN_MAX(unsigned T, unsigned T, T)
GLIDER_INTEGER_MIN_MAX(int)
GLIDER_INTEGER_MIN_MAX(long)
GLIDER_INTEGER_MIN_MAX(long long)
#undef GLIDER_INTEGER_MIN_MAX
#undef GLIDER_MIN_MAX

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  return __builtin_bswap32((x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu));
}

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) {
  return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) >> (shift & 31);
}

#define GLIDER_BIT_CAST(name, To, From)      \
  inline To name(From from) {                \
    To to;                                   \
    __builtin_memcpy(&to, &from, sizeof to); \
    return to;                               \
  }
GLIDER_BIT_CAST(__float_as_int, int, float)
GLIDER_BIT_CAST(__float_as_uint, unsigned, float)
GLIDER_BIT_CAST(__int_as_float, float, int)
GLIDER_BIT_CAST(__uint_as_float, float, unsigned)
GLIDER_BIT_CAST(__double_as_longlong, long long, double)
GLIDER_BIT_CAST(__longlong_as_double, double, long long)
#undef GLIDER_BIT_CAST

template <class T>
GLIDER_EMU_INLINE T __ldg(const T* address) {
  return *address;
}

// Macros, because glibc declares several of these names for its own use.
#define __expf(x) expf(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __powf(x, y) powf(x, y)
#define rsqrtf(x) (1.0f / sqrtf(x))
#define rsqrt(x) (1 / sqrt(x))
inline float __fdividef(float a, float b) { return a / b; }

namespace glider_emu {

// PTX's lop3.b32: bit 4a + 2b + c of `table` is the result for the input bits a, b and c.
GLIDER_EMU_INLINE unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  const auto pick = [](unsigned by, unsigned set, unsigned clear) { return (by & set) | (~by & clear); };
  const auto pair = [=](int at) { return pick(c, 0 - (table >> (at + 1) & 1), 0 - (table >> at & 1)); };
  return pick(a, pick(b, pair(6), pair(4)), pick(b, pair(2), pair(0)));
}

}  // namespace glider_emu
