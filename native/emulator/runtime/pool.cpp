#include "pool.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "time_out.h"

namespace glider_emu {
namespace {

// A launch outlives its first faults so that the rest of its output can still be examined.
constexpr unsigned kMostFaultedThreads = 4096;
constexpr auto kWatchInterval = std::chrono::milliseconds(10);

}  // namespace

unsigned core_count() {
  const char* chosen = std::getenv("GLIDER_EMULATOR_CORES");
  const int count = chosen ? std::atoi(chosen) : 0;
  return std::clamp(count > 0 ? static_cast<unsigned>(count) : std::thread::hardware_concurrency(), 1u,
                    kMostCores);
}

uint64_t most_resident_blocks(const GliderEmuShape& shape) {
  const uint64_t threads = std::max<uint64_t>(1, uint64_t{shape.block[0]} * shape.block[1] * shape.block[2]);
  return std::min<uint64_t>(16 * kMostCores, kMaxThreadsPerBlock * kMostCores / threads);
}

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
  const uint64_t blocks = block_count(grid.shape);
  std::unique_lock<std::mutex> lock(mutex_);
  grid_ = &grid;
  fault_.reset();
  nextBlock_ = 0;
  // Neighbouring blocks use neighbouring memory. A grid that a GPU could hold at once is dealt singly.
  blocksPerTake_ = observer ? 1 : std::clamp<uint64_t>(blocks / most_resident_blocks(grid.shape) / 4, 1, 32);
  busy_ = seats_ = static_cast<unsigned>(std::min<uint64_t>(threads_.size(), blocks));
  started_.notify_all();

  std::vector<std::thread> guests;
  const auto holdAtOnce = [&](uint64_t count) {
    for (; threads_.size() + guests.size() < std::min(count, blocks); ++busy_) {
      guests.emplace_back([this] {
        // An observer hears of one thing at a time, so a guest gives up its shared memory only after the
        // last block, and under the lock.
        std::unique_lock<std::mutex> leaving(mutex_, std::defer_lock);
        Block block;
        work(block);
        leaving.lock();
        finished_.wait(leaving, [this] { return busy_ == 0; });
      });
    }
  };
  if (grid.isCooperative) holdAtOnce(blocks);
  for (uint64_t taken = 0; !finished_.wait_for(lock, kWatchInterval, [this] { return busy_ == 0; });) {
    // A block may be waiting for one that has not started, as it can on a GPU with many multiprocessors.
    const bool isStalled = std::exchange(taken, nextBlock_.load()) == nextBlock_ && nextBlock_ < blocks;
    if (grid.hasSpun.exchange(false) && isStalled && !observer)
      holdAtOnce(std::min<uint64_t>(2 * (threads_.size() + guests.size()), most_resident_blocks(grid.shape)));
    if (!is_timed_out && (!deadline || Clock::now() < *deadline)) continue;
    // Threads that wait or spin get an interval to stop by themselves, at a known line. The signal can land
    // on an instruction that has none.
    if (!grid.stopped.exchange(true)) continue;
    for (auto* group : {&threads_, &guests})
      for (std::thread& thread : *group) pthread_kill(thread.native_handle(), kStopSignal);
  }
  lock.unlock();
  for (std::thread& guest : guests) guest.join();
  if (grid.stopped && !fault_) return Fault{"timeout", "", nullptr};
  return fault_;
}

void Pool::serve() {
  Block block;
  for (;;) {
    {
      std::unique_lock<std::mutex> lock(mutex_);
      started_.wait(lock, [this] { return closing_ || seats_ > 0; });
      if (closing_) return;
      --seats_;
    }
    work(block);
  }
}

void Pool::work(Block& block) {
  Grid& grid = *grid_;
  const unsigned* size = grid.shape.grid;
  for (uint64_t rank = 0, end = 0; !grid.stopped && grid.faultedThreads < kMostFaultedThreads; ++rank) {
    if (rank == end) end = (rank = nextBlock_.fetch_add(blocksPerTake_)) + blocksPerTake_;
    if (rank >= block_count(grid.shape)) break;
    if (observer && !grid.isCooperative && observer->skipsBlock(rank)) continue;
    const uint64_t row = rank / size[0];
    const uint3 index{unsigned(rank % size[0]), unsigned(row % size[1]), unsigned(row / size[1])};
    std::optional<Fault> fault = block.run(grid, index);
    if (grid.isCooperative) ++grid.endedBlocks;
    if (observer) observer->endedBlock(), grid.turns.endBlock();
    if (!fault) continue;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (fault_ && faultedBlock_ < rank) continue;
    fault_ = std::move(fault);
    faultedBlock_ = rank;
  }
  const std::lock_guard<std::mutex> lock(mutex_);
  if (--busy_ == 0) finished_.notify_all();
}

}  // namespace glider_emu
