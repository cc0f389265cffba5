// Kernels whose work is PERCENT of the usual: short and long arithmetic, and a stream through memory.

// glider: chain<8><<<SIZE / 8, 128>>>(zeros(1), 0.5)
// glider: chain<400><<<SIZE / 8, 128>>>(zeros(1), 0.5)
template <int Hundreds>
__global__ void chain(float* out, float factor) {
  float value = threadIdx.x;
#pragma unroll 40
  for (int turn = 0; turn < Hundreds * PERCENT * (SIZE > 8 ? 10 : 1); ++turn) value = value * factor + 1;
  if (value < 0) *out = value;
}

// glider: let n = SIZE * 105 * 256
// glider: scale<<<SIZE * PERCENT, 256>>>(random(n), zeros(n))
__global__ void scale(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * in[i];
}
