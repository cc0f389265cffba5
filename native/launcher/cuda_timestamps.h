// The GPU's own kernel timestamps, through the library built from native/trace for the user's toolkit.
#pragma once

#include "library.h"

namespace glider::cuda {

class Timestamps {
 public:
  explicit Timestamps(const std::string& path) : library_(path) {}

  bool start() const { return start_(); }
  void stop() const { stop_(); }

  // From each sample's first kernel to its last. Empty if the records do not match the launches.
  std::vector<double> take(const std::vector<Sample>& samples) const {
    const auto kernels_in = [](const std::vector<Operation>& operations) {
      size_t count = 0;
      for (const Operation& operation : operations) count += std::holds_alternative<Launch>(operation);
      return count;
    };
    size_t count = 0;
    for (const Sample& sample : samples) count += kernels_in(sample.prepare) + kernels_in(sample.timed);
    std::vector<uint64_t> spans(2 * count);
    if (take_(spans.data(), count) != count) return {};

    std::vector<double> nanoseconds;
    size_t end = 0;
    for (const Sample& sample : samples) {
      const size_t first = end + kernels_in(sample.prepare);
      end = first + kernels_in(sample.timed);
      nanoseconds.push_back(static_cast<double>(spans.at(2 * end - 1) - spans.at(2 * first)));
    }
    return nanoseconds;
  }

 private:
  Library library_;
  bool (*start_)() = library_.require<decltype(start_)>("glider_timestamps_start");
  void (*stop_)() = library_.require<decltype(stop_)>("glider_timestamps_stop");
  size_t (*take_)(uint64_t*, size_t) = library_.require<decltype(take_)>("glider_timestamps_take");
};

}  // namespace glider::cuda
