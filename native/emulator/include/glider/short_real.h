// What half and bfloat16 share: sixteen bits, with every result rounded to the nearest, ties to even.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

namespace glider_emu {

// Takes the neighbour of the nearest if that is on the wrong side. Towards zero, `direction` is 0.
template <class T>
T roundTowards(int direction, long double value) {
  T near = value;
  const bool isOutwards = direction == (value < 0 ? -1 : 1);
  const long double excess = __builtin_fabsl(float(near)) - __builtin_fabsl(value);
  near.bits += isOutwards ? excess < 0 : -(excess > 0);
  return near;
}

// Unlike fmaxf, it puts +0 above -0.
template <class T>
T extreme(T a, T b, bool isLargest) {
  const float x = a, y = b;
  if (x != x || y != y) return x == x ? x : y;
  return (x == y ? a.bits < b.bits : x > y) == isLargest ? a : b;
}

}  // namespace glider_emu

// Each of these three defines a function of numbers, and one of pairs.
#define GLIDER_SHORT_1(T, one, pair, result) \
  inline T one(T a) { return result; }       \
  inline T##2 pair(T##2 a) { return {one(a.x), one(a.y)}; }
#define GLIDER_SHORT_2(T, one, pair, result) \
  inline T one(T a, T b) { return result; }  \
  inline T##2 pair(T##2 a, T##2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define GLIDER_SHORT_3(T, one, pair, result)     \
  inline T one(T a, T b, T c) { return result; } \
  inline T##2 pair(T##2 a, T##2 b, T##2 c) { return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)}; }

#define GLIDER_SHORT_MATHS(T, name, result) GLIDER_SHORT_1(T, h##name, h2##name, result)

#define GLIDER_SHORT_OPERATOR(T, op)                                                \
  GLIDER_SHORT_2(T, operator op, operator op, double(float(a)) op double(float(b))) \
  inline T& operator op## = (T & a, T b) { return a = a op b; }                     \
  inline T##2 & operator op## = (T##2 & a, T##2 b) { return a = a op b; }

