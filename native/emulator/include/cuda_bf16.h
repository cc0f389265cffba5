#pragma once

#include "glider/short_real.h"

GLIDER_SHORT_REAL(__nv_bfloat16, bfloat16, 7)

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
