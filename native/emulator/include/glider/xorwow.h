// cuRAND's default device generator, XORWOW (Marsaglia, 2003), with the same numbers as on a GPU.
#pragma once

#include <cuda_runtime.h>

struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;

namespace glider_emu {

GLIDER_EMU_UNCHECKED inline void xorshift(unsigned (&v)[5]) {
  const unsigned oldest = v[0] ^ v[0] >> 2;
  for (int at = 0; at < 4; ++at) v[at] = v[at + 1];
  v[4] ^= v[4] << 4 ^ oldest ^ oldest << 1;
}

// The shift is linear in the 160 bits of its state. Row i of power p is what 2^p steps make of bit i.
struct XorshiftPowers {
  static constexpr int kSequenceShift = 67, kPowers = kSequenceShift + 64;

  GLIDER_EMU_UNCHECKED XorshiftPowers() {
    for (int power = 0; power < kPowers; ++power) {
      for (int bit = 0; bit < 160; ++bit) {
        unsigned (&row)[5] = rows[power][bit];
        row[bit / 32] = 1u << bit % 32;
        if (power == 0)
          xorshift(row);
        else
          apply(power - 1, row), apply(power - 1, row);
      }
    }
  }

  GLIDER_EMU_UNCHECKED void apply(int power, unsigned (&v)[5]) const {
    unsigned sum[5] = {};
    for (int word = 0; word < 5; ++word)
      for (unsigned left = v[word]; left != 0; left &= left - 1)
        for (int at = 0; at < 5; ++at) sum[at] ^= rows[power][32 * word + __builtin_ctz(left)][at];
    for (int at = 0; at < 5; ++at) v[at] = sum[at];
  }

  unsigned rows[kPowers][160][5];  // the one instance is static, and so starts as zeros
};

// Goes on by `count` times 2^shift steps.
inline void jump(unsigned (&v)[5], unsigned long long count, int shift) {
  if (count == 0) return;
  static const XorshiftPowers powers;
  for (; count != 0; count &= count - 1) powers.apply(shift + __builtin_ctzll(count), v);
}

constexpr unsigned kWeylStep = 362437;

}  // namespace glider_emu

inline void skipahead(unsigned long long count, curandState* state) {
  glider_emu::jump(state->v, count, 0);
  state->d += glider_emu::kWeylStep * unsigned(count);
}

inline void skipahead_sequence(unsigned long long count, curandState* state) {
  glider_emu::jump(state->v, count, glider_emu::XorshiftPowers::kSequenceShift);
}

inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                        curandState* state) {
  const unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49),
                 high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefdd);
  *state = {6615241 + low + high,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0,
            0,
            0,
            0};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}

inline unsigned curand(curandState* state) {
  glider_emu::xorshift(state->v);
  return state->v[4] + (state->d += glider_emu::kWeylStep);
}

inline float curand_uniform(curandState* state) { return float(curand(state)) * 0x1p-32f + 0x1p-33f; }

inline double curand_uniform_double(curandState* state) {
  const uint64_t low = curand(state), high = curand(state);
  return double(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

inline float2 curand_normal2(curandState* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state))), turns = 2 * curand_uniform(state);
  return {radius * sinpif(turns), radius * cospif(turns)};
}

inline double2 curand_normal2_double(curandState* state) {
  const double radius = sqrt(-2 * log(curand_uniform_double(state))),
               turns = 2 * curand_uniform_double(state);
  return {radius * sinpi(turns), radius * cospi(turns)};
}

// Normal numbers come in pairs, and the second waits in the state.
inline float curand_normal(curandState* state) {
  if (!(state->boxmuller_flag ^= 1)) return state->boxmuller_extra;
  const float2 pair = curand_normal2(state);
  state->boxmuller_extra = pair.y;
  return pair.x;
}

inline double curand_normal_double(curandState* state) {
  if (!(state->boxmuller_flag_double ^= 1)) return state->boxmuller_extra_double;
  const double2 pair = curand_normal2_double(state);
  state->boxmuller_extra_double = pair.y;
  return pair.x;
}
