// CUDA for the CPU. Like nvcc, Glider includes this header ahead of every source file.
#pragma once

#define __CUDACC__ 1
#define __GLIDER_EMULATOR__ 1

// The standard library spells GCC's attribute `__noinline__`, so these words cannot be ordinary
// macros. They name themselves, pass through the preprocessor, and are rewritten in the user's code.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __forceinline__ inline
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "glider/atomics.h"
#include "glider/intrinsics.h"
#include "glider/runtime_api.h"
#include "glider/warp.h"
