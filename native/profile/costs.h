// What one request of a warp costs, from its lanes' addresses. The rules are those of GPUs from Volta on.
// The emulator and the probes share them, and each brings its own way to look across the lanes. A request
// has:
//
//   bytes                   for each lane: 1, 2, 4, 8 or 16
//   units(bytes)            how many units of that size its addresses lie in
//   isPaired(distance)      whether lanes so far apart, if both take part, have the same address
//   turns(atOnce, bytes)    for each group of so many lanes, the most units of that size in one bank, summed;
//                           and as the ideal, the number of groups
#pragma once

#ifndef GLIDER_COST
#define GLIDER_COST inline
#endif

namespace glider_costs {

constexpr unsigned kLanes = 32, kSectorBytes = 32, kLineBytes = 128, kBanks = 32, kWordBytes = 4;

struct Cost {
  unsigned actual, ideal;
};

// Of global memory.
template <class Request>
GLIDER_COST Cost sectors_of(const Request& request) {
  return {request.units(kSectorBytes), (request.units(1) * request.bytes + kSectorBytes - 1) / kSectorBytes};
}

// Shared memory serves as many lanes at once as take 128 bytes, or twice as many if they share them in pairs.
// Those take a wavefront for each word that they need of one bank.
template <class Request>
GLIDER_COST Cost wavefronts_of(const Request& request) {
  if (request.bytes <= kWordBytes) return request.turns(kLanes, kWordBytes);
  const bool isPaired = request.isPaired(1) || request.isPaired(2);
  return request.turns(kLineBytes / request.bytes * (isPaired ? 2 : 1), request.bytes);
}

// A guard such as `i < n` leaves a warp's first lanes, and idles the rest in only one warp.
GLIDER_COST bool are_picked(unsigned lanes) { return (lanes & (lanes + 1)) != 0; }

}  // namespace glider_costs
