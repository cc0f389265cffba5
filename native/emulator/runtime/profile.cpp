// Profile, the observer that counts what each warp asks of memory, and how many of its lanes work.
#include "block.h"
#include "glider/tensor.h"
#include "profile_block.h"
#include "trace.h"

namespace glider_emu::profile {
namespace {

constexpr uint64_t kLeastSampledBlocks = 8;

struct Kernel {
  Place root;
  uint64_t launches = 0, blocks = 0, countedBlocks = 0, warps = 0, threads = 0, barriers = 0, steps = 0;
  uint64_t bufferBytes = 0, mostAtomicsOnOneAddress = 0;
  bool isCutShort = false;
};

// Cuts a grid into runs of blocks, and picks one of each to stand for it. A fixed stride could fall on one
// column.
class Sampler {
 public:
  // The blocks of a kernel are all counted while that takes at most `mostSteps`.
  Sampler(uint64_t blocks, uint64_t mostSteps) : blocks_(blocks), mostSteps_(mostSteps) {}

  // How many blocks this one stands for. They must be asked for in order.
  uint64_t weightOf(uint64_t rank, const Kernel& kernel) {
    if (rank >= end_) {
      const uint64_t stepsEach = 1 + kernel.steps / std::max<uint64_t>(1, kernel.countedBlocks);
      const uint64_t affordable = (mostSteps_ - std::min(mostSteps_, kernel.steps)) / stepsEach;
      const uint64_t wanted =
          std::max({affordable, kLeastSampledBlocks - std::min(kLeastSampledBlocks, picks_), uint64_t{1}});
      length_ = rank == 0 ? 1 : (blocks_ - rank + wanted - 1) / wanted;
      picked_ = rank + (++picks_ * 0x9e3779b97f4a7c15 >> 24) % length_;
      end_ = rank + length_;
    }
    return rank == picked_ ? length_ : 0;
  }

 private:
  uint64_t blocks_, mostSteps_, end_ = 0, length_ = 0, picked_ = 0, picks_ = 0;
};

class Profile final : public Observer {
 public:
  void finish() const {
    for (const auto& [name, kernel] : kernels_) write(name, kernel);
  }

 private:
  // Null on the host's threads, and in a block that is not counted.
  static inline GLIDER_EMU_THREAD_LOCAL BlockCounter* counter_;
  static inline GLIDER_EMU_THREAD_LOCAL uint64_t weight_;

  void write(const std::string& name, const Kernel& kernel) const {
    // Glider's own kernels, which fill the buffers, are not built to count.
    if (kernel.root.inner.empty()) return;
    std::string lines;
    kernel.root.addRecords(lines, regions_);
    glider_trace::write_lines(lines + glider_trace::Record("counted")
                                          .text("kernel", name)
                                          .number("launches", kernel.launches)
                                          .number("blocks", kernel.blocks)
                                          .number("countedBlocks", kernel.countedBlocks)
                                          .number("warps", kernel.warps)
                                          .number("threads", kernel.threads)
                                          .number("barriers", kernel.barriers)
                                          .number("bufferBytes", kernel.bufferBytes)
                                          .number("mostAtomicsOnOneAddress", kernel.mostAtomicsOnOneAddress)
                                          .number("isCutShort", kernel.isCutShort)
                                          .line());
  }

  void allocated(const Mapping&, char* begin, size_t bytes, Space space, const std::string& name,
                 const void*) override {
    regions_.add(begin, bytes, space == Space::Shared ? Region::Shared : Region::Global, name);
    if (space != Space::Shared) allocatedBytes_[begin] = bytes;
  }

  void released(const void* begin) override { regions_.remove(begin), allocatedBytes_.erase(begin); }

  void declared(const GliderEmuVariable& variable) override {
    regions_.add(const_cast<const void*>(variable.address), variable.bytes,
                 variable.isInConstantMemory ? Region::Ignored : Region::Global, variable.name);
  }

  void givenPointer(const void* address, const char* name, const GliderEmuPointee& pointee) override {
    regions_.describe(static_cast<const char*>(address), name, pointee);
  }

  void launched(const GliderEmuKernel& kernel, const GliderEmuShape& shape, const void* body) override {
    const uint64_t blocks = block_count(shape), threads = shape.block[0] * shape.block[1] * shape.block[2];
    name_ = instance_name(kernel);
    kernel_ = &kernels_[name_];
    ++kernel_->launches;
    kernel_->blocks += blocks;
    kernel_->threads += blocks * threads;
    kernel_->warps += blocks * ((threads + kLanes - 1) / kLanes);
    for (const auto& [begin, bytes] : allocatedBytes_) kernel_->bufferBytes += bytes;
    sampler_ = {blocks, mostSteps_};
    contention_ = {};
    body_ = body;
  }

