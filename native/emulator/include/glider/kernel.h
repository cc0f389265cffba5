// What rewritten CUDA source calls: launches, kernel bodies, shared memory and barriers.
//
//   k<<<g, b>>>(x)             becomes  (glider_emu::configure(g, b), k(x), glider_emu_end_launch())
//   __global__ void k(...) {}  becomes  void k(...) { glider_emu::run_grid(..., [=]() mutable {}); }
//
// So a launch stays an ordinary C++ call, and overloads, templates and function pointers just work.
#pragma once

#include <type_traits>

#include "abi.h"
#include "vector_types.h"

#ifdef __GLIBC__
#define GLIDER_EMU_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define GLIDER_EMU_THREAD_LOCAL __thread
#endif

struct GliderEmuKernel {
  const char* name;
  const char* signature;  // __PRETTY_FUNCTION__, which spells out template arguments
  unsigned maxThreads;    // from __launch_bounds__, or 0
  unsigned templateParameters;
};

enum class GliderEmuBarrier { Plain, Count, And, Or };

#ifdef GLIDER_EMU_RUNTIME
#define GLIDER_EMU_PER_BLOCK
#else
// A fiber lives within one block, so the compiler may lift these out of the loop over threads.
#define GLIDER_EMU_PER_BLOCK const
#endif

// These are variables and not macros, because host code often has a `dim3 blockDim` of its own. The sizes are
// not dim3, because GCC never takes an object that has a constructor for a constant.
GLIDER_EMU_API GLIDER_EMU_THREAD_LOCAL uint3 threadIdx;
GLIDER_EMU_API GLIDER_EMU_THREAD_LOCAL GLIDER_EMU_PER_BLOCK uint3 blockIdx, blockDim, gridDim;
// Where the running fiber's row of threads ends. It drops to zero once one of them has to wait.
GLIDER_EMU_API GLIDER_EMU_THREAD_LOCAL unsigned glider_emu_row_end;
constexpr int warpSize = 32;

struct CUstream_st;

GLIDER_EMU_API void glider_emu_configure(const GliderEmuShape* shape, CUstream_st* stream);
// Refuses the launch if what it called was no kernel that the rewriter knew of.
GLIDER_EMU_API void glider_emu_end_launch();
// Called for each pointer that the pending launch is given.
GLIDER_EMU_API void glider_emu_note_pointer(const char* kernel, const char* parameter,
                                            const volatile void* value);
GLIDER_EMU_API void glider_emu_run_grid(const GliderEmuKernel* kernel, void (*threads)(const void*),
                                        const void* body, size_t bodyBytes);
// Sets threadIdx to the block's first thread that has not started, if there is one.
GLIDER_EMU_API bool glider_emu_next_row();
// For Profile: the thread at threadIdx begins, or has ended.
GLIDER_EMU_API void glider_emu_note_thread(bool isRunning);
// Whether the caller is a kernel's thread.
GLIDER_EMU_API bool glider_emu_on_device();
GLIDER_EMU_API void* glider_emu_static_shared(size_t bytes, size_t alignment, const char* name);
GLIDER_EMU_API void* glider_emu_dynamic_shared();
GLIDER_EMU_API int glider_emu_barrier(GliderEmuBarrier kind, int predicate);
// One thread of each block calls this, between two of the block's own barriers.
GLIDER_EMU_API void glider_emu_grid_barrier();
GLIDER_EMU_API bool glider_emu_is_cooperative();
// In nanoseconds.
GLIDER_EMU_API long long glider_emu_clock();
// What `assert` calls in device code, in place of the C library's function.
GLIDER_EMU_API void glider_emu_assert(const char* condition, const char* file, unsigned line,
                                      const char* function) __attribute__((noreturn));
// Ends the calling thread, or on the host the program, because the emulator has no `feature`.
GLIDER_EMU_API void glider_emu_refuse(const char* feature) __attribute__((noreturn));

// Ends the calling thread with a fault. `deed` follows the thread's name.
GLIDER_EMU_API void glider_emu_misuse(const char* deed) __attribute__((noreturn));

#define GLIDER_EMU_INLINE inline __attribute__((always_inline))

// For library code, whose accesses are not the program's to answer for.
#define GLIDER_EMU_UNCHECKED __attribute__((no_sanitize("thread")))

