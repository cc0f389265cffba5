// Counts one block. Its threads run one after another, so each leaves a trail, and a warp's trails are then
// walked side by side. The lanes that are earliest in the code go first, which makes them meet again after a
// branch.
#pragma once

#include <unordered_map>

#include "profile_loops.h"
#include "profile_window.h"

namespace glider_emu::profile {

// Atomics on one address of global memory take turns, whichever block they come from.
struct Contention {
  struct Turns {
    uint64_t count, firstBlock;
  };
  std::unordered_map<uint64_t, Turns> byAddress;
  uint64_t most = 0;

  // A block stands for `weight` of them only at an address that other blocks use too.
  void add(uint64_t address, uint64_t count, uint64_t weight) {
    Turns& turns = byAddress.try_emplace(address, Turns{0, block_rank()}).first->second;
    most = std::max(most, turns.count += count * (turns.firstBlock == block_rank() ? 1 : weight));
  }
};

class BlockCounter {
 public:
  BlockCounter(Regions& regions, Contention& contention) : regions_(regions), contention_(contention) {}

  // It stands for `weight` blocks.
  void begin(Place& kernel, uint64_t weight) {
    weight_ = weight;
    trails_.resize(blockDim.x * blockDim.y * blockDim.z);
    for (Trail& trail : trails_) trail.call = trail.last = &kernel, trail.isRunning = false;
    cached_.assign(kCachedSectors, ~uint64_t{0});
    warp_ = 0;
    steps = 0;
    isCutShort = false;
  }

  void setRunning(bool isRunning) {
    trails_[thread_rank()].isRunning = isRunning;
    trails_[thread_rank()].arrays.clear();
  }

  void enterCall(const void* site) {
    if (Trail* trail = own()) trail->last = trail->call = &placeAfter(*trail, site, Place::Call, 0);
  }

  void leaveCall() {
    Trail* trail = own();
    if (!trail || !trail->call->caller) return;
    while (!trail->arrays.empty() && trail->arrays.back().call == trail->call) trail->arrays.pop_back();
    trail->call = trail->call->caller;
  }

  void reachCode(const void* site) {
    if (Trail* trail = own()) add(*trail, placeAfter(*trail, site, Place::Code, 0), 0, 0);
  }

  void describeAccess(const void* address, GliderEmuTraits traits) {
    described_[nextDescribed_++ % std::size(described_)] = {address, traits};
  }

  void reachTurn(bool goesOn, unsigned unrolling, bool isRestFirst, const void* site) {
    Trail* trail = own();
    if (!trail) return;
    Place& place = placeAfter(*trail, site, Place::Turn, 0);
    if (!goesOn) markWaits(trail->steps, place, unrolling, isRestFirst);
    add(*trail, place, goesOn ? kGoesOn : kLeaves, 0);
  }

  void describeAtomic(unsigned manner) {
    if (Trail* trail = own()) trail->manner = manner;
  }

  // Its two ends are neighbours in the trail. One that only writes zeros comes from null.
  void copy(const char* to, const char* from, unsigned bytes, unsigned manner, const void* site) {
    for (unsigned at = 0, piece = bytes & -bytes; at < bytes; at += piece) {
      if (from) access(from + at, piece, kRead | kInFlight, site, manner);
      access(to + at, piece, kWrite | kInFlight, site, manner);
    }
  }

  void access(const char* address, size_t bytes, uint8_t use, const void* site, unsigned manner = 0) {
    Trail* running = own();
    if (!running) return;
    Trail& trail = *running;
    Region*& region = trail.last->region;
    if (!region || !region->holds(address)) region = &regions_.around(address);
    if (region->kind == Region::Ignored || bytes == 0) return;
    const Region& found = *region;
    const auto kind = found.kind == Region::Global   ? Place::Global
                      : found.kind == Region::Shared ? Place::Shared
                                                     : Place::Unknown;
    Place& place = placeAfter(trail, site, kind, use);
    for (auto& [element, traits] : described_)
      if (element == address) place.traits = traits, element = nullptr;
    // As in `a[i] += x`, which is described once.
    if (use == kWrite && trail.last->use == kRead && lastAddress_ == address)
      place.traits = trail.last->traits;
    lastAddress_ = address;
    mayHaveGivenWay_ |= (use & kAtomic) != 0;
    place.manner = use & kAtomic ? kIsAtomic | std::exchange(trail.manner, 0) : manner;
    const unsigned piece = place.manner ? static_cast<unsigned>(bytes) : found.pieceOf(bytes);
    for (size_t at = 0; at < bytes; at += piece)
      add(trail, place, found.base + (address - found.begin) + at, piece);
  }

