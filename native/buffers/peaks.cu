// The most that a GPU can copy and compute. A kernel's rates are given as shares of these.

// glider: let n = 1 << 24
// glider: copy<<<n / 256, 256>>>(random(n), zeros(n)) bytes=2 * n * sizeof(float4)
__global__ void copy(const float4* from, float4* to) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  to[at] = from[at];
}

constexpr int kChains = 8;

// Chains that do not wait for each other keep the pipelines full.
// glider: let threads = 1 << 20
// glider: multiply_add<float, 2048><<<threads / 256, 256>>>(zeros(1), 0.5) flops=2 * kChains * 2048 * threads
// glider: multiply_add<double, 512><<<threads / 256, 256>>>(zeros(1), 0.5) flops=2 * kChains * 512 * threads
template <class T, int Turns>
__global__ void multiply_add(T* out, T factor) {
  T chains[kChains];
  for (int chain = 0; chain < kChains; ++chain) chains[chain] = threadIdx.x + chain;
#pragma unroll 64
  for (int turn = 0; turn < Turns; ++turn)
    for (T& chain : chains) chain = chain * factor + 1;
  T sum = 0;
  for (const T chain : chains) sum += chain;
  if (sum < 0) *out = sum;
}
