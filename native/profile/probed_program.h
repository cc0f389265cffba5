// Compiled ahead of each file of a program or a library that gets probes. It writes their counts to the trace
// when the process ends, and before the program resets its device. extension/core/protocol/counts.ts reads
// that.
#pragma once

#include <stdio.h>
#include <stdlib.h>

static __device__ unsigned long long glider_probe_data[GLIDER_PROBE_BYTES / 8];

// extension/core/backends/cuda/probed-build.ts defines these, with the probed code.
extern "C" const char glider_probe_table[];
extern "C" const unsigned glider_probe_used_bytes;

namespace glider_probes {

// One for each file.
struct Writer {
  void (*write)();
  Writer* next;
};

inline Writer*& first_writer() {
  static Writer* first;
  return first;
}

static void write_counts() {
  const char* path = getenv("GLIDER_TRACE");
  unsigned char* counts = static_cast<unsigned char*>(malloc(glider_probe_used_bytes + 1));
  const bool isRead = cudaDeviceSynchronize() == cudaSuccess &&
                      cudaMemcpyFromSymbol(counts, glider_probe_data, glider_probe_used_bytes) == cudaSuccess;
  if (FILE* trace = isRead && path ? fopen(path, "a") : NULL) {
    fprintf(trace, "{\"type\":\"probed\",\"table\":%s,\"records\":\"", glider_probe_table);
    for (unsigned at = 0; at < glider_probe_used_bytes; ++at) fprintf(trace, "%02x", counts[at]);
    fputs("\"}\n", trace);
    fclose(trace);
  }
  free(counts);
}

static bool enlist() {
  static Writer own = {write_counts, first_writer()};
  first_writer() = &own;
  // CUDA starts now, so that it ends after the counts have been read.
  int devices;
  cudaGetDeviceCount(&devices);
  return atexit(write_counts) == 0;
}

static const bool is_enlisted = enlist();

}  // namespace glider_probes

extern "C" cudaError_t __real_cudaDeviceReset();
extern "C" __attribute__((weak)) cudaError_t __wrap_cudaDeviceReset() {
  for (glider_probes::Writer* one = glider_probes::first_writer(); one; one = one->next) one->write();
  return __real_cudaDeviceReset();
}
