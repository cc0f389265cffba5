// Profile's map of memory. It gives each region the addresses that a GPU would: aligned, and far from the
// others.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "observer.h"
#include "profile_requests.h"
#include "site.h"

namespace glider_emu::profile {

struct Region {
  // The last two have no requests: constant memory, and what the emulator or the program keeps for itself.
  enum Kind { Global, Shared, Local, Ignored, Unknown };

  const char *begin, *end;
  Kind kind;
  std::string name;
  // From the kernel's parameter that points into it, if there is one.
  GliderEmuPointee pointee{};
  uint64_t base = 0;
  // Of a thread's own array: whether its text or its lanes have shown an index that rules out registers.
  mutable bool isIndexed = false;

  bool holds(const char* address) const { return address >= begin && address < end; }

  // Whether the compiler can tell that no other name reaches it.
  bool isExclusive() const { return kind == Shared || kind == Local || pointee.isRestricted; }

  // The compiler joins neighbouring accesses as far as it knows their alignment. It lays out shared and
  // local memory itself.
  unsigned widestJoined() const {
    return kind == Shared || kind == Local
               ? kWidestBytes
               : std::min<unsigned>(kWidestBytes, std::max(pointee.alignment, pointee.castAlignment));
  }

  // It copies a struct in pieces of its alignment.
  unsigned pieceOf(size_t bytes) const {
    const size_t piece = std::min<size_t>(bytes & -bytes, kWidestBytes);
    return static_cast<unsigned>(bytes <= pointee.bytes ? std::min<size_t>(piece, widestJoined()) : piece);
  }
};

class Regions {
 public:
  static constexpr unsigned kShift = 40;

  Region& add(const void* begin, size_t bytes, Region::Kind kind, const std::string& name) {
    const char* first = static_cast<const char*>(begin);
    remove(first);
    all_.push_back({first, first + bytes, kind, name, {}, uint64_t{all_.size()} << kShift});
    return *(live_[first] = &all_.back());
  }

  void remove(const void* begin) {
    const auto found = live_.find(static_cast<const char*>(begin));
    if (found == live_.end()) return;
    found->second->end = found->second->begin;
    live_.erase(found);
  }

  // One stands for every thread's copy of the array that is declared at `site`.
  const Region& ofArray(const void* site, bool isIndexed) {
    const Region*& region = arrays_[site];
    if (!region)
      region = &all_.emplace_back(
          Region{nullptr, nullptr, Region::Local, "", {}, uint64_t{all_.size()} << kShift});
    region->isIndexed |= isIndexed;
    return *region;
  }

  const Region& at(uint64_t address) const { return all_[address >> kShift]; }

  // Thrust's memory is the host's heap, so there a kernel's parameter is all that shows where a buffer
  // starts.
  void describe(const char* address, const char* name, const GliderEmuPointee& pointee) {
    Region* region = find(address);
    if (!region && address && adopts_everything())
      region = &add(address, 1, Region::Global, name), starts_[address] = region;
    if (!region || region->kind != Region::Global) return;
    region->name = name;
    region->pointee = pointee;
  }

  Region& around(const char* address) {
    if (Region* region = find(address)) return *region;
    if (site_of(address).binary || is_thread_local(address)) return add(address, 1, Region::Ignored, "");
    const auto above = starts_.upper_bound(address);
    if (above == starts_.begin()) return unknown_;
    Region& region = *std::prev(above)->second;
    region.end = address + 1;
    return region;
  }

 private:
  Region* find(const char* address) {
    const auto above = live_.upper_bound(address);
    return above != live_.begin() && std::prev(above)->second->holds(address) ? std::prev(above)->second
                                                                              : nullptr;
  }

  std::deque<Region> all_;
  std::map<const char*, Region*> live_, starts_;
  std::map<const void*, const Region*> arrays_;
  Region unknown_{nullptr, nullptr, Region::Unknown, ""};
};

}  // namespace glider_emu::profile
