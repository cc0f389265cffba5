// Rules as circuits of three-input gates, on words of many cells. Compiled for the device and for the host.
// A GPU does any such gate in one instruction, LOP3, and so does AVX-512: their number sets the speed.
#pragma once

#ifdef __CUDACC__
#define LIFE_INLINE __device__ __forceinline__
#else
#define LIFE_INLINE inline __attribute__((always_inline))
#endif

namespace life {

// Bit 4a + 2b + c of `Table` is the result for the input bits a, b and c. Each engine defines it.
template <int Table, class Word>
static LIFE_INLINE Word gate(Word a, Word b, Word c);

constexpr int kXor = 0x96, kMajority = 0xe8, kSelect = 0xca;

// From 0 to 3, in two binary digits.
template <class Word>
struct Sum {
  Word low, high;
};

template <class Word>
static LIFE_INLINE Sum<Word> add(Word a, Word b, Word c) {
  return {gate<kXor>(a, b, c), gate<kMajority>(a, b, c)};
}

// The live cells of a 3x3 square, in binary. `eights` means something only where `fours` is clear.
template <class Word>
struct Count {
  Word ones, twos, fours, eights;

  LIFE_INLINE Count(Sum<Word> above, Sum<Word> middle, Sum<Word> below) {
    const Sum<Word> low = add(above.low, middle.low, below.low),
                    high = add(above.high, middle.high, below.high);
    ones = low.low;
    twos = low.high ^ high.low;
    fours = gate<0x6a>(low.high, high.low, high.high);  // a & b ^ c
    eights = high.high;
  }
};

// A rule steps two rows at once, in place. `rows` are the sums of three cells side by side, which take two
// gates: for the row above, the two rows, and the row below.
//
// Conway's takes eight gates a word in all. The two rows' total serves both, and the last four gates are from
// a SAT search, which also showed that three are too few.
struct Conway {
  template <class Word>
  LIFE_INLINE void step(const Sum<Word> (&rows)[4], Word& upper, Word& lower) const {
    const Word ones = rows[1].low ^ rows[2].low;
    const Sum<Word> twos = add(rows[1].high, rows[2].high, rows[1].low & rows[2].low);
    upper = finish(ones, twos, rows[0], upper);
    lower = finish(ones, twos, rows[3], lower);
  }

  template <class Word>
  static LIFE_INLINE Word finish(Word ones, Sum<Word> twos, Sum<Word> third, Word cell) {
    const Word low = gate<0xbc>(ones, third.low, cell);
    return gate<0x82>(gate<0xda>(twos.low, twos.high, third.high), low, gate<0x4e>(twos.high, cell, low));
  }
};

// Bit 2n + c is the next state of a cell in state c whose square holds n. A live cell with n = 0 and a dead
// one with n = 9 cannot occur, so each copies the case eight away, which makes for a shorter circuit.
static LIFE_INLINE constexpr unsigned outcomes_of(unsigned birth, unsigned survival) {
  unsigned outcomes = 0;
  for (int n = 0; n <= 9; ++n)
    outcomes |= ((birth >> (n == 9 ? 1 : n) & 1) | (survival >> (n == 0 ? 7 : n - 1) & 1) << 1) << 2 * n;
  return outcomes;
}

// Any rule, with its outcomes as the gates' tables: 11 gates a word, or 13 if eight more cells in the square
// can change the outcome.
template <unsigned Birth, unsigned Survival>
struct CompiledRule {
  template <class Word>
  LIFE_INLINE void step(const Sum<Word> (&rows)[4], Word& upper, Word& lower) const {
    upper = next(Count<Word>(rows[0], rows[1], rows[2]), upper);
    lower = next(Count<Word>(rows[1], rows[2], rows[3]), lower);
  }

  template <class Word>
  static LIFE_INLINE Word next(Count<Word> n, Word cell) {
    constexpr unsigned kOutcomes = outcomes_of(Birth, Survival);
    constexpr int kUnderFour = kOutcomes & 0xff, kUnderEight = kOutcomes >> 8 & 0xff, kRest = kOutcomes >> 16;
    Word outer = gate<kUnderFour>(n.twos, n.ones, cell);
    if (kRest != (kUnderFour & 0xf))
      outer = gate<kSelect>(n.eights, gate<kRest>(n.twos, n.ones, cell), outer);
    return gate<kSelect>(n.fours, gate<kUnderEight>(n.twos, n.ones, cell), outer);
  }
};

}  // namespace life
