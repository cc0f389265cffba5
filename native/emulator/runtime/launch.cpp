// Launches, whether from a program's own host code or from the launcher's addon.
#include <map>
#include <memory>
#include <set>

#include "capture.h"
#include "errors.h"
#include "glider/launch_api.h"
#include "graph.h"
#include "hazards.h"
#include "host_call.h"
#include "memory.h"
#include "pool.h"
#include "site.h"
#include "time_out.h"
#include "trace.h"
#include "watch.h"

using namespace glider_emu;

namespace {

constexpr unsigned kMaxBlock[3] = {1024, 1024, 64};
constexpr unsigned kMaxGrid[3] = {2147483647, 65535, 65535};

constexpr char kUnknownKernel[] = "way to launch this function, which it did not recognise as a kernel";

struct Pending {
  GliderEmuShape shape;
  const void* site;
  cudaStream_t stream = nullptr;
  bool isCooperative = false, isTaken = false;
};

struct Launcher {
  std::mutex mutex;
  std::unique_ptr<Pool> pool;
  std::optional<Clock::time_point> deadline;
  std::optional<Fault> fault;
  std::atomic<unsigned> allowedSharedBytes{kMaxSharedBytes};
};

// Never destroyed: a program may call exit() while the pool's threads are waiting.
Launcher& launcher() {
  static Launcher& instance = *new Launcher;
  return instance;
}

struct Callers {
  std::mutex mutex;
  std::map<const void*, GliderEmuCaller> byKernel;
};

Callers& callers() {
  static Callers& instance = *new Callers;
  return instance;
}

// A stack, because evaluating one launch's arguments may launch another kernel.
thread_local std::vector<Pending> pending;
thread_local cudaError_t launch_error = cudaSuccess;

bool is_valid(const GliderEmuShape& shape, unsigned maxThreads) {
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.block[axis] == 0 || shape.block[axis] > kMaxBlock[axis]) return false;
    if (shape.grid[axis] == 0 || shape.grid[axis] > kMaxGrid[axis]) return false;
  }
  return shape.block[0] * shape.block[1] * shape.block[2] <= maxThreads &&
         shape.sharedBytes <= launcher().allowedSharedBytes;
}

std::string why_invalid(const GliderEmuKernel& kernel, const GliderEmuShape& shape, unsigned maxThreads) {
  const auto sides = [](const unsigned (&all)[3]) {
    return std::to_string(all[0]) + " x " + std::to_string(all[1]) + " x " + std::to_string(all[2]);
  };
  return kernel.name + (" never ran. It was given " + sides(shape.grid)) + " blocks of " +
         sides(shape.block) + " threads, and " + std::to_string(shape.sharedBytes) +
         " bytes of dynamic shared memory. It allows " + std::to_string(maxThreads) + " threads a block, " +
         std::to_string(launcher().allowedSharedBytes) + " bytes, and no side of 0.";
}

