// What one request of a warp costs, from its lanes' addresses. The rules are those of GPUs from Volta on.
// The emulator and the probes share them, and each brings its own way to look across the lanes. A request
// has:
//
//   bytes                   for each lane: 1, 2, 4, 8 or 16
//   units(bytes)            how many units of that size its addresses lie in
//   isPaired(distance)      whether lanes so far apart, if both take part, have the same address
//   turns(atOnce, bytes)    for each group of so many lanes, the most units of that size in one bank, summed;
//                           and as the ideal, the number of groups
//   addresses(), places()   keys, one for each lane: its address, and its place in the warp
//   ranks(keys)             for each lane, how many before it have its key
//   distinct(keys)          how many different ones there are
#pragma once

#ifndef GLIDER_COST
#define GLIDER_COST inline
#endif

namespace glider_costs {

constexpr unsigned kLanes = 32, kSectorBytes = 32, kLineBytes = 128, kBanks = 32, kWordBytes = 4;
constexpr unsigned kMostSharedBytes = 1 << 18;

struct Cost {
  unsigned actual, ideal;
};

// How an access is made, if it is no plain load or store. extension/core/backends/probes/layout.ts mirrors
// it.
enum Manner : unsigned {
  kIsAtomic = 1,
  kMerges = 2,      // ptxas leaves it to one lane, if all have one address
  kIncrements = 4,  // it adds 1 to a 32-bit integer, and its result is not used
  kRetries = 8,     // shared memory has no such instruction, so a loop loads, compares and swaps
  kIsCopy = 16,     // cp.async
  kSkipsL1 = 32,    // as cp.async.cg does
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

// A warp's local memory is interleaved, word by word.
template <class Request>
GLIDER_COST Cost local_sectors_of(const Request& request) {
  constexpr unsigned kEach = kSectorBytes / kWordBytes;
  const unsigned words = (request.bytes + kWordBytes - 1) / kWordBytes;
  return {words * request.distinct(request.addresses() / kWordBytes * kLanes + request.places() / kEach),
          words * ((request.distinct(request.places()) + kEach - 1) / kEach)};
}

// What atomics and copies take beyond a plain access is not cured by another layout, so the ideal has it too.
GLIDER_COST Cost raised(Cost plain, unsigned actual) {
  const unsigned waste = plain.actual - plain.ideal;
  return {actual, actual > plain.actual ? actual - waste : actual < plain.ideal ? actual : plain.ideal};
}

// Lanes of one group that need the same bank go in different passes. This is a key for each lane's pass.
template <class Request, class Keys>
GLIDER_COST Keys passes_of(const Request& request, const Keys& groups, const Keys& addresses) {
  const unsigned bankBytes = request.bytes < kWordBytes ? kWordBytes : request.bytes;
  return groups * kLanes + request.ranks(groups * kBanks + addresses % kLineBytes / bankBytes);
}

template <class Request>
GLIDER_COST auto shared_passes_of(const Request& request) {
  const unsigned atOnce = request.bytes < kWordBytes ? kLanes : kLineBytes / request.bytes;
  return passes_of(request, request.places() / atOnce, request.addresses());
}

// A sector is sent again for each further lane on one of its addresses.
template <class Request>
GLIDER_COST Cost atomic_sectors_of(const Request& request, unsigned manner) {
  const Cost plain = sectors_of(request);
  if (manner & kMerges && request.units(1) == 1) return plain;
  const auto addresses = request.addresses();
  return raised(plain, request.distinct(addresses / kSectorBytes * kLanes + request.ranks(addresses)));
}

// A try of a loop takes three wavefronts. Those that other warps make it repeat are not counted.
template <class Request>
GLIDER_COST Cost atomic_wavefronts_of(const Request& request, unsigned manner) {
  const Cost plain = wavefronts_of(request);
  if (manner & kIncrements || (manner & kMerges && request.units(1) == 1)) return plain;
  return raised(plain, request.distinct(shared_passes_of(request)) * (manner & kRetries ? 3 : 1));
}

// NVIDIA does not publish the next two rules, which fit Nsight Compute's counts on an H100.

// Past L1, each sector of shared memory is fetched by itself.
template <class Request, class Keys>
GLIDER_COST Cost copy_sectors_of(const Request& from, const Keys& to, unsigned manner) {
  const Cost plain = sectors_of(from);
  if (!(manner & kSkipsL1)) return plain;
  const Keys lines = from.addresses() / kLineBytes;
  return raised(plain, from.distinct(lines * kMostSharedBytes + to % kMostSharedBytes / kSectorBytes));
}

// From L1, a wavefront needs free banks at both ends. Past it, a wavefront takes one line to one line, and
// moves all of its parts alike: it either shifts the sectors round, or flips bits of their offsets.
template <class Request, class Keys>
GLIDER_COST Cost copy_wavefronts_of(const Request& to, const Keys& from, unsigned manner) {
  const Cost plain = wavefronts_of(to);
  if (!(manner & kSkipsL1)) return raised(plain, to.distinct(passes_of(to, shared_passes_of(to), from)));
  const Keys own = to.addresses() % kMostSharedBytes, flips = (own ^ from) % kLineBytes;
  const Keys lines = (from / kLineBytes * kMostSharedBytes + own / kLineBytes * kLineBytes);
  const Keys shifts = (own / kSectorBytes - from / kSectorBytes) * kSectorBytes % kLineBytes;
  const unsigned shifted = to.distinct(lines + shifts + flips % kSectorBytes);
  const unsigned flipped = to.distinct(lines + flips);
  return raised(plain, shifted < flipped ? shifted : flipped);
}

// A guard such as `i < n` leaves a warp's first lanes, and idles the rest in only one warp.
GLIDER_COST bool are_picked(unsigned lanes) { return (lanes & (lanes + 1)) != 0; }

}  // namespace glider_costs
