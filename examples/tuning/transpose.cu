// Why is it slow? A transpose, and two cures. Press Profile above the first kernel, and read the marks.
// glider: let n = 1024
#define TILE 32

// The 32 threads of a warp use memory together. Here they read 32 neighbours in a row, which lie in 4 sectors
// of 32 bytes. But they write a column, and each of its numbers lies in a sector of its own.
// glider: naive<<<dim3(n / TILE, n / TILE), dim3(TILE, 8)>>>(random(n, n), zeros(n, n), n)
__global__ void naive(const float* in, float* out, int n) {
  int x = blockIdx.x * TILE + threadIdx.x;
  for (int row = threadIdx.y; row < TILE; row += 8) {
    int y = blockIdx.y * TILE + row;
    out[x * n + y] = in[y * n + x];
  }
}

// The first cure: swap rows and columns in shared memory, so that global memory sees only rows.
// Shared memory has 32 banks, and word i lies in bank i % 32. So all of a column of this tile is in one bank.
// The second cure is yours: change PAD to 1, and save. Each row then starts one bank further on.
#define PAD 0

// glider: tiled<<<dim3(n / TILE, n / TILE), dim3(TILE, 8)>>>(random(n, n), zeros(n, n), n) reference=naive
__global__ void tiled(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  int x = threadIdx.x;
  for (int row = threadIdx.y; row < TILE; row += 8) {
    tile[row][x] = in[(top + row) * n + left + x];
  }
  __syncthreads();
  for (int row = threadIdx.y; row < TILE; row += 8) {
    out[(left + row) * n + top + x] = tile[x][row];
  }
}
