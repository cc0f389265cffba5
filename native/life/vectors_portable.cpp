#define LIFE_VECTOR_BYTES 16
#include "vector_step.h"

const life::StepRows life::kPortableRows = life::step_rows;
