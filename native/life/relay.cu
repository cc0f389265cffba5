// The built-in GPU engine for a board that fits in the GPU's registers. It stays there for a whole launch.
//
// Each generation also moves the board up a row, so that a row comes from itself and the two below it. A warp
// then needs rows only from the warp below, and those are that warp's first, which it can send long before
// they are needed. So the way through L2 is hidden, and bands need no halo rows.
//
// A block waits only for blocks that started before it, and no letter of a launch replaces another. So the
// blocks need not all run at once.
#include "strips.cuh"

using namespace life;

constexpr int kMostWarps = 8;

// Two rows of a lane on their way to the block above. Each word travels with the launch's stamp in 64 bits,
// which arrive whole, so there is no fence to wait for.
struct Letter {
  static constexpr int kParts = 2 * kWords, kPitch = 32, kBlockParts = kParts * kPitch;
  u64 parts[kParts];

  static LIFE_INLINE void send(volatile u64* box, const Group* rows, unsigned stamp) {
#pragma unroll
    for (int at = 0; at < kParts; ++at)
      box[at * kPitch] = (u64)stamp << 32 | rows[at / kWords].at[at % kWords];
  }

  LIFE_INLINE void fetch(const volatile u64* box) {
#pragma unroll
    for (int at = 0; at < kParts; ++at) parts[at] = box[at * kPitch];
  }

  LIFE_INLINE bool has(unsigned stamp) const {
    unsigned difference = 0;
#pragma unroll
    for (int at = 0; at < kParts; ++at) difference |= (unsigned)(parts[at] >> 32) ^ stamp;
    return difference == 0;
  }

  LIFE_INLINE void open(Group* rows) const {
#pragma unroll
    for (int at = 0; at < kParts; ++at) rows[at / kWords].at[at % kWords] = (unsigned)parts[at];
  }
};

// `post` starts as zeros, and serves one grid. It has a count of the blocks that have started, in the room of
// one block's letters, and then each generation's letters. The bands cover two more rows for each generation.
template <class Rule, int Edge, bool IsRagged, int Rows>
__global__ void __launch_bounds__(32 * kMostWarps, 1)
    relay(const Group* __restrict__ board, Group* __restrict__ next, const Group* __restrict__ seam, Cut cut,
          u64* post) {
  // Three sets in turn, so that one barrier a generation is enough.
  __shared__ Group firsts[3][kMostWarps][2][32];
  __shared__ u64 ticket;
  // The shuffle shows the compiler that a warp's lanes take the same branches.
  const int warp = __shfl_sync(~0u, threadIdx.y, 0);
  if (threadIdx.x == 0 && warp == 0) ticket = atomicAdd(post, 1ull);
  __syncthreads();
  const unsigned block = gridDim.x - 1 - ticket % gridDim.x, stamp = ticket / gridDim.x + 1;

  const Lane lane(board, seam, cut, block);
  const Border<Edge, IsRagged> border(lane, cut);
  const int first = warp * Rows - cut.generations;
  Cursor cursor(lane, cut, warp * Rows);
  Group rows[Rows + 2];
  unsigned masks[Rows + 2];
#pragma unroll
  for (int at = 0; at < Rows + 2; ++at) {
    rows[at] = *cursor.take();
    masks[at] = border.mask(first + at);
    border.hold(rows[at], rows[at], masks[at]);
  }

  // Counted among the useful lanes of all blocks.
  const unsigned sender = lane.slot + cut.groups() + 1, senderBlock = sender / kUsefulLanes;
  const bool isLast = warp == (int)blockDim.y - 1, receives = isLast && senderBlock < gridDim.x;
  const unsigned pitch = gridDim.x * Letter::kBlockParts;
  u64* outbox = post + (1 + block) * Letter::kBlockParts + threadIdx.x;
  const u64* inbox = post + (1 + senderBlock) * Letter::kBlockParts + sender % kUsefulLanes + 1;

  for (int generation = 0, set = 0, lastSet = 0; generation < cut.generations; ++generation) {
    RowSums sums[Rows + 2] = {};
    const auto step = [&](int at) {
      Group upper = rows[at + 1], lower = rows[at + 2];
      step_rows<Rule>({sums[at], sums[at + 1], sums[at + 2], sums[at + 3]}, upper, lower, border,
                      masks[at + 1], masks[at + 2]);
      rows[at] = upper;
      rows[at + 1] = lower;
    };
#pragma unroll
    for (int at = 0; at < 4; ++at) sums[at] = sum_row(rows[at]);
    step(0);
    for (int at = 0; at < 2; ++at) firsts[set][warp][at][threadIdx.x] = rows[at];
    // Asked for early, since it is slow to come.
    Letter letter = {};
    const bool expects = receives && generation > 0;
    if (expects) letter.fetch(inbox - pitch);
    if (warp == 0) Letter::send(outbox, rows, stamp);
    __syncthreads();

    if (generation > 0 && !isLast)
      for (int at = 0; at < 2; ++at) rows[Rows + at] = firsts[lastSet][warp + 1][at][threadIdx.x];
#pragma unroll
    for (int at = 4; at < Rows; ++at) sums[at] = sum_row(rows[at]);
#pragma unroll
    for (int at = 2; at < Rows - 2; at += 2) step(at);

    if (generation > 0 && isLast) {
      while (__any_sync(~0u, expects && !letter.has(stamp)))
        if (expects) letter.fetch(inbox - pitch);
      letter.open(rows + Rows);
    }
    for (int at = Rows; at < Rows + 2; ++at) sums[at] = sum_row(rows[at]);
    step(Rows - 2);

#pragma unroll
    for (int at = 0; at <= Rows; ++at) masks[at] = masks[at + 1];
    masks[Rows + 1] = border.mask(first + generation + Rows + 2);
    lastSet = set;
    set = set == 2 ? 0 : set + 1;
    outbox += pitch;
    inbox += pitch;
  }
#pragma unroll
  for (int at = 0; at < Rows; ++at) {
    const unsigned row = warp * Rows + at;
    if (row < lane.rowsToWrite) next[(u64)(lane.top + row) * cut.groups() + lane.group] = rows[at];
  }
}
