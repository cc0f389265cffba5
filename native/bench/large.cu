// A launch that reaches as many megabytes as the program is told, and changes half of them.
#include <cstdlib>

__global__ void count_up(float* in, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    in[i] = i % 1000;
}

__global__ void triple(const float* in, float* out, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    out[i] = 3 * in[i] + 1;
}

int main(int, char** words) {
  const size_t count = std::atof(words[1]) * 1e6 / 2 / sizeof(float);
  float *in, *out;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  count_up<<<1024, 256>>>(in, count);
  triple<<<1024, 256>>>(in, out, count);
  return cudaDeviceSynchronize();
}
