// Stepping boards on the host.
#pragma once

#include <string>
#include <vector>

#include "cells.h"
#include "world.h"

namespace life {

// A stepper leaves the result in `board`, which it may have swapped with `spare`.
template <class Unit>
struct Stepping {
  Unit *board, *spare;
  World world;
  u64 generations;
  int threads;
};

// The definition of right, on plain bits: it counts each cell's neighbours, one by one.
void step_reference(Stepping<unsigned>& stepping);

// The loop that anyone would write, on a byte a cell. It is the baseline for speed-ups over a CPU.
void step_bytes(Stepping<unsigned char>& stepping);

// The instruction sets that the built-in CPU engine can use on this processor, fastest first.
std::vector<std::string> vector_paths();

// The built-in CPU engine, on plain bits.
void step_sliced(Stepping<unsigned>& stepping, const std::string& path);

}  // namespace life
