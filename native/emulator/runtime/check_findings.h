// Check's findings, one for each kind and pair of places. extension/core/check/findings.ts puts them in
// words.
#pragma once

#include <mutex>
#include <set>
#include <tuple>

#include "../../trace/record.h"
#include "check_regions.h"

namespace glider_emu::check {

struct Finding {
  std::string kind;
  // The access that showed it, and the one or the call that it conflicts with.
  Mark own{}, other{};
  const Region* region = nullptr;
  const void* address = nullptr;
  size_t bytes = 0;
};

class Findings {
 public:
  void beginLaunch(const char* kernel, const GliderEmuShape& shape) { kernel_ = kernel, shape_ = shape; }

  // Written at once, so that a crash or a time-out loses none.
  void add(const Finding& finding) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto& [kind, own, other, region, address, bytes] = finding;
    if (seen_.size() >= kMost || !seen_.emplace(kind, own.site, other.site).second) return;
    const int64_t offset = region ? static_cast<const char*>(address) - region->begin : 0;
    glider_trace::Record("finding")
        .text("kind", kind)
        .text("kernel", kernel_)
        .numbers("grid", {shape_.grid[0], shape_.grid[1], shape_.grid[2]})
        .numbers("block", {shape_.block[0], shape_.block[1], shape_.block[2]})
        .numbers("own", {own.site, own.block, own.thread, own.use})
        .numbers("other", {other.site, other.block, other.thread, other.use})
        .text("shared", region && region->space == Space::Shared ? region->name : "")
        .text("offset", region && region->space != Space::Static ? std::to_string(offset) : "")
        .number("bytes", bytes)
        .number("regionBytes", region ? region->bytes : 0)
        .write();
  }

 private:
  static constexpr size_t kMost = 500;

  std::mutex mutex_;
  std::set<std::tuple<std::string, uint32_t, uint32_t>> seen_;
  const char* kernel_ = "";
  GliderEmuShape shape_{};
};

}  // namespace glider_emu::check
