// Counting neighbours for 32 cells at once. Rungs 4, 5 and 6 use it.
//
// A word holds 32 cells of a row, the leftmost in bit 0. A count takes several
// words: one has the ones digit of all 32 counts, another the twos digit. The
// bitwise operators then add 32 pairs of numbers as a circuit would add one.
#pragma once

// 32 numbers from 0 to 3.
typedef struct {
  unsigned ones, twos;
} Sum;

// A full adder: the sum of three bits is odd, and it is at least two.
__device__ inline Sum add_bits(unsigned a, unsigned b, unsigned c) {
  Sum sum = {a ^ b ^ c, (a & b) | (a & c) | (b & c)};
  return sum;
}

// Each cell plus its left and right neighbours. A shift lines those up with
// it, and the cell at each end gets its neighbour from the word next door.
__device__ inline Sum row_sum(unsigned left, unsigned cells, unsigned right) {
  return add_bits(cells << 1 | left >> 31, cells, cells >> 1 | right << 31);
}

// The 3 x 3 square, the cell included: 3 means life, and 4 no change.
__device__ inline unsigned next_cells(Sum above, Sum middle, Sum below, unsigned cells) {
  Sum low = add_bits(above.ones, middle.ones, below.ones);
  Sum high = add_bits(above.twos, middle.twos, below.twos);
  // 8 and 9 come out as 0 and 1, which mean death too.
  unsigned ones = low.ones;
  unsigned twos = low.twos ^ high.ones;
  unsigned fours = high.twos ^ (low.twos & high.ones);
  return (~fours & twos & ones) | (fours & ~twos & ~ones & cells);
}
