// Spreads a grid's blocks over the processor's cores.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "block.h"

namespace glider_emu {

using Clock = std::chrono::steady_clock;

// Each core may hold 1024 stacks of two mappings, and Linux allows a process 65530 mappings.
constexpr unsigned kMostCores = 24;

unsigned core_count();
// A host thread holds one block, so blocks that wait for each other need a thread each.
uint64_t most_resident_blocks(const GliderEmuShape& shape);

class Pool {
 public:
  explicit Pool(unsigned threads);
  ~Pool();

  // Returns the fault of the lowest block that had one, which is the same on every run.
  std::optional<Fault> run(Grid& grid, std::optional<Clock::time_point> deadline);

 private:
  void serve();
  void work(Block& block);

  std::mutex mutex_;
  std::condition_variable started_, finished_;
  Grid* grid_ = nullptr;
  unsigned seats_ = 0;  // how many more host threads may join this launch
  unsigned busy_ = 0;
  bool closing_ = false;
  std::atomic<uint64_t> nextBlock_{0};
  uint64_t blocksPerTake_ = 1;
  uint64_t faultedBlock_ = 0;
  std::optional<Fault> fault_;
  std::vector<std::thread> threads_;
};

}  // namespace glider_emu