#define GLIDER_SHORT_ARITHMETIC(T, op, name)                 \
  GLIDER_SHORT_OPERATOR(T, op)                               \
  GLIDER_SHORT_2(T, __h##name, __h##name##2, a op b)         \
  GLIDER_SHORT_2(T, __h##name##_rn, __h##name##2_rn, a op b) \
  GLIDER_SHORT_2(T, __h##name##_sat, __h##name##2_sat, __saturatef(a op b))

#define GLIDER_SHORT_TEST(T, name, result)                                                         \
  inline bool __h##name(T a, T b) { return result; }                                               \
  inline T##2 __h##name##2(T##2 a, T##2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }  \
  inline bool __hb##name##2(T##2 a, T##2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  inline unsigned __h##name##2_mask(T##2 a, T##2 b) {                                              \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                      \
  }

// A NaN fails every test but those that end in "u", and !=.
#define GLIDER_SHORT_COMPARISON(T, op, name)                                   \
  inline bool operator op(T a, T b) { return float(a) op float(b); }           \
  inline bool operator op(T##2 a, T##2 b) { return a.x op b.x && a.y op b.y; } \
  GLIDER_SHORT_TEST(T, name, !__hisnan(a) && !__hisnan(b) && a op b)           \
  GLIDER_SHORT_TEST(T, name##u, __hisnan(a) || __hisnan(b) || a op b)

// They move bits, which may be a NaN's or no number's at all.
#define GLIDER_SHORT_SHUFFLE(T, word, name)                                                        \
  GLIDER_EMU_INLINE T name(unsigned mask, T value, unsigned operand, int width = warpSize) {       \
    return __ushort_as_##word(name(mask, unsigned(value.bits), operand, width));                   \
  }                                                                                                \
  GLIDER_EMU_INLINE T##2 name(unsigned mask, T##2 value, unsigned operand, int width = warpSize) { \
    const unsigned bits = name(mask, value.x.bits | unsigned(value.y.bits) << 16, operand, width); \
    return {__ushort_as_##word(bits), __ushort_as_##word(bits >> 16)};                             \
  }

#define GLIDER_SHORT_FROM(T, word, name, Number)                                          \
  inline T __##name##2##word##_rn(Number x) { return x; }                                 \
  inline T __##name##2##word##_rz(Number x) { return glider_emu::roundTowards<T>(0, x); } \
  inline T __##name##2##word##_ru(Number x) { return glider_emu::roundTowards<T>(1, x); } \
  inline T __##name##2##word##_rd(Number x) { return glider_emu::roundTowards<T>(-1, x); }

#define GLIDER_SHORT_WHOLE(T, word, name, Integer)                                               \
  GLIDER_SHORT_FROM(T, word, name, Integer)                                                      \
  inline Integer __##word##2##name##_rn(T x) { return glider_emu::saturate<Integer>(rintf(x)); } \
  inline Integer __##word##2##name##_rz(T x) { return glider_emu::saturate<Integer>(float(x)); } \
  inline Integer __##word##2##name##_ru(T x) { return glider_emu::saturate<Integer>(ceilf(x)); } \
  inline Integer __##word##2##name##_rd(T x) { return glider_emu::saturate<Integer>(floorf(x)); }

#define GLIDER_SHORT_CONVERSIONS(T, word)                                                                 \
  GLIDER_SHORT_FROM(T, word, float, float)                                                                \
  GLIDER_SHORT_WHOLE(T, word, short, short)                                                               \
  GLIDER_SHORT_WHOLE(T, word, ushort, unsigned short)                                                     \
  GLIDER_SHORT_WHOLE(T, word, int, int)                                                                   \
  GLIDER_SHORT_WHOLE(T, word, uint, unsigned)                                                             \
  GLIDER_SHORT_WHOLE(T, word, ll, long long)                                                              \
  GLIDER_SHORT_WHOLE(T, word, ull, unsigned long long)                                                    \
  inline signed char __##word##2char_rz(T x) { return glider_emu::saturate<signed char>(float(x)); }      \
  inline unsigned char __##word##2uchar_rz(T x) { return glider_emu::saturate<unsigned char>(float(x)); } \
  inline T __float2##word(float x) { return x; }                                                          \
  inline T __double2##word(double x) { return x; }                                                        \
  inline float __##word##2float(T x) { return x; }                                                        \
  inline unsigned short __##word##_as_ushort(T x) { return x.bits; }                                      \
  inline short __##word##_as_short(T x) { return x.bits; }                                                \
  inline T __ushort_as_##word(unsigned short bits) {                                                      \
    T x;                                                                                                  \
    x.bits = bits;                                                                                        \
    return x;                                                                                             \
  }                                                                                                       \
  inline T __short_as_##word(short bits) { return __ushort_as_##word(bits); }                             \
  inline T##2 __float2##word##2_rn(float x) { return {x, x}; }                                            \
  inline T##2 __floats2##word##2_rn(float x, float y) { return {x, y}; }                                  \
  inline T##2 __float22##word##2_rn(float2 pair) { return {pair.x, pair.y}; }                             \
  inline T##2 __##word##2##word##2(T x) { return {x, x}; }                                                \
  inline T##2 __halves2##word##2(T x, T y) { return {x, y}; }                                             \
  inline T##2 make_##word##2(T x, T y) { return {x, y}; }                                                 \
  inline float2 __##word##22float2(T##2 pair) { return {pair.x, pair.y}; }                                \
  inline T __low2##word(T##2 pair) { return pair.x; }                                                     \
  inline T __high2##word(T##2 pair) { return pair.y; }                                                    \
  inline T##2 __low2##word##2(T##2 pair) { return {pair.x, pair.x}; }                                     \
  inline T##2 __high2##word##2(T##2 pair) { return {pair.y, pair.y}; }                                    \
  inline T##2 __lows2##word##2(T##2 a, T##2 b) { return {a.x, b.x}; }                                     \
  inline T##2 __highs2##word##2(T##2 a, T##2 b) { return {a.y, b.y}; }                                    \
  inline T##2 __lowhigh2highlow(T##2 pair) { return {pair.y, pair.x}; }                                   \
  inline float __low2float(T##2 pair) { return pair.x; }                                                  \
  inline float __high2float(T##2 pair) { return pair.y; }

// `word` is the type's name inside those of the conversions, as in __float2half.
#define GLIDER_SHORT_REAL(T, word, Fraction)                                                              \
  struct T {                                                                                              \
    T() = default;                                                                                        \
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>                       \
    T(Number value) : bits(glider_emu::ShortFormat<Fraction>::encode(double(value))) {}                   \
    operator float() const { return glider_emu::ShortFormat<Fraction>::decode(bits); }                    \
    unsigned short bits;                                                                                  \
  };                                                                                                      \
  struct alignas(4) T##2 {                                                                                \
    T##2() = default;                                                                                     \
    T##2(T low, T high) : x(low), y(high) {}                                                              \
    T x, y;                                                                                               \
  };                                                                                                      \
  GLIDER_SHORT_CONVERSIONS(T, word)                                                                       \
  inline bool __hisnan(T a) { return isnan(float(a)); }                                                   \
  inline T##2 __hisnan2(T##2 a) { return {__hisnan(a.x), __hisnan(a.y)}; }                                \
  inline int __hisinf(T a) { return (float(a) == INFINITY) - (float(a) == -INFINITY); }                   \
  GLIDER_SHORT_ARITHMETIC(T, +, add)                                                                      \
  GLIDER_SHORT_ARITHMETIC(T, -, sub)                                                                      \
  GLIDER_SHORT_ARITHMETIC(T, *, mul)                                                                      \
  GLIDER_SHORT_OPERATOR(T, /)                                                                             \
  GLIDER_SHORT_2(T, __hdiv, __h2div, a / b)                                                               \
  GLIDER_SHORT_COMPARISON(T, ==, eq)                                                                      \
  GLIDER_SHORT_COMPARISON(T, !=, ne)                                                                      \
  GLIDER_SHORT_COMPARISON(T, <, lt)                                                                       \
  GLIDER_SHORT_COMPARISON(T, <=, le)                                                                      \
  GLIDER_SHORT_COMPARISON(T, >, gt)                                                                       \
  GLIDER_SHORT_COMPARISON(T, >=, ge)                                                                      \
  GLIDER_SHORT_SHUFFLE(T, word, __shfl_sync)                                                              \
  GLIDER_SHORT_SHUFFLE(T, word, __shfl_up_sync)                                                           \
  GLIDER_SHORT_SHUFFLE(T, word, __shfl_down_sync)                                                         \
  GLIDER_SHORT_SHUFFLE(T, word, __shfl_xor_sync)                                                          \
  GLIDER_SHORT_1(T, operator-, operator-, -float(a))                                                      \
  GLIDER_SHORT_1(T, __hneg, __hneg2, -a)                                                                  \
  GLIDER_SHORT_1(T, __habs, __habs2, fabsf(a))                                                            \
  GLIDER_SHORT_2(T, __hmax, __hmax2, glider_emu::extreme(a, b, true))                                     \
  GLIDER_SHORT_2(T, __hmin, __hmin2, glider_emu::extreme(a, b, false))                                    \
  GLIDER_SHORT_2(T, __hmax_nan, __hmax2_nan, __hisnan(a) || __hisnan(b) ? T(NAN) : __hmax(a, b))          \
  GLIDER_SHORT_2(T, __hmin_nan, __hmin2_nan, __hisnan(a) || __hisnan(b) ? T(NAN) : __hmin(a, b))          \
  GLIDER_SHORT_3(T, __hfma, __hfma2, fma(double(float(a)), double(float(b)), double(float(c))))           \
  GLIDER_SHORT_3(T, __hfma_sat, __hfma2_sat, __saturatef(__hfma(a, b, c)))                                \
  GLIDER_SHORT_3(T, __hfma_relu, __hfma2_relu, __hmax_nan(__hfma(a, b, c), T(0)))                         \
  GLIDER_SHORT_MATHS(T, sqrt, sqrtf(a))                                                                   \
  GLIDER_SHORT_MATHS(T, rsqrt, 1 / sqrtf(a))                                                              \
  GLIDER_SHORT_MATHS(T, rcp, 1 / float(a))                                                                \
  GLIDER_SHORT_MATHS(T, exp, expf(a))                                                                     \
  GLIDER_SHORT_MATHS(T, exp2, exp2f(a))                                                                   \
  GLIDER_SHORT_MATHS(T, exp10, powf(10, a))                                                               \
  GLIDER_SHORT_MATHS(T, log, logf(a))                                                                     \
  GLIDER_SHORT_MATHS(T, log2, log2f(a))                                                                   \
  GLIDER_SHORT_MATHS(T, log10, log10f(a))                                                                 \
  GLIDER_SHORT_MATHS(T, sin, sinf(a))                                                                     \
  GLIDER_SHORT_MATHS(T, cos, cosf(a))                                                                     \
  GLIDER_SHORT_MATHS(T, tanh, tanhf(a))                                                                   \
  GLIDER_SHORT_MATHS(T, tanh_approx, tanhf(a))                                                            \
  GLIDER_SHORT_MATHS(T, ceil, ceilf(a))                                                                   \
  GLIDER_SHORT_MATHS(T, floor, floorf(a))                                                                 \
  GLIDER_SHORT_MATHS(T, trunc, truncf(a))                                                                 \
  GLIDER_SHORT_MATHS(T, rint, rintf(a))                                                                   \
  GLIDER_EMU_INLINE T atomicAdd(T* address, T value) {                                                    \
    return __ushort_as_##word(glider_emu::update(                                                         \
        &address->bits, [value](unsigned short old) { return (__ushort_as_##word(old) + value).bits; })); \
  }                                                                                                       \
  GLIDER_EMU_INLINE T##2 atomicAdd(T##2 * address, T##2 value) {                                          \
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};                            \
  }
