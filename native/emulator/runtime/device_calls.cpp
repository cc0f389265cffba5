// The runtime's entry points for device code.
#include <cstdio>
#include <cstdlib>

#include "block.h"
#include "glider/atomics.h"
#include "site.h"

using namespace glider_emu;

namespace {

Block& this_block() {
  if (Block* block = Block::running()) return *block;
  std::fputs("Host code called a function that only a kernel may call.\n", stderr);
  std::abort();
}

}  // namespace

void* glider_emu_static_shared(size_t bytes, size_t alignment, const char* name) {
  // At file scope, host threads run this initialiser too, though they never use the result.
  static char unused;
  Block* block = Block::running();
  return block ? block->shared().addVariable(bytes, alignment, name) : &unused;
}

void* glider_emu_dynamic_shared() {
  static char unused;
  Block* block = Block::running();
  return block ? block->shared().dynamic() : &unused;
}

int glider_emu_barrier(GliderEmuBarrier kind, int predicate) {
  Block& block = this_block();
  block.thread().barrier = kind;
  block.thread().value = predicate != 0;
  return static_cast<int>(block.suspend(Wait::Barrier, GLIDER_CALL_SITE));
}

uint64_t glider_emu_warp(GliderEmuWarpOp op, unsigned mask, uint64_t value, unsigned operand,
                         unsigned width) {
  Block& block = this_block();
  Thread& thread = block.thread();
  thread.op = op;
  thread.mask = mask;
  thread.value = value;
  thread.operand = operand;
  thread.width = width;
  return block.suspend(Wait::Warp, GLIDER_CALL_SITE);
}

void glider_emu_spin() { this_block().spin(GLIDER_CALL_SITE); }

void glider_emu_refuse(const char* feature) {
  this_block().abandon({Trap::Refused, GLIDER_CALL_SITE, nullptr, Access::Unknown, feature});
}
