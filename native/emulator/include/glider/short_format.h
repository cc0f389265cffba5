// A real in sixteen bits, of which `Fraction` follow the point. It rounds to the nearest, ties to even.
#pragma once

#include "intrinsics.h"
#include "maths.h"

namespace glider_emu {

template <int Fraction>
struct ShortFormat {
  static constexpr int kBias = (1 << (14 - Fraction)) - 1, kInfinity = (2 * kBias + 1) << Fraction;

  GLIDER_EMU_UNCOUNTED static unsigned short encode(double value) {
    if (value != value) return 0x7fff;
    const int sign = signbit(value) ? 0x8000 : 0,
              exponent = value == 0 ? 1 - kBias : max(1 - kBias, ilogb(value));
    if (exponent > kBias) return sign | kInfinity;
    // A fraction that rounds up to two carries into the exponent, and from the largest into infinity.
    return sign |
           (((exponent + kBias - 1) << Fraction) + int(nearbyint(ldexp(fabs(value), Fraction - exponent))));
  }

  GLIDER_EMU_UNCOUNTED static float decode(unsigned short bits) {
    const int exponent = (bits & 0x7fff) >> Fraction, fraction = bits & ((1 << Fraction) - 1);
    const float size = exponent > 2 * kBias ? (fraction ? NAN : INFINITY)
                                            : ldexpf(fraction | (exponent ? 1 << Fraction : 0),
                                                     max(exponent, 1) - kBias - Fraction);
    return bits & 0x8000 ? -size : size;
  }
};

}  // namespace glider_emu
