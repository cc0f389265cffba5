// Check's map of the address space, with the last accesses to each word.
#pragma once

#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "check.h"

namespace glider_emu::check {

// A time of zero is no access.
struct Mark {
  uint32_t time, block;
  uint32_t site;  // as the program's debug information counts
  uint16_t thread;
  uint8_t use;
};

// Of the readers since the last write, it keeps the latest and the earliest that is not yet ordered.
struct Cell {
  Mark write, reads[2];
};

struct Region {
  const char *first, *last;  // with the guards around it
  char* begin;
  size_t bytes;
  Space space;
  std::string name;
  const void *site = nullptr, *freedAt = nullptr;
  unsigned shift = 2;  // a cell covers a word, until something accesses less
  std::unique_ptr<Cell[], void (*)(void*)> cells{nullptr, std::free};

  // The system hands out zeroed pages as they are touched, so only the memory in use has a cost.
  Cell* cellsFrom(size_t offset, size_t length) {
    const bool splits = shift != 0 && (offset | length) % 4 != 0;
    if (!cells || splits) {
      shift = splits ? 0 : shift;
      decltype(cells) fresh(static_cast<Cell*>(std::calloc((bytes >> shift) + 1, sizeof(Cell))), std::free);
      if (!fresh) std::abort();
      for (size_t at = 0; cells && at < bytes; ++at)
        if (const Cell& old = cells[at / 4]; old.write.time || old.reads[1].time) fresh[at] = old;
      cells = std::move(fresh);
    }
    return &cells[offset >> shift];
  }
};

class Regions {
 public:
  Region& add(Region region) {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++version_;
    return byStart_.insert_or_assign(region.first, std::move(region)).first->second;
  }

  void remove(const Region& region) {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++version_;
    byStart_.erase(region.first);
  }

  // Each host thread remembers the last few stretches that it looked up, whether regions or gaps.
  Region* find(const void* address) {
    struct Stretch {
      const char *first, *last;
      Region* region;
      unsigned version;
    };
    static GLIDER_EMU_THREAD_LOCAL Stretch recent[8];
    static GLIDER_EMU_THREAD_LOCAL unsigned turn;
    const char* at = static_cast<const char*>(address);
    for (const Stretch& known : recent)
      if (at >= known.first && at < known.last && known.version == version_) return known.region;
    const std::lock_guard<std::mutex> lock(mutex_);
    auto above = byStart_.upper_bound(at);
    Stretch found{nullptr,
                  above == byStart_.end() ? reinterpret_cast<const char*>(~uintptr_t{0}) : above->first,
                  nullptr, version_};
    if (above != byStart_.begin()) {
      Region& below = (--above)->second;
      found = at < below.last ? Stretch{below.first, below.last, &below, version_}
                              : Stretch{below.last, found.last, nullptr, version_};
    }
    return (recent[turn++ % 8] = found).region;
  }

  template <class Visit>
  void each(Visit visit) {
    for (auto& entry : byStart_) visit(entry.second);
  }

 private:
  std::mutex mutex_;
  std::map<const char*, Region> byStart_;
  std::atomic<unsigned> version_{1};
};

}  // namespace glider_emu::check
