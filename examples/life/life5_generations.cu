// Rung 5: several generations a launch.
//
// With 32 cells to an instruction, a kernel spends its time on memory and on
// being launched. So this one loads a tile, steps it eight times in shared
// memory, and only then writes it back.
//
// A tile knows nothing of the cells beyond it, so its rim goes wrong, and the
// damage creeps inwards by a cell a generation. The tiles therefore overlap,
// by eight rows and by a word, and each writes only its middle.
#include "adders.cuh"

#define GENERATIONS 8
#define WORDS 32
#define ROWS 96
#define THREAD_ROWS 12

// glider: life edges=torus cells=bits multiple=32 generations=GENERATIONS
// glider: life_generations<<<dim3(ceil_div(width / 32, WORDS - 2), ceil_div(height, ROWS - 2 * GENERATIONS)), dim3(WORDS, ROWS / THREAD_ROWS)>>>(board, next, width / 32, height)
__global__ void life_generations(const unsigned* board, unsigned* next, int words, int height) {
  // Two copies, so that no thread overwrites what another has still to read.
  __shared__ unsigned tiles[2][ROWS][WORDS];

  // As in rung 3, a thread walks down a short column.
  int column = threadIdx.x, first = threadIdx.y * THREAD_ROWS;
  int x = blockIdx.x * (WORDS - 2) + column - 1;
  int top = blockIdx.y * (ROWS - 2 * GENERATIONS) - GENERATIONS;
  for (int row = first; row < first + THREAD_ROWS; row++)
    tiles[0][row][column] = board[(top + row + GENERATIONS * height) % height * words + (x + words) % words];

  // The rim goes wrong anyway, so any neighbour will do there.
  int left = max(column - 1, 0), right = min(column + 1, WORDS - 1);
  for (int generation = 0; generation < GENERATIONS; generation++) {
    __syncthreads();
    auto& tile = tiles[generation % 2];
    auto sum_of = [&](int row) { return row_sum(tile[row][left], tile[row][column], tile[row][right]); };
    Sum above = sum_of(max(first - 1, 0)), middle = sum_of(first);
    for (int row = first; row < first + THREAD_ROWS; row++) {
      Sum below = sum_of(min(row + 1, ROWS - 1));
      tiles[1 - generation % 2][row][column] = next_cells(above, middle, below, tile[row][column]);
      above = middle;
      middle = below;
    }
  }

  if (column == 0 || column == WORDS - 1 || x >= words) return;
  for (int row = max(first, GENERATIONS); row < min(first + THREAD_ROWS, ROWS - GENERATIONS); row++)
    if (top + row < height) next[(top + row) * words + x] = tiles[GENERATIONS % 2][row][column];
}
