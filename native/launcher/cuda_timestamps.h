// The GPU's own kernel timestamps, through the library built from native/trace for the user's toolkit.
#pragma once

#include <numeric>

#include "library.h"

namespace glider::cuda {

class Timestamps {
 public:
  explicit Timestamps(const std::string& path) : library_(path) {}

  bool start(Recording recording) const { return start_(static_cast<int>(recording)); }
  void stop() const { stop_(); }

  // The trace of all work since the last call.
  std::string lines() const { return lines_(); }

  // The time that each sample spent in its kernels. Empty if the records do not match the launches.
  std::vector<double> take(const std::vector<Sample>& samples) const {
    const auto kernels_in = [](const std::vector<Operation>& operations) {
      size_t count = 0;
      for (const Operation& operation : operations) count += std::holds_alternative<Launch>(operation);
      return count;
    };
    size_t count = 0;
    for (const Sample& sample : samples) count += kernels_in(sample.prepare) + kernels_in(sample.timed);
    std::vector<double> durations(count), nanoseconds;
    if (take_(durations.data(), count) != count) return {};

    auto end = durations.begin();
    for (const Sample& sample : samples) {
      const auto first = end + kernels_in(sample.prepare);
      end = first + kernels_in(sample.timed);
      nanoseconds.push_back(std::accumulate(first, end, 0.0));
    }
    return nanoseconds;
  }

 private:
  Library library_;
  const char* (*lines_)() = library_.require<decltype(lines_)>("glider_timestamps_lines");
  bool (*start_)(int) = library_.require<decltype(start_)>("glider_timestamps_start");
  void (*stop_)() = library_.require<decltype(stop_)>("glider_timestamps_stop");
  size_t (*take_)(double*, size_t) = library_.require<decltype(take_)>("glider_timestamps_take");
};

}  // namespace glider::cuda
