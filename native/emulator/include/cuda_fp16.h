#pragma once

#include "glider/short_real.h"

GLIDER_SHORT_REAL(__half, half, 10)

using half = __half;
using half2 = __half2;