  void declareArray(const char* begin, size_t bytes, const Region& region) {
    Trail* trail = own();
    if (trail && !trail->arrayAt(begin))
      trail->arrays.push_back({begin, begin + bytes, &region, trail->call});
  }

  void accessArray(const char* address, size_t bytes, uint8_t use, const void* site) {
    Trail* trail = own();
    const OwnArray* array = trail ? trail->arrayAt(address) : nullptr;
    if (!array) return;
    Place& place = placeAfter(*trail, site, Place::Local, use);
    const unsigned piece = array->region->pieceOf(bytes);
    for (size_t at = 0; at < bytes; at += piece)
      add(*trail, place, array->region->base + (address - array->begin) + at, piece);
  }

  void addTensorFlops(unsigned warp, uint64_t flops) {
    trails_[warp * kLanes].last->counts.tensorFlops += flops * weight_;
  }

  // Walks a warp's trails early if its lanes have all ended or come to one place, so that they stay short.
  void settle(unsigned warp) {
    const Place* common = nullptr;
    for (size_t rank = warp * kLanes; rank < std::min<size_t>((warp + 1) * kLanes, trails_.size()); ++rank) {
      const Trail& trail = trails_[rank];
      if (!trail.isRunning) continue;
      if (common && common != trail.last) return;
      common = trail.last;
    }
    walk(warp);
  }

  void settleAll() {
    for (unsigned warp = 0; warp * kLanes < trails_.size(); ++warp) walk(warp);
  }

  uint64_t steps = 0;
  // Whether a thread's trail was too long to keep.
  bool isCutShort = false;

 private:
  static constexpr size_t kLongestTrail = 1 << 18;
  // A multiprocessor's L1 cache.
  static constexpr unsigned kCacheBits = 13, kCachedSectors = 1 << kCacheBits;

  struct OwnArray {
    const char *begin, *end;
    const Region* region;
    const Place* call;
  };
  struct Trail {
    std::vector<Step> steps;
    std::vector<OwnArray> arrays;
    Place *call, *last;
    bool isRunning;
    unsigned manner = 0;

    const OwnArray* arrayAt(const char* address) const {
      for (const OwnArray& array : arrays)
        if (address >= array.begin && address < array.end) return &array;
      return nullptr;
    }
  };

  // Null between two threads.
  Trail* own() {
    const unsigned rank = thread_rank();
    if (rank >= trails_.size() || !trails_[rank].isRunning) return nullptr;
    if (rank / kLanes != warp_) {
      const unsigned earlier = std::exchange(warp_, rank / kLanes);
      if (!std::exchange(mayHaveGivenWay_, false)) settle(earlier);
    }
    return &trails_[rank];
  }

  static Place& placeAfter(Trail& trail, const void* site, Place::Kind kind, uint8_t use) {
    Place*& next = trail.last->next;
    if (!next || !next->is(trail.call, site, kind, use)) next = &trail.call->within(site, kind, use);
    return *next;
  }

  void add(Trail& trail, Place& place, uint64_t address, unsigned bytes) {
    trail.last = &place;
    ++steps;
    if (trail.steps.size() == kLongestTrail && trails_.size() == 1) walk(0);
    if (trail.steps.size() < kLongestTrail)
      trail.steps.push_back({&place, address, bytes});
    else
      isCutShort = true;
  }

  void walk(unsigned warp) {
    Trail* const trails = &trails_[warp * kLanes];
    const unsigned width = std::min<unsigned>(kLanes, static_cast<unsigned>(trails_.size()) - warp * kLanes);
    const Step *next[kLanes], *end[kLanes];
    uint32_t left = 0;
    for (unsigned lane = 0; lane < width; ++lane) {
      next[lane] = trails[lane].steps.data();
      end[lane] = next[lane] + trails[lane].steps.size();
      left |= uint32_t{next[lane] != end[lane]} << lane;
    }
    for (uint32_t held = 0; left != 0;) {
      if (held == left) held = 0;
      Place* earliest = next[__builtin_ctz(left & ~held)]->place;
      Request request;
      request.lanes = 0;
      for (uint32_t rest = left & ~held; rest != 0; rest &= rest - 1) {
        const unsigned lane = __builtin_ctz(rest);
        Place* const place = next[lane]->place;
        if (place != earliest && place->path < earliest->path) earliest = place, request.lanes = 0;
        if (place == earliest) request.lanes |= 1u << lane;
      }
      if (earliest->kind == Place::Turn) request.lanes = lanesThatGo(*earliest, request.lanes, next, held);
      request.holdsFor([&](unsigned lane) {
        request.addresses[lane] = next[lane]->address;
        request.bytes = next[lane]->bytes;
        if (++next[lane] == end[lane]) left &= ~(1u << lane);
        return true;
      });
      if (earliest->kind == Place::Code || earliest->kind >= Place::Unknown) {
        countLanes(earliest->counts, request.lanes);
        continue;
      }
      Access access{earliest, &regions_.at(request.addresses[__builtin_ctz(request.lanes)]), request};
      if (earliest->manner & kIsCopy) access.cost = costOfCopy(access, trails, next);
      window_.add(access);
    }
    window_.flush();
    for (unsigned lane = 0; lane < width; ++lane) trails[lane].steps.clear();
  }

