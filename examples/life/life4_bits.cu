// Rung 4: a bit a cell.
//
// A cell is one bit of information, and the rungs before spend a byte on it.
// Packed 32 to a word, the board is an eighth of the memory to read and write,
// and each instruction works on 32 cells. adders.cuh shows how.
#include "adders.cuh"

// `words` is the length of a row, and each thread owns one word.
// glider: life edges=torus cells=bits multiple=32
// glider: life_bits<<<dim3(ceil_div(width / 32, 32), ceil_div(height, 8)), dim3(32, 8)>>>(board, next, width / 32, height)
__global__ void life_bits(const unsigned* board, unsigned* next, int words, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= words || y >= height) return;

  int left = x == 0 ? words - 1 : x - 1;
  int right = x == words - 1 ? 0 : x + 1;
  const unsigned* above = board + (y == 0 ? height - 1 : y - 1) * words;
  const unsigned* middle = board + y * words;
  const unsigned* below = board + (y == height - 1 ? 0 : y + 1) * words;

  next[y * words + x] = next_cells(row_sum(above[left], above[x], above[right]),
                                   row_sum(middle[left], middle[x], middle[right]),
                                   row_sum(below[left], below[x], below[right]), middle[x]);
}
