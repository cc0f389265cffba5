// cuRAND's default host generator. As on a GPU, 4096 XORWOW sequences take turns to give a value.
#pragma once

#include "glider/xorwow.h"

// helper_cuda.h looks for this.
#define CURAND_H_

enum curandStatus {
  CURAND_STATUS_SUCCESS,
  CURAND_STATUS_VERSION_MISMATCH = 100,
  CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED,
  CURAND_STATUS_TYPE_ERROR,
  CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE = 201,
  CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED,
  CURAND_STATUS_ARCH_MISMATCH,
  CURAND_STATUS_INTERNAL_ERROR = 999
};
enum curandRngType { CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW };
using curandStatus_t = curandStatus;
using curandRngType_t = curandRngType;

struct curandGenerator_st {
  static constexpr unsigned kSequences = 4096;

  void seed(unsigned long long value) {
    curand_init(value, 0, 0, &states[0]);
    for (unsigned at = 1; at < kSequences; ++at) skipahead_sequence(1, &(states[at] = states[at - 1]));
    turn = 0;
  }

  template <class T, class Draw>
  GLIDER_EMU_UNCHECKED curandStatus_t fill(T* out, size_t count, Draw draw) {
    if (glider_emu_is_capturing(stream)) glider_emu_refuse("cuRAND calls inside a graph");
    for (size_t at = 0; at < count; ++at) {
      const T value = draw(&states[turn++ % kSequences]);
      out[at] = value;
    }
    return CURAND_STATUS_SUCCESS;
  }

  curandState states[kSequences];
  size_t turn;
  cudaStream_t stream;
};
using curandGenerator_t = curandGenerator_st*;

inline curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t) {
  *generator = static_cast<curandGenerator_t>(calloc(1, sizeof(curandGenerator_st)));
  return *generator ? (*generator)->seed(0), CURAND_STATUS_SUCCESS : CURAND_STATUS_ALLOCATION_FAILED;
}
inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return curandCreateGenerator(generator, type);
}
inline curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return free(generator), CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return generator->stream = stream, CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                         unsigned long long seed) {
  return generator->seed(seed), CURAND_STATUS_SUCCESS;
}

inline curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count) {
  return generator->fill(out, count, curand);
}
inline curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return generator->fill(out, count, curand_uniform);
}
inline curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
  return generator->fill(out, count, curand_uniform_double);
}

// A sequence gives a pair at each turn.
#define GLIDER_NORMAL(name, T, pairOf)                                                                 \
  inline curandStatus_t name(curandGenerator_t generator, T* out, size_t count, T mean, T deviation) { \
    struct Pair {                                                                                      \
      T first, second;                                                                                 \
    };                                                                                                 \
    if (count % 2 != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;                                      \
    return generator->fill(reinterpret_cast<Pair*>(out), count / 2, [=](curandState* state) {          \
      const auto pair = pairOf(state);                                                                 \
      return Pair{mean + deviation * pair.x, mean + deviation * pair.y};                               \
    });                                                                                                \
  }
GLIDER_NORMAL(curandGenerateNormal, float, curand_normal2)
GLIDER_NORMAL(curandGenerateNormalDouble, double, curand_normal2_double)
#undef GLIDER_NORMAL
