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
  // How often the place that last used it has moved on since. Its register then holds another value.
  unsigned age = 0;
  const Place* user = place;
  bool isExposed = false;  // to a later access that may be of the same memory
  // Known already for an end of a copy, where it depends on the other.
  Cost cost = {};

  bool writes() const { return place->use & kWrite; }
  bool isPlain() const { return !(place->use & (kVolatile | kAtomic | kInFlight)); }
};

class Window {
 public:
  explicit Window(std::function<void(const Access&)> issue) : issue_(std::move(issue)) {}

  void add(const Access& access) {
    if (access.place->traits.isMoving || access.place->traits.isGuarded)
      for (Access& earlier : held_)
        earlier.age += earlier.place == access.place || earlier.user == access.place;
    hold(access);
  }

  void flush() { retire(held_.size()); }

 private:
  static constexpr size_t kMostHeld = 20;
  static constexpr unsigned kUnrolling = 4;

  void hold(Access access) {
    for (size_t at = held_.size(); access.isPlain() && at-- > 0;) {
      Access& earlier = held_[at];
      if (earlier.region == access.region && earlier.isPlain()) {
        if (makesNeedless(earlier, access)) {
          earlier.user = access.place;
          return (void)std::rotate(&held_[at], &held_[at] + 1, &held_.back() + 1);
        }
        if (join(earlier, access)) {
          held_.erase(held_.begin() + at);
          return hold(access);
        }
      }
      if (mustPrecede(earlier, access)) break;
    }
    for (Access& earlier : held_) earlier.isExposed |= mayOverlap(earlier, access);
    if (held_.size() == kMostHeld) retire(1);
    held_.push_back(access);
  }

  static bool mayOverlap(const Access& earlier, const Access& later) {
    return earlier.place->kind == later.place->kind &&
           (earlier.region == later.region ||
            !(earlier.region->isExclusive() || later.region->isExclusive()));
  }

  static bool mustPrecede(const Access& earlier, const Access& later) {
    if (earlier.place->use & (kVolatile | kInFlight)) return earlier.place->kind == later.place->kind;
    return mayOverlap(earlier, later) && (!earlier.isPlain() || earlier.writes() != later.writes());
  }

  // A value that was loaded or stored is still in a register. So is a sum that nothing else can reach.
  static bool makesNeedless(const Access& earlier, const Access& later) {
    const Request &old = earlier.request, &own = later.request;
    if (earlier.age > 0 || own.lanes & ~old.lanes || own.bytes > old.bytes) return false;
    if (later.writes() &&
        !(earlier.place == later.place && (later.region->isExclusive() || !earlier.isExposed)))
      return false;
    const unsigned first = __builtin_ctz(own.lanes);
    const uint64_t offset = own.addresses[first] - old.addresses[first];
    return offset <= old.bytes - own.bytes &&
           own.holdsFor([&](unsigned lane) { return own.addresses[lane] - old.addresses[lane] == offset; });
  }

  // If the two are the halves of one aligned piece in every lane, `later` becomes that piece. A load of three
  // words fetches the fourth too.
  static bool join(const Access& earlier, Access& later) {
    const Request& old = earlier.request;
    Request& own = later.request;
    const unsigned bytes = old.bytes, first = __builtin_ctz(own.lanes);
    const bool isThird =
        bytes == 2 * kWordBytes && own.bytes == kWordBytes && earlier.isJoined && !later.writes();
    if (old.lanes != own.lanes || (own.bytes != bytes && !isThird) ||
        2 * bytes > later.region->widestJoined() || earlier.writes() != later.writes() ||
        earlier.place->hasStoodAlone || later.place->hasStoodAlone)
      return false;
    const GliderEmuTraits traits = later.place->traits;
    if (earlier.age >= kUnrolling || (traits.isUnaligned && later.place->kind == Place::Shared) ||
        (traits.isGuarded && earlier.place == later.place))
      return false;
    const uint64_t half = own.addresses[first] & bytes;
    if (!own.holdsFor([&](unsigned lane) {
          return (own.addresses[lane] ^ old.addresses[lane]) == bytes &&
                 (own.addresses[lane] & bytes) == half;
        }))
      return false;
    own.holdsFor([&](unsigned lane) { return own.addresses[lane] -= half, true; });
    own.bytes = 2 * bytes;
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
