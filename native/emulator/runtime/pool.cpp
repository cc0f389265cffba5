#include "pool.h"

#include <pthread.h>

#include <algorithm>

namespace glider_emu {
namespace {

// A launch outlives its first faults so that the rest of its output can still be examined.
constexpr unsigned kMostFaultedThreads = 4096;

}  // namespace

unsigned core_count() { return std::clamp(std::thread::hardware_concurrency(), 1u, kMostCores); }

Pool::Pool(unsigned threads) {
  for (unsigned count = 0; count < threads; ++count) threads_.emplace_back([this] { serve(); });
}

Pool::~Pool() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::optional<Fault> Pool::run(Grid& grid, std::optional<Clock::time_point> deadline) {
  std::unique_lock<std::mutex> lock(mutex_);
  grid_ = &grid;
  fault_.reset();
  nextBlock_ = 0;
  busy_ = seats_ = static_cast<unsigned>(std::min<uint64_t>(threads_.size(), block_count(grid.shape)));
  started_.notify_all();

  const auto idle = [this] { return busy_ == 0; };
  if (!deadline) finished_.wait(lock, idle);
  while (deadline && !finished_.wait_until(lock, *deadline, idle)) {
    grid.stopped = true;
    for (std::thread& thread : threads_) pthread_kill(thread.native_handle(), kStopSignal);
    deadline = Clock::now() + std::chrono::milliseconds(10);
  }
  if (grid.stopped && !fault_) return Fault{"timeout", "", nullptr};
  return fault_;
}

void Pool::serve() {
  Block block;
  std::unique_lock<std::mutex> lock(mutex_);
  for (;;) {
    started_.wait(lock, [this] { return closing_ || seats_ > 0; });
    if (closing_) return;
    --seats_;
    lock.unlock();
    runBlocks(block, *grid_);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

void Pool::runBlocks(Block& block, Grid& grid) {
  const unsigned* size = grid.shape.grid;
  while (!grid.stopped && grid.faultedThreads < kMostFaultedThreads) {
    const uint64_t rank = nextBlock_++;
    if (rank >= block_count(grid.shape)) return;
    const uint64_t row = rank / size[0];
    const uint3 index{unsigned(rank % size[0]), unsigned(row % size[1]), unsigned(row / size[1])};
    std::optional<Fault> fault = block.run(grid, index);
    if (check::enabled) check::end_block();
    if (fault) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (fault_ && faultedBlock_ < rank) continue;
      fault_ = std::move(fault);
      faultedBlock_ = rank;
    }
  }
}

}  // namespace glider_emu
