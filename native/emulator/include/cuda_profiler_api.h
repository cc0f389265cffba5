// Programs include this name; all that the emulator has is in cuda_runtime.h.
#pragma once

#include "cuda_runtime.h"
