#include "trace.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "../../trace/record.h"
#include "site.h"

namespace glider_emu {
namespace {

using glider_trace::Record;

// For the addon, which has no file for the trace.
struct Collected {
  std::mutex mutex;
  std::atomic<bool> isOn{false};
  std::string lines;
};

Collected& collected() {
  static Collected& instance = *new Collected;
  return instance;
}

bool wants_work() { return glider_trace::enabled() || collected().isOn; }

void write_work(const Record& record) {
  if (!collected().isOn) return record.write();
  const std::lock_guard<std::mutex> lock(collected().mutex);
  collected().lines += record.line();
}

Record& add_launch(Record& record, const GliderEmuKernel& kernel, const GliderEmuShape& shape) {
  return record.text("kernel", instance_name(kernel))
      .numbers("grid", {shape.grid[0], shape.grid[1], shape.grid[2]})
      .numbers("block", {shape.block[0], shape.block[1], shape.block[2]})
      .number("sharedBytes", shape.sharedBytes);
}

}  // namespace

// Compilers list the arguments as "[with int N = 16; T = float]", and GCC goes on to the aliases that it
// uses.
std::string instance_name(const GliderEmuKernel& kernel) {
  const std::string signature = kernel.signature;
  const size_t list = signature.rfind(") [");
  if (list == std::string::npos || kernel.templateParameters == 0) return kernel.name;
  std::string arguments;
  size_t at = signature.find(" = ", list);
  for (unsigned rank = 0; rank < kernel.templateParameters && at != std::string::npos; ++rank) {
    const size_t start = at + 3;
    at = signature.find(" = ", start);
    const size_t end = at == std::string::npos ? signature.size() - 1 : signature.find_last_of(";,", at);
    std::string argument = signature.substr(start, end - start);
    // A pack is in braces or in angle brackets.
    if (argument.front() == '<' || (argument.front() == '{' && argument.back() == '}'))
      argument = argument.substr(1, argument.size() - 2);
    arguments += (arguments.empty() || argument.empty() ? "" : ", ") + argument;
  }
  return kernel.name + ("<" + arguments + ">");
}

std::vector<uint64_t> frames_of(const std::vector<const void*>& sites) {
  std::vector<uint64_t> frames;
  for (const void* code : sites) {
    const Site site = site_of(code);
    const std::string path = site.binary ? site.binary : "", name = path.substr(path.rfind('/') + 1);
    if (name == "module.so" ||
        (site.binary && name.find(".so") == name.npos && name.find(".dylib") == name.npos))
      frames.push_back(site.address);
  }
  return frames;
}

uint64_t now_ns() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::duration_cast<std::chrono::nanoseconds>(now).count());
}

void trace_kernel(const GliderEmuKernel& kernel, const GliderEmuShape& shape, uint64_t startNs,
                  uint64_t endNs, uint64_t number) {
  if (!wants_work()) return;
  Record record("kernel");
  write_work(add_launch(record, kernel, shape).span(startNs, endNs, 0).counted(number));
}

void trace_copy(bool fromDevice, bool toDevice, size_t bytes, uint64_t startNs, uint64_t endNs) {
  if (!wants_work() || (!fromDevice && !toDevice)) return;
  const char* direction = !fromDevice ? "toDevice" : toDevice ? "onDevice" : "toHost";
  write_work(Record("copy").text("direction", direction).number("bytes", bytes).span(startNs, endNs, 0));
}

void trace_failed_call(const char* call, cudaError_t error, const std::string& detail, const void* site) {
  Record("failedCall")
      .text("call", call)
      .number("error", error)
      .text("detail", detail)
      .numbers("frames", frames_of({site}))
      .write();
}

void trace_bad_launch(const GliderEmuKernel& kernel, const GliderEmuShape& shape, unsigned maxThreads,
                      const void* site) {
  Record record("failedLaunch");
  add_launch(record, kernel, shape)
      .number("error", cudaErrorInvalidValue)
      .text("detail", "The kernel allows " + std::to_string(maxThreads) + " threads a block.")
      .numbers("frames", frames_of({site}))
      .write();
}

void trace_host_argument(const char* kernel, const char* parameter, bool isGlobal, const void* launchSite) {
  Record("hostArgument")
      .text("kernel", kernel)
      .text("parameter", parameter)
      .text("memory", isGlobal ? "global" : "host")
      .numbers("launchFrames", frames_of({launchSite}))
      .write();
}

void trace_fault(const GliderEmuKernel& kernel, const Fault& fault, const void* launchSite) {
  Record("fault")
      .text("kernel", instance_name(kernel))
      .text("kind", fault.kind)
      .text("message", fault.message)
      .numbers("frames", frames_of({fault.code, launchSite}))
      .numbers("otherFrames", frames_of({fault.otherCode}))
      .write();
}

}  // namespace glider_emu

const char* glider_emu_take_trace(bool collectsMore) {
  static std::string taken;
  const std::lock_guard<std::mutex> lock(glider_emu::collected().mutex);
  taken = std::exchange(glider_emu::collected().lines, {});
  glider_emu::collected().isOn = collectsMore;
  return taken.c_str();
}
