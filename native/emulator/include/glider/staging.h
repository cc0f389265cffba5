// Asynchronous copies into shared memory, and the 32-bit addresses that PTX has for that memory.
#pragma once

#include "kernel.h"

GLIDER_EMU_API uint32_t glider_emu_shared_address(const void* pointer);
GLIDER_EMU_API void* glider_emu_shared_pointer(uint32_t address);
// At most 16 bytes, which reach `to` when this thread waits for their group.
GLIDER_EMU_API void glider_emu_stage(void* to, const void* contents, unsigned bytes);
// For Profile, which must see both ends at once. This reads `from` itself.
GLIDER_EMU_API void glider_emu_stage_from(void* to, const void* from, unsigned bytes, unsigned readBytes,
                                          bool skipsL1);
GLIDER_EMU_API void glider_emu_commit_staged();
GLIDER_EMU_API void glider_emu_await_staged(unsigned groupsLeft);

GLIDER_EMU_INLINE size_t __cvta_generic_to_shared(const void* pointer) {
  return glider_emu_shared_address(pointer);
}
GLIDER_EMU_INLINE void* __cvta_shared_to_generic(size_t address) {
  return glider_emu_shared_pointer(static_cast<uint32_t>(address));
}
GLIDER_EMU_INLINE size_t __cvta_generic_to_global(const void* pointer) { return size_t(pointer); }
GLIDER_EMU_INLINE void* __cvta_global_to_generic(size_t address) { return (void*)address; }
GLIDER_EMU_INLINE unsigned __isShared(const void* pointer) { return glider_emu_shared_address(pointer) != 0; }

namespace glider_emu {

// As one access, if so many bytes are left and they are aligned.
template <class Piece>
GLIDER_EMU_INLINE bool read_piece(char* to, const char* from, size_t left, size_t& done) {
  if (left < sizeof(Piece) || uintptr_t(from) % sizeof(Piece) != 0) return false;
  const Piece piece = *reinterpret_cast<const Piece*>(from);
  __builtin_memcpy(to, &piece, sizeof piece);
  done += sizeof piece;
  return true;
}

// Zeros follow the bytes that are read.
GLIDER_EMU_INLINE void stage(void* to, const void* from, size_t bytes, size_t readBytes,
                             [[maybe_unused]] bool skipsL1) {
#ifdef GLIDER_EMU_PROFILE
  glider_emu_stage_from(to, from, unsigned(bytes), unsigned(readBytes < bytes ? readBytes : bytes), skipsL1);
#else
  char contents[16] = {};
  for (size_t at = 0, end = readBytes < bytes ? readBytes : bytes; at < end;) {
    const char* source = static_cast<const char*>(from) + at;
    read_piece<uint4>(contents + at, source, end - at, at) ||
        read_piece<uint64_t>(contents + at, source, end - at, at) ||
        read_piece<uint32_t>(contents + at, source, end - at, at) ||
        read_piece<char>(contents + at, source, end - at, at);
  }
  glider_emu_stage(to, contents, unsigned(bytes));
#endif
}

// cp.async itself: 4, 8 or 16 bytes, at a multiple of that.
GLIDER_EMU_INLINE void stage_aligned(void* to, const void* from, size_t bytes, size_t readBytes,
                                     bool skipsL1) {
  if ((bytes != 4 && bytes != 8 && bytes != 16) ||
      (uintptr_t(to) | (readBytes ? uintptr_t(from) : 0)) % bytes)
    glider_emu_misuse("starts an asynchronous copy that is not of 4, 8 or 16 bytes, aligned to that size");
  stage(to, from, bytes, readBytes, skipsL1);
}

// Thread `rank` of `threads` does its share of a copy of any size.
GLIDER_EMU_INLINE void stage_share(void* to, const void* from, size_t bytes, unsigned rank,
                                   unsigned threads) {
  for (size_t at = 16 * size_t{rank}; at < bytes; at += 16 * size_t{threads}) {
    const size_t length = bytes - at < 16 ? bytes - at : 16;
    stage(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, length, length, length == 16);
  }
}

GLIDER_EMU_INLINE void await_all_staged() {
  glider_emu_commit_staged();
  glider_emu_await_staged(0);
}

}  // namespace glider_emu
