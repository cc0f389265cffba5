// The built-in GPU engine. Both of these kernels, and that of relay.cu, step many generations in registers
// between one read of the board and one write. extension/core/life/engine/schedule.ts chooses between them,
// and has their constants.
#include "strips.cuh"

using namespace life;

constexpr int kStages = 7;  // an eighth would spill registers
constexpr int kWarpRows = 8, kMostTileWarps = 16;

// Rows on their way from memory, three turns ahead. Left to itself, the compiler moves a row's first use up
// to its load, and a warp then waits for a third of its time.
struct Inbox {
  static constexpr int kRows = 8;
  Group (&ring)[kRows][32];
  Cursor cursor;
  unsigned slot;

  LIFE_INLINE void order(unsigned at) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      Group* to = &ring[at + row][threadIdx.x];
#if __CUDA_ARCH__ >= 800
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)),
                   "l"(cursor.take())
                   : "memory");
#else
      *to = *cursor.take();
#endif
    }
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
  }

  // Until at most that many orders are open.
  template <int Orders>
  LIFE_INLINE void wait() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Orders) : "memory");
#endif
  }

  LIFE_INLINE void take(Group& upper, Group& lower) {
    order((slot + kRows - 2) % kRows);
    wait<kRows / 2 - 1>();
    upper = ring[slot][threadIdx.x];
    lower = ring[slot + 1][threadIdx.x];
    slot = (slot + 2) % kRows;
  }
};

// For large boards. A warp walks down its band, two rows a turn, past a line of stages. Each stage remembers
// the last two rows that it saw, so that on taking two more it can hand on two rows of the next generation,
// one row higher. A block is one warp, which lets the compiler see that the lanes never diverge.
template <class Rule, int Edge, bool IsRagged>
__global__ void __launch_bounds__(32, 8) wavefront(const Group* __restrict__ board, Group* __restrict__ next,
                                                   const Group* __restrict__ seam, Cut cut) {
  __shared__ Group ring[Inbox::kRows][32];
  const Lane lane(board, seam, cut);
  const Border<Edge, IsRagged> border(lane, cut);
  Inbox inbox{ring, Cursor(lane, cut, 0), 0};
#pragma unroll
  for (int at = 0; at < Inbox::kRows - 2; at += 2) inbox.order(at);
  Group upper, lower, nextUpper, nextLower;
  inbox.take(nextUpper, nextLower);

  struct {
    RowSums above, middle;
    Group cells;  // of the middle row
  } stages[kStages] = {};
  unsigned masks[kStages + 2] = {};  // from the newest row upwards

  // Leaves rows `row` and `row + 1` of the band in `upper` and `lower`.
  const auto turn = [&](int row) {
    upper = nextUpper;
    lower = nextLower;
    inbox.take(nextUpper, nextLower);
#pragma unroll
    for (int at = kStages + 1; at >= 0; --at)
      masks[at] = at >= 2 ? masks[at - 2] : border.mask(row + kStages + 1 - at);
    border.hold(upper, upper, masks[1]);
    border.hold(lower, lower, masks[0]);
#pragma unroll
    for (int at = 0; at < kStages; ++at) {
      const RowSums sums[4] = {stages[at].above, stages[at].middle, sum_row(upper), sum_row(lower)};
      const Group remembered = stages[at].cells;
      stages[at].above = sums[2];
      stages[at].middle = sums[3];
      stages[at].cells = lower;
      lower = upper;
      upper = remembered;
      step_rows<Rule>(sums, upper, lower, border, masks[at + 2], masks[at + 1]);
    }
  };

  // The line fills. Unrolled, so that the compiler drops the work of stages that no row has reached.
#pragma unroll
  for (int row = -2 * kStages; row < 0; row += 2) turn(row);

  const u64 pitch = cut.groups();
  Group* out = next + lane.top * pitch + lane.group;
#pragma unroll 1
  for (unsigned first = 0; first < (unsigned)cut.bandRows; first += 4) {
    // After two turns each value is back in its register, so that none is copied.
#pragma unroll
    for (unsigned step = 0; step < 4; step += 2, out += 2 * pitch) {
      turn(first + step);
      if (first + step < lane.rowsToWrite) out[0] = upper;
      if (first + step + 1 < lane.rowsToWrite) out[pitch] = lower;
    }
  }
  inbox.wait<0>();
}

