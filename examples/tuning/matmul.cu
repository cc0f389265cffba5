// A matrix product, twice: the plain way, and in tiles of shared memory.
//
// Save to check the second against the first and time both. Then press Tune to find the best tile.

#define TILE 8

// glider: let n = 256
// glider: let TILE = 8, 4, 16, 32

// One thread for each element of c. Every thread reads a whole row and column from global memory.
// glider: plain<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: flops=2 * n * n * n
__global__ void plain(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A block loads a tile of each matrix once, and all its threads share them.
// glider: tiled<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(random(n, n), random(n, n), zeros(n, n), n)
// glider: reference=plain flops=2 * n * n * n
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * TILE + x;
  int row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();  // The tiles are whole.
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // Nobody needs them any more.
  }
  c[row * n + column] = sum;
}
