// The runtime's entry points for device code.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "block.h"
#include "errors.h"
#include "glider/atomics.h"
#include "glider/staging.h"
#include "site.h"
#include "trace.h"

using namespace glider_emu;

namespace {

Block& this_block() {
  if (Block* block = Block::running()) return *block;
  std::fputs("Host code called a function that only a kernel may call.\n", stderr);
  std::abort();
}

// False if some block will never arrive.
bool pass_grid_barrier(Grid& grid) {
  const uint64_t blocks = block_count(grid.shape), goal = (grid.arrivals++ / blocks + 1) * blocks;
  while (grid.arrivals < goal && grid.faultedThreads == 0 && grid.endedBlocks == 0) std::this_thread::yield();
  return grid.arrivals >= goal;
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

bool glider_emu_next_row() { return this_block().nextRow(); }

bool glider_emu_on_device() { return Block::running() != nullptr; }

void glider_emu_refuse(const char* feature) {
  if (Block* block = Block::running())
    block->abandon({Trap::Refused, GLIDER_CALL_SITE, nullptr, Access::Unknown, feature});
  refuse_call(feature, GLIDER_CALL_SITE);
}

void glider_emu_misuse(const char* deed) {
  this_block().abandon({Trap::Misuse, GLIDER_CALL_SITE, nullptr, Access::Unknown, deed});
}

void glider_emu_step_to_print(unsigned position) {
  // A __host__ __device__ function may be running on the host.
  Block* block = Block::running();
  if (!block) return;
  block->grid().hasPrinted = true;
  if (observer) observer->printing();
  if (position == 0) return block->step(__builtin_frame_address(0), GLIDER_CALL_SITE), keep_frame();
  block->thread().path.assign(1, position);
  block->suspend(Wait::Step, GLIDER_CALL_SITE);
}

uint32_t glider_emu_shared_address(const void* pointer) { return this_block().shared().addressOf(pointer); }

void* glider_emu_shared_pointer(uint32_t address) {
  if (void* pointer = this_block().shared().pointerAt(address)) return pointer;
  this_block().abandon(
      {Trap::Misuse, GLIDER_CALL_SITE, nullptr, Access::Unknown,
       "uses an address that is not one of shared memory. Get it with __cvta_generic_to_shared"});
}

void glider_emu_stage(void* to, const void* contents, unsigned bytes) {
  this_block().staged().add(to, contents, bytes, GLIDER_CALL_SITE);
}

void glider_emu_stage_from(void* to, const void* from, unsigned bytes, unsigned readBytes, bool skipsL1) {
  char contents[16] = {};
  std::copy_n(static_cast<const char*>(from), readBytes, contents);
  if (observer) observer->staged(to, readBytes != 0 ? from : nullptr, bytes, skipsL1, GLIDER_CALL_SITE);
  this_block().staged().add(to, contents, bytes, GLIDER_CALL_SITE);
}

void glider_emu_commit_staged() { this_block().staged().commit(); }
void glider_emu_await_staged(unsigned groupsLeft) { this_block().staged().await(groupsLeft); }

void glider_emu_grid_barrier() {
  Block& block = this_block();
  Grid& grid = block.grid();
  if (!grid.isCooperative) {
    block.abandon({Trap::Misuse, GLIDER_CALL_SITE, nullptr, Access::Unknown,
                   "waits for the whole grid, which works only after cudaLaunchCooperativeKernel"});
  }
  if (observer ? grid.turns.passBarrier() : pass_grid_barrier(grid)) return;
  if (grid.faultedThreads > 0 && !observer) return;
  // Under an observer the blocks take turns, and could not go on without one of them.
  if (observer) grid.stopped = true;
  block.abandon({Trap::Deadlock, GLIDER_CALL_SITE, nullptr, Access::Unknown,
                 "at the grid's barrier, because another block has ended. Every block must reach it"});
}

bool glider_emu_is_cooperative() { return this_block().grid().isCooperative; }

long long glider_emu_clock() { return static_cast<long long>(now_ns()); }

void glider_emu_assert(const char* condition, const char* file, unsigned line, const char* function) {
  Block* block = Block::running();
  if (!block) {
    std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
    std::abort();
  }
  std::fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
               line, function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z,
               condition);
  block->abandon({Trap::Assertion, GLIDER_CALL_SITE, nullptr, Access::Unknown, condition});
}