// Profile inlines all that a kernel calls, as nvcc does. This keeps a library's arithmetic apart from the
// kernel's.
#ifdef GLIDER_EMU_PROFILE
#define GLIDER_EMU_UNCOUNTED __attribute__((noinline))
#else
#define GLIDER_EMU_UNCOUNTED
#endif

// Kernels are inlined into a function with this attribute, so they fuse multiply-adds and host code does not.
#ifdef GLIDER_EMU_FMA
#define GLIDER_EMU_FUSED __attribute__((target("fma,popcnt")))
#else
#define GLIDER_EMU_FUSED
#endif

namespace glider_emu {

// A thread's place in its block, and a block's in its grid. x changes fastest.
GLIDER_EMU_INLINE unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
GLIDER_EMU_INLINE unsigned long long block_rank() {
  return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

GLIDER_EMU_INLINE void configure(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                 CUstream_st* stream = nullptr) {
  const GliderEmuShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes};
  glider_emu_configure(&shape, stream);
}

// A fiber runs thread after thread until one has to wait. A kernel that never waits is a plain loop.
template <class Body>
GLIDER_EMU_FUSED GLIDER_EMU_UNCHECKED void run_threads(const void* body) {
  // Parameters reach each thread as bytes, as on a GPU: no constructor or destructor runs.
  alignas(Body) unsigned char given[sizeof(Body)], own[sizeof(Body)];
  __builtin_memcpy(given, body, sizeof(Body));
  while (glider_emu_next_row()) {
    for (unsigned x = threadIdx.x; x < glider_emu_row_end; ++x) {
      threadIdx.x = x;
      // The fault handler reads the index, so it may not stay in a register.
      __asm__ __volatile__("" ::: "memory");
      if (threadIdx.x != x) __builtin_unreachable();
      __builtin_memcpy(own, given, sizeof(Body));
#ifdef GLIDER_EMU_PROFILE
      glider_emu_note_thread(true);
#endif
      (*reinterpret_cast<Body*>(own))();
#ifdef GLIDER_EMU_PROFILE
      glider_emu_note_thread(false);
#endif
    }
  }
}

template <class Body>
GLIDER_EMU_INLINE void run_grid(const GliderEmuKernel& kernel, const Body& body) {
  glider_emu_run_grid(&kernel, run_threads<Body>, &body, sizeof body);
}

// A kernel's parameter as a debug build passes it on, again with no constructor or destructor.
template <class T>
using Shown = std::conditional_t<std::is_trivially_copy_constructible<T>::value, T, T&>;

template <class... Parameters>
GLIDER_EMU_INLINE void refuse_references() {
  if ((std::is_reference<Parameters>::value || ...))
    glider_emu_refuse("reference parameters behind an alias");
}

constexpr unsigned max_threads(unsigned threads = 0, unsigned = 0, unsigned = 0) { return threads; }

// A host thread holds one block at a time, so it keeps one copy of each __shared__ variable.
template <class T>
T& static_shared(const char* name, size_t alignment = 1) {
  static_assert(sizeof(T) <= 48 * 1024, "a block has at most 49152 bytes of static shared memory");
  return *static_cast<T*>(
      glider_emu_static_shared(sizeof(T), alignment > alignof(T) ? alignment : alignof(T), name));
}

// What a function that reaches its end without a `return` gives. nvcc only warns of that.
struct NoResult {
  template <class T>
  operator T() const {
    return T();
  }
};

// Apple's C library orders the arguments differently.
GLIDER_EMU_INLINE void assert_rtn(const char* function, const char* file, int line, const char* condition) {
  glider_emu_assert(condition, file, line, function);
}

template <class T>
T& dynamic_shared() {
  return *static_cast<T*>(glider_emu_dynamic_shared());
}

}  // namespace glider_emu

GLIDER_EMU_INLINE void __syncthreads() { glider_emu_barrier(GliderEmuBarrier::Plain, 0); }
GLIDER_EMU_INLINE int __syncthreads_count(int p) { return glider_emu_barrier(GliderEmuBarrier::Count, p); }
GLIDER_EMU_INLINE int __syncthreads_and(int p) { return glider_emu_barrier(GliderEmuBarrier::And, p); }
GLIDER_EMU_INLINE int __syncthreads_or(int p) { return glider_emu_barrier(GliderEmuBarrier::Or, p); }
GLIDER_EMU_INLINE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
GLIDER_EMU_INLINE void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
GLIDER_EMU_INLINE void __threadfence_system() { __threadfence(); }
