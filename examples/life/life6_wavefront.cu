// Rung 6: the wavefront.
//
// Rung 5 steps a whole tile, waits, and steps it again. But a row's next
// generation is known as soon as the row below it has been read. So a warp can
// walk down a tall strip with all the generations in flight, each a row behind
// the one before, like a production line. Everything stays in registers: there
// is no shared memory and no barrier, and strips overlap far less than tiles.
//
// Glider's own engine is this kernel with four words a lane and fewer gates.
#include "adders.cuh"

#define STAGES 12

// A block is one warp, and its two outer lanes are the overlap at the sides.
// Tall strips waste less, but a small board needs short ones to fill the GPU.
// glider: life edges=torus cells=bits multiple=32 generations=STAGES
// glider: life_wavefront<<<dim3(ceil_div(width / 32, 30), ceil_div(height, height / 128 + 8)), 32>>>(board, next, width / 32, height, height / 128 + 8)
__global__ void __launch_bounds__(32)
    life_wavefront(const unsigned* board, unsigned* next, int words, int height, int strip_rows) {
  int lane = threadIdx.x;
  int x = blockIdx.x * 30 + lane - 1;
  int top = blockIdx.y * strip_rows;
  bool writes = lane >= 1 && lane <= 30 && x < words;
  const unsigned* column = board + (x + words) % words;

  // What each stage remembers of the last two rows that it was given.
  Sum above[STAGES] = {}, middle[STAGES] = {};
  unsigned middle_cells[STAGES] = {};

  // The walk starts STAGES rows above the strip, and a row takes STAGES turns
  // to pass down the line. What comes out before the strip's first is rubbish.
  int y = (top + STAGES * (height - 1)) % height;
#pragma unroll 3
  for (int done = -2 * STAGES; done < min(strip_rows, height - top); done++) {
    unsigned cells = column[y * words];
    y = y + 1 == height ? 0 : y + 1;

    // Unrolled, so that the arrays have constant indices and become registers.
#pragma unroll
    for (int stage = 0; stage < STAGES; stage++) {
      // A shuffle reads a register of the lane next door.
      Sum below = row_sum(__shfl_up_sync(~0u, cells, 1), cells, __shfl_down_sync(~0u, cells, 1));
      unsigned stepped = next_cells(above[stage], middle[stage], below, middle_cells[stage]);
      above[stage] = middle[stage];
      middle[stage] = below;
      middle_cells[stage] = cells;
      cells = stepped;
    }
    if (writes && done >= 0) next[(top + done) * words + x] = cells;
  }
}
