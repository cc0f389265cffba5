// The kernel that `glider bench` edits and saves. The constant changes its code and not its output.

// glider: let n = 1 << 24
// glider: add<<<ceil_div(n, 256), 256>>>(random(n), random(n), zeros(n), n) bytes=12 * n
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && n != EDIT) c[i] = a[i] + b[i];
}
