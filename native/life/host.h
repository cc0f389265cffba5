// Stepping plain bits on the host. Both steppers write one generation of `board` to `next`.
#pragma once

#include "word_step.h"

namespace life {

// The definition of right: it counts each cell's neighbours, one by one.
void step_reference(const unsigned* board, unsigned* next, const World& world);

// The built-in CPU engine.
void step_sliced(const unsigned* board, unsigned* next, const World& world);

}  // namespace life
