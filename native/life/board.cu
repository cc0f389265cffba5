// Work on a board that stays on the device: filling it, drawing on it, counting it and cutting frames from
// it. Each kernel covers its items with a grid-stride loop, so any launch shape will do.
#include "cells.h"

using life::Layout;
using life::u64;

__device__ u64 first_item() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ u64 item_stride() { return (u64)gridDim.x * blockDim.x; }

__device__ void write_unit(void* cells, const Layout& layout, int unit, int y, u64 value) {
  const u64 index = life::unit_index(layout, unit, y);
  if (layout.unitBytes == 1) ((unsigned char*)cells)[index] = (unsigned char)value;
  if (layout.unitBytes == 2) ((unsigned short*)cells)[index] = (unsigned short)value;
  if (layout.unitBytes == 4) ((unsigned*)cells)[index] = (unsigned)value;
  if (layout.unitBytes == 8) ((u64*)cells)[index] = value;
}

// A word of plain bits, which is dead beyond the board.
__device__ unsigned source_word(const unsigned* bits, u64 seed, const Layout& layout, int word, int y) {
  const int columns = life::words_per_row(layout.width);
  if (word < 0 || y < 0 || word >= columns || y >= layout.height) return 0;
  return (bits ? bits[(u64)y * columns + word] : life::soup_word(seed, word, y)) &
         life::cells_mask(layout.width, word);
}

__device__ bool is_spare(const Layout& layout, int unit, int y) {
  return unit < 0 || y < 0 || unit >= life::units_per_row(layout) || y >= layout.height;
}

__device__ u64 source_unit(const unsigned* bits, u64 seed, const Layout& layout, int unit, int y) {
  if (is_spare(layout, unit, y)) return layout.packed ? 0 : layout.wall;
  if (!layout.packed)
    return source_word(bits, seed, layout, unit / 32, y) >> unit % 32 & 1 ? layout.alive : layout.dead;
  u64 value = 0;
  if (layout.interleave == 4) {
    for (int byte = 0; byte < 4; ++byte)
      value |= life::gather_fourths(source_word(bits, seed, layout, unit / 4 * 4 + byte, y) >> unit % 4)
               << 8 * byte;
    return value;
  }
  const int perUnit = life::cells_per_unit(layout), x = unit * perUnit;
  value = source_word(bits, seed, layout, x / 32, y) >> x % 32;
  if (perUnit == 64) value |= (u64)source_word(bits, seed, layout, x / 32 + 1, y) << 32;
  return layout.msbFirst ? __brevll(value) >> (64 - perUnit) : value;
}

// The column of the cell that is bit `bit` of a packed unit, counted from its first cell.
__device__ int packed_column(const Layout& layout, int unit, int bit) {
  const int interleave = layout.interleave;
  return (unit / interleave * life::cells_per_unit(layout) + bit) * interleave + unit % interleave;
}

// Fills the board from plain bits, or with the soup of `seed` if `bits` is null.
__global__ void store_board(void* cells, Layout layout, const unsigned* bits, u64 seed) {
  const int columns = life::units_per_row(layout) + 2 * layout.pad;
  for (u64 item = first_item(); item < (u64)columns * (layout.height + 2 * layout.pad);
       item += item_stride()) {
    const int unit = (int)(item % columns) - layout.pad, y = (int)(item / columns) - layout.pad;
    write_unit(cells, layout, unit, y, source_unit(bits, seed, layout, unit, y));
  }
}

// Makes every cell dead.
__global__ void clear_board(void* cells, Layout layout) {
  const int columns = life::units_per_row(layout) + 2 * layout.pad;
  for (u64 item = first_item(); item < (u64)columns * (layout.height + 2 * layout.pad);
       item += item_stride()) {
    const int unit = (int)(item % columns) - layout.pad, y = (int)(item / columns) - layout.pad;
    write_unit(cells, layout, unit, y,
               layout.packed               ? 0
               : is_spare(layout, unit, y) ? layout.wall
                                           : layout.dead);
  }
}

// Gives one state to the cells that `bits` marks, in a rectangle within the board. A thread takes a whole
// unit, so that no two write the same word.
__global__ void patch_board(void* cells, Layout layout, const unsigned* bits, int left, int top, int width,
                            int height, int alive) {
  const int perUnit = life::cells_per_unit(layout), groupCells = perUnit * layout.interleave;
  const int first = left / groupCells * layout.interleave;
  const int columns = ((left + width - 1) / groupCells + 1) * layout.interleave - first;
  for (u64 item = first_item(); item < (u64)columns * height; item += item_stride()) {
    const int unit = first + (int)(item % columns), row = (int)(item / columns);
    u64 marked = 0;
    for (int bit = 0; bit < perUnit; ++bit) {
      const int x = packed_column(layout, unit, bit) - left;
      if (x >= 0 && x < width && bits[(u64)row * life::words_per_row(width) + x / 32] >> (x % 32) & 1)
        marked |= 1ull << (layout.msbFirst ? perUnit - 1 - bit : bit);
    }
    if (marked == 0) continue;
    const u64 old = life::read_unit(cells, layout, unit, top + row);
    const u64 packed = alive ? old | marked : old & ~marked, single = alive ? layout.alive : layout.dead;
    write_unit(cells, layout, unit, top + row, layout.packed ? packed : single);
  }
}

// Poisons every unit that is at least `border` units from the edge.
__global__ void poison_board(void* cells, Layout layout, int border) {
  const int columns = life::units_per_row(layout);
  for (u64 item = first_item(); item < (u64)columns * layout.height; item += item_stride()) {
    const int unit = (int)(item % columns), y = (int)(item / columns);
    const bool inside =
        unit >= border && y >= border && unit < columns - border && y < layout.height - border;
    if (inside) write_unit(cells, layout, unit, y, life::kPoison);
  }
}

// Copies a window out as plain bits. `left` and `columns` count words.
__global__ void cut_bits(const void* cells, Layout layout, unsigned* out, int left, int top, int columns,
                         int rows, int plane) {
  for (u64 item = first_item(); item < (u64)columns * rows; item += item_stride()) {
    out[item] =
        life::read_word(cells, layout, left + (int)(item % columns), top + (int)(item / columns), plane);
  }
}

// Reduces a window to one byte for each square of `side` cells. `left` and `top` count squares.
// Neighbouring threads take neighbouring squares, so a warp reads each row in one piece.
__global__ void cut_density(const void* cells, Layout layout, unsigned char* out, int left, int top,
                            int columns, int rows, int side) {
  for (u64 item = first_item(); item < (u64)columns * rows; item += item_stride()) {
    out[item] = life::density(cells, layout, (left + (int)(item % columns)) * side,
                              (top + (int)(item / columns)) * side, side);
  }
}

// Counts in squares of `side` cells. `totals` has a sum for each thread of a block, so that few adds collide.
__global__ void count_population(const void* cells, Layout layout, u64* totals, int side) {
  const int columns = (layout.width + side - 1) / side, rows = (layout.height + side - 1) / side;
  u64 alive = 0;
  for (u64 item = first_item(); item < (u64)columns * rows; item += item_stride())
    alive +=
        life::count_square(cells, layout, (int)(item % columns) * side, (int)(item / columns) * side, side);
  if (alive != 0) atomicAdd(totals + threadIdx.x, alive);
}
