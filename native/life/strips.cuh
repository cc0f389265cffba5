// What the GPU engine's kernels share: how a board is cut up among lanes, and how a lane steps its cells.
//
// A lane holds a group of 128 cells of a row as four words, interleaved: bit b of word j is cell 4b + j. A
// cell's left and right neighbours are then the same bit of the words beside it, and only the two end words
// need a shuffle and a shift.
//
// The board is cut into bands of rows. Each band's groups, with one more at each side, are laid end to end,
// and each warp takes the next 30 and one more at each side. So no lane is idle, whatever the width. Errors
// creep into those spare groups at a cell a generation, and they are never written.
#pragma once

#include "cells.h"
#include "circuits.h"
#include "world.h"

namespace life {

template <int Table, class Word>
static LIFE_INLINE Word gate(Word a, Word b, Word c) {
  Word result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
}

constexpr int kWords = 4, kGroupCells = 32 * kWords, kUsefulLanes = 30;

struct __align__(16) Group {
  unsigned at[kWords];
};

// extension/core/life/engine/engine.ts packs this struct.
struct Cut {
  int width, height;
  int bandRows;
  int generations;
  unsigned one;  // see Border::mask

  LIFE_INLINE int groups() const { return (width - 1) / kGroupCells + 1; }
};

// Where a torus ends inside a group, its two sides do not meet word to word. The seam has, for each row, the
// groups that a lane cannot read from the board: the one before the first, the last, and the one after it.
constexpr int kSeamGroups = 3;

struct Lane {
  unsigned slot;  // its place among all bands' groups
  int group;      // from -1 to the number of groups
  int top;        // the first row of its band
  unsigned rowsToWrite;
  const char* column;  // its cells of row 0
  unsigned pitch;      // in bytes

  // `seam` is null if the board needs none.
  LIFE_INLINE Lane(const Group* board, const Group* seam, const Cut& cut, unsigned block = blockIdx.x) {
    const int groups = cut.groups();
    slot = block * kUsefulLanes + threadIdx.x;
    group = (int)(slot % (groups + 2)) - 1;
    top = (int)min(slot / (groups + 2) * cut.bandRows, (unsigned)cut.height + 2 * kGroupCells);
    const bool writes = threadIdx.x >= 1 && threadIdx.x <= kUsefulLanes && group >= 0 && group < groups;
    rowsToWrite = writes ? max(0, min(cut.bandRows, cut.height - top)) : 0;
    const bool isSeam = seam && (group < 0 || group >= groups - 1);
    column = (const char*)(isSeam ? seam + (group < 0 ? 0 : group - groups + 2)
                                  : board + (group + groups) % groups);
    pitch = (isSeam ? kSeamGroups : groups) * sizeof(Group);
  }
};

// Walks down a lane's column, round and round. On other boards than a torus, Border masks what lies outside.
struct Cursor {
  const Lane& lane;
  const unsigned height;
  unsigned y;

  // Starts `offset` rows below the top of the band's halo.
  LIFE_INLINE Cursor(const Lane& lane, const Cut& cut, int offset)
      : lane(lane),
        height(cut.height),
        y(((unsigned)lane.top + offset + height - cut.generations % height) % height) {}

  LIFE_INLINE const Group* take() {
    const char* row = lane.column + (u64)y * lane.pitch;
    y = y + 1 == height ? 0 : y + 1;
    return (const Group*)row;
  }
};

// Keeps cells outside a board dead, or those on its border frozen. `IsRagged`: the width ends inside a group.
template <int Edge, bool IsRagged>
struct Border {
  static constexpr int kInset = Edge == kFrozen;
  static constexpr bool kMultiplies = Edge == kDead && !IsRagged;

  Group columns;  // the cells of this lane that may change
  unsigned rows, inside;
  int top;

  LIFE_INLINE Border(const Lane& lane, const Cut& cut)
      : inside(kMultiplies ? cut.one : ~0u), top(lane.top - kInset) {
    const bool isOnBoard = lane.group >= 0 && lane.group < cut.groups();
    rows = isOnBoard ? max(0, cut.height - 2 * kInset) : 0;
#pragma unroll
    for (int j = 0; j < kWords; ++j)
      columns.at[j] = cells_mask((cut.width - kInset - j + kWords - 1) / kWords, lane.group);
    if (lane.group == 0) columns.at[0] &= ~(unsigned)kInset;
  }

  // For a row counted from the top of the band. A whole word is masked by a product with 0 or 1, which takes
  // the idle multiplier and not the busy logic unit. The 1 is an argument, or the compiler would undo that.
  LIFE_INLINE unsigned mask(int row) const { return (unsigned)(top + row) < rows ? inside : 0; }

  LIFE_INLINE void hold(Group& row, const Group& before, unsigned mask) const {
#pragma unroll
    for (int j = 0; j < kWords; ++j) {
      if (kMultiplies)
        row.at[j] *= mask;
      else if (Edge == kDead)
        row.at[j] &= mask & columns.at[j];
      else if (Edge == kFrozen)
        row.at[j] = gate<kSelect>(mask & columns.at[j], row.at[j], before.at[j]);
    }
  }
};

// The live cells among each cell and its two row neighbours.
struct RowSums {
  Sum<unsigned> at[kWords];
};

LIFE_INLINE RowSums sum_row(const Group& row) {
  const unsigned first = row.at[0], last = row.at[kWords - 1];
  const unsigned west = __funnelshift_l(__shfl_up_sync(~0u, last, 1), last, 1);
  const unsigned east = __funnelshift_r(first, __shfl_down_sync(~0u, first, 1), 1);
  return {{add(west, first, row.at[1]), add(first, row.at[1], row.at[2]), add(row.at[1], row.at[2], last),
           add(row.at[2], last, east)}};
}

// Takes two rows a generation on, given the sums of four.
template <class Rule, class Edges>
LIFE_INLINE void step_rows(const RowSums (&sums)[4], Group& upper, Group& lower, const Edges& border,
                           unsigned upperMask, unsigned lowerMask) {
  const Group upperBefore = upper, lowerBefore = lower;
#pragma unroll
  for (int j = 0; j < kWords; ++j)
    Rule().step({sums[0].at[j], sums[1].at[j], sums[2].at[j], sums[3].at[j]}, upper.at[j], lower.at[j]);
  border.hold(upper, upperBefore, upperMask);
  border.hold(lower, lowerBefore, lowerMask);
}

}  // namespace life
