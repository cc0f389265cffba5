// One generation of any B/S rule for 32 cells at once, on plain bits of any size.
// Compiled for the device and for the host.
#pragma once

#include "cells.h"

namespace life {

enum Edges { kTorus, kDead, kFrozen };

// extension/core/run/plan.ts packs this struct.
struct World {
  int width, height;
  int edges;
  unsigned birth, survival;  // bit n: with n live neighbours
};

struct Trio {
  unsigned west, centre, east;
};

// A word of row `y`, and the same cells' neighbours to the left and to the right.
LIFE_FUNCTION Trio row_trio(const unsigned* bits, const World& world, int word, int y) {
  const bool torus = world.edges == kTorus;
  if (y < 0 || y == world.height) {
    if (!torus) return Trio{0, 0, 0};
    y = y < 0 ? world.height - 1 : 0;
  }
  const int last = words_per_row(world.width) - 1, lastBit = (world.width - 1) % 32;
  const unsigned* row = bits + (u64)y * (last + 1);
  const unsigned before = word > 0 ? row[word - 1] >> 31 : torus ? row[last] >> lastBit : 0;
  const unsigned after = word < last ? row[word + 1] << 31 : torus ? (row[0] & 1) << lastBit : 0;
  return Trio{row[word] << 1 | before, row[word], row[word] >> 1 | after};
}

LIFE_FUNCTION unsigned majority(unsigned a, unsigned b, unsigned c) { return (a & b) | (c & (a | b)); }

LIFE_FUNCTION unsigned next_word(const unsigned* bits, const World& world, int word, int y) {
  const Trio up = row_trio(bits, world, word, y - 1), mid = row_trio(bits, world, word, y),
             down = row_trio(bits, world, word, y + 1);
  // Full adders count the eight neighbours into the binary digits `ones` to `eights`.
  const unsigned a1 = up.west ^ up.centre ^ up.east, a2 = majority(up.west, up.centre, up.east);
  const unsigned b1 = down.west ^ down.centre ^ down.east, b2 = majority(down.west, down.centre, down.east);
  const unsigned c1 = mid.west ^ mid.east, c2 = mid.west & mid.east;
  const unsigned ones = a1 ^ b1 ^ c1, carry = majority(a1, b1, c1);
  const unsigned pairs = a2 ^ b2 ^ c2, quads = majority(a2, b2, c2);
  const unsigned twos = pairs ^ carry, fours = quads ^ (pairs & carry), eights = quads & pairs & carry;

  unsigned next = 0;
  for (int count = 0; count <= 8; ++count) {
    if (!((world.birth | world.survival) >> count & 1)) continue;
    const unsigned matches = (count & 1 ? ones : ~ones) & (count & 2 ? twos : ~twos) &
                             (count & 4 ? fours : ~fours) & (count & 8 ? eights : ~eights);
    if (world.birth >> count & 1) next |= matches & ~mid.centre;
    if (world.survival >> count & 1) next |= matches & mid.centre;
  }
  if (world.edges == kFrozen) {
    unsigned border = y == 0 || y == world.height - 1 ? ~0u : word == 0 ? 1 : 0;
    if (word == words_per_row(world.width) - 1) border |= 1u << (world.width - 1) % 32;
    next = (next & ~border) | (mid.centre & border);
  }
  return next & cells_mask(world.width, word);
}

}  // namespace life