// For any number of generations, on a small board. A block holds its band with that many rows above and
// below, eight rows a warp, and the warps pass their outer rows through shared memory.
template <class Rule, int Edge, bool IsRagged>
__global__ void __launch_bounds__(32 * kMostTileWarps, 1)
    tile(const Group* __restrict__ board, Group* __restrict__ next, const Group* __restrict__ seam, Cut cut) {
  // Two sets in turn, so that one barrier a generation is enough.
  __shared__ Group tops[2][kMostTileWarps][32], bottoms[2][kMostTileWarps][32];
  const Lane lane(board, seam, cut);
  const Border<Edge, IsRagged> border(lane, cut);
  const int warp = threadIdx.y, first = warp * kWarpRows - cut.generations;
  Cursor cursor(lane, cut, warp * kWarpRows);
  Group rows[kWarpRows];
  unsigned masks[kWarpRows];
#pragma unroll
  for (int at = 0; at < kWarpRows; ++at) {
    rows[at] = *cursor.take();
    masks[at] = border.mask(first + at);
    border.hold(rows[at], rows[at], masks[at]);
  }

  const int above = max(warp - 1, 0), below = min(warp + 1, (int)blockDim.y - 1);
  for (int generation = 0; generation < cut.generations; ++generation) {
    const int set = generation & 1;
    tops[set][warp][threadIdx.x] = rows[0];
    bottoms[set][warp][threadIdx.x] = rows[kWarpRows - 1];
    RowSums sums[kWarpRows + 2];
#pragma unroll
    for (int at = 0; at < kWarpRows; ++at) sums[at + 1] = sum_row(rows[at]);
    __syncthreads();
    const Group rowAbove = bottoms[set][above][threadIdx.x], rowBelow = tops[set][below][threadIdx.x];
    sums[0] = sum_row(rowAbove);
    sums[kWarpRows + 1] = sum_row(rowBelow);
#pragma unroll
    for (int at = 0; at < kWarpRows; at += 2) {
      step_rows<Rule>({sums[at], sums[at + 1], sums[at + 2], sums[at + 3]}, rows[at], rows[at + 1], border,
                      masks[at], masks[at + 1]);
    }
  }
#pragma unroll
  for (int at = 0; at < kWarpRows; ++at) {
    if ((unsigned)(first + at) < lane.rowsToWrite)
      next[(u64)(lane.top + first + at) * cut.groups() + lane.group] = rows[at];
  }
}

// Fills the seam of a torus, one thread a word. A word is every fourth cell from some column on, and those
// lie in one word of the board until it or the row ends.
__global__ void sew_seam(const unsigned* __restrict__ board, unsigned* __restrict__ seam, Cut cut) {
  const u64 item = (u64)blockIdx.x * blockDim.x + threadIdx.x, y = item / (kSeamGroups * kWords);
  if (y >= (u64)cut.height) return;
  const unsigned width = cut.width, word = item % (kSeamGroups * kWords);
  const unsigned* row = board + y * cut.groups() * kWords;
  const unsigned left =
      word < kWords ? width - kGroupCells % width : (cut.groups() - 2 + word / kWords) * kGroupCells;
  unsigned bits = 0;
  for (unsigned filled = 0; filled < 32;) {
    const unsigned x = (left + word % kWords + filled * kWords) % width, bit = x % kGroupCells / kWords;
    const unsigned count = min(32 - bit, (width - x + kWords - 1) / kWords);
    bits |= (row[x / kGroupCells * kWords + x % kWords] >> bit & ~0u >> (32 - count)) << filled;
    filled += count;
  }
  seam[item] = bits;
}
