// CUDA for the CPU. Like nvcc, Glider includes this header ahead of every source file.
#pragma once

// Thrust takes its CPU back end only if it sees no CUDA compiler.
#ifndef GLIDER_EMU_THRUST
#define __CUDACC__ 1
#endif
// Code for older toolkits lies under tests of these, as it does under CUDART_VERSION.
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __GLIDER_EMULATOR__ 1
// helper_cuda.h and its kin look for the include guards of CUDA's own headers.
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__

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

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "glider/atomics.h"
#include "glider/intrinsics.h"
#include "glider/maths.h"
#include "glider/ptx.h"
#include "glider/runtime_forms.h"
#include "glider/staging.h"
#include "glider/surface.h"
#include "glider/texture.h"
#include "glider/warp.h"

#ifdef GLIDER_EMU_CHECK
static const bool glider_emu_check_started = glider_emu_start_check(&glider_emu_check_started);
#endif

#ifdef GLIDER_EMU_PROFILE
static const bool glider_emu_profile_started = glider_emu_start_profile();
#endif

#ifdef GLIDER_EMU_ARCHITECTURE
static const bool glider_emu_architecture_set = glider_emu_set_architecture(GLIDER_EMU_ARCHITECTURE);
#endif

#ifdef GLIDER_EMU_THRUST
// Thrust's headers have a copy of one of libc++'s functions, and with libc++ their call of it is ambiguous.
#include <new>
#define __do_deallocate_handle_size glider_emu_thrust_deallocate

// Its CUDA back end includes these, and programs rely on that.
#include <thrust/device_ptr.h>
#include <thrust/system_error.h>

#include <iostream>

// Thrust's CPU back end takes its device memory from the host's heap, where no copy can tell it apart.
static const cudaError_t glider_emu_thrust_adopted = glider_emu_adopt(nullptr, ~size_t{0});
#endif
