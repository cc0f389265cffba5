// Which launches of one kernel a process saves. A launch's cost is known only afterwards, so it saves those
// that may be the costliest, and keeps the best so far. extension/core/captures/record.ts sets the variables
// that it reads, and reads what it writes.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <memory>
#include <set>

#include "snapshot.h"

namespace glider_trace {

struct CapturedLaunch {
  std::string kernel;
  std::array<unsigned, 3> grid, block;
  uint64_t sharedBytes;
  bool isCooperative;
  Arguments arguments{};
  std::array<unsigned, 3> cluster{};

  double threads() const { return 1.0 * grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2]; }
};

// "void ns::(anonymous namespace)::k<16, 4>(float*)" becomes "ns::k<16,4>(float*)".
inline std::string bare_name(std::string name) {
  if (name.rfind("void ", 0) == 0) name.erase(0, 5);
  // nvcc puts what is static into a namespace of its own.
  if (name.rfind("_INTERNAL_", 0) == 0) name.erase(0, name.find("::") + 2);
  for (const std::string part : {"(anonymous namespace)::", " "})
    for (size_t at; (at = name.find(part)) != name.npos;) name.erase(at, part.size());
  return name;
}

class Recorder {
 public:
  // Null, unless this process runs under a capture. Never destroyed.
  static Recorder* get() {
    static Recorder* const instance = std::getenv("GLIDER_CAPTURE_FOLDER") ? new Recorder : nullptr;
    return instance;
  }

  bool isKernel(const std::string& demangled) const {
    const std::string name = bare_name(demangled);
    return name.rfind(kernel_, 0) == 0 && std::strchr("<(", name.c_str()[kernel_.size()]);
  }

  bool isVariable(const std::string& demangled) const {
    return variables_.find(' ' + bare_name(demangled) + ' ') != variables_.npos;
  }

  // From 1, through all the processes of the command.
  uint64_t nextNumber() const {
    return write(counter_, ".", 1) == 1 ? static_cast<uint64_t>(lseek(counter_, 0, SEEK_CUR)) : 0;
  }

  void refuse(const char* reason, uint64_t number, uint64_t bytes = 0, uint64_t roomBytes = 0) {
    if (!refused_.insert(reason).second) return;
    std::ofstream(folder_ + "/refusals", std::ios::app) << Record("refusal")
                                                               .text("reason", reason)
                                                               .number("number", number)
                                                               .number("bytes", bytes)
                                                               .number("roomBytes", roomBytes)
                                                               .line();
  }

  bool wants(const CapturedLaunch& launch, uint64_t number, DeviceMemory& memory) {
    if (chosen_ != 0) return number == chosen_;
    // Past these, saving would slow the program too much.
    constexpr double kRepeatSeconds = 1, kNewKindSeconds = 20;
    if (spentSeconds_ > kNewKindSeconds && launch.threads() <= mostThreads_) return false;
    isRepeat_ = !kinds_.insert(kindOf(launch, memory)).second;
    return !isRepeat_ || spentSeconds_ < kRepeatSeconds;
  }

  // The device must be idle. Returns whether `end` should follow the launch.
  bool begin(CapturedLaunch launch, uint64_t number, DeviceMemory& memory, std::vector<Region> variables) {
    const Stopwatch stopwatch{spentSeconds_};
    mostThreads_ = std::max(mostThreads_, launch.threads());
    open_ = {std::move(launch), number};
    snapshot_ = std::make_unique<Snapshot>(memory);
    if (!snapshot_->discover(open_.launch.arguments, std::move(variables), mostBytes_))
      return abandon("unread");
    const uint64_t bytes = snapshot_->bytes();
    if (snapshot_->isTooScattered()) return abandon("scattered", 0, Snapshot::kMostAllocations);
    if (bytes > mostBytes_) return abandon("size", bytes, mostBytes_);
    // The launch may change all of it.
    if (2 * bytes > freeDiskBytes()) return abandon("disk", 2 * bytes, freeDiskBytes());
    const std::string folder = folderOf(number);
    return (mkdir(folder.c_str(), 0700) == 0 && snapshot_->saveBefore(folder)) || abandon("unwritten");
  }