  // The lanes have just taken its step.
  static Cost costOfCopy(const Access& access, const Trail* trails, const Step* const* next) {
    Keys others{};
    access.request.holdsFor([&](unsigned lane) {
      const std::vector<Step>& steps = trails[lane].steps;
      const size_t at = next[lane] - steps.data() - (access.writes() ? 2 : 0);
      const bool isRead =
          at < steps.size() && steps[at].place->site == access.place->site && steps[at].place != access.place;
      return others.of[lane] = isRead ? steps[at].address : access.request.addresses[lane], true;
    });
    const SortedRequest ordered{access.request};
    const unsigned manner = access.place->manner;
    return access.writes() ? copy_wavefronts_of(ordered, others, manner)
                           : copy_sectors_of(ordered, others, manner);
  }

  static Cost costOf(const Access& access, const SortedRequest& ordered) {
    const Place& place = *access.place;
    const bool isGlobal = place.kind == Place::Global;
    if (place.kind == Place::Local) return local_sectors_of(ordered);
    if (place.manner & kIsCopy) return access.cost;
    if (place.manner & kIsAtomic)
      return isGlobal ? atomic_sectors_of(ordered, place.manner)
                      : atomic_wavefronts_of(ordered, place.manner);
    return isGlobal ? sectors_of(ordered) : wavefronts_of(ordered);
  }

  void countLanes(Counts& counts, uint32_t lanes) const {
    const unsigned active = __builtin_popcount(lanes);
    counts.runs += weight_;
    counts.lanes += weight_ * active;
    if (!are_picked(lanes)) return;
    counts.idleLanes += weight_ * (std::min<size_t>(kLanes, trails_.size()) - active);
    counts.mostPickedLanes = std::max<uint64_t>(counts.mostPickedLanes, active);
  }

  void count(const Access& access) {
    Place& place = *access.place;
    Counts& counts = place.counts;
    const Request& request = access.request;
    const SortedRequest ordered{request};
    const Sorted& sorted = ordered.sorted;
    const bool isGlobal = place.kind == Place::Global;
    const Cost cost = costOf(access, ordered);
    if (place.kind == Place::Local && sorted.units(1) > 1) access.region->isIndexed = true;
    countLanes(counts, request.lanes);
    counts.actual += weight_ * cost.actual;
    counts.ideal += weight_ * cost.ideal;
    counts.bytes += weight_ * request.bytes * sorted.units(1);
    if (place.worst.lanes == 0 || cost.actual - cost.ideal > place.worstExcess)
      place.worst = request, place.worstExcess = cost.actual - cost.ideal;
    if (place.use & kAtomic) {
      unsigned most = 0;
      sorted.eachUnit(1, [&](uint64_t address, unsigned lanes) {
        most = std::max(most, lanes);
        if (isGlobal) contention_.add(address, lanes, weight_);
      });
      counts.queuedAtomics += weight_ * (most - 1);
    }
    if (!isGlobal) return;
    counts.cacheLines += weight_ * sorted.units(kLineBytes);
    sorted.eachUnit(kSectorBytes, [&](uint64_t sector, unsigned) {
      const uint64_t key = 2 * sector + access.writes();
      if (std::exchange(cached_[key * 0x9e3779b97f4a7c15 >> (64 - kCacheBits)], key) != key)
        counts.newSectors += weight_;
    });
  }

  Regions& regions_;
  Contention& contention_;
  Window window_{[this](const Access& access) { count(access); }};
  std::vector<Trail> trails_;
  std::vector<uint64_t> cached_;
  // The last few elements that were described, and have not been used yet.
  std::pair<const void*, GliderEmuTraits> described_[4] = {};
  unsigned nextDescribed_ = 0;
  const void* lastAddress_ = nullptr;
  uint64_t weight_ = 1;
  unsigned warp_ = 0;
  // Whether a lane of that warp has made an atomic, and so may have let its neighbours run ahead.
  bool mayHaveGivenWay_ = false;
};

}  // namespace glider_emu::profile
