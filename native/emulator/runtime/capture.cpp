#include "capture.h"

#include <ctime>
#include <utility>

#include "../../trace/recorder.h"
#include "memory.h"
#include "trace.h"

namespace glider_emu {
namespace {

using glider_trace::Recorder;
using glider_trace::Region;

class EmulatedMemory : public glider_trace::DeviceMemory {
 public:
  std::optional<Region> allocationAt(uint64_t address) override {
    const void* at = reinterpret_cast<const void*>(address);
    Extent found = allocation_at(at);
    if (!found.begin) found = adopted_at(at);
    if (!found.begin) return {};
    const char* memory = found.kind == Memory::Managed  ? "managed"
                         : found.kind == Memory::Pinned ? "pinned"
                                                        : "device";
    return Region{reinterpret_cast<uintptr_t>(found.begin), found.bytes, memory};
  }

  bool read(uint64_t address, char* to, size_t bytes) override {
    std::memcpy(to, reinterpret_cast<const void*>(address), bytes);
    return true;
  }
};

// Never destroyed, and ready for the constructors of the program's own variables.
std::vector<Region>& captured_variables() {
  static auto& instance = *new std::vector<Region>;
  return instance;
}

// Those of the launch that is about to start. A launch in a graph has none.
thread_local std::optional<glider_trace::Arguments> noted_arguments;

// Unlike the clock, this is not moved by what else the machine is doing.
uint64_t processor_ns() { return static_cast<uint64_t>(1e9 * std::clock() / CLOCKS_PER_SEC); }

}  // namespace

void note_captured_variable(const GliderEmuVariable& variable) {
  if (!Recorder::get() || variable.isConstant || !Recorder::get()->isVariable(variable.name)) return;
  captured_variables().push_back(
      {reinterpret_cast<uintptr_t>(variable.address), variable.bytes, "device", 0, variable.name});
}

void note_launch_in_graph(const GliderEmuKernel& kernel) {
  noted_arguments.reset();
  if (Recorder::get() && Recorder::get()->isKernel(instance_name(kernel)))
    Recorder::get()->refuse("graph", 0);
}

LaunchCapture::LaunchCapture(const GliderEmuKernel& kernel, const GliderEmuShape& shape, bool isCooperative,
                             const std::function<void()>& warmUp) {
  Recorder* const recorder = Recorder::get();
  if (!recorder || !noted_arguments) return;
  const auto& [grid, block, sharedBytes] = shape;
  const glider_trace::CapturedLaunch launch{
      instance_name(kernel), {grid[0], grid[1], grid[2]},        {block[0], block[1], block[2]}, sharedBytes,
      isCooperative,         *std::exchange(noted_arguments, {})};
  if (!recorder->isKernel(launch.kernel)) return;
  static EmulatedMemory& memory = *new EmulatedMemory;
  number_ = recorder->nextNumber();
  isSaving_ = recorder->wants(launch, number_, memory) &&
              recorder->begin(launch, number_, memory, captured_variables());
  // Whoever wants only what the kernel is given has no use for the launch, or for the rest of the program.
  if (std::getenv("GLIDER_CAPTURE_STOPS")) {
    if (isSaving_) recorder->end(0, 0, 0);
    _exit(0);
  }
  if (isSaving_) warmUp();
  startNs_ = processor_ns();
}

void LaunchCapture::end(uint64_t durationNs, bool hasFailed) const {
  constexpr uint64_t kNoiseNs = 500'000;
  if (isSaving_ && hasFailed) Recorder::get()->abandon("failed");
  if (isSaving_ && !hasFailed) Recorder::get()->end(durationNs, processor_ns() - startNs_, kNoiseNs);
}

}  // namespace glider_emu

void glider_emu_note_arguments(const GliderEmuArgument* arguments, size_t count) {
  if (!glider_trace::Recorder::get()) return;
  auto& noted = glider_emu::noted_arguments.emplace();
  for (const GliderEmuArgument* one = arguments; one < arguments + count; ++one)
    noted.emplace_back(static_cast<const char*>(const_cast<const void*>(one->bytes)), one->count);
}
