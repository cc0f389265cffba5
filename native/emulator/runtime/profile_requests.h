// What one request of a warp costs, from its lanes' addresses. The rules are those of GPUs from Volta on.
#pragma once

#include <algorithm>
#include <cstdint>

namespace glider_emu::profile {

constexpr unsigned kLanes = 32, kSectorBytes = 32, kLineBytes = 128, kBanks = 32, kWordBytes = 4;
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

struct Cost {
  unsigned actual, ideal;
};

// Of global memory.
inline Cost sectors_of(const Request& request, const Sorted& sorted) {
  return {sorted.units(kSectorBytes), (sorted.units(1) * request.bytes + kSectorBytes - 1) / kSectorBytes};
}

// Shared memory serves as many lanes at once as take 128 bytes, or twice as many if they share them in pairs.
inline unsigned lanes_served_at_once(const Request& request) {
  if (request.bytes <= kWordBytes) return kLanes;
  const auto isPaired = [&](unsigned distance) {
    return request.holdsFor([&](unsigned lane) {
      return !(request.lanes >> (lane ^ distance) & 1) ||
             request.addresses[lane] == request.addresses[lane ^ distance];
    });
  };
  return kLineBytes / request.bytes * (isPaired(1) || isPaired(2) ? 2 : 1);
}

// Of shared memory. Lanes that are served at once take a wavefront for each word that they need of one bank.
inline Cost wavefronts_of(const Request& request) {
  const unsigned atOnce = lanes_served_at_once(request), unit = std::max(request.bytes, kWordBytes);
  Cost cost{0, 0};
  for (unsigned first = 0; first < kLanes; first += atOnce) {
    unsigned needed[kBanks] = {}, most = 0;
    Sorted(request, ~0u >> (kLanes - atOnce) << first).eachUnit(unit, [&](uint64_t index, unsigned) {
      most = std::max(most, ++needed[index * (unit / kWordBytes) % kBanks]);
    });
    cost.actual += most;
    cost.ideal += most > 0;
  }
  return cost;
}

}  // namespace glider_emu::profile
