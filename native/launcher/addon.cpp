#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "bindings.h"

namespace {

// Standard input is a pipe from the supervisor, on which nothing is sent. Its end means that the
// supervisor is gone. A thread of its own notices that even while the main one is stuck in a kernel.
void exit_with_parent(const Napi::CallbackInfo&) {
  std::thread([] {
    char byte;
    while (read(0, &byte, 1) > 0) {
    }
    std::_Exit(0);
  }).detach();
}

// A kernel's printf goes through C's buffer, which Node never flushes.
void flush_output(const Napi::CallbackInfo&) { std::fflush(stdout); }

// While muted, what kernels print is thrown away. Otherwise it would repeat for every timing sample.
void mute_output(const Napi::CallbackInfo& call) {
#ifdef _WIN32
  static const int nowhere = open("NUL", O_WRONLY);
#else
  static const int nowhere = open("/dev/null", O_WRONLY);
#endif
  static const int usual = dup(1);
  std::fflush(stdout);
  dup2(call[0].As<Napi::Boolean>() ? nowhere : usual, 1);
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports["exitWithParent"] = Napi::Function::New(env, exit_with_parent);
  exports["flushOutput"] = Napi::Function::New(env, flush_output);
  exports["muteOutput"] = Napi::Function::New(env, mute_output);
  glider::export_devices(env, exports);
  glider::export_cells(env, exports);
  glider::export_nvrtc(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(launcher, initialize)
