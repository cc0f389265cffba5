// Asynchronous copies and atomics, whose counts `glider bench` holds against Nsight Compute's.
#include <cuda_pipeline.h>
// glider: let n = 64

// It copies 16 rows of `Row` bytes, in pieces of `Bytes`, to rows that are `Pad` longer.
// glider: padded<16, 128, 16><<<n, 32>>>(random(n * 4096), zeros(n * 32))
// glider: padded<16, 64, 16><<<n, 32>>>(random(n * 4096), zeros(n * 32))
// glider: padded<16, 256, 32><<<n, 32>>>(random(n * 4096), zeros(n * 32))
// glider: padded<8, 64, 8><<<n, 32>>>(random(n * 4096), zeros(n * 32))
// glider: padded<4, 32, 4><<<n, 32>>>(random(n * 4096), zeros(n * 32))
template <int Bytes, int Row, int Pad>
__global__ void padded(const float* in, float* out) {
  __shared__ __align__(128) float tile[16][(Row + Pad) / 4];
  for (unsigned at = threadIdx.x * Bytes; at < 16 * Row; at += 32 * Bytes)
    __pipeline_memcpy_async(&tile[at / Row][at % Row / 4],
                            in + blockIdx.x * 4096 + at / Row * 256 + at % Row / 4, Bytes);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = tile[3][threadIdx.x % 8];
}

// The rows from `rows` on are filled with zeros.
// glider: swizzled<true><<<n, 128>>>(random(n * 4096), zeros(n * 128), 14)
// glider: swizzled<false><<<n, 128>>>(random(n * 4096), zeros(n * 128), 14)
template <bool SkipsL1>
__global__ void swizzled(const float* in, float* out, int rows) {
  __shared__ __align__(128) float tile[16][32];
  const int row = threadIdx.x / 8, piece = threadIdx.x % 8, bytes = row < rows ? 16 : 0;
  const unsigned to = __cvta_generic_to_shared(&tile[row][(piece ^ row % 8) * 4]);
  const float* from = in + blockIdx.x * 4096 + row * 256 + piece * 4;
  if (SkipsL1)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
  asm volatile("cp.async.wait_all;");
  __syncthreads();
  out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x / 32][threadIdx.x % 32];
}

// glider: keep_large<<<n, 256>>>(random(n * 256), zeros(n * 256), zeros(1), zeros(1))
__global__ void keep_large(const int* in, int* kept, int* count, int* most) {
  const int value = in[blockIdx.x * 256 + threadIdx.x];
  if (value > 50) atomicAdd(count, 1);
  atomicMax(most, value);
  atomicAdd(&kept[blockIdx.x], value);
}

// glider: one_bin<<<n, 256>>>(zeros(n * 256), zeros(16))
__global__ void one_bin(const int* in, int* bins) { atomicAdd(&bins[in[blockIdx.x * 256 + threadIdx.x]], 1); }

// glider: weigh<int><<<n, 32>>>(random(n * 32), zeros(n * 32))
// glider: weigh<float><<<n, 32>>>(random(n * 32), zeros(n * 32))
template <class T>
__global__ void weigh(const int* in, T* out) {
  __shared__ T bins[32];
  const int own = blockIdx.x * 32 + threadIdx.x;
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[own] % 32], T(in[own]));
  __syncthreads();
  out[own] = bins[threadIdx.x];
}
