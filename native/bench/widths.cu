// Kernels whose counts `glider bench` holds against Nsight Compute's: vectors, doubles and tensor cores.
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;
// glider: let n = 256

// glider: reverse_fours<<<n, 256>>>(random(n * 256), zeros(n * 256))
__global__ void reverse_fours(const float4* in, float4* out) {
  __shared__ float4 all[256];
  all[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = all[255 - threadIdx.x];
}

// glider: swap_doubles<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(random(n, n), zeros(n, n), n)
__global__ void swap_doubles(const double* in, double* out, int n) {
  __shared__ double tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

// Each thread's four floats become one load.
// glider: add_fours<<<n, 256>>>(random(n * 1024), zeros(n * 256))
__global__ void add_fours(const float* in, float* out) {
  __shared__ float all[1024];
  const int t = threadIdx.x;
  for (int turn = 0; turn < 4; ++turn) all[turn * 256 + t] = in[blockIdx.x * 1024 + turn * 256 + t];
  __syncthreads();
  out[blockIdx.x * 256 + t] = all[4 * t] + all[4 * t + 1] + all[4 * t + 2] + all[4 * t + 3];
}

// glider: direct<row_major, mem_row_major><<<dim3(n / 16, n / 16), 32>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: direct<col_major, mem_col_major><<<dim3(n / 16, n / 16), 32>>>(random(n, n), random(n, n), zeros(n, n), n)
template <class Order, layout_t SumOrder>
__global__ void direct(const half* a, const half* b, float* c, int n) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, Order> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + blockIdx.y * 16 * n + k, n);
    load_matrix_sync(right, b + k * n + blockIdx.x * 16, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sum, n, SumOrder);
}

// glider: staged<64><<<dim3(n / 16, n / 16), 32>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: staged<72><<<dim3(n / 16, n / 16), 32>>>(random(n, n), random(n, n), zeros(n, n), n)
template <int Pitch>
__global__ void staged(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half lefts[16][Pitch], rights[16][Pitch];
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.f);
  for (int k = 0; k < n; k += 64) {
    for (int row = threadIdx.x / 8, x = threadIdx.x % 8 * 8; row < 16; row += 4) {
      __pipeline_memcpy_async(&lefts[row][x], a + (blockIdx.y * 16 + row) * n + k + x, 16);
      __pipeline_memcpy_async(&rights[row][x], b + (blockIdx.x * 16 + row) * n + k + x, 16);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int x = 0; x < 64; x += 16) {
      load_matrix_sync(left, &lefts[0][x], Pitch);
      load_matrix_sync(right, &rights[0][x], Pitch);
      mma_sync(sum, left, right, sum);
    }
    __syncthreads();
  }
  store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sum, n, mem_row_major);
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
// glider: rows_of_eight<<<n, 32>>>(random(n * 512), zeros(n * 32))
__global__ void rows_of_eight(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned tile[32][16];
  for (int at = threadIdx.x; at < 512; at += 32) tile[at / 16][at % 16] = in[blockIdx.x * 512 + at];
  __syncwarp();
  unsigned a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"((unsigned)__cvta_generic_to_shared(tile[threadIdx.x])));
  out[blockIdx.x * 32 + threadIdx.x] = a ^ b ^ c ^ d;
}
#endif
