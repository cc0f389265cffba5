// Lesson 1: where code runs.
//
// A CUDA program runs in two places: on the host (the CPU) and on the device (the GPU).
// A qualifier before a function says where it runs, and who may call it.
//
// Press "Run Program", above main. Then try 3 blocks of 5 threads, and save.
#include "check.cuh"

// __host__ __device__: compiled twice, so that both sides may call it.
__host__ __device__ int square(int x) { return x * x; }

// __device__: runs on the device, and only device code may call it.
__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// __global__: a kernel. The host launches it, and each of many threads runs it once.
__global__ void hello() {
  int me = thread_number();
  printf("Hello from thread %d of block %d. I am number %d, and my square is %d.\n", threadIdx.x, blockIdx.x,
         me, square(me));
}

// No qualifier means __host__. Try calling thread_number() here.
int main() {
  printf("Hello from the host. The square of 12 is %d.\n", square(12));

  hello<<<2, 4>>>();  // 2 blocks of 4 threads. Blocks may run in any order.
  CUDA_CHECK(cudaGetLastError());

  // A launch returns at once. Without this wait, the program could end before the kernel prints.
  CUDA_CHECK(cudaDeviceSynchronize());
}
