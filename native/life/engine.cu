// The built-in GPU engine: a wavefront for Conway's rule on a torus, and a plain kernel for all else.
//
// A warp walks down a tall strip of the board, one row a turn. T stages stand in a line, all in registers.
// Each remembers the last two rows it saw, so that on taking a row it can hand the next generation of the
// row above to the stage after it. A strip needs T extra rows above and below, and one lane at each side.
//
// A lane holds W words with their cells interleaved: bit b of word j is cell b * W + j. A cell's left and
// right neighbours are then the same bit of the words beside it, and only the two end words need a shift.
#include "word_step.h"

constexpr int kUsefulLanes = 30;

template <int Table>
__device__ __forceinline__ unsigned lop3(unsigned a, unsigned b, unsigned c) {
  unsigned result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
}

constexpr int kXor = 0x96, kMajority = 0xe8;

template <int W>
struct __align__(4 * W) Words {
  unsigned at[W];
};

// The number of live cells among each cell and its two row neighbours, in two binary digits.
template <int W>
struct RowSums {
  Words<W> low, high;
};

template <int W>
__device__ __forceinline__ RowSums<W> sum_row(const Words<W>& row) {
  const unsigned fromLeft = __shfl_up_sync(~0u, row.at[W - 1], 1),
                 fromRight = __shfl_down_sync(~0u, row.at[0], 1);
  RowSums<W> sums;
#pragma unroll
  for (int j = 0; j < W; ++j) {
    const unsigned west = j > 0 ? row.at[(j + W - 1) % W] : __funnelshift_l(fromLeft, row.at[W - 1], 1);
    const unsigned east = j < W - 1 ? row.at[(j + 1) % W] : __funnelshift_r(row.at[0], fromRight, 1);
    sums.low.at[j] = lop3<kXor>(west, row.at[j], east);
    sums.high.at[j] = lop3<kMajority>(west, row.at[j], east);
  }
  return sums;
}

template <int W>
struct Stage {
  RowSums<W> above, middle;
  Words<W> cells;  // of the middle row

  // Takes the row below the middle one, and returns the middle row one generation on.
  __device__ __forceinline__ Words<W> advance(const Words<W>& row) {
    const RowSums<W> below = sum_row(row);
    Words<W> next;
#pragma unroll
    for (int j = 0; j < W; ++j) {
      // The 3x3 square holds ones + 2 * (carry + twos) + 4 * fours live cells, the cell itself included.
      // The cell lives on with 3, or with 4 if it is alive now.
      const unsigned ones = lop3<kXor>(above.low.at[j], middle.low.at[j], below.low.at[j]);
      const unsigned carry = lop3<kMajority>(above.low.at[j], middle.low.at[j], below.low.at[j]);
      const unsigned twos = lop3<kXor>(above.high.at[j], middle.high.at[j], below.high.at[j]);
      const unsigned fours = lop3<kMajority>(above.high.at[j], middle.high.at[j], below.high.at[j]);
      next.at[j] = lop3<0x54>(ones, cells.at[j], lop3<0xd6>(twos, fours, lop3<0x16>(ones, carry, fours)));
    }
    above = middle;
    middle = below;
    cells = row;
    return next;
  }
};

// Steps T generations. A row is `groups` groups of W words, and each warp writes `stripRows` rows.
// A block is one warp, which lets the compiler see that the lanes never diverge.
template <int W, int T>
__global__ void __launch_bounds__(32)
    wavefront(const Words<W>* __restrict__ board, Words<W>* __restrict__ next, int groups, int height,
              int stripRows) {
  static_assert(T <= 32 * W,
                "errors creep in from the side one cell a generation, and must stay in the halo lane");
  const int lane = threadIdx.x, warp = blockIdx.x;
  const int stripsAcross = (groups + kUsefulLanes - 1) / kUsefulLanes;
  const int top = warp / stripsAcross * stripRows;
  const int rows = min(stripRows, height - top);
  const int group = warp % stripsAcross * kUsefulLanes + lane - 1;
  const bool writes = lane >= 1 && lane <= kUsefulLanes && group < groups;

  const Words<W>* column = board + (group + groups) % groups;
  int y = (top + (height - 1) * T) % height;  // T rows above the strip, round the torus
  Words<W> incoming = column[(life::u64)y * groups];
  Stage<W> stages[T] = {};

  // Unrolled so that the stages' rows change roles by name, and no register is copied.
#pragma unroll 3
  for (int turn = -2 * T; turn < rows; ++turn) {
    Words<W> row = incoming;
    y = y + 1 == height ? 0 : y + 1;
    incoming = column[(life::u64)y * groups];
#pragma unroll
    for (int stage = 0; stage < T; ++stage) row = stages[stage].advance(row);
    if (writes && turn >= 0) next[(life::u64)(top + turn) * groups + group] = row;
  }
}

// One generation of any rule, edges and size, one thread a word.
__global__ void any_world(const unsigned* board, unsigned* next, life::World world) {
  const life::u64 item = (life::u64)blockIdx.x * blockDim.x + threadIdx.x;
  const int columns = life::words_per_row(world.width);
  if (item < (life::u64)columns * world.height) {
    next[item] = life::next_word(board, world, (int)(item % columns), (int)(item / columns));
  }
}
