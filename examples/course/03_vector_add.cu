// Lesson 3: a thread for each element.
//
// The CPU adds two arrays with a loop. On the GPU the loop is gone: its body is the kernel,
// and each thread works out which element is its own.
//
// Press "Run Program", above main. Then take away "if (i < n)", and press "Check".
#include <vector>

#include "check.cuh"

// This comment tells Glider how to call the kernel by itself, so each save checks and times it.
// glider: let n = 1000000
// glider: add<<<ceil_div(n, 256), 256>>>(random(n), random(n), zeros(n), n) bytes=12 * n
__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];  // The last block has more threads than elements.
}

int main() {
  const int n = 100000;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), c(n);
  for (int i = 0; i < n; ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }

  float *device_a, *device_b, *device_c;
  CUDA_CHECK(cudaMalloc(&device_a, bytes));
  CUDA_CHECK(cudaMalloc(&device_b, bytes));
  CUDA_CHECK(cudaMalloc(&device_c, bytes));
  CUDA_CHECK(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

  // A block has at most 1024 threads, so it takes many blocks. Round their number up.
  const int threads = 256;
  const int blocks = (n + threads - 1) / threads;
  add<<<blocks, threads>>>(device_a, device_b, device_c, n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(c.data(), device_c, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(device_a));
  CUDA_CHECK(cudaFree(device_b));
  CUDA_CHECK(cudaFree(device_c));

  int right = 0;
  for (int i = 0; i < n; ++i) right += c[i] == 3.0f * i;
  printf("%d blocks of %d threads got %d of %d sums right.\n", blocks, threads, right, n);
  return right != n;
}
