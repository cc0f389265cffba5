// Appended to launcher.cu: the least that a program needs to call it on as many numbers.
#include <stdio.h>

int main(int count, char**) {
  const int n = 1 << 24;
  float *x, *total, result;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&total, sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  // Once for each word of the command.
  for (int turn = 0; turn < count; ++turn) sum(x, total, n);
  if (cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("%g\n", result);
}
