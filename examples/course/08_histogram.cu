// Lesson 8: atomics, and what they cost.
//
// A histogram counts how often each byte occurs. The first kernel has the race of lesson 5, the
// second is right, and the third is right and, on a GPU, much faster.
//
// Press "Run Program" for the times, and "Check" for the race. On the emulator the race may go
// unpunished, and the times say nothing about a GPU's.
#include <vector>

#include "check.cuh"

constexpr int kBins = 256;

// Each kernel has a grid-stride loop: a thread takes every (blocks x threads)th byte, so any
// grid covers any amount of data.
__global__ void racing(const unsigned char* data, int n, unsigned* bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) bins[data[i]]++;
}

// An atomic reads, adds and writes as one step. But threads that want the same bin must queue.
__global__ void global_atomics(const unsigned char* data, int n, unsigned* bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[data[i]], 1);
}

// Each block counts in bins of its own, where the queues are short, and hands them in once.
__global__ void shared_atomics(const unsigned char* data, int n, unsigned* bins) {
  __shared__ unsigned own[kBins];  // Shared memory does not start as zero.
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[data[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}

using Kernel = void (*)(const unsigned char*, int, unsigned*);

// A launch returns before its kernel has run, so the host's clock cannot time it. An event is a
// mark in the device's queue of work, and the device notes the time as it passes.
float milliseconds_of(Kernel kernel, const unsigned char* data, int n, unsigned* bins) {
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  for (int round = 0; round < 2; ++round) {  // The first launch also loads the kernel.
    CUDA_CHECK(cudaMemset(bins, 0, kBins * sizeof(unsigned)));
    CUDA_CHECK(cudaEventRecord(start));
    kernel<<<128, 256>>>(data, n, bins);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventRecord(stop));
  }
  CUDA_CHECK(cudaEventSynchronize(stop));
  float milliseconds;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return milliseconds;
}

int main() {
  const int n = 1 << 20;
  std::vector<unsigned char> data(n);
  std::vector<unsigned> expected(kBins), bins(kBins);
  for (unsigned char& byte : data) expected[byte = rand() % kBins]++;

  unsigned char* device_data;
  unsigned* device_bins;
  CUDA_CHECK(cudaMalloc(&device_data, n));
  CUDA_CHECK(cudaMalloc(&device_bins, kBins * sizeof(unsigned)));
  CUDA_CHECK(cudaMemcpy(device_data, data.data(), n, cudaMemcpyHostToDevice));

  cudaDeviceProp device;
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  const Kernel kernels[] = {racing, global_atomics, shared_atomics};
  const char* names[] = {"racing", "global atomics", "shared atomics"};
  for (int k = 0; k < 3; ++k) {
    float milliseconds = milliseconds_of(kernels[k], device_data, n, device_bins);
    CUDA_CHECK(cudaMemcpy(bins.data(), device_bins, kBins * sizeof(unsigned), cudaMemcpyDeviceToHost));
    unsigned counted = 0;
    for (unsigned count : bins) counted += count;
    printf("%-15s %s, %7u of %d counted, %7.3f ms on %s\n", names[k], bins == expected ? "right" : "WRONG",
           counted, n, milliseconds, device.name);
  }
  CUDA_CHECK(cudaFree(device_data));
  CUDA_CHECK(cudaFree(device_bins));
}
