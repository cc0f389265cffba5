// The maths functions that CUDA adds to C's. The fast ones are as exact here as the ordinary ones.
#pragma once

#include <fenv.h>
#include <math.h>

namespace glider_emu {

// Exact at multiples of a half, where multiplying by pi first is not.
inline double sine_of_turns(double x) {
  const double reduced = remainder(x, 2),
               folded = fabs(reduced) > 0.5 ? copysign(1, reduced) - reduced : reduced;
  return sin(folded * 3.14159265358979323846);
}
inline double cosine_of_turns(double x) { return sine_of_turns(0.5 - fabs(remainder(x, 2))); }

// A GPU clamps a real that does not fit.
template <class Integer>
Integer saturate(double x) {
  constexpr bool isSigned = Integer(-1) < 0;
  constexpr Integer most = Integer(~0ull >> (64 - 8 * sizeof(Integer) + isSigned)),
                    least = isSigned ? -most - 1 : 0;
  if (x != x) return sizeof(Integer) == 8 ? Integer(1ull << 63) : 0;
  return x >= double(most) ? most : x <= double(least) ? least : Integer(x);
}

// A product that the host compiler cannot fuse with a sum.
template <class T>
T unfused(T value) {
  const volatile T kept = value;
  return kept;
}

// The volatile copies keep the compiler from moving the operation out of the rounding mode.
template <class T, class Operation>
T rounded(int mode, T a, T b, T c, Operation operation) {
  const volatile T x = a, y = b, z = c;
  fesetround(mode);
  const volatile T result = operation(T(x), T(y), T(z));
  fesetround(FE_TONEAREST);
  return result;
}

}  // namespace glider_emu

// Macros, because one C library or another declares these names itself, and with other exception
// specifications.
#define __expf(x) expf(x)
#define __exp10f(x) powf(10.0f, x)
#ifdef __APPLE__
#define exp10f(x) powf(10.0f, x)
#define exp10(x) pow(10.0, x)
#endif
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __powf(x, y) powf(x, y)
#define __sincosf glider_sincosf
#define sincosf glider_sincosf
#define sincos glider_sincos
#define rsqrtf glider_rsqrtf
#define rsqrt glider_rsqrt
#define sinpi(x) glider_emu::sine_of_turns(x)
#define cospi(x) glider_emu::cosine_of_turns(x)
#define sinpif(x) float(glider_emu::sine_of_turns(float(x)))
#define cospif(x) float(glider_emu::cosine_of_turns(float(x)))

inline float glider_rsqrtf(float x) { return float(1 / sqrt(double(x))); }
template <class T>
auto glider_rsqrt(T x) {
  return 1 / sqrt(x);
}
inline void glider_sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
template <class T>
void glider_sincos(double x, T* sine, T* cosine) {
  *sine = T(sin(x)), *cosine = T(cos(x));
}
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }
inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline double normcdf(double x) { return erfc(-x / sqrt(2.0)) / 2; }
inline float normcdff(float x) { return float(normcdf(x)); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

#define GLIDER_NEAREST(letter, T)                                                                   \
  inline T __##letter##add_rn(T a, T b) { return glider_emu::unfused(a) + glider_emu::unfused(b); } \
  inline T __##letter##sub_rn(T a, T b) { return glider_emu::unfused(a) - glider_emu::unfused(b); } \
  inline T __##letter##mul_rn(T a, T b) { return glider_emu::unfused(a * b); }                      \
  inline T __##letter##div_rn(T a, T b) { return a / b; }                                           \
  inline T __##letter##rcp_rn(T a) { return 1 / a; }                                                \
  inline T __##letter##sqrt_rn(T a) { return sqrt(a); }
GLIDER_NEAREST(f, float)
GLIDER_NEAREST(d, double)
#undef GLIDER_NEAREST
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

// Templates, so that only those in use are compiled.
#define GLIDER_DIRECTED(T, name, mode, result)                                                               \
  template <int = 0>                                                                                         \
  T name(T a, T b = 0, T c = 0) {                                                                            \
    return glider_emu::rounded(mode, a, b, c,                                                                \
                               [](T x, [[maybe_unused]] T y, [[maybe_unused]] T z) -> T { return result; }); \
  }
#define GLIDER_DIRECTIONS(T, name, result)             \
  GLIDER_DIRECTED(T, name##_rz, FE_TOWARDZERO, result) \
  GLIDER_DIRECTED(T, name##_ru, FE_UPWARD, result)     \
  GLIDER_DIRECTED(T, name##_rd, FE_DOWNWARD, result)
#define GLIDER_ARITHMETIC(letter, T)             \
  GLIDER_DIRECTIONS(T, __##letter##add, x + y)   \
  GLIDER_DIRECTIONS(T, __##letter##sub, x - y)   \
  GLIDER_DIRECTIONS(T, __##letter##mul, (x * y)) \
  GLIDER_DIRECTIONS(T, __##letter##div, x / y)   \
  GLIDER_DIRECTIONS(T, __##letter##rcp, 1 / x)   \
  GLIDER_DIRECTIONS(T, __##letter##sqrt, sqrt(x))
GLIDER_ARITHMETIC(f, float)
GLIDER_ARITHMETIC(d, double)
GLIDER_DIRECTIONS(float, __fmaf, fmaf(x, y, z))
GLIDER_DIRECTIONS(double, __fma, fma(x, y, z))
#undef GLIDER_ARITHMETIC
#undef GLIDER_DIRECTIONS
#undef GLIDER_DIRECTED

#define GLIDER_CONVERT(Real, name, Integer)                                                             \
  inline Integer __##Real##2##name##_rn(Real x) { return glider_emu::saturate<Integer>(nearbyint(x)); } \
  inline Integer __##Real##2##name##_rz(Real x) { return glider_emu::saturate<Integer>(x); }            \
  inline Integer __##Real##2##name##_ru(Real x) { return glider_emu::saturate<Integer>(ceil(x)); }      \
  inline Integer __##Real##2##name##_rd(Real x) { return glider_emu::saturate<Integer>(floor(x)); }     \
  inline Real __##name##2##Real##_rn(Integer x) { return Real(x); }
#define GLIDER_CONVERSIONS(Real)       \
  GLIDER_CONVERT(Real, int, int)       \
  GLIDER_CONVERT(Real, uint, unsigned) \
  GLIDER_CONVERT(Real, ll, long long)  \
  GLIDER_CONVERT(Real, ull, unsigned long long)
GLIDER_CONVERSIONS(float)
GLIDER_CONVERSIONS(double)
#undef GLIDER_CONVERSIONS
#undef GLIDER_CONVERT
inline float __double2float_rn(double x) { return float(x); }
