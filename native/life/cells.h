// Reading a board in whatever layout a kernel keeps it. Compiled for the device and for the host.
//
// Glider's own form of a board is "plain bits": rows of 32-bit words, cell x in bit x % 32, spare bits zero.
#pragma once

#ifdef __CUDACC__
#define LIFE_FUNCTION __device__ inline
#else
#define LIFE_FUNCTION inline
#endif

namespace life {

typedef unsigned long long u64;

// extension/core/life/model/stepper-plan.ts packs this struct.
struct Layout {
  int width, height;
  int unitBytes;  // of a cell, or of a word of packed cells
  int packed;
  int interleave;  // 1, or the engine's 4: bit b of a group's word j is cell b * interleave + j of the group
  int msbFirst;
  int pad;  // spare units on every side
  int columnMajor;
  u64 alive, dead;
  u64 wall;  // what the spare units hold, unless cells are packed
};

// Written over an output before a step, to show which cells the kernel never wrote.
constexpr u64 kPoison = 0xa5a5a5a5a5a5a5a5ull;

enum Plane { kAlive, kNeither, kPoisoned };

LIFE_FUNCTION int words_per_row(int width) { return (width + 31) / 32; }

// The bits of a row's word that are cells.
LIFE_FUNCTION unsigned cells_mask(int width, int word) {
  const int cells = width - word * 32;
  return cells >= 32 ? ~0u : cells <= 0 ? 0 : (1u << cells) - 1;
}

// A soup is half alive, and the same seed gives the same cells on every device.
LIFE_FUNCTION unsigned soup_word(u64 seed, int word, int y) {
  u64 z = seed * 0xd1342543de82ef95ull + ((u64)y << 32 | (unsigned)word) + 1;
  for (int round = 0; round < 3; ++round) z = (z ^ z >> 29) * 0x9e3779b97f4a7c15ull;
  return (unsigned)(z >> 32);
}

LIFE_FUNCTION int cells_per_unit(const Layout& layout) { return layout.packed ? 8 * layout.unitBytes : 1; }

LIFE_FUNCTION int units_per_row(const Layout& layout) {
  return ((layout.width - 1) / (cells_per_unit(layout) * layout.interleave) + 1) * layout.interleave;
}

LIFE_FUNCTION u64 unit_index(const Layout& layout, int unit, int y) {
  const int pad = layout.pad;
  if (layout.columnMajor) return (u64)(unit + pad) * (layout.height + 2 * pad) + y + pad;
  return (u64)(y + pad) * (units_per_row(layout) + 2 * pad) + unit + pad;
}

LIFE_FUNCTION u64 read_unit(const void* cells, const Layout& layout, int unit, int y) {
  const u64 index = unit_index(layout, unit, y);
  if (layout.unitBytes == 1) return ((const unsigned char*)cells)[index];
  if (layout.unitBytes == 2) return ((const unsigned short*)cells)[index];
  if (layout.unitBytes == 4) return ((const unsigned*)cells)[index];
  return ((const u64*)cells)[index];
}

LIFE_FUNCTION bool read_cell(const void* cells, const Layout& layout, int x, int y, int plane) {
  if (!layout.packed) {
    const u64 value = read_unit(cells, layout, x, y);
    if (plane == kAlive) return value == layout.alive;
    if (plane == kPoisoned) return value == kPoison >> (64 - 8 * layout.unitBytes);
    return value != layout.alive && value != layout.dead;
  }
  const int bits = cells_per_unit(layout), groupCells = bits * layout.interleave;
  const int within = x % groupCells, bit = within / layout.interleave;
  const u64 word =
      read_unit(cells, layout, x / groupCells * layout.interleave + within % layout.interleave, y);
  return plane == kAlive && (word >> (layout.msbFirst ? bits - 1 - bit : bit) & 1);
}

// Whether a layout is in words that can be worked on whole.
LIFE_FUNCTION bool has_plain_words(const Layout& layout) {
  return layout.packed && layout.unitBytes == 4 && !layout.msbFirst;
}

// From every fourth bit of a word to a byte, and back.
LIFE_FUNCTION unsigned gather_fourths(unsigned word) {
  word &= 0x11111111;
  word = (word | word >> 3) & 0x03030303;
  word = (word | word >> 6) & 0x000f000f;
  return (word | word >> 12) & 0xff;
}

LIFE_FUNCTION unsigned spread_fourths(unsigned byte) {
  byte &= 0xff;
  byte = (byte | byte << 12) & 0x000f000f;
  byte = (byte | byte << 6) & 0x03030303;
  return (byte | byte << 3) & 0x11111111;
}

// One word of plain bits.
LIFE_FUNCTION unsigned read_word(const void* cells, const Layout& layout, int word, int y, int plane) {
  unsigned bits = 0;
  if (has_plain_words(layout) && plane == kAlive) {
    if (layout.interleave == 1) bits = (unsigned)read_unit(cells, layout, word, y);
    for (int j = 0; layout.interleave == 4 && j < 4; ++j)
      bits |= spread_fourths((unsigned)read_unit(cells, layout, word / 4 * 4 + j, y) >> word % 4 * 8) << j;
    return bits & cells_mask(layout.width, word);
  }
  for (int bit = 0; bit < 32 && word * 32 + bit < layout.width; ++bit) {
    bits |= (unsigned)read_cell(cells, layout, word * 32 + bit, y, plane) << bit;
  }
  return bits;
}

LIFE_FUNCTION unsigned count_bits(unsigned word) {
#ifdef __CUDACC__
  return __popc(word);
#else
  // Without a flag that old processors would not survive, the built-in is a call, and no loop is vectorised.
  word -= word >> 1 & 0x55555555;
  word = (word & 0x33333333) + (word >> 2 & 0x33333333);
  return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

// The live cells of a square. `side` is a power of two, and `left` a multiple of it.
LIFE_FUNCTION u64 count_square(const void* cells, const Layout& layout, int left, int top, int side) {
  const int right = layout.width - left < side ? layout.width : left + side;
  const int bottom = layout.height - top < side ? layout.height : top + side;
  const int interleave = layout.interleave;
  u64 alive = 0;
  if (!has_plain_words(layout) || layout.columnMajor || side < interleave) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) alive += read_cell(cells, layout, x, y, kAlive);
    }
    return alive;
  }
