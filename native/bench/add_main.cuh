// Appended to add.cu: the least that a program needs to launch it on as many numbers.
#include <stdio.h>

int main() {
  const int n = 1 << 24;
  float *buffers[3], last;
  for (float*& buffer : buffers) {
    cudaMalloc(&buffer, n * sizeof(float));
    cudaMemset(buffer, 0, n * sizeof(float));
  }
  add<<<n / 256, 256>>>(buffers[0], buffers[1], buffers[2], n);
  if (cudaMemcpy(&last, buffers[2] + n - 1, sizeof last, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("%g\n", last);
}
