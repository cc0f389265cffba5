// Rung 2: a tile in shared memory.
//
// In life.cu, nine threads each read the same cell from global memory. Here a
// block copies its 16 x 16 cells into shared memory once, with the ring of
// cells around them, the halo, and its threads read their neighbours there.
//
// Do not expect much. A modern GPU's cache already catches those repeated
// reads, and the copy and the barrier are not free. Time it and see.

#define TILE 16

// glider: life edges=dead
// glider: life_tile<<<dim3(ceil_div(width, TILE), ceil_div(height, TILE)), dim3(TILE, TILE)>>>(board, next, width, height)
__global__ void life_tile(const char* board, char* next, int width, int height) {
  __shared__ char tile[TILE + 2][TILE + 2];
  int left = blockIdx.x * TILE;
  int top = blockIdx.y * TILE;

  // There are 18 x 18 cells to copy and 16 x 16 threads, so some copy two.
  // This board has dead edges: whatever lies outside it counts as dead.
  for (int i = threadIdx.y * TILE + threadIdx.x; i < (TILE + 2) * (TILE + 2); i += TILE * TILE) {
    int row = i / (TILE + 2), column = i % (TILE + 2);
    int x = left + column - 1, y = top + row - 1;
    bool inside = x >= 0 && x < width && y >= 0 && y < height;
    tile[row][column] = inside ? board[y * width + x] : 0;
  }

  // No thread may read the tile until every thread has written its part.
  __syncthreads();

  int row = threadIdx.y + 1, column = threadIdx.x + 1;
  int neighbours = tile[row - 1][column - 1] + tile[row - 1][column] + tile[row - 1][column + 1] +
                   tile[row][column - 1] + tile[row][column + 1] + tile[row + 1][column - 1] +
                   tile[row + 1][column] + tile[row + 1][column + 1];

  // A thread beyond the board's edge helped with the copy, but owns no cell.
  int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x < width && y < height)
    next[y * width + x] = neighbours == 3 || (tile[row][column] && neighbours == 2);
}
