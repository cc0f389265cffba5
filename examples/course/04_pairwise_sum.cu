// Lesson 4: threads that work together.
//
// To add up 512 numbers, 256 threads each add a pair. Then 128 add pairs of those sums, and so
// on: nine rounds in place of 511 additions in a row. Each round needs the one before it, so
// the threads must wait for each other at a barrier.
//
// Take away the barrier in the loop, and press "Check".
#include "check.cuh"

constexpr int kCount = 512;

__global__ void sum(const int* numbers, int* total) {
  // Shared memory is small and fast, and all the threads of one block see the same copy.
  __shared__ int partial[kCount];
  int me = threadIdx.x;
  partial[me] = numbers[me];
  __syncthreads();  // No thread goes on until the whole block is here.

  for (int half = kCount / 2; half > 0; half /= 2) {
    if (me < half) partial[me] += partial[me + half];
    __syncthreads();  // Outside the if: idle threads must reach it too.
  }
  if (me == 0) *total = partial[0];
}

int main() {
  int numbers[kCount];
  for (int i = 0; i < kCount; ++i) numbers[i] = i + 1;

  int *device_numbers, *device_total;
  CUDA_CHECK(cudaMalloc(&device_numbers, sizeof numbers));
  CUDA_CHECK(cudaMalloc(&device_total, sizeof(int)));
  CUDA_CHECK(cudaMemcpy(device_numbers, numbers, sizeof numbers, cudaMemcpyHostToDevice));

  // One block, because a barrier cannot wait for another block's threads.
  sum<<<1, kCount>>>(device_numbers, device_total);
  CUDA_CHECK(cudaGetLastError());

  int total;
  CUDA_CHECK(cudaMemcpy(&total, device_total, sizeof(int), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(device_numbers));
  CUDA_CHECK(cudaFree(device_total));

  printf("1 + 2 + ... + %d = %d\n", kCount, total);
  return total != kCount * (kCount + 1) / 2;
}