  // The device must be idle again. Costs that differ by `noiseNs` may be the same.
  void end(uint64_t durationNs, uint64_t costNs, uint64_t noiseNs) {
    const Stopwatch stopwatch{spentSeconds_};
    open_.durationNs = durationNs;
    open_.costNs = costNs;
    if (kept_.number != 0 && !isCostlier(noiseNs)) return discard(open_.number);
    const std::string folder = folderOf(open_.number);
    const std::optional<std::string> lines = snapshot_->saveAfter(folder);
    if (!lines || !(std::ofstream(folder + "/records") << *lines << linesOfLaunch()).flush().good()) {
      abandon("unwritten");
      return;
    }
    if (kept_.number != 0) discard(kept_.number);
    kept_ = open_;
  }

  bool abandon(const char* reason, uint64_t bytes = 0, uint64_t roomBytes = 0) {
    discard(open_.number);
    refuse(reason, open_.number, bytes, roomBytes);
    return false;
  }

 private:
  struct Saved {
    CapturedLaunch launch{};
    uint64_t number = 0, durationNs = 0, costNs = 0;
  };

  struct Stopwatch {
    double& seconds;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    ~Stopwatch() {
      seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
  };

  static std::string setting(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }

  // The same for launches that differ only in their buffers.
  static size_t kindOf(const CapturedLaunch& launch, DeviceMemory& memory) {
    std::string text = shapeOf(launch).line();
    for (std::string bytes : launch.arguments) {
      for_each_address(bytes.data(), bytes.size(), [&](uint64_t word, size_t at) {
        if (memory.allocationAt(word)) std::memset(&bytes[at], 0, 8);
      });
      text += bytes;
    }
    return std::hash<std::string>()(text);
  }

  static Record shapeOf(const CapturedLaunch& launch) {
    return Record("launch")
        .text("kernel", launch.kernel)
        .numbers("grid", {launch.grid.begin(), launch.grid.end()})
        .numbers("block", {launch.block.begin(), launch.block.end()})
        .number("sharedBytes", launch.sharedBytes)
        .numbers("cluster", {launch.cluster.begin(), launch.cluster.end()})
        .number("isCooperative", launch.isCooperative);
  }

  std::string linesOfLaunch() const {
    std::string lines;
    for (const std::string& argument : open_.launch.arguments) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(argument.data());
      lines += Record("argument").numbers("bytes", {bytes, bytes + argument.size()}).line();
    }
    return lines + shapeOf(open_.launch)
                       .number("number", open_.number)
                       .number("durationNs", open_.durationNs)
                       .number("costNs", open_.costNs)
                       .line();
  }

  // Of two that cost much the same, the larger is kept, or else the earlier: a repeated launch often finds
  // its answer already in its output.
  bool isCostlier(uint64_t noiseNs) const {
    const auto exceeds = [noiseNs](const Saved& one, const Saved& other) {
      return one.costNs > other.costNs + other.costNs / 4 + noiseNs;
    };
    if (isRepeat_) return open_.costNs > 3 * kept_.costNs + 10 * noiseNs;
    return open_.launch.threads() > kept_.launch.threads() ? !exceeds(kept_, open_) : exceeds(open_, kept_);
  }

  std::string folderOf(uint64_t number) const { return folder_ + "/launch-" + std::to_string(number); }

  void discard(uint64_t number) const {
    for (const char* name : {"/records", "/before", "/after", ""})
      std::remove((folderOf(number) + name).c_str());
  }

  uint64_t freeDiskBytes() const {
    struct statvfs disk = {};
    return statvfs(folder_.c_str(), &disk) == 0 ? uint64_t{disk.f_bavail} * disk.f_frsize : 0;
  }

  const std::string folder_ = setting("GLIDER_CAPTURE_FOLDER");
  const std::string kernel_ = bare_name(setting("GLIDER_CAPTURE_KERNEL"));
  const std::string variables_ = ' ' + setting("GLIDER_CAPTURE_VARIABLES") + ' ';
  const uint64_t chosen_ = std::strtoull(setting("GLIDER_CAPTURE_LAUNCH").c_str(), nullptr, 10);
  const uint64_t mostBytes_ = std::strtoull(setting("GLIDER_CAPTURE_BYTES").c_str(), nullptr, 10);
  const int counter_ = open((folder_ + "/count").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  std::set<size_t> kinds_;
  std::set<std::string> refused_;
  double spentSeconds_ = 0, mostThreads_ = 0;
  bool isRepeat_ = false;
  Saved open_, kept_;
  std::unique_ptr<Snapshot> snapshot_;
};

}  // namespace glider_trace
