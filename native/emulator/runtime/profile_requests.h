// One request of a warp, and the ways to look across its lanes that native/profile/costs.h asks for.
#pragma once

#include <algorithm>
#include <cstdint>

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

struct SortedRequest {
  const Request& request;
  const unsigned bytes = request.bytes;
  const Sorted sorted{request};

  unsigned units(unsigned size) const { return sorted.units(size); }

  // A warp's local memory is interleaved, word by word.
  Cost localSectors() const {
    Request words = request;
    request.holdsFor([&](unsigned lane) {
      return words.addresses[lane] = (request.addresses[lane] / kWordBytes * kLanes + lane) * kWordBytes,
             true;
    });
    const unsigned each = (bytes + kWordBytes - 1) / kWordBytes, lanes = __builtin_popcount(request.lanes);
    return {each * Sorted(words).units(kSectorBytes),
            each * ((lanes * kWordBytes + kSectorBytes - 1) / kSectorBytes)};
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
