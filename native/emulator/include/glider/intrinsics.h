// The integer functions that CUDA adds to C's.
#pragma once

#include <math.h>

#include "atomics.h"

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

#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldlu __ldg
#define __ldcv __ldg

template <class T, class Value>
GLIDER_EMU_INLINE void __stwb(T* address, Value value) {
  *address = value;
}

#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb

inline unsigned long long __brevll(unsigned long long x) {
  return uint64_t(__brev(unsigned(x))) << 32 | __brev(unsigned(x >> 32));
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (__uint128_t)a * b >> 64;
}
inline long long __mul64hi(long long a, long long b) { return (__int128_t)a * b >> 64; }
inline unsigned __sad(int a, int b, unsigned sum) {
  return sum + (a > b ? unsigned(a) - b : unsigned(b) - a);
}
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
inline int __hadd(int a, int b) { return int((int64_t(a) + b) >> 1); }
inline int __rhadd(int a, int b) { return int((int64_t(a) + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return unsigned((uint64_t(a) + b) >> 1); }

// Templates, so that a program's own functions of these names win.
template <int = 0>
unsigned umin(unsigned a, unsigned b) {
  return min(a, b);
}
template <int = 0>
unsigned umax(unsigned a, unsigned b) {
  return max(a, b);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift > 31 ? low : __funnelshift_l(low, high, shift);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift > 31 ? high : __funnelshift_r(low, high, shift);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
  unsigned result = 0;
  for (int at = 0; at < 4; ++at)
    result |= unsigned((uint64_t(high) << 32 | low) >> 8 * (choices >> 4 * at & 7) & 255) << 8 * at;
  return result;
}

inline int __dp4a(int a, int b, int sum) {
  for (int at = 0; at < 32; at += 8) sum = unsigned(sum) + (signed char)(a >> at) * (signed char)(b >> at);
  return sum;
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int at = 0; at < 32; at += 8) sum += (a >> at & 255) * (b >> at & 255);
  return sum;
}

inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(uint64_t(high) << 32 | unsigned(low));
}

inline long long clock64() { return glider_emu_clock(); }
GLIDER_EMU_INLINE void __nanosleep(unsigned) { glider_emu_spin(); }
GLIDER_EMU_INLINE void __trap() { __builtin_trap(); }

namespace glider_emu {

// PTX's %laneid.
inline unsigned lane_id() { return thread_rank() % warpSize; }

// PTX's lop3.b32: bit 4a + 2b + c of `table` is the result for the input bits a, b and c.
GLIDER_EMU_INLINE unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
  const auto pick = [](unsigned by, unsigned set, unsigned clear) { return (by & set) | (~by & clear); };
  const auto pair = [=](int at) { return pick(c, 0 - (table >> (at + 1) & 1), 0 - (table >> at & 1)); };
  return pick(a, pick(b, pair(6), pair(4)), pick(b, pair(2), pair(0)));
}

}  // namespace glider_emu
