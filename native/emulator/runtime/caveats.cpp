// A GPU clamps a shift that is too wide, and a real that does not fit an integer; the host does something
// else. Code built with -fsanitize=shift-exponent,float-cast-overflow calls these just before, so that it is
// never silent.
#include <cstdio>

#include "../../trace/record.h"
#include "block.h"

namespace {

// How the sanitizer's data for each check begins.
struct SourcePlace {
  const char* file;
  uint32_t line, column;
};

void report_caveat(const char* kind, SourcePlace& place) {
  constexpr uint32_t kReported = ~0u;
  if (!glider_emu::Block::running() || __atomic_load_n(&place.column, __ATOMIC_RELAXED) == kReported ||
      __atomic_exchange_n(&place.column, kReported, __ATOMIC_RELAXED) == kReported)
    return;
  if (glider_trace::enabled())
    glider_trace::Record("caveat")
        .text("kind", kind)
        .text("file", place.file)
        .number("line", place.line)
        .write();
  else
    std::fprintf(stderr, "%s:%u: warning: This %s is out of range, so a GPU may give another result.\n",
                 place.file, place.line, kind);
}

}  // namespace

GLIDER_EMU_API void __ubsan_handle_shift_out_of_bounds(void* place, void*, void*) {
  report_caveat("shift", *static_cast<SourcePlace*>(place));
}

GLIDER_EMU_API void __ubsan_handle_float_cast_overflow(void* place, void*) {
  report_caveat("conversion", *static_cast<SourcePlace*>(place));
}
