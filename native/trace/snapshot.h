// The memory that a launch can reach, saved before it and compared after it, a chunk at a time.
// The CUPTI library and the emulator share this. docs/captures.md has the format.
#pragma once

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record.h"

namespace glider_trace {

struct Region {
  uint64_t address = 0, bytes = 0;
  const char* memory = "device";  // or "managed" or "pinned"
  // For one mapping of a pool, the pool's address. A buffer may run on into the next mapping.
  uint64_t pool = 0;
  std::string variable{};
  // Where the first pointer to it is stored. Zero, if that is among the arguments.
  uint64_t pointedFrom = 0;
  bool holdsPointers = false;

  uint64_t end() const { return address + bytes; }
};

class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual std::optional<Region> allocationAt(uint64_t address) = 0;
  virtual bool read(uint64_t address, char* to, size_t bytes) = 0;
};

using Arguments = std::vector<std::string>;

// Calls `visit` with each aligned word that could be an address, and its offset.
template <class Visit>
void for_each_address(const char* bytes, size_t count, Visit visit) {
  for (size_t at = 0; at + 8 <= count; at += 8) {
    uint64_t word;
    std::memcpy(&word, bytes + at, 8);
    if (word >> 32 != 0 && word >> 48 == 0) visit(word, at);
  }
}

class Snapshot {
 public:
  static constexpr size_t kMostAllocations = 10000;

  explicit Snapshot(DeviceMemory& memory) : memory_(memory) {}

  uint64_t bytes() const { return bytes_; }
  bool isTooScattered() const { return allocations_.size() > kMostAllocations; }

  // Follows the pointers in the arguments and the variables, and then those in what they reach. It writes
  // nothing, and stops once it has found too much.
  bool discover(const Arguments& arguments, std::vector<Region> variables, uint64_t mostBytes) {
    variables_ = std::move(variables);
    for (Region& variable : variables_) {
      bytes_ += variable.bytes;
      unread_.push_back(&variable);
    }
    for (const std::string& argument : arguments)
      for_each_address(argument.data(), argument.size(), [this](uint64_t word, size_t) { follow(word, 0); });
    for (size_t next = 0; next < unread_.size() && bytes_ <= mostBytes && !isTooScattered(); ++next) {
      Region& region = *unread_[next];
      const auto scan = [&](uint64_t address, size_t count) {
        for_each_address(chunk_.data(), count, [&](uint64_t word, size_t at) {
          region.holdsPointers |= follow(word, address + at);
        });
      };
      if (region.address % 8 == 0 && !readChunks(region, scan)) return false;
    }
    joinPools();
    return true;
  }

  bool saveBefore(const std::string& folder) {
    std::ofstream before(folder + "/before", std::ios::binary);
    const auto save = [&](uint64_t, size_t count) { before.write(chunk_.data(), count); };
    for (const Region* region : inOrder())
      if (!readChunks(*region, save)) return false;
    return before.flush().good();
  }

  // Saves only what has changed. Returns the records of the regions and the changes.
  std::optional<std::string> saveAfter(const std::string& folder) {
    std::ifstream before(folder + "/before", std::ios::binary);
    std::ofstream after(folder + "/after", std::ios::binary);
    std::string lines, former;
    uint64_t offset = 0;
    for (Region* region : inOrder()) {
      const auto compare = [&](uint64_t, size_t count) {
        former.resize(count);
        before.read(former.data(), count);
        for (const auto& [first, end] : changesFrom(former, std::max<size_t>(kStep, region->bytes / 4096))) {
          after.write(&chunk_[first], end - first);
          lines += Record("change").number("offset", offset + first).number("bytes", end - first).line();
        }
        for_each_address(chunk_.data(), count, [&](uint64_t word, size_t) {
          region->holdsPointers |= region->address % 8 == 0 && holder(word, 1);
        });
        offset += count;
      };
      if (!readChunks(*region, compare)) return {};
      lines += Record("region")
                   .number("address", region->address)
                   .number("bytes", region->bytes)
                   .text("memory", region->memory)
                   .text("variable", region->variable)
                   .number("pointedFrom", region->pointedFrom)
                   .number("holdsPointers", region->holdsPointers)
                   .line();
    }
    return before.good() && after.flush().good() ? std::optional(lines) : std::nullopt;
  }

 private:
  static constexpr size_t kChunkBytes = 8 << 20, kStep = 256;

  // With a `slack` of 1, a pointer just past the end counts too.
  const Region* holder(uint64_t address, uint64_t slack) const {
    auto found = allocations_.upper_bound(address);
    if (found == allocations_.begin()) return nullptr;
    return address < (--found)->second.end() + slack ? &found->second : nullptr;
  }

  bool follow(uint64_t address, uint64_t from) {
    if (holder(address, 0)) return true;
    std::optional<Region> found = isTooScattered() ? std::nullopt : memory_.allocationAt(address);
    if (!found) return holder(address, 1);
    for (const uint64_t pool = found->pool; found && found->pool == pool && !holder(found->address, 0);) {
      found->pointedFrom = from;
      bytes_ += found->bytes;
      unread_.push_back(&(allocations_[found->address] = *found));
      found = pool ? memory_.allocationAt(found->end()) : std::nullopt;
    }
    return true;
  }

  void joinPools() {
    Region* last = nullptr;
    for (auto one = allocations_.begin(); one != allocations_.end();) {
      Region& next = one->second;
      if (last && last->pool && last->pool == next.pool && last->end() == next.address) {
        last->bytes += next.bytes;
        last->holdsPointers |= next.holdsPointers;
        one = allocations_.erase(one);
      } else {
        last = &next;
        ++one;
      }
    }
  }

  std::vector<Region*> inOrder() {
    std::vector<Region*> all;
    for (auto& one : allocations_) all.push_back(&one.second);
    for (Region& variable : variables_) all.push_back(&variable);
    return all;
  }

  template <class Take>
  bool readChunks(const Region& region, Take take) {
    for (uint64_t address = region.address; address < region.end(); address += kChunkBytes) {
      const size_t count = std::min<uint64_t>(kChunkBytes, region.end() - address);
      if (chunk_.size() < count) chunk_.resize(count);
      if (!memory_.read(address, chunk_.data(), count)) return false;
      take(address, count);
    }
    return true;
  }

  // The spans of the chunk that differ. Those with less than `gap` between them become one.
  std::vector<std::pair<size_t, size_t>> changesFrom(const std::string& former, size_t gap) const {
    std::vector<std::pair<size_t, size_t>> spans;
    for (size_t at = 0; at < former.size(); at += kStep) {
      size_t first = at, end = std::min(at + kStep, former.size());
      if (std::memcmp(&former[at], &chunk_[at], end - at) == 0) continue;
      while (former[first] == chunk_[first]) ++first;
      while (former[end - 1] == chunk_[end - 1]) --end;
      if (spans.empty() || first - spans.back().second >= gap) spans.emplace_back(first, end);
      spans.back().second = end;
    }
    return spans;
  }

  DeviceMemory& memory_;
  std::map<uint64_t, Region> allocations_;
  std::vector<Region> variables_;
  std::vector<Region*> unread_;
  uint64_t bytes_ = 0;
  std::string chunk_;
};

}  // namespace glider_trace
