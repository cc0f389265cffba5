// The functions are built into NVRTC.
#pragma once

#define M_PI 3.14159265358979323846
#define INFINITY __int_as_float(0x7f800000)