#ifdef __CUDACC__
  // The engine's large boards: whole groups, in wide loads that are several at a time in flight.
  if (interleave == 4 && (right - left) % 128 == 0 && side >= 128) {
    for (int word = left / 32; word < right / 32; word += 4) {
      const uint4* column = (const uint4*)((const unsigned*)cells + unit_index(layout, word, top));
      const u64 pitch = units_per_row(layout) / 4;
#pragma unroll 8
      for (int y = 0; y < bottom - top; ++y) {
        const uint4 group = column[y * pitch];
        alive += __popc(group.x) + __popc(group.y) + __popc(group.z) + __popc(group.w);
      }
    }
    return alive;
  }
#endif
  // The order of cells within a group does not matter to a count, so whole words will do. Only the last
  // group can be partly outside the square: it is the only one, or the board ends in it.
  const int groupCells = 32 * interleave, lastGroup = (right - 1) / groupCells;
  const int first = left / groupCells * interleave, last = lastGroup * interleave;
  const unsigned fromLeft = ~0u << (left % groupCells / interleave);
  const unsigned mask = cells_mask(right / interleave, lastGroup) & fromLeft;
  // If the board ends between two of the group's words, those before have a cell more.
  const unsigned longerMask = cells_mask(right / interleave + 1, lastGroup) & fromLeft;
  const int longerEnd = last + right % interleave;
  const u64 pitch = units_per_row(layout) + 2 * layout.pad, corner = unit_index(layout, 0, top);
  for (int y = 0; y < bottom - top; ++y) {
    const unsigned* row = (const unsigned*)cells + corner + y * pitch;
    for (int word = first; word < last + interleave; ++word)
      alive += count_bits(row[word] & (word < last ? ~0u : word < longerEnd ? longerMask : mask));
  }
  return alive;
}

// How full such a square is, from 0 to 255. Only an empty square is 0.
LIFE_FUNCTION unsigned char density(const void* cells, const Layout& layout, int left, int top, int side) {
  const u64 area = (u64)side * side;
  return (unsigned char)((count_square(cells, layout, left, top, side) * 255 + area - 1) / area);
}

}  // namespace life
