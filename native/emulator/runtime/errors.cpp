#include "errors.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "host_call.h"
#include "observer.h"
#include "trace.h"

namespace glider_emu {
namespace {

std::atomic<cudaError_t> sticky{cudaSuccess};
thread_local cudaError_t last = cudaSuccess;

}  // namespace

cudaError_t sticky_error() { return sticky; }
void set_sticky_error(cudaError_t error) { sticky = error; }
void set_last_error(cudaError_t error) { last = error; }

cudaError_t fail_call(const char* call, cudaError_t error, const void* site, const std::string& detail) {
  last = error;
  if (observer) observer->failed();
  trace_failed_call(call, error, detail, site);
  leave_host_call({"cuda", call + (" failed. " + detail), site});
  return error;
}

void refuse_call(const char* feature, const void* site) {
  leave_host_call(refusal_of(feature, site));
  trace_fault({"", "", 0}, refusal_of(feature, site), nullptr);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace glider_emu

using namespace glider_emu;

cudaError_t cudaPeekAtLastError() { return sticky != cudaSuccess ? sticky.load() : last; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last = cudaSuccess;
  return error;
}

#define GLIDER_NAME(name, code, text) \
  if (error == name) return #name;
#define GLIDER_TEXT(name, code, text) \
  if (error == name) return text;

const char* cudaGetErrorName(cudaError_t error) {
  GLIDER_EMU_ERRORS(GLIDER_NAME)
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  GLIDER_EMU_ERRORS(GLIDER_TEXT)
  return "unrecognized error code";
}
