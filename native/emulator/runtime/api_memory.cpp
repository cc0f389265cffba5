// The runtime API's allocations and copies.
#include <cstring>

#include "errors.h"
#include "memory.h"
#include "site.h"
#include "trace.h"

using namespace glider_emu;

namespace {

cudaError_t allocate_for(const char* call, const void* site, void** memory, size_t bytes) {
  if (sticky_error() != cudaSuccess) return sticky_error();
  if (!memory)
    return fail_call(call, cudaErrorInvalidValue, site, "Pass the address of your pointer, as in &p.");
  *memory = bytes == 0 ? nullptr : glider_emu_allocate(bytes, (std::string("a buffer from ") + call).c_str());
  if (*memory || bytes == 0) return cudaSuccess;
  return fail_call(call, cudaErrorMemoryAllocation, site,
                   "It asked for " + std::to_string(bytes) + " bytes.");
}

cudaError_t free_for(const char* call, const void* site, void* memory) {
  if (sticky_error() != cudaSuccess) return sticky_error();
  if (!memory || release(memory)) return cudaSuccess;
  return fail_call(call, cudaErrorInvalidValue, site,
                   "CUDA did not allocate this pointer, or it was already freed.");
}

// Why `bytes` at `address` cannot be one end of a copy, or nothing if they can.
std::string range_problem(const char* role, const void* address, size_t bytes, bool mustBeDevice) {
  const std::optional<size_t> room = bytes_from(address);
  if (!address) return std::string("The ") + role + " is a null pointer.";
  if (!room) return mustBeDevice ? std::string("The ") + role + " is not device memory." : "";
  if (bytes <= *room) return "";
  return "It covers " + std::to_string(bytes) + " bytes, but the " + role + " has " + std::to_string(*room) +
         ".";
}

cudaError_t move_bytes(void* to, const void* from, size_t bytes, bool toDevice, bool fromDevice) {
  const uint64_t startNs = now_ns();
  std::memmove(to, from, bytes);
  trace_copy(fromDevice, toDevice, bytes, startNs, now_ns());
  return cudaSuccess;
}

cudaError_t copy_for(const char* call, const void* site, void* to, const void* from, size_t bytes,
                     cudaMemcpyKind kind) {
  if (sticky_error() != cudaSuccess || bytes == 0) return sticky_error();
  const bool both = kind == cudaMemcpyDeviceToDevice;
  std::string problem = range_problem("destination", to, bytes, both || kind == cudaMemcpyHostToDevice);
  if (problem.empty()) problem = range_problem("source", from, bytes, both || kind == cudaMemcpyDeviceToHost);
  if (!problem.empty()) return fail_call(call, cudaErrorInvalidValue, site, problem);
  return move_bytes(to, from, bytes, kind != cudaMemcpyDeviceToHost && bytes_from(to),
                    kind != cudaMemcpyHostToDevice && bytes_from(from));
}

}  // namespace

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return allocate_for(__func__, GLIDER_CALL_SITE, memory, bytes);
}
cudaError_t cudaMallocManaged(void** memory, size_t bytes, unsigned) {
  return allocate_for(__func__, GLIDER_CALL_SITE, memory, bytes);
}
cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return allocate_for(__func__, GLIDER_CALL_SITE, memory, bytes);
}
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) {
  return allocate_for(__func__, GLIDER_CALL_SITE, memory, bytes);
}
cudaError_t cudaFree(void* memory) { return free_for(__func__, GLIDER_CALL_SITE, memory); }
cudaError_t cudaFreeHost(void* memory) { return free_for(__func__, GLIDER_CALL_SITE, memory); }

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_for(__func__, GLIDER_CALL_SITE, to, from, bytes, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t) {
  return copy_for(__func__, GLIDER_CALL_SITE, to, from, bytes, kind);
}

cudaError_t cudaMemset(void* memory, int value, size_t bytes) {
  if (sticky_error() != cudaSuccess || bytes == 0) return sticky_error();
  const std::string problem = range_problem("destination", memory, bytes, true);
  if (!problem.empty()) return fail_call(__func__, cudaErrorInvalidValue, GLIDER_CALL_SITE, problem);
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

cudaError_t glider_emu_copy_symbol(bool toSymbol, void* symbol, size_t symbolBytes, size_t offset,
                                   void* other, size_t bytes) {
  if (sticky_error() != cudaSuccess) return sticky_error();
  if (offset > symbolBytes || bytes > symbolBytes - offset) {
    return fail_call(toSymbol ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol", cudaErrorInvalidValue,
                     GLIDER_CALL_SITE,
                     "It ends at byte " + std::to_string(offset + bytes) + ", but the symbol has " +
                         std::to_string(symbolBytes) + ".");
  }
  void* part = static_cast<char*>(symbol) + offset;
  return toSymbol ? move_bytes(part, other, bytes, true, false) : move_bytes(other, part, bytes, false, true);
}
