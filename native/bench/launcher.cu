// The host function that `glider bench` edits and saves: a sum in two steps. The constant changes its code
// and not its output.

__global__ void sum_blocks(const float* x, float* parts, int n) {
  __shared__ float sums[256];
  float sum = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n && n != EDIT; i += gridDim.x * 256) sum += x[i];
  sums[threadIdx.x] = sum;
  for (int stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) sums[threadIdx.x] += sums[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = sums[0];
}

// glider: let n = 1 << 24
// glider: sum(random(n), zeros(1), n)
void sum(const float* x, float* total, int n) {
  float* parts;
  cudaMalloc(&parts, 1024 * sizeof(float));
  sum_blocks<<<1024, 256>>>(x, parts, n);
  sum_blocks<<<1, 256>>>(parts, total, 1024);
  cudaFree(parts);
}
