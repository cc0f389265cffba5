// The CPU engine's inner loop, once for each instruction set.
#pragma once

namespace life {

// Rows of 64-bit words, cell x in bit x % 64, aligned for the widest vector. The words just before and after
// them must be readable: the row's ends take whatever lies there for their neighbours.
struct VectorRows {
  static constexpr int kAlignWords = 8;

  const unsigned long long* from;
  unsigned long long* to;
  int pitch;       // a multiple of kAlignWords
  int first, end;  // the rows to step; one more is written, and two more read, if their number is odd
  unsigned birth, survival;
};

using StepRows = void (*)(const VectorRows& rows);

// Null in a build for a processor or system that lacks them.
extern const StepRows kAvx512Rows, kAvx2Rows;
// In vectors of 128 bits, which are NEON on Arm and SSE2 on x86.
extern const StepRows kPortableRows;

}  // namespace life
