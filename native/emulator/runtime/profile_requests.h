// One request of a warp, and the ways to look across its lanes that native/profile/costs.h asks for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "../../profile/costs.h"

namespace glider_emu::profile {

using namespace glider_costs;

constexpr unsigned kWidestBytes = 16;

struct Request {
  uint32_t lanes;  // a bit for each that takes part
  unsigned bytes;  // for each lane: 1, 2, 4, 8 or 16
  uint64_t addresses[kLanes];

  template <class Test>
  bool holdsFor(Test test) const {
    for (uint32_t left = lanes; left != 0; left &= left - 1)
      if (!test(__builtin_ctz(left))) return false;
    return true;
  }
};

// The addresses of some of a request's lanes, in order.
class Sorted {
 public:
  explicit Sorted(const Request& request, uint32_t among = ~0u) {
    for (uint32_t left = request.lanes & among; left != 0; left &= left - 1)
      addresses_[count_++] = request.addresses[__builtin_ctz(left)];
    if (!std::is_sorted(addresses_, addresses_ + count_)) std::sort(addresses_, addresses_ + count_);
  }

  // Visits each unit of so many bytes that an address lies in, with the number that do. Returns their count.
  template <class Visit>
  unsigned eachUnit(unsigned bytes, Visit visit) const {
    const unsigned shift = __builtin_ctz(bytes);
    unsigned units = 0;
    for (unsigned first = 0, end = 0; first < count_; first = end, ++units) {
      while (end < count_ && addresses_[end] >> shift == addresses_[first] >> shift) ++end;
      visit(addresses_[first] >> shift, end - first);
    }
    return units;
  }

  unsigned units(unsigned bytes) const {
    return eachUnit(bytes, [](uint64_t, unsigned) {});
  }

 private:
  uint64_t addresses_[kLanes];
  unsigned count_ = 0;
};

// A number for each lane.
struct Keys {
  uint64_t of[kLanes];

#define GLIDER_FOR_EACH_LANE(sign)                                                        \
  friend Keys operator sign(Keys left, const Keys& right) {                               \
    for (unsigned lane = 0; lane < kLanes; ++lane) left.of[lane] sign## = right.of[lane]; \
    return left;                                                                          \
  }                                                                                       \
  friend Keys operator sign(Keys left, uint64_t right) {                                  \
    for (uint64_t& key : left.of) key sign## = right;                                     \
    return left;                                                                          \
  }
  GLIDER_FOR_EACH_LANE(+)
  GLIDER_FOR_EACH_LANE(-)
  GLIDER_FOR_EACH_LANE(*)
  GLIDER_FOR_EACH_LANE(/)
  GLIDER_FOR_EACH_LANE(%)
  GLIDER_FOR_EACH_LANE(^)
#undef GLIDER_FOR_EACH_LANE
};

struct SortedRequest {
  const Request& request;
  const unsigned bytes = request.bytes;
  const Sorted sorted{request};

  unsigned units(unsigned size) const { return sorted.units(size); }

  Keys addresses() const {
    Keys keys{};
    request.holdsFor([&](unsigned lane) { return keys.of[lane] = request.addresses[lane], true; });
    return keys;
  }

  Keys places() const {
    Keys keys;
    std::iota(keys.of, keys.of + kLanes, 0);
    return keys;
  }

  Keys ranks(const Keys& keys) const {
    Keys found{};
    request.holdsFor([&](unsigned lane) {
      for (unsigned other = 0; other < lane; ++other)
        found.of[lane] += request.lanes >> other & (keys.of[other] == keys.of[lane]);
      return true;
    });
    return found;
  }

  unsigned distinct(const Keys& keys) const {
    Request keyed = request;
    std::copy_n(keys.of, kLanes, keyed.addresses);
    return Sorted(keyed).units(1);
  }

  bool isPaired(unsigned distance) const {
    return request.holdsFor([&](unsigned lane) {
      return !(request.lanes >> (lane ^ distance) & 1) ||
             request.addresses[lane] == request.addresses[lane ^ distance];
    });
  }

  Cost turns(unsigned atOnce, unsigned size) const {
    Cost cost{0, 0};
    for (unsigned first = 0; first < kLanes; first += atOnce) {
      unsigned needed[kBanks] = {}, most = 0;
      Sorted(request, ~0u >> (kLanes - atOnce) << first).eachUnit(size, [&](uint64_t index, unsigned) {
        most = std::max(most, ++needed[index * (size / kWordBytes) % kBanks]);
      });
      cost.actual += most;
      cost.ideal += most > 0;
    }
    return cost;
  }
};

}  // namespace glider_emu::profile
