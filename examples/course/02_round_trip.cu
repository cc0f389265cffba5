// Lesson 2: the device has its own memory.
//
// A kernel cannot return a value, or read the host's variables. So nearly every program takes
// the same five steps: allocate, copy in, launch, copy out, free.
//
// Try passing &value to the kernel in place of on_device, and press "Check".
#include "check.cuh"

__global__ void double_it(int* value) { *value *= 2; }

int main() {
  int value = 21;

  // The pointer lives on the host, but what it points to does not. Never write *on_device here.
  int* on_device;
  CUDA_CHECK(cudaMalloc(&on_device, sizeof(int)));
  CUDA_CHECK(cudaMemcpy(on_device, &value, sizeof(int), cudaMemcpyHostToDevice));

  double_it<<<1, 1>>>(on_device);
  CUDA_CHECK(cudaGetLastError());

  // A copy waits for the kernels before it.
  CUDA_CHECK(cudaMemcpy(&value, on_device, sizeof(int), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(on_device));

  printf("21 went to the device, and %d came back.\n", value);
}
