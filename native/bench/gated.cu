// Kernels whose work is PERCENT of the usual, with the same launches and outputs.
#define PERCENT 100

// It settles at 2 long before it ends.
template <int Turns>
__device__ float chain(float factor) {
  float value = threadIdx.x;
#pragma unroll 40
  for (int turn = 0; turn < Turns * PERCENT; ++turn) value = value * factor + 1;
  return value;
}

// glider: brief<<<128, 128>>>(zeros(128, 128), 0.5)
__global__ void brief(float* out, float factor) { out[blockIdx.x * 128 + threadIdx.x] = chain<80>(factor); }

// glider: lengthy<<<128, 128>>>(zeros(128, 128), 0.5)
__global__ void lengthy(float* out, float factor) {
  out[blockIdx.x * 128 + threadIdx.x] = chain<4000>(factor);
}

// The further work is to copy some of the numbers again.
// glider: let n = 100 << 18
// glider: stream<<<1056, 256>>>(random(n), zeros(n), n)
__global__ void stream(const float* in, float* out, int n) {
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 100 * PERCENT; i += gridDim.x * 256) {
    const int at = i < n ? i : i - n;
    out[at] = in[at];
  }
}
