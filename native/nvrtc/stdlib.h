// The functions that device code takes from this header are built into NVRTC.
#pragma once

#ifdef __LP64__
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#endif
