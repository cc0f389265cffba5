#include "block.h"

#include <algorithm>
#include <thread>

#include "site.h"

GLIDER_EMU_THREAD_LOCAL uint3 threadIdx, blockIdx, blockDim, gridDim;
GLIDER_EMU_THREAD_LOCAL unsigned glider_emu_row_end;

namespace glider_emu {
namespace {

constexpr unsigned kSpinsPerTurn = 64;
// The lanes that are furthest behind may be waiting for those ahead, as for a lock. So now and then all move.
constexpr unsigned kRoundsPerFairTurn = 8192;
constexpr size_t kLookAhead = 3;
constexpr size_t kNoRound = ~size_t{0};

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

bool is_in_runtime(const void* code) {
  return site_of(code).binary == site_of(reinterpret_cast<const void*>(is_in_runtime)).binary;
}

// Such as "threads 1 to 15 and 20".
std::string list_threads(const std::vector<const Thread*>& threads) {
  std::string text = threads.size() == 1 ? "thread " : "threads ";
  for (size_t first = 0, last = 0; first < threads.size(); first = ++last) {
    while (last + 1 < threads.size() && threads[last + 1]->rank == threads[last]->rank + 1) ++last;
    if (first > 0) text += last + 1 == threads.size() ? " and " : ", ";
    text += spell(threads[first]->index, blockDim);
    if (last > first) text += " to " + spell(threads[last]->index, blockDim);
  }
  return text;
}

}  // namespace

Block* Block::running() { return running_block; }

Block* Block::interrupt() {
  Block* const block = running_block;
  running_block = nullptr;
  return block;
}

std::optional<Fault> Block::run(Grid& grid, uint3 index) {
  const GliderEmuShape& shape = grid.shape;
  host_block = this;
  grid_ = &grid;
  fault_.reset();
  live_.clear();
  staged_.clear();
  spins_ = rounds_ = 0;
  shared_.resizeDynamic(shape.sharedBytes);
  gridDim = {shape.grid[0], shape.grid[1], shape.grid[2]};
  blockDim = {shape.block[0], shape.block[1], shape.block[2]};
  blockIdx = index;
  unstarted_ = {0, 0, 0};
  turn_ = kNoRound;
  areAllAtBarrier_ = true;

  if (observer) {
    grid.turns.beginBlock();
    observer->beganBlock();
    shared_.renew();
  }
  startThreads();
  while (!live_.empty() && !grid.stopped) {
    const bool warpsMoved = !areAllAtBarrier_ && releaseWarps();
    const bool spinnersMoved = !areAllAtBarrier_ && releaseSpinners();
    if (!warpsMoved && !spinnersMoved && !releaseBarrier()) return fault_ ? fault_ : explainDeadlock();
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
  block.hasEnded_ = true;
  block.leaveFiber();
  __builtin_unreachable();
}

bool Block::nextRow() {
  glider_emu_row_end = unstarted_.z < blockDim.z ? blockDim.x : 0;
  if (glider_emu_row_end == 0) return false;
  threadIdx = unstarted_;
  unstarted_ =
      threadIdx.y + 1 < blockDim.y ? uint3{0, threadIdx.y + 1, threadIdx.z} : uint3{0, 0, threadIdx.z + 1};
  return true;
}

// Straight to the next fiber where there is one: that halves the switches, and its returns are predicted.
inline void Block::leaveFiber() {
  running_block = nullptr;
  Thread& self = thread();
  if (glider_emu_row_end != 0) {
    // The thread has had no fiber to itself until now. Another takes the rest of its row.
    glider_emu_row_end = 0;
    self.index = threadIdx;
    self.rank = thread_rank();
    if (threadIdx.x + 1 < blockDim.x) unstarted_ = {threadIdx.x + 1, threadIdx.y, threadIdx.z};
  }
  if (Fiber* next = trap_.cause == Trap::None ? nextToMove() : nullptr) return switchTo(*next, &self.context);
  glider_emu_switch(&self.context, scheduler_);
}

inline Block::Fiber* Block::nextToMove() {
  while (turn_ < live_.size())
    if (Fiber* fiber = live_[turn_++]; fiber->thread.wait == Wait::Nothing) return fiber;
  return nullptr;
}

inline void Block::switchTo(Fiber& fiber, void** from) {
  // Each stack is on a page of its own, and has gone cold since its last turn.
  if (turn_ < live_.size() && turn_ + kLookAhead < live_.size()) {
    const char* stack = static_cast<char*>(live_[turn_ + kLookAhead]->thread.context);
    for (int line = 0; line < 4; ++line) __builtin_prefetch(stack + 64 * line);
  }
  current_ = &fiber;
  threadIdx = fiber.thread.index;
  glider_emu_switch(from, fiber.thread.context);
}

uint64_t Block::suspend(Wait wait, const void* site) {
  Thread& self = thread();
  self.wait = wait;
  self.site = site;
  if (wait != Wait::Barrier) areAllAtBarrier_ = false;
  leaveFiber();
  running_block = this;
  return self.result;
}

void Block::spin(const void* site) {
  if (++spins_ % kSpinsPerTurn == 0) suspend(Wait::Spin, site);
}

// Code that steps is built with frame pointers, and laid out in the order of its source.
void Block::step(const void* frame, const void* site) {
  std::vector<uintptr_t>& path = thread().path;
  path.clear();
  for (auto* at = static_cast<const uintptr_t*>(frame);; at = reinterpret_cast<const uintptr_t*>(at[0])) {
    path.push_back(at[1]);
    if (at[0] <= reinterpret_cast<uintptr_t>(at) || !current_->stack.holds(at[0])) break;
  }
  std::reverse(path.begin(), path.end());
  suspend(Wait::Step, site);
}

void Block::abandon(const Trap& trap) {
  trap_ = trap;
  hasEnded_ = true;
  thread().wait = Wait::Ended;
  leaveFiber();
  __builtin_unreachable();
}

void Block::resume(Fiber& fiber) {
  switchTo(fiber, &scheduler_);
  if (trap_.cause == Trap::None) return;
  if (!fault_) fault_ = explain(trap_, *current_);
  if (observer) observer->droppedThread();
  if (trap_.cause != Trap::Deadlock) ++grid_->faultedThreads;
  trap_ = {};
}

void Block::startThreads() {
  while (unstarted_.z < blockDim.z && !grid_->stopped) {
    if (fibers_.size() == live_.size()) fibers_.emplace_back(fibers_.size());
    Fiber& fiber = fibers_[live_.size()];
    if (!fiber.stack.valid()) {
      fibers_.pop_back();
      fault_ =
          Fault{"memory", "The emulator ran out of memory for the stacks of a block's threads.", nullptr};
      return live_.clear();
    }
    fiber.thread.context = fiber.stack.start(fiberMain);
    fiber.thread.site = nullptr;
    fiber.thread.index = unstarted_;
    resume(fiber);
    if (fiber.thread.wait != Wait::Ended) live_.push_back(&fiber);
  }
}

void Block::runRound() {
  turn_ = 0;
  hasEnded_ = false;
  while (Fiber* fiber = grid_->stopped ? nullptr : nextToMove()) resume(*fiber);
  const auto isOver = [](const Fiber* fiber) { return fiber->thread.wait == Wait::Ended; };
  if (hasEnded_) live_.erase(std::remove_if(live_.begin(), live_.end(), isOver), live_.end());
}

bool Block::releaseWarps() {
  const bool isFairTurn = ++rounds_ % kRoundsPerFairTurn == 0;
  if (isFairTurn) {
    grid_->hasSpun = true;
    std::this_thread::yield();
  }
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
  if (observer) {
    const Thread& first = live_.front()->thread;
    const auto other = std::find_if(live_.begin(), live_.end(),
                                    [&](const Fiber* fiber) { return fiber->thread.site != first.site; });
    observer->passedBarrier(first, other == live_.end() ? nullptr : &(*other)->thread, live_.size());
  }
  for (Fiber* fiber : live_) {
    Thread& waiter = fiber->thread;
    waiter.result = waiter.barrier == GliderEmuBarrier::And  ? votes == live_.size()
                    : waiter.barrier == GliderEmuBarrier::Or ? votes != 0
                                                             : votes;
    waiter.wait = Wait::Nothing;
  }
  areAllAtBarrier_ = true;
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
      // The signal may have found it inside the runtime, which has none of the user's lines.
      return {"timeout", who + " was still running.",
              is_in_runtime(trap.code) ? fiber.thread.site : trap.code};
    case Trap::Assertion:
      return {"crash", who + " fails the assertion `" + trap.feature + "`.", trap.code, true};
    case Trap::Misuse:
      return {"crash", who + " " + trap.feature + ".", trap.code};
    case Trap::Deadlock:
      return {"deadlock", who + " waits for ever " + trap.feature + ".", trap.code};
    case Trap::Refused:
      return refusal_of(trap.feature, trap.code);
    default:
      return {"crash", who + " crashed, perhaps on a wild or misaligned pointer.", trap.code};
  }
}

Fault Block::explainDeadlock() const {
  const auto inWarpOp = [](const Fiber* fiber) { return fiber->thread.wait == Wait::Warp; };
  const Thread& stuck = (*std::find_if(live_.begin(), live_.end(), inWarpOp))->thread;
  std::vector<const Thread*> with, elsewhere;
  for (const Fiber* fiber : live_) {
    const Thread& lane = fiber->thread;
    if (&lane == &stuck || lane.warp() != stuck.warp() || !(stuck.mask >> lane.lane() & 1)) continue;
    const bool joins = inWarpOp(fiber) && lane.op == stuck.op && lane.mask == stuck.mask;
    if (joins || elsewhere.empty() || elsewhere.front()->site == lane.site)
      (joins ? with : elsewhere).push_back(&lane);
  }
  const Thread& other = *elsewhere.front();
  const bool masksDiffer = other.wait == Wait::Warp && other.site == stuck.site;
  return {"deadlock",
          name_of(stuck.index) + " waits for ever in a warp operation" +
              (with.empty() ? "" : ", with " + list_threads(with)) + ". Its mask also names " +
              list_threads(elsewhere) + ", stuck " +
              (other.wait == Wait::Barrier ? "at a __syncthreads()." : "in another warp operation.") +
              (masksDiffer ? " They give this call different masks. Its first argument is the mask, and must "
                             "be the same in every lane that it names."
                           : " Every lane in the mask must reach the call."),
          stuck.site, false, other.site};
}

}  // namespace glider_emu
