// nvcc splits a loop into groups of turns, and the turns that are left over. Where a warp's lanes take
// different numbers of turns, those with no more of the first part wait for the others, and fall out of step.
#pragma once

#include "profile_places.h"

namespace glider_emu::profile {

struct Step {
  Place* place;
  uint64_t address : 59, bytes : 5;
};

// The address of a step at a `Turn`.
enum : uint64_t { kLeaves, kGoesOn, kMayWait };

// For a lane that is about to leave the loop, and so knows its number of turns.
inline void markWaits(std::vector<Step>& steps, const Place& test, unsigned unrolling, bool isRestFirst) {
  const auto eachTurnBack = [&](auto visit) {
    size_t turns = 0;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      if (step->place != &test) continue;
      if (step->address == kLeaves) break;
      visit(*step, ++turns);
    }
    return turns;
  };
  const size_t rest = eachTurnBack([](Step&, size_t) {}) % unrolling;
  eachTurnBack([&](Step& step, size_t left) {
    if (isRestFirst ? left % unrolling == 0 : left == rest) step.address = kMayWait;
  });
}

// Of the lanes that have come to the test, and those that it holds. `held` has all that any test holds.
inline uint32_t lanesThatGo(Place& test, uint32_t lanes, const Step* const* next, uint32_t& held) {
  lanes |= test.heldLanes & held;
  uint32_t at[3] = {};
  for (uint32_t left = lanes; left != 0; left &= left - 1)
    at[next[__builtin_ctz(left)]->address] |= left & -left;
  test.heldLanes = at[kGoesOn] != 0 ? at[kMayWait] : 0;
  held = (held & ~lanes) | test.heldLanes;
  return lanes & ~test.heldLanes;
}

}  // namespace glider_emu::profile
