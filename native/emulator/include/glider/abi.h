// What the launcher's addon calls in the emulator's runtime library. Plain C data only: the two are
// built at different times, perhaps by different compilers.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GLIDER_EMU_API extern "C" __attribute__((visibility("default")))

struct GliderEmuShape {
  unsigned grid[3];
  unsigned block[3];
  size_t sharedBytes;
};

struct GliderEmuLimits {
  unsigned threadsPerBlock;
  unsigned block[3];
  unsigned grid[3];
  unsigned sharedBytes;
  unsigned cores;
  uint64_t memoryBytes;
};

// The strings stay valid until the next launch.
struct GliderEmuFault {
  const char* kind;
  const char* message;
  const char* binary;     // the file whose code was running, or null
  uint64_t address;       // of the instruction, as that file's debug information counts it
  uint64_t otherAddress;  // in a deadlock, where the other threads wait; else 0
};

// A kernel behind a uniform signature: each argument points at the bytes of one parameter.
using GliderEmuEntry = void (*)(void** arguments);

GLIDER_EMU_API void glider_emu_limits(GliderEmuLimits* limits);
// Where a host function should find a buffer. The launcher itself uses any of them as it likes.
enum class GliderEmuSide { Either, Device, Host };
// Returns memory between guard pages, or null. Fault messages call it `label`.
GLIDER_EMU_API void* glider_emu_allocate(size_t bytes, const char* label, GliderEmuSide side);
GLIDER_EMU_API bool glider_emu_free(void* memory);
// Runs the whole grid. Returns null if every thread ended well.
GLIDER_EMU_API const GliderEmuFault* glider_emu_launch(GliderEmuEntry entry, void** arguments,
                                                       const GliderEmuShape* shape, bool isCooperative);
GLIDER_EMU_API uint64_t glider_emu_most_resident_blocks(const GliderEmuShape* shape);
// Calls a host function, whose own result goes to `result`. It is left at its first fault or failed call.
GLIDER_EMU_API const GliderEmuFault* glider_emu_call(const char* (*entry)(void**), void** arguments,
                                                     const char** result);
// The trace of the kernels and copies since this was last called. It stays valid until the next call.
GLIDER_EMU_API const char* glider_emu_take_trace(bool collectsMore);
// A launch that is still running this long from now is stopped, with a fault that says where.
GLIDER_EMU_API void glider_emu_set_deadline(double seconds);
// Where launches have done arithmetic that a GPU does differently, since this was last called: a line of the
// trace for each place. It stays valid until the next call. Those that are not collected go to stderr.
GLIDER_EMU_API const char* glider_emu_take_caveats(bool collectsMore);
// Drops what the runtime's threads hold for loaded modules. Call it before unloading one.
GLIDER_EMU_API void glider_emu_forget_modules();
