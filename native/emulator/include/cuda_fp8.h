// The two reals of eight bits. They only convert, as on a GPU, and a number that is too large becomes the
// largest.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using __nv_fp8_storage_t = unsigned char;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double value, __nv_saturation_t saturation,
                                                 __nv_fp8_interpretation_t format) {
  if (value != value) return 0x7f;
  const int fraction = format == __NV_E4M3 ? 3 : 2, bias = format == __NV_E4M3 ? 7 : 15;
  const int largest = format == __NV_E4M3 ? 0x7e : 0x7b;
  const double size = fmin(fabs(value), 1e6);
  const int exponent = size == 0 ? 1 - bias : max(1 - bias, ilogb(size));
  const int bits = ((exponent + bias - 1) << fraction) + int(nearbyint(ldexp(size, fraction - exponent)));
  // The pattern after the largest is an e5m2's infinity, and an e4m3's NaN.
  return (signbit(value) ? 0x80 : 0) | min(bits, largest + (saturation == __NV_NOSAT));
}

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                __nv_fp8_interpretation_t format) {
  return __nv_cvt_double_to_fp8(value, saturation, format);
}

inline __half __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2) return __ushort_as_half(bits << 8);
  if ((bits & 0x7f) == 0x7f) return NAN;
  return 256 * float(__ushort_as_half((bits & 0x80) << 8 | (bits & 0x7f) << 7));
}

#define GLIDER_FP8(T, format)                                                                        \
  struct T {                                                                                         \
    T() = default;                                                                                   \
    template <class Number>                                                                          \
    explicit T(Number value) : __x(__nv_cvt_double_to_fp8(double(value), __NV_SATFINITE, format)) {} \
    template <class Number>                                                                          \
    explicit operator Number() const {                                                               \
      return Number(float(__nv_cvt_fp8_to_halfraw(__x, format)));                                    \
    }                                                                                                \
    __nv_fp8_storage_t __x;                                                                          \
  };

GLIDER_FP8(__nv_fp8_e4m3, __NV_E4M3)
GLIDER_FP8(__nv_fp8_e5m2, __NV_E5M2)
#undef GLIDER_FP8
