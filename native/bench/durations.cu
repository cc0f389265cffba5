// Kernels from about 2 µs to 100 ms, launched by directives and by `main` alike.
#include <initializer_list>

// glider: chain<400><<<128, 128>>>(zeros(1), 0.5)
// glider: chain<4000><<<128, 128>>>(zeros(1), 0.5)
// glider: chain<40000><<<128, 128>>>(zeros(1), 0.5)
// glider: chain<400000><<<128, 128>>>(zeros(1), 0.5)
// glider: chain<4000000><<<128, 128>>>(zeros(1), 0.5)
// glider: chain<45000000><<<128, 128>>>(zeros(1), 0.5)
template <int Turns>
__global__ void chain(float* out, float factor) {
  float value = threadIdx.x;
#pragma unroll 50
  for (int turn = 0; turn < Turns; ++turn) value = value * factor + 1;
  if (value < 0) *out = value;
}

constexpr int kElements = 1 << 24;

// glider: add<<<kElements / 256, 256>>>(zeros(kElements), zeros(kElements), zeros(kElements))
__global__ void add(const float* a, const float* b, float* c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = a[i] + b[i];
}

int main() {
  float* buffers[3];
  for (float*& buffer : buffers) {
    cudaMalloc(&buffer, kElements * sizeof(float));
    cudaMemset(buffer, 0, kElements * sizeof(float));
  }
  for (const auto kernel :
       {chain<400>, chain<4000>, chain<40000>, chain<400000>, chain<4000000>, chain<45000000>})
    for (int turn = 0; turn < 5; ++turn) kernel<<<128, 128>>>(buffers[0], 0.5f);
  for (int turn = 0; turn < 5; ++turn) add<<<kElements / 256, 256>>>(buffers[0], buffers[1], buffers[2]);
  return cudaDeviceSynchronize();
}
