// Shares work on a board among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "cells.h"

namespace life {

// Calls work(round, task) for every task of every round, and starts no round until the one before is done.
// Each thread has a copy of `work`. A round can be far shorter than a thread takes to wake, so they spin.
template <class Work>
void run_rounds(int threads, u64 rounds, u64 tasks, Work work) {
  std::atomic<u64> taken{0}, done{0};
  const auto serve = [&taken, &done, rounds, tasks](Work own) {
    for (u64 ticket = taken++; ticket < rounds * tasks; ticket = taken++) {
      const u64 round = ticket / tasks;
      for (unsigned spins = 1; done.load() < round * tasks; ++spins) {
        if (spins % (1 << 16) == 0) std::this_thread::yield();
      }
      own(round, ticket % tasks);
      ++done;
    }
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min<u64>(threads, tasks)) helpers.emplace_back(serve, work);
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
