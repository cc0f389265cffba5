// Conway's Game of Life, the plain way: one byte and one thread for each cell.
//
// Change something and save. Glider compiles the kernel, checks it against a
// reference, times it, and carries on with your code on the running board.

// `world` holds this generation and `buffer` gets the next. Both are
// size x size cells, row by row: 1 is alive and 0 is dead.
__global__ void life(const char* world, char* buffer, int size) {
  // Blocks of 32 x 32 threads tile the board, and each thread owns one cell.
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;

  // The board is a torus: what leaves by one edge comes back by the other.
  int left = (x + size - 1) % size;
  int right = (x + 1) % size;
  int up = (y + size - 1) % size;
  int down = (y + 1) % size;

  int neighbours = 0;
  neighbours += world[up * size + left];
  neighbours += world[up * size + x];
  neighbours += world[up * size + right];
  neighbours += world[y * size + left];
  neighbours += world[y * size + right];
  neighbours += world[down * size + left];
  neighbours += world[down * size + x];
  neighbours += world[down * size + right];

  // Three neighbours give life, and two keep it.
  bool alive = world[y * size + x];
  buffer[y * size + x] = neighbours == 3 || (alive && neighbours == 2);
}