void start(const GliderEmuKernel& kernel, const Pending& launch, void (*threads)(const void*),
           const void* body) {
  const auto held = hold_device();
  const std::lock_guard<std::mutex> lock(launcher().mutex);
  if (!launcher().pool) launcher().pool = std::make_unique<Pool>(observer ? 1 : core_count());
  const Work work = issue(current_stream(launch.stream), kernel.name, launch.site, true);
  if (observer) observer->launched(kernel, launch.shape, body);
  Grid grid{launch.shape, threads, body, launch.isCooperative};
  const LaunchCapture captured(kernel, launch.shape, launch.isCooperative, [&launch] {
    const auto meet = [](const void*) {
      while (glider_emu_next_row())
        for (unsigned x = threadIdx.x; x < glider_emu_row_end; ++x) threadIdx.x = x, __syncthreads();
    };
    GliderEmuShape shape = launch.shape;
    shape.grid[0] = core_count(), shape.grid[1] = shape.grid[2] = 1;
    Grid idle{shape, meet, nullptr, false};
    launcher().pool->run(idle, {});
  });
  const uint64_t startNs = now_ns();
  is_launching = true;
  launcher().fault = launcher().pool->run(grid, launcher().deadline);
  const uint64_t endNs = now_ns();
  if (observer) observer->endedLaunch();
  is_launching = false;
  captured.end(endNs - startNs, launcher().fault.has_value());
  if (is_timed_out)
    end_at_time_out(kernel.name, {launcher().fault ? launcher().fault->code : nullptr, launch.site});
  if (const std::optional<Fault>& fault = launcher().fault) {
    set_sticky_error(fault->isAssertion                      ? cudaErrorAssert
                     : fault->kind == std::string("address") ? cudaErrorIllegalAddress
                                                             : cudaErrorLaunchFailure);
    if (observer) observer->failed();
    return trace_fault(kernel, *fault, launch.site);
  }
  trace_kernel(kernel, launch.shape, startNs, endNs, captured.number());
  note_launch(work, grid.hasPrinted);
  // The addon waits for each of its launches. So does Thrust, unseen, for what came before its own work.
  static const bool blocks =
      std::getenv("CUDA_LAUNCH_BLOCKING") && std::atoi(std::getenv("CUDA_LAUNCH_BLOCKING"));
  if (!launch.site || blocks || adopts_everything())
    wait_for_device();
  else
    watch_changes(work);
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

void glider_emu_configure(const GliderEmuShape* shape, CUstream_st* stream) {
  if (Block* block = Block::running()) {
    block->abandon(
        {Trap::Refused, GLIDER_CALL_SITE, nullptr, Access::Unknown, "launches from inside a kernel"});
  }
  pending.push_back({*shape, GLIDER_CALL_SITE, stream});
}

void glider_emu_note_pointer(const char* kernel, const char* parameter, const volatile void* value) {
  // The addon's launches have no site.
  if (pending.empty() || !pending.back().site) return;
  const void* address = const_cast<const void*>(value);
  if (!is_capturing(pending.back().stream)) remember_contents(address);
  // An observer sees the accesses to the heap and the stack themselves.
  const bool isGlobal = is_global(address);
  if (!isGlobal && (observer || !is_host_memory(address))) return;
  static auto& reported = *new std::set<std::pair<const void*, const char*>>;
  const std::lock_guard<std::mutex> lock(launcher().mutex);
  if (reported.emplace(pending.back().site, parameter).second)
    trace_host_argument(kernel, parameter, isGlobal, pending.back().site);
}

void glider_emu_run_grid(const GliderEmuKernel* kernel, void (*threads)(const void*), const void* body,
                         size_t bodyBytes) {
  if (pending.empty() || pending.back().isTaken) {
    fail_call(kernel->name, cudaErrorMissingConfiguration, GLIDER_CALL_SITE,
              "A kernel needs <<<blocks, threads>>>.");
    return;
  }
  const Pending launch = pending.back();
  pending.back().isTaken = true;
  launch_error = sticky_error();
  if (launch_error != cudaSuccess) return;

  const unsigned maxThreads = kernel->maxThreads == 0 ? kMaxThreadsPerBlock : kernel->maxThreads;
  if (!is_valid(launch.shape, maxThreads)) {
    if (launch.site) leave_host_call({"launch", why_invalid(*kernel, launch.shape, maxThreads), launch.site});
    const std::lock_guard<std::mutex> lock(launcher().mutex);
    launcher().fault =
        Fault{"launch", "The kernel allows " + std::to_string(maxThreads) + " threads a block.", nullptr};
    if (observer) observer->failed();
    set_last_error(launch_error = cudaErrorInvalidValue);
    return trace_bad_launch(*kernel, launch.shape, maxThreads, launch.site);
  }
  const auto run = [launch, threads, kernel = *kernel](const void* parameters) {
    start(kernel, launch, threads, parameters);
    if (launch.site && sticky_error() != cudaSuccess && launcher().fault) leave_host_call(*launcher().fault);
  };
  if (!is_capturing(launch.stream)) return run(body);
  note_launch_in_graph(*kernel);
  capture(launch.stream,
          [run, bytes = std::string(static_cast<const char*>(body), bodyBytes)] { run(bytes.data()); });
}

void glider_emu_end_launch() {
  if (!pending.back().isTaken) refuse_call(kUnknownKernel, pending.back().site);
  pending.pop_back();
}

bool glider_emu_allow_shared(int bytes) {
  if (bytes < 0 || static_cast<unsigned>(bytes) > kMaxAllowedSharedBytes) return false;
  launcher().allowedSharedBytes = std::max<unsigned>(launcher().allowedSharedBytes, bytes);
  return true;
}

cudaError_t glider_emu_launch_error() { return launch_error; }

cudaError_t glider_emu_cooperate() {
  const uint64_t most = most_resident_blocks(pending.back().shape);
  pending.back().isCooperative = true;
  if (block_count(pending.back().shape) <= most) return cudaSuccess;
  pending.pop_back();
  return fail_call("cudaLaunchCooperativeKernel", cudaErrorCooperativeLaunchTooLarge, GLIDER_CALL_SITE,
                   "The emulator holds " + std::to_string(most) +
                       " such blocks at once. Size the grid with the occupancy calls.");
}

void glider_emu_learn_kernel(const void* kernel, GliderEmuCaller caller) {
  const std::lock_guard<std::mutex> lock(callers().mutex);
  callers().byKernel[kernel] = caller;
}

void glider_emu_call_kernel(const void* kernel, void** arguments) {
  std::unique_lock<std::mutex> lock(callers().mutex);
  const GliderEmuCaller caller = callers().byKernel[kernel];
  lock.unlock();
  if (!caller)
    refuse_call("launches through a void* unless the kernel's name is cast to it", GLIDER_CALL_SITE);
  caller(kernel, arguments);
}

const GliderEmuFault* glider_emu_launch(GliderEmuEntry entry, void** arguments, const GliderEmuShape* shape,
                                        bool isCooperative) {
  glider_emu_allow_shared(static_cast<int>(shape->sharedBytes));
  pending.push_back({*shape, nullptr, nullptr, isCooperative});
  entry(arguments);
  if (!pending.back().isTaken) launcher().fault = refusal_of(kUnknownKernel, nullptr);
  pending.pop_back();
  set_sticky_error(cudaSuccess);
  set_last_error(cudaSuccess);
  return launcher().fault ? publish(*launcher().fault) : nullptr;
}

uint64_t glider_emu_most_resident_blocks(const GliderEmuShape* shape) { return most_resident_blocks(*shape); }

void glider_emu_set_deadline(double seconds) {
  launcher().deadline =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void glider_emu_forget_modules() { launcher().pool.reset(); }