  // Now and then, so that a program which is stopped still leaves counts.
  void endedLaunch() override {
    kernel_->mostAtomicsOnOneAddress += contention_.most;
    if ((kernel_->launches & (kernel_->launches - 1)) == 0) write(name_, *kernel_);
  }

  bool skipsBlock(uint64_t rank) override { return maySkip_ && sampler_.weightOf(rank, *kernel_) == 0; }

  void beganBlock() override {
    static thread_local BlockCounter counter(regions_, contention_);
    weight_ = sampler_.weightOf(block_rank(), *kernel_);
    counter_ = weight_ == 0 ? nullptr : &counter;
    is_unobserved = !counter_;
    if (counter_) counter.begin(kernel_->root, weight_), ++kernel_->countedBlocks;
  }

  void endedBlock() override {
    reachedGridBarrier();
    counter_ = nullptr;
  }

  void reachedGridBarrier() override {
    if (!counter_) return;
    counter_->settleAll();
    kernel_->steps += std::exchange(counter_->steps, 0);
    kernel_->isCutShort |= counter_->isCutShort;
  }

  void passedBarrier(const Thread&, const Thread*, size_t) override {
    if (counter_) counter_->settleAll(), kernel_->barriers += weight_;
  }

  void passedWarpOperation(Thread* const (&lanes)[warpSize], unsigned group) override {
    if (!counter_) return;
    const Thread& first = *lanes[__builtin_ctz(group)];
    if (first.op == GliderEmuWarpOp::Product && group == ~0u) {
      const tensor::Shape shape =
          reinterpret_cast<const tensor::Product*>(static_cast<uintptr_t>(first.value))->shape;
      counter_->addTensorFlops(first.warp(), 2 * shape.m * shape.n * shape.k);
    }
    counter_->settle(first.warp());
  }

  void beganOrEndedThread(bool isRunning) override {
    if (counter_) counter_->setRunning(isRunning);
  }

  void enteredCall(const void* site) override {
    if (counter_) counter_->enterCall(site);
  }

  void leftCall() override {
    if (counter_) counter_->leaveCall();
  }

  void reachedCode(const void* site) override {
    if (counter_) counter_->reachCode(site);
  }

  void describedAccess(const void* address, GliderEmuTraits traits) override {
    if (counter_) counter_->describeAccess(address, traits);
  }

  void reachedTurn(bool goesOn, unsigned unrolling, bool isRestFirst, const void* site) override {
    if (counter_) counter_->reachTurn(goesOn, unrolling, isRestFirst, site);
  }

  void describedAtomic(bool merges, bool increments, bool retries) override {
    if (counter_) counter_->describeAtomic(merges * kMerges | increments * kIncrements | retries * kRetries);
  }

  void staged(const void* to, const void* from, unsigned bytes, bool skipsL1, const void* site) override {
    if (counter_)
      counter_->copy(static_cast<const char*>(to), static_cast<const char*>(from), bytes,
                     kIsCopy | skipsL1 * kSkipsL1, site);
  }

  void accessed(const void* address, size_t bytes, uint8_t use, const void* site) override {
    if (counter_ && address != body_ && !(use & kInFlight))
      counter_->access(static_cast<const char*>(address), bytes, use, site);
  }

  void declaredOwn(const void* begin, size_t bytes, bool isIndexed, const void* site) override {
    if (counter_)
      counter_->declareArray(static_cast<const char*>(begin), bytes, regions_.ofArray(site, isIndexed));
  }

  void accessedOwn(const void* address, size_t bytes, uint8_t use, const void* site) override {
    if (counter_) counter_->accessArray(static_cast<const char*>(address), bytes, use, site);
  }

  void atomic(const void* address, size_t bytes, GliderEmuAtomic, bool, const void* site) override {
    if (!is_own(address)) accessed(address, bytes, kWrite | kAtomic, site);
  }

  Regions regions_;
  std::map<const void*, size_t> allocatedBytes_;
  std::map<std::string, Kernel> kernels_;
  std::string name_;
  Kernel* kernel_ = nullptr;
  const uint64_t mostSteps_ = std::getenv("GLIDER_PROFILE_IS_QUICK") ? 3'000'000 : 40'000'000;
  Sampler sampler_{0, 0};
  Contention contention_;
  const void* body_ = nullptr;
  // Set if nothing needs what the launch writes, and no block waits for another.
  const bool maySkip_ = std::getenv("GLIDER_PROFILE_SKIPS_BLOCKS") != nullptr;
};

}  // namespace
}  // namespace glider_emu::profile

bool glider_emu_start_profile() {
  using namespace glider_emu;
  if (observer) return true;
  observer = std::make_unique<profile::Profile>().release();
  return std::atexit([] { static_cast<profile::Profile*>(observer)->finish(); }) == 0;
}
