// Kernel timestamps for the launcher's addon, which cannot be built against a toolkit itself.
#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "activity.h"
#include "names.h"

namespace {

struct Timestamps {
  static void take(const CUpti_Activity& record) {
    using namespace glider_trace;
    const std::lock_guard<std::mutex> lock(mutex);
    const auto* kernel = as_kernel(record);
    if (kinds.size() > 1)
      lines += kernel ? line_of(*kernel, demangle(kernel->name)) : line_of_copy(record);
    else if (kernel)
      spans.emplace_back(kernel->start, kernel->end);
  }
  // A lost record shows in the count.
  static void done(size_t) {}

  static inline std::mutex mutex;
  static inline std::vector<CUpti_ActivityKind> kinds;
  static inline std::vector<std::pair<uint64_t, uint64_t>> spans;
  static inline std::string lines;
};

}  // namespace

extern "C" void glider_timestamps_stop() {
  for (const auto kind : Timestamps::kinds) cuptiActivityDisable(kind);
}

// Records kernels (0), or copies and fills too (1), or those with kernels free to overlap (2). It fails where
// the driver or the system forbids CUPTI.
extern "C" bool glider_timestamps_start(int recording) {
  using namespace glider_trace;
  static const bool registered = receive_activity<Timestamps>();
  Timestamps::kinds = {recording == 2 ? kConcurrentKernels : kSerialKernels};
  if (recording > 0)
    Timestamps::kinds.insert(Timestamps::kinds.end(),
                             {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET});
  const auto enable = [](CUpti_ActivityKind kind) { return cuptiActivityEnable(kind) == CUPTI_SUCCESS; };
  if (registered && std::all_of(Timestamps::kinds.begin(), Timestamps::kinds.end(), enable)) return true;
  glider_timestamps_stop();
  return false;
}

// The trace of the work since the last call, which stays valid until the next. The device must be idle.
extern "C" const char* glider_timestamps_lines() {
  cuptiActivityFlushAll(0);
  const std::lock_guard<std::mutex> lock(Timestamps::mutex);
  static std::string taken;
  taken = std::exchange(Timestamps::lines, {});
  return taken.c_str();
}

// Returns how many kernels ran since the last call. If that is `count`, `nanoseconds` gets the duration of
// each, in the order that they ran. The device must be idle.
extern "C" size_t glider_timestamps_take(double* nanoseconds, size_t count) {
  cuptiActivityFlushAll(0);
  const std::lock_guard<std::mutex> lock(Timestamps::mutex);
  auto spans = std::move(Timestamps::spans);
  Timestamps::spans.clear();
  std::sort(spans.begin(), spans.end());
  for (size_t at = 0; spans.size() == count && at < count; ++at) {
    nanoseconds[at] = static_cast<double>(spans[at].second - spans[at].first);
  }
  return spans.size();
}
