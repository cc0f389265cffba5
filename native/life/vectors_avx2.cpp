#include "vectors.h"

#ifdef __AVX2__
#define LIFE_VECTOR_BYTES 32
#include "vector_step.h"

const life::StepRows life::kAvx2Rows = life::step_rows;
#else
const life::StepRows life::kAvx2Rows = nullptr;
#endif
