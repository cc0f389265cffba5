// A matrix product in four steps, each checked against cuBLAS and timed beside it. docs/tuning.md goes
// through them.
//
// Save to see how near each step comes. On a GPU, make n 4096 first: a small product cannot keep one busy.

#include <cublas_v2.h>

// glider: let n = 256

// The reference. Glider makes the handle. cuBLAS keeps matrices in columns, so it is asked for b times a.
void cublas(cublasHandle_t handle, const float* a, const float* b, float* c, int n) {
  const float one = 1, zero = 0;
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

// Step 1. A thread for each element. Neighbouring threads take neighbouring rows, which lie far apart in
// memory.
// glider: naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: reference=cublas flops=2 * n * n * n
__global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Step 2. Let threadIdx.x choose the column. A warp's reads of b are then side by side, and come as one.
// glider: coalesced<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: reference=cublas flops=2 * n * n * n
__global__ void coalesced(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Step 3. A block copies a tile of each matrix to shared memory, and uses each number 32 times.
// glider: tiled<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: reference=cublas flops=2 * n * n * n
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[32][32], b_tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Step 4. Each of 16 x 16 threads keeps Side x Side sums in registers. For every 2 * Side numbers that it
// reads from shared memory, it then does Side * Side multiply-adds.
template <int Side, int Depth>
__global__ void __launch_bounds__(256) in_registers(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 16 * Side;
  // a's tile is turned, so that a thread's numbers lie side by side. The 4 spare columns spread it over the
  // banks.
  __shared__ __align__(16) float a_tile[Depth][kTile + 4], b_tile[Depth][kTile];
  a += blockIdx.y * kTile * n;
  b += blockIdx.x * kTile;
  // A thread's rows and columns come in runs of four, which it can read with one instruction.
  auto place = [](int thread, int i) { return i / 4 * 64 + thread * 4 + i % 4; };
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sums[Side][Side] = {};
  for (int start = 0; start < n; start += Depth) {
#pragma unroll
    for (int turn = 0; turn < kTile * Depth / 256; ++turn) {
      int i = turn * 256 + threadIdx.x;
      a_tile[i % Depth][i / Depth] = a[i / Depth * n + start + i % Depth];
      b_tile[i / kTile][i % kTile] = b[(start + i / kTile) * n + i % kTile];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Depth; ++k)
      for (int i = 0; i < Side; ++i)
        for (int j = 0; j < Side; ++j) sums[i][j] += a_tile[k][place(y, i)] * b_tile[k][place(x, j)];
    __syncthreads();
  }
  c += blockIdx.y * kTile * n + blockIdx.x * kTile;
  for (int i = 0; i < Side; ++i)
    for (int j = 0; j < Side; ++j) c[place(y, i) * n + place(x, j)] = sums[i][j];
}

// A host function works out the launch, so the directive need not. Press Tune to try these values for its
// constants.
// glider: let kSide = 4, 8
// glider: let kDepth = 8, 16, 32
// glider: multiply(random(n, n), random(n, n), zeros(n, n), n) reference=cublas flops=2 * n * n * n
void multiply(const float* a, const float* b, float* c, int n) {
  constexpr int kSide = 4;
  constexpr int kDepth = 8;
  int blocks = n / (16 * kSide);
  in_registers<kSide, kDepth><<<dim3(blocks, blocks), 256>>>(a, b, c, n);
}
