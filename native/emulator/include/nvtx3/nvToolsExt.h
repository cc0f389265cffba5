// NVTX's marks and ranges, which do nothing unless a profiler is attached.
#pragma once

#define NVTX_NO_PUSH_POP_TRACKING (-2)

inline void nvtxMarkA(const char*) {}
inline int nvtxRangePushA(const char*) { return NVTX_NO_PUSH_POP_TRACKING; }
inline int nvtxRangePop() { return NVTX_NO_PUSH_POP_TRACKING; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
