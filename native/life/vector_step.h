// The body of vectors.h's loops. Each instruction set's file includes it and is compiled with its own flags,
// so nothing here may be an inline function that the linker could share with another file.
#pragma once

#ifdef __AVX512F__
#include <immintrin.h>
#endif

#include "circuits.h"
#include "vectors.h"

namespace life {
namespace {

// A struct, because a template argument would lose the attribute.
struct Vector {
  typedef unsigned long long Lanes __attribute__((vector_size(LIFE_VECTOR_BYTES)));
  Lanes lanes;
};

LIFE_INLINE Vector operator^(Vector a, Vector b) { return {a.lanes ^ b.lanes}; }
LIFE_INLINE Vector operator&(Vector a, Vector b) { return {a.lanes & b.lanes}; }

// Bit 2a + b of `Table` is the result for the input bits a and b.
template <int Table>
LIFE_INLINE Vector small_gate(Vector first, Vector second) {
  const Vector::Lanes a = first.lanes, b = second.lanes;
  if (Table & 1) return {~small_gate<(Table & 1 ? ~Table & 0xf : 0)>(first, second).lanes};
  const Vector::Lanes results[] = {a ^ a, ~a & b, a & ~b, a ^ b, a & b, b, a, a | b};
  return {results[Table / 2]};
}

}  // namespace

template <int Table, class Word>
static LIFE_INLINE Word gate(Word a, Word b, Word c) {
#if LIFE_VECTOR_BYTES == 64
  return {
      (Vector::Lanes)_mm512_ternarylogic_epi64((__m512i)a.lanes, (__m512i)b.lanes, (__m512i)c.lanes, Table)};
#else
  constexpr int kWithout = Table & 0xf, kChange = kWithout ^ Table >> 4;
  return small_gate<kWithout>(b, c) ^ (a & small_gate<kChange>(b, c));
#endif
}

namespace {

// Any rule, chosen at run time: the count's digits pick one of its outcomes.
struct LookedUpRule {
  Vector outcomes[20];

  explicit LookedUpRule(unsigned bits) {
    for (int at = 0; at < 20; ++at) outcomes[at].lanes = Vector::Lanes{} - (bits >> at & 1);
  }

  LIFE_INLINE void step(const Sum<Vector> (&rows)[4], Vector& upper, Vector& lower) const {
    upper = next(Count<Vector>(rows[0], rows[1], rows[2]), upper);
    lower = next(Count<Vector>(rows[1], rows[2], rows[3]), lower);
  }

  LIFE_INLINE Vector next(Count<Vector> n, Vector cell) const {
    const auto one = [&](int count) {
      return gate<kSelect>(cell, outcomes[2 * count + 1], outcomes[2 * count]);
    };
    const auto two = [&](int count) { return gate<kSelect>(n.ones, one(count + 1), one(count)); };
    const auto four = [&](int count) { return gate<kSelect>(n.twos, two(count + 2), two(count)); };
    return gate<kSelect>(n.fours, four(4), gate<kSelect>(n.eights, two(8), four(0)));
  }
};

LIFE_INLINE Vector load(const unsigned long long* words) {
  Vector vector;
  __builtin_memcpy(&vector.lanes, words, sizeof vector);
  return vector;
}

LIFE_INLINE Sum<Vector> sum_row(const unsigned long long* words, Vector cells) {
  const Vector west = {cells.lanes << 1 | load(words - 1).lanes >> 63};
  const Vector east = {cells.lanes >> 1 | load(words + 1).lanes << 63};
  return add(west, cells, east);
}

// Walks down each column of vectors with the sums of two rows in registers.
template <class Rule>
void step_with(const Rule& rule, const VectorRows rows) {
  constexpr int kVectorWords = LIFE_VECTOR_BYTES / 8;
  // So that the next column finds these rows in the first-level cache.
  constexpr int kWalkRows = 16;
  const long pitch = rows.pitch;
  for (int top = rows.first; top < rows.end; top += kWalkRows) {
    const int count = rows.end - top < kWalkRows ? rows.end - top : kWalkRows;
    for (int word = 0; word < pitch; word += kVectorWords) {
      const unsigned long long* from = rows.from + top * pitch + word;
      unsigned long long* to = rows.to + top * pitch + word;
      Vector upper = load(from);
      Sum<Vector> above = sum_row(from - pitch, load(from - pitch)), middle = sum_row(from, upper);
      for (int row = 0; row < count; row += 2, from += 2 * pitch, to += 2 * pitch) {
        Vector lower = load(from + pitch);
        const Vector last = load(from + 2 * pitch);
        const Sum<Vector> sums[4] = {above, middle, sum_row(from + pitch, lower),
                                     sum_row(from + 2 * pitch, last)};
        rule.step(sums, upper, lower);
        __builtin_memcpy(to, &upper.lanes, sizeof upper);
        __builtin_memcpy(to + pitch, &lower.lanes, sizeof lower);
        above = sums[2];
        middle = sums[3];
        upper = last;
      }
    }
  }
}

void step_rows(const VectorRows& rows) {
  if (rows.birth == 1 << 3 && rows.survival == (1 << 2 | 1 << 3)) return step_with(Conway(), rows);
  step_with(LookedUpRule(outcomes_of(rows.birth, rows.survival)), rows);
}

}  // namespace
}  // namespace life
