// The places in a kernel's code at which Profile counts, each with its counts.
#pragma once

#include <memory>
#include <vector>

#include "../../trace/record.h"
#include "profile_memory.h"

namespace glider_emu::profile {

struct Counts {
  uint64_t runs = 0, lanes = 0;    // by a warp; by a thread
  uint64_t idleLanes = 0;          // in the runs where a branch had picked lanes out of a warp
  uint64_t mostPickedLanes = 0;    // in one of those
  uint64_t actual = 0, ideal = 0;  // sectors or wavefronts
  uint64_t cacheLines = 0, bytes = 0;
  uint64_t newSectors = 0;     // those that the block had not lately loaded or, for a store, stored
  uint64_t queuedAtomics = 0;  // those that waited for another lane's, on the same address
  uint64_t tensorFlops = 0;
};

// A call, the start of a run of instructions, an access, or the test of an unrolled loop, within the calls
// that led to it.
struct Place {
  enum Kind : uint8_t { Call, Code, Global, Shared, Local, Unknown, Turn };

  Place* caller = nullptr;
  const void* site = nullptr;
  Kind kind = Call;
  uint8_t use = 0;
  // Addresses in the program, outermost first. Code lies in the order of its source, so these order the
  // places.
  std::vector<uint64_t> path = {};
  std::vector<std::unique_ptr<Place>> inner = {};
  Place* next = nullptr;     // the last that came after it
  Region* region = nullptr;  // the last that an access after it was in

  unsigned manner = 0;
  GliderEmuTraits traits = {};
  uint32_t heldLanes = 0;  // at a `Turn`

  Counts counts = {};
  // An instruction is always joined to its neighbours, or never.
  bool hasStoodAlone = false;
  Request worst = {};
  unsigned worstExcess = 0;

  bool is(const Place* inCall, const void* at, Kind ofKind, uint8_t withUse) const {
    return site == at && caller == inCall && kind == ofKind && use == withUse;
  }

  Place& within(const void* at, Kind ofKind, uint8_t withUse) {
    for (const auto& place : inner)
      if (place->is(this, at, ofKind, withUse)) return *place;
    inner.push_back(std::make_unique<Place>(Place{this, at, ofKind, withUse, path}));
    inner.back()->path.push_back(site_of(at).address);
    return *inner.back();
  }

  // extension/core/protocol/counts.ts reads these.
  void addRecords(std::string& lines, const Regions& regions) const {
    for (const auto& place : inner) place->addRecords(lines, regions);
    if (kind == Call || kind == Turn) return;
    static constexpr const char* kKinds[] = {"call", "code", "global", "shared", "local", "unknown"};
    std::vector<uint64_t> offsets;
    const uint64_t base = worst.lanes ? regions.at(worst.addresses[__builtin_ctz(worst.lanes)]).base : 0;
    if (kind == Local && !regions.at(base).isIndexed) return;
    const bool isOneRegion = worst.holdsFor([&](unsigned lane) {
      offsets.push_back(worst.addresses[lane] - base);
      return regions.at(worst.addresses[lane]).base == base;
    });
    lines += glider_trace::Record("count")
                 .text("kind", kKinds[kind])
                 .text("use", use & kAtomic  ? "atomic"
                              : use & kWrite ? "store"
                                             : "load")
                 .numbers("calls", {path.rbegin(), path.rend()})
                 .number("runs", counts.runs)
                 .number("lanes", counts.lanes)
                 .number("idleLanes", counts.idleLanes)
                 .number("mostPickedLanes", counts.mostPickedLanes)
                 .number("actual", counts.actual)
                 .number("ideal", counts.ideal)
                 .number("cacheLines", counts.cacheLines)
                 .number("newSectors", counts.newSectors)
                 .number("bytes", counts.bytes)
                 .number("queuedAtomics", counts.queuedAtomics)
                 .number("tensorFlops", counts.tensorFlops)
                 .text("name", worst.lanes && isOneRegion ? regions.at(base).name : "")
                 .number("worstLanes", isOneRegion ? worst.lanes : 0)
                 .number("worstBytes", worst.bytes)
                 .numbers("worstOffsets", offsets)
                 .line();
  }
};

}  // namespace glider_emu::profile
