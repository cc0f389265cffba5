// Rung 3: several cells a thread.
//
// A cell's 3 x 3 square is three rows of three, and the cell below it shares
// two of those rows. So a thread that walks down a column keeps their sums in
// registers, and reads three cells a step instead of nine. It also works out
// its indices once, and not for every cell.

#define ROWS 16

// The live cells among x and its left and right neighbours.
__device__ int row_sum(const char* row, int left, int x, int right) {
  return row[left] + row[x] + row[right];
}

// glider: life edges=torus
// glider: life_columns<<<dim3(ceil_div(width, 128), ceil_div(height, ROWS)), 128>>>(board, next, width, height)
__global__ void life_columns(const char* board, char* next, int width, int height) {
  // Threads side by side walk columns side by side, so a warp still reads
  // each row in one piece.
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;
  int left = x == 0 ? width - 1 : x - 1;
  int right = x == width - 1 ? 0 : x + 1;
  int top = blockIdx.y * ROWS;

  int above = row_sum(board + (top == 0 ? height - 1 : top - 1) * width, left, x, right);
  int middle = row_sum(board + top * width, left, x, right);
  for (int y = top; y < min(top + ROWS, height); y++) {
    int below = row_sum(board + (y == height - 1 ? 0 : y + 1) * width, left, x, right);

    // This count includes the cell itself: 3 means life, and 4 no change.
    int square = above + middle + below;
    next[y * width + x] = square == 3 || (square == 4 && board[y * width + x]);

    above = middle;
    middle = below;
  }
}
