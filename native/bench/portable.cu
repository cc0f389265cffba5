// The kernels that `glider bench` runs under both CUDA and OpenCL.

#ifndef SIDE
#define SIDE 2048
#endif
#define TILE 16
#define BINS 256

// glider: let n = 16 * SIDE * SIDE

// glider: add<<<ceil_div(n, 256), 256>>>(random(n), random(n), zeros(n), n)
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// glider: pairwise_sum<<<n / 256, 256, 256 * sizeof(float)>>>(random(n), zeros(n / 256))
__global__ void pairwise_sum(const float* values, float* sums) {
  extern __shared__ float partial[];
  partial[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// glider: tiled_product<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(random(SIDE, SIDE), random(SIDE, SIDE), zeros(SIDE, SIDE), SIDE)
__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float aTile[TILE][TILE], bTile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    aTile[y][x] = a[row * n + start + x];
    bTile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += aTile[y][k] * bTile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// glider: global_histogram<<<SIDE / 2, 256>>>(random(n, max=BINS - 1), n, zeros(BINS))
__global__ void global_histogram(const unsigned char* values, int n, unsigned* bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[values[i]], 1);
}

// glider: shared_histogram<<<SIDE / 2, BINS>>>(random(n, max=BINS - 1), n, zeros(BINS))
__global__ void shared_histogram(const unsigned char* values, int n, unsigned* bins) {
  __shared__ unsigned own[BINS];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[values[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
