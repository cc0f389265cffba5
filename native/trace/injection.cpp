// The CUDA driver loads this into a program when CUDA_INJECTION64_PATH names it. It records each kernel and
// each copy with the GPU's own timestamps, and may capture a launch.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "activity.h"
#include "capture.h"
#include "names.h"
#include "record.h"

namespace glider_trace {

bool watch_calls();

namespace {

struct Log {
  static void take(const CUpti_Activity& record) {
    const std::lock_guard<std::mutex> lock(get().mutex);
    if (const KernelActivity* kernel = as_kernel(record)) get().add(*kernel);
    get().lines += line_of_copy(record);
  }

  static void done(size_t dropped) {
    const std::lock_guard<std::mutex> lock(get().mutex);
    if (dropped > 0) get().lines += Record("dropped").number("count", dropped).line();
    write_lines(get().lines);
    get().lines.clear();
  }

  // Never destroyed: the last records come while the program exits.
  static Log& get() {
    static Log& instance = *new Log;
    return instance;
  }

  void add(const KernelActivity& kernel) {
    // CUPTI shares one copy of each name among its records.
    std::string& name = names[kernel.name];
    if (name.empty()) name = demangle(kernel.name);
    lines += line_of(kernel, name, note_duration(kernel.correlationId, kernel.end - kernel.start));
  }

  std::mutex mutex;
  std::string lines;
  std::unordered_map<const char*, std::string> names;
};

// Once the program exits, CUPTI may not be called any more.
std::mutex& flushing = *new std::mutex;
bool has_exited = false;
pid_t traced_process;

void flush(bool isLast) {
  // A forked child has a copy of the records, and none of CUPTI's threads.
  if (getpid() != traced_process) return;
  const std::lock_guard<std::mutex> lock(flushing);
  if (!has_exited) cuptiActivityFlushAll(isLast ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  has_exited |= isLast;
}

// Flushing is not safe in a signal handler, but the program is lost anyway. The alarm ends it if that hangs.
void flush_and_die(int signal) {
  std::signal(signal, SIG_DFL);
  alarm(2);
  flush(true);
  std::raise(signal);
}

void keep_records_safe() {
  traced_process = getpid();
  std::atexit([] { flush(true); });
  for (const int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGBUS, SIGILL}) {
    struct sigaction present = {};
    if (sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_DFL)
      std::signal(signal, flush_and_die);
  }
  // For a program that is killed outright.
  std::thread([] {
    for (;; flush(false)) std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }).detach();
}

}  // namespace
}  // namespace glider_trace

extern "C" int InitializeInjection() {
  using namespace glider_trace;
  static const bool started = [] {
    const bool ok = receive_activity<Log>() && cuptiActivityEnable(kSerialKernels) == CUPTI_SUCCESS &&
                    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS && watch_calls();
    const char* reason = "";
    if (!ok) cuptiGetResultString(cuptiGetLastError(), &reason);
    if (ok) keep_records_safe();
    if (!ok) Record("untraced").text("reason", reason).write();
    return ok;
  }();
  return started;
}
