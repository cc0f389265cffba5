// Work on a board that stays on the device: filling it, counting it and cutting frames from it.
// Each kernel covers its items with a grid-stride loop, so any launch shape will do.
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

__device__ bool source_cell(const unsigned* bits, u64 seed, const Layout& layout, int x, int y) {
  if (x < 0 || y < 0 || x >= layout.width || y >= layout.height) return false;
  const unsigned word =
      bits ? bits[(u64)y * life::words_per_row(layout.width) + x / 32] : life::soup_word(seed, x / 32, y);
  return word >> (x % 32) & 1;
}

// Fills the board from plain bits, or with the soup of `seed` if `bits` is null. Padding is dead.
__global__ void store_board(void* cells, Layout layout, const unsigned* bits, u64 seed) {
  const int columns = life::units_per_row(layout) + 2 * layout.pad, perUnit = life::cells_per_unit(layout);
  for (u64 item = first_item(); item < (u64)columns * (layout.height + 2 * layout.pad);
       item += item_stride()) {
    const int unit = (int)(item % columns) - layout.pad, y = (int)(item / columns) - layout.pad;
    u64 value = 0;
    if (!layout.packed) value = source_cell(bits, seed, layout, unit, y) ? layout.alive : layout.dead;
    for (int bit = 0; layout.packed && unit >= 0 && bit < perUnit; ++bit) {
      const int x = (unit / layout.interleave * perUnit + bit) * layout.interleave + unit % layout.interleave;
      value |= (u64)source_cell(bits, seed, layout, x, y) << (layout.msbFirst ? perUnit - 1 - bit : bit);
    }
    write_unit(cells, layout, unit, y, value);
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
__global__ void cut_density(const void* cells, Layout layout, unsigned char* out, int left, int top,
                            int columns, int rows, int side) {
  for (u64 item = first_item(); item < (u64)columns * rows; item += item_stride()) {
    out[item] = life::density(cells, layout, (left + (int)(item % columns)) * side,
                              (top + (int)(item / columns)) * side, side);
  }
}

__global__ void count_population(const void* cells, Layout layout, u64* total) {
  const int columns = life::words_per_row(layout.width);
  u64 alive = 0;
  for (u64 item = first_item(); item < (u64)columns * layout.height; item += item_stride()) {
    alive +=
        __popc(life::read_word(cells, layout, (int)(item % columns), (int)(item / columns), life::kAlive));
  }
  if (alive != 0) atomicAdd(total, alive);
}
