// Shares work on a board among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "cells.h"

namespace life {

// How many pieces of work each band of the board has finished.
class Progress {
 public:
  explicit Progress(u64 bands) : bands_(bands) {}

  void add(u64 band) {
    ++bands_[band].done;
    if (sleepers_ == 0) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    changed_.notify_all();
  }

  // Most waits are shorter than a thread takes to wake. A long one means that the cores are needed elsewhere.
  void await(u64 band, u64 done) {
    const auto isReady = [&] { return bands_[band].done >= done; };
    if (isReady()) return;
    const auto bedtime = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (std::chrono::steady_clock::now() < bedtime) {
      for (int turn = 0; turn < 16; ++turn) relax();
      if (isReady()) return;
    }
    std::unique_lock<std::mutex> lock(mutex_);
    ++sleepers_;
    // Plain wait() would need the libstdc++ of GCC 12, which RHEL 9 and its kin lack.
    while (!changed_.wait_for(lock, std::chrono::hours(1), isReady)) continue;
    --sleepers_;
  }

 private:
  // Leaves the core to its other hardware thread.
  static void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }

  struct alignas(64) Band {
    std::atomic<u64> done{0};
  };

  std::vector<Band> bands_;
  std::atomic<int> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

// Calls work(round, band, part) for every part of every band, round after round. A band waits only for itself
// and its two neighbours to finish the round before. Each thread has a copy of `work`.
template <class Work>
void run_rounds(int threads, u64 rounds, u64 bands, u64 parts, Work work) {
  Progress progress(bands);
  std::atomic<u64> taken{0};
  const auto serve = [&](Work own) {
    for (u64 ticket = taken++; ticket < rounds * bands * parts; ticket = taken++) {
      // Each round starts a band further on, so that its first bands wait for the first of the round before.
      const u64 round = ticket / parts / bands, band = (ticket / parts + round) % bands;
      for (const u64 other : {band + bands - 1, band, band + 1}) progress.await(other % bands, round * parts);
      own(round, band, ticket % parts);
      progress.add(band);
    }
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min<u64>(threads, bands * parts)) helpers.emplace_back(serve, work);
  serve(work);
  for (std::thread& helper : helpers) helper.join();
}

// As many threads as have enough to do to be worth starting.
inline int threads_for(double work, double leastShare, int most) {
  return static_cast<int>(std::clamp<double>(work / leastShare, 1, most));
}

// Where part `rank` of `parts` nearly equal ones begins.
inline int part_start(int length, u64 rank, u64 parts) { return static_cast<int>(length * rank / parts); }

}  // namespace life
