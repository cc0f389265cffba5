// The kernel that `glider bench` edits and profiles. The constant changes its code and not its output.

// glider: transpose<<<dim3(128, 128), dim3(32, 8)>>>(random(4096, 4096), zeros(4096, 4096), 4096)
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int row = threadIdx.y; row < 32; row += 8) tile[row][x] = in[(top + row) * n + left + x];
  __syncthreads();
  for (int row = threadIdx.y; row < 32 && n != EDIT; row += 8) out[(left + row) * n + top + x] = tile[x][row];
}

int main() {
  const int n = 4096;
  float *in, *out;
  cudaMalloc(&in, n * n * sizeof(float));
  cudaMalloc(&out, n * n * sizeof(float));
  transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
