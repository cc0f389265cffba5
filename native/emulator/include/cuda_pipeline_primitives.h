// The plain calls for asynchronous copies into shared memory.
#pragma once

#include <cuda_runtime.h>

GLIDER_EMU_INLINE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  glider_emu::stage_aligned(to, from, bytes, bytes - zeros, bytes == 16);
}
GLIDER_EMU_INLINE void __pipeline_commit() { glider_emu_commit_staged(); }
GLIDER_EMU_INLINE void __pipeline_wait_prior(size_t groupsLeft) {
  glider_emu_await_staged(unsigned(groupsLeft));
}
