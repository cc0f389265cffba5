#include "vectors.h"

#ifdef __AVX512F__
#define LIFE_VECTOR_BYTES 64
#include "vector_step.h"

const life::StepRows life::kAvx512Rows = life::step_rows;
#else
const life::StepRows life::kAvx512Rows = nullptr;
#endif
