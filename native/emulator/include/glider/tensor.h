// What wmma, mma.sync and ldmatrix come down to. The lanes hold a matrix as PTX lays it out for mma.
#pragma once

#include "warp.h"

// For Profile: the first counts an access that is not made, and the second makes one that is not counted.
GLIDER_EMU_API void glider_emu_note_piece(const void* address, size_t bytes, bool writes);
GLIDER_EMU_API void glider_emu_copy_unseen(void* to, const void* from, size_t bytes);

namespace glider_emu::tensor {

struct Cell {
  int row, column;
};

// A is m by k, B is k by n, and C is m by n. Each is cut into tiles of eight rows, or columns in B, and four
// lanes share each of those.
struct Shape {
  int m, n, k;
  int perWord;  // how many of A's or B's numbers a register holds

  constexpr Cell ofA(int lane, int at) const {
    const int word = at / perWord;
    return {lane / 4 + word % (m / 8) * 8, (word / (m / 8) * 4 + lane % 4) * perWord + at % perWord};
  }
  constexpr Cell ofB(int lane, int at) const {
    const int word = at / perWord, tilesDown = k / (4 * perWord);
    return {(word % tilesDown * 4 + lane % 4) * perWord + at % perWord, lane / 4 + word / tilesDown * 8};
  }
  constexpr Cell ofC(int lane, int at) const {
    return {lane / 4 + at / 2 % (m / 8) * 8, at / 2 / (m / 8) * 8 + lane % 4 * 2 + at % 2};
  }
};

// One lane's share. The product is added to `c`.
struct Product {
  Shape shape;
  double a[16], b[16], c[8];
};

// Each of the first lanes gives a row of an 8 by 8 matrix, and each lane is dealt two numbers of each.
struct Rows {
  int matrices;
  bool isTransposed;
  uint16_t given[8];
  uint32_t dealt[4];
};

GLIDER_EMU_INLINE void with_whole_warp(GliderEmuWarpOp op, void* argument) {
  if (glider_emu_warp(op, ~0u, reinterpret_cast<uintptr_t>(argument), 0, warpSize) != ~0u)
    glider_emu_misuse("uses the tensor cores, which need all 32 lanes of its warp to make the same call");
}

// The tensor cores ignore a float's 13 lowest bits.
GLIDER_EMU_INLINE float as_tf32(uint32_t bits) {
  float value;
  bits &= ~0x1fffu;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

// To the nearest, with ties away from zero.
GLIDER_EMU_INLINE uint32_t round_to_tf32(float value) {
  uint32_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return value == value ? (bits + 0x1000) & ~0x1fffu : bits;
}

// A GPU moves a fragment in squares of 8 x 8, and each lane has two neighbours of a square's row. Sums that
// lie the other way move one at a time. extension/core/backends/probes/instructions.ts has the same pieces.
template <class T>
GLIDER_EMU_INLINE void note_squares(const T* start, size_t stride, int rows, int columns, bool isTransposed,
                                    bool writes) {
  const unsigned lane = thread_rank() % warpSize, group = lane / 4, pair = lane % 4 * 2;
  for (int row = 0; row < rows; row += 8)
    for (int column = 0; column < columns; column += 8) {
      const T* square = start + row * stride + column;
      if (!isTransposed) glider_emu_note_piece(square + group * stride + pair, 2 * sizeof(T), writes);
      for (int half = 0; isTransposed && half < 2; ++half)
        glider_emu_note_piece(square + (pair + half) * stride + group, sizeof(T), writes);
    }
}

}  // namespace glider_emu::tensor
