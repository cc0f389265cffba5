// The emulator makes each access that the source has, where nvcc drops some and joins others. This holds back
// a warp's last few requests, and does to them what nvcc would.
#pragma once

#include <functional>
#include <vector>

#include "profile_places.h"

namespace glider_emu::profile {

struct Access {
  Place* place;
  const Region* region;
  Request request;
  bool isJoined = false;
  // Known already for an end of a copy, where it depends on the other.
  Cost cost = {};

  bool writes() const { return place->use & kWrite; }
  bool isPlain() const { return !(place->use & (kVolatile | kAtomic | kInFlight)); }
};

class Window {
 public:
  explicit Window(std::function<void(const Access&)> issue) : issue_(std::move(issue)) {}

  void add(Access access) {
    for (size_t at = held_.size(); access.isPlain() && at-- > 0;) {
      const Access& earlier = held_[at];
      if (earlier.region == access.region && earlier.isPlain()) {
        if (makesNeedless(earlier, access))
          return (void)std::rotate(&held_[at], &held_[at] + 1, &held_.back() + 1);
        if (join(earlier, access)) {
          held_.erase(held_.begin() + at);
          return add(access);
        }
      }
      if (mustPrecede(earlier, access)) break;
    }
    if (held_.size() == kMostHeld) retire(1);
    held_.push_back(access);
  }

  void flush() { retire(held_.size()); }

 private:
  static constexpr size_t kMostHeld = 20;

  static bool mustPrecede(const Access& earlier, const Access& later) {
    if (earlier.place->kind != later.place->kind) return false;
    const bool mayOverlap =
        earlier.region == later.region || !(earlier.region->isExclusive() || later.region->isExclusive());
    return !earlier.isPlain() || (mayOverlap && earlier.writes() != later.writes());
  }

  // A value that was loaded or stored is still in a register. So is a sum that nothing else can reach.
  static bool makesNeedless(const Access& earlier, const Access& later) {
    const Request &old = earlier.request, &own = later.request;
    if (own.lanes & ~old.lanes || own.bytes > old.bytes) return false;
    if (later.writes() && !(earlier.place == later.place && later.region->isExclusive())) return false;
    const unsigned first = __builtin_ctz(own.lanes);
    const uint64_t offset = own.addresses[first] - old.addresses[first];
    return offset <= old.bytes - own.bytes &&
           own.holdsFor([&](unsigned lane) { return own.addresses[lane] - old.addresses[lane] == offset; });
  }

  // If the two are the halves of one aligned piece in every lane, `later` becomes that piece.
  static bool join(const Access& earlier, Access& later) {
    const Request& old = earlier.request;
    Request& own = later.request;
    const unsigned bytes = own.bytes, first = __builtin_ctz(own.lanes);
    if (old.lanes != own.lanes || old.bytes != bytes || 2 * bytes > later.region->widestJoined() ||
        earlier.writes() != later.writes() || earlier.place->hasStoodAlone || later.place->hasStoodAlone)
      return false;
    const uint64_t half = own.addresses[first] & bytes;
    if (!own.holdsFor([&](unsigned lane) {
          return (own.addresses[lane] ^ old.addresses[lane]) == bytes &&
                 (own.addresses[lane] & bytes) == half;
        }))
      return false;
    own.holdsFor([&](unsigned lane) { return own.addresses[lane] -= half, true; });
    own.bytes *= 2;
    later.place = earlier.place;
    return later.isJoined = true;
  }

  void retire(size_t count) {
    for (size_t at = 0; at < count; ++at) {
      held_[at].place->hasStoodAlone |= !held_[at].isJoined;
      issue_(held_[at]);
    }
    held_.erase(held_.begin(), held_.begin() + count);
  }

  std::function<void(const Access&)> issue_;
  std::vector<Access> held_;
};

}  // namespace glider_emu::profile
