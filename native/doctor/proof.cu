// The kernel that `glider doctor` builds and launches on each device.

// glider: prove<<<4, 64>>>(counting(256), zeros(1))
__global__ void prove(const int* values, int* total) {
  atomicAdd(total, values[blockIdx.x * blockDim.x + threadIdx.x]);
}
