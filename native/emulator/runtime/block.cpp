#include "block.h"

#include <algorithm>

GLIDER_EMU_THREAD_LOCAL uint3 threadIdx, blockIdx;
GLIDER_EMU_THREAD_LOCAL dim3 blockDim, gridDim;
GLIDER_EMU_THREAD_LOCAL GliderEmuUnstarted glider_emu_unstarted;

namespace glider_emu {
namespace {

constexpr unsigned kSpinsPerTurn = 64;
// The lanes that are furthest behind may be waiting for those ahead, as for a lock. So now and then all move.
constexpr unsigned kRoundsPerFairTurn = 8192;

GLIDER_EMU_THREAD_LOCAL Block* host_block;
// Set only while a fiber's own stack is in use, so that a signal never abandons the scheduler.
GLIDER_EMU_THREAD_LOCAL Block* volatile running_block;

std::string spell(uint3 index, dim3 size) {
  if (size.y == 1 && size.z == 1) return std::to_string(index.x);
  const std::string plane = "(" + std::to_string(index.x) + ", " + std::to_string(index.y);
  return plane + (size.z == 1 ? "" : ", " + std::to_string(index.z)) + ")";
}

std::string name_of(uint3 thread) {
  return "Thread " + spell(thread, blockDim) + " of block " + spell(blockIdx, gridDim);
}

}  // namespace

Block* Block::running() { return running_block; }

std::optional<Fault> Block::run(Grid& grid, uint3 index) {
  const GliderEmuShape& shape = grid.shape;
  host_block = this;
  grid_ = &grid;
  fault_.reset();
  live_.clear();
  spins_ = rounds_ = 0;
  shared_.resizeDynamic(shape.sharedBytes);
  gridDim = {shape.grid[0], shape.grid[1], shape.grid[2]};
  blockDim = {shape.block[0], shape.block[1], shape.block[2]};
  blockIdx = index;
  glider_emu_unstarted = {blockDim.x * blockDim.y * blockDim.z, {0, 0, 0}};

  if (check::enabled) {
    check::begin_block((uint64_t{index.z} * gridDim.y + index.y) * gridDim.x + index.x);
    shared_.poison();
  }
  startThreads();
  while (!live_.empty() && !grid.stopped) {
    const bool warpsMoved = releaseWarps();
    if (!releaseSpinners() && !warpsMoved && !releaseBarrier()) return fault_ ? fault_ : explainDeadlock();
    runRound();
  }
  if (!live_.empty() && !fault_) return explain({Trap::Stopped, live_.front()->thread.site}, *live_.front());
  return fault_;
}

void Block::fiberMain() {
  Block& block = *host_block;
  running_block = &block;
  block.grid_->threads(block.grid_->body);
  block.thread().wait = Wait::Ended;
  block.leaveFiber();
  __builtin_unreachable();
}

void Block::leaveFiber() {
  thread().index = threadIdx;
  running_block = nullptr;
  glider_emu_switch(&thread().context, scheduler_);
}

uint64_t Block::suspend(Wait wait, const void* site) {
  Thread& self = thread();
  self.wait = wait;
  self.site = site;
  self.rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  leaveFiber();
  running_block = this;
  return self.result;
}

void Block::spin(const void* site) {
  if (++spins_ % kSpinsPerTurn == 0) suspend(Wait::Spin, site);
}

void Block::abandon(const Trap& trap) {
  trap_ = trap;
  thread().wait = Wait::Ended;
  leaveFiber();
  __builtin_unreachable();
}

void Block::resume(Fiber& fiber) {
  current_ = &fiber;
  threadIdx = fiber.thread.index;
  glider_emu_switch(&scheduler_, fiber.thread.context);
  if (trap_.cause == Trap::None) return;
  if (!fault_) fault_ = explain(trap_, fiber);
  ++grid_->faultedThreads;
  trap_ = {};
}

void Block::startThreads() {
  while (glider_emu_unstarted.count > 0 && !grid_->stopped) {
    if (fibers_.size() == live_.size()) fibers_.emplace_back(fibers_.size());
    Fiber& fiber = fibers_[live_.size()];
    if (!fiber.stack.valid()) {
      fibers_.pop_back();
      fault_ =
          Fault{"memory", "The emulator ran out of memory for the stacks of a block's threads.", nullptr};
      return live_.clear();
    }
    fiber.thread.context = fiber.stack.start(fiberMain);
    resume(fiber);
    if (fiber.thread.wait != Wait::Ended) live_.push_back(&fiber);
  }
}

void Block::runRound() {
  size_t kept = 0;
  for (Fiber* fiber : live_) {
    if (fiber->thread.wait == Wait::Nothing && !grid_->stopped) resume(*fiber);
    if (fiber->thread.wait != Wait::Ended) live_[kept++] = fiber;
  }
  live_.resize(kept);
}

bool Block::releaseWarps() {
  const bool isFairTurn = ++rounds_ % kRoundsPerFairTurn == 0;
  bool released = false;
  for (size_t at = 0; at < live_.size();) {
    Thread* lanes[warpSize] = {};
    bool waiting = false, stepping = false;
    const unsigned warp = live_[at]->thread.warp();
    for (; at < live_.size() && live_[at]->thread.warp() == warp; ++at) {
      Thread& lane = live_[at]->thread;
      lanes[lane.lane()] = &lane;
      waiting |= lane.wait == Wait::Warp;
      stepping |= lane.wait == Wait::Step;
    }
    const bool resolved = waiting && resolve_warp(lanes);
    if (stepping && !resolved) step_warp(lanes, isFairTurn);
    released |= resolved || stepping;
  }
  return released;
}

bool Block::releaseSpinners() {
  bool released = false;
  for (Fiber* fiber : live_) {
    if (fiber->thread.wait != Wait::Spin) continue;
    fiber->thread.wait = Wait::Nothing;
    released = true;
  }
  return released;
}

// As on a GPU, the barrier does not wait for threads that have returned.
bool Block::releaseBarrier() {
  uint64_t votes = 0;
  for (const Fiber* fiber : live_) {
    if (fiber->thread.wait != Wait::Barrier) return false;
    votes += fiber->thread.value;
  }
  if (check::enabled) {
    const Thread& first = live_.front()->thread;
    const auto other = std::find_if(live_.begin(), live_.end(),
                                    [&](const Fiber* fiber) { return fiber->thread.site != first.site; });
    check::passed_barrier(first, other == live_.end() ? nullptr : &(*other)->thread, live_.size());
  }
  for (Fiber* fiber : live_) {
    Thread& waiter = fiber->thread;
    waiter.result = waiter.barrier == GliderEmuBarrier::And  ? votes == live_.size()
                    : waiter.barrier == GliderEmuBarrier::Or ? votes != 0
                                                             : votes;
    waiter.wait = Wait::Nothing;
  }
  return true;
}

Fault Block::explain(const Trap& trap, const Fiber& fiber) const {
  const std::string who = name_of(fiber.thread.index);
  switch (trap.cause) {
    case Trap::Address: {
      if (fiber.stack.overflowedAt(trap.address)) {
        const std::string size = std::to_string(FiberStack::kBytes / 1024) + " KiB";
        return {"stack", who + " overflows its stack, which is " + size + " on the emulator.", trap.code};
      }
      const char* verb = trap.access == Access::Write  ? " writes "
                         : trap.access == Access::Read ? " reads "
                                                       : " touches ";
      return {"address", who + verb + shared_.describe(trap.address) + ".", trap.code};
    }
    case Trap::Arithmetic:
      return {"arithmetic", who + " divides an integer by zero.", trap.code};
    case Trap::Stopped:
      return {"timeout", who + " was still running.", trap.code};
    case Trap::Assertion:
      return {"crash", who + " fails the assertion `" + trap.feature + "`.", trap.code, true};
    case Trap::Misuse:
      return {"crash", who + " " + trap.feature + ".", trap.code};
    case Trap::Refused:
      return {"unsupported", std::string("The emulator has no ") + trap.feature + "; this needs a GPU.",
              trap.code};
    default:
      return {"crash", who + " crashed, perhaps on a wild or misaligned pointer.", trap.code};
  }
}

Fault Block::explainDeadlock() const {
  const auto inWarpOp = [](const Fiber* fiber) { return fiber->thread.wait == Wait::Warp; };
  const Thread& stuck = (*std::find_if(live_.begin(), live_.end(), inWarpOp))->thread;
  return {"deadlock",
          name_of(stuck.index) +
              " waits for ever in a warp operation: its mask names lanes that are waiting somewhere else.",
          stuck.site};
}

}  // namespace glider_emu
