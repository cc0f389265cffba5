// Lesson 5: many threads, one value. This program has a bug.
//
// Each of 25,600 threads adds 1 to the same counter. But an addition is three steps: read,
// add, write. Threads that read at the same time all write the same sum, and the rest is lost.
// That is a race. A GPU counts far too few. The emulator, which takes threads in turn, may even
// get it right, and that is what makes races hard to find.
//
// Press "Check", above main. Then mend the kernel with atomicAdd(counter, 1), and check again.
#include "check.cuh"

__global__ void count(int* counter) {
  // Every thread is here at once.
  *counter += 1;
}

int main() {
  const int blocks = 100, threads = 256;
  int* counter;
  CUDA_CHECK(cudaMalloc(&counter, sizeof(int)));
  CUDA_CHECK(cudaMemset(counter, 0, sizeof(int)));

  count<<<blocks, threads>>>(counter);
  CUDA_CHECK(cudaGetLastError());

  int counted;
  CUDA_CHECK(cudaMemcpy(&counted, counter, sizeof(int), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(counter));
  printf("%d threads counted to %d.\n", blocks * threads, counted);
}
