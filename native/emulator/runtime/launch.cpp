// Launches, whether from a program's own host code or from the launcher's addon.
#include <memory>

#include "errors.h"
#include "pool.h"
#include "site.h"
#include "trace.h"

using namespace glider_emu;

namespace {

constexpr unsigned kMaxBlock[3] = {1024, 1024, 64};
constexpr unsigned kMaxGrid[3] = {2147483647, 65535, 65535};

struct Pending {
  GliderEmuShape shape;
  const void* site;
};

struct Launcher {
  std::mutex mutex;
  std::unique_ptr<Pool> pool;
  std::optional<Clock::time_point> deadline;
  std::optional<Fault> fault;
};

// Never destroyed: a program may call exit() while the pool's threads are waiting.
Launcher& launcher() {
  static Launcher& instance = *new Launcher;
  return instance;
}

// A stack, because evaluating one launch's arguments may launch another kernel.
thread_local std::vector<Pending> pending;

bool is_valid(const GliderEmuShape& shape, unsigned maxThreads) {
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.block[axis] == 0 || shape.block[axis] > kMaxBlock[axis]) return false;
    if (shape.grid[axis] == 0 || shape.grid[axis] > kMaxGrid[axis]) return false;
  }
  return shape.block[0] * shape.block[1] * shape.block[2] <= maxThreads &&
         shape.sharedBytes <= kMaxSharedBytes;
}

}  // namespace

void glider_emu_limits(GliderEmuLimits* limits) {
  *limits = {kMaxThreadsPerBlock,
             {kMaxBlock[0], kMaxBlock[1], kMaxBlock[2]},
             {kMaxGrid[0], kMaxGrid[1], kMaxGrid[2]},
             kMaxSharedBytes,
             core_count(),
             physical_memory_bytes()};
}

void glider_emu_configure(const GliderEmuShape* shape) {
  if (Block* block = Block::running()) {
    block->abandon(
        {Trap::Refused, GLIDER_CALL_SITE, nullptr, Access::Unknown, "launches from inside a kernel"});
  }
  pending.push_back({*shape, GLIDER_CALL_SITE});
}

void glider_emu_run_grid(const GliderEmuKernel* kernel, void (*threads)(const void*), const void* body) {
  if (pending.empty()) {
    fail_call(kernel->name, cudaErrorMissingConfiguration, GLIDER_CALL_SITE,
              "A kernel needs <<<blocks, threads>>>.");
    return;
  }
  const auto [shape, site] = pending.back();
  pending.pop_back();
  if (sticky_error() != cudaSuccess) return;

  const std::lock_guard<std::mutex> lock(launcher().mutex);
  const unsigned maxThreads = kernel->maxThreads == 0 ? kMaxThreadsPerBlock : kernel->maxThreads;
  if (!is_valid(shape, maxThreads)) {
    launcher().fault =
        Fault{"launch", "The kernel allows " + std::to_string(maxThreads) + " threads a block.", nullptr};
    set_last_error(cudaErrorInvalidValue);
    return trace_bad_launch(*kernel, shape, maxThreads, site);
  }
  if (!launcher().pool) launcher().pool = std::make_unique<Pool>();
  Grid grid{shape, threads, body};
  const uint64_t startNs = now_ns();
  launcher().fault = launcher().pool->run(grid, launcher().deadline);
  if (const std::optional<Fault>& fault = launcher().fault) {
    set_sticky_error(fault->kind == std::string("address") ? cudaErrorIllegalAddress
                                                           : cudaErrorLaunchFailure);
    return trace_fault(*kernel, *fault, site);
  }
  trace_kernel(*kernel, shape, startNs, now_ns());
}

const GliderEmuFault* glider_emu_launch(GliderEmuEntry entry, void** arguments, const GliderEmuShape* shape) {
  pending.push_back({*shape, nullptr});
  entry(arguments);
  set_sticky_error(cudaSuccess);
  const std::optional<Fault>& fault = launcher().fault;
  if (!fault) return nullptr;
  static GliderEmuFault result;
  const Site site = site_of(fault->code);
  result = {fault->kind, fault->message.c_str(), site.binary, site.address};
  return &result;
}

void glider_emu_set_deadline(double seconds) {
  launcher().deadline =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void glider_emu_forget_modules() { launcher().pool.reset(); }
