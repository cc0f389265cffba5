// Every CUDA call returns an error code, and says nothing if you ignore it.
// CUDA_CHECK stops the program at the first call that fails, and says where.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CUDA_CHECK(call)                                                             \
  do {                                                                               \
    cudaError_t error = (call);                                                      \
    if (error != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
      exit(1);                                                                       \
    }                                                                                \
  } while (0)
