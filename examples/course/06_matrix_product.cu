// Lesson 6: one problem, three ways to share it out.
//
// Element (row, column) of c is the dot product of a row of a and a column of b.
//
// Press "Run Program", and compare the times above the three kernels. They only mean something
// on a GPU, where you can also try n = 1024.
#include <vector>

#include "check.cuh"

constexpr int kTile = 16;

__host__ __device__ float dot(const float* a, const float* b, int row, int column, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  return sum;
}

// A block runs on one multiprocessor, so with a single block all the others stand idle.
__global__ void one_block(const float* a, const float* b, float* c, int n) {
  for (int row = threadIdx.y; row < n; row += blockDim.y)
    for (int column = threadIdx.x; column < n; column += blockDim.x)
      c[row * n + column] = dot(a, b, row, column, n);
}

// A thread for each element. x runs along a row, so that neighbours read neighbouring memory.
__global__ void many_blocks(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) c[row * n + column] = dot(a, b, row, column, n);
}

// The threads of a block need the same rows and columns. So they fetch a tile of each matrix
// into shared memory together, one element each, and every element is then used kTile times.
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[kTile][kTile], b_tile[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * kTile + x;
  int row = blockIdx.y * kTile + y;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    // Threads beyond the edge cannot return early, since the barriers need them. They load zeros.
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();  // The tiles are whole.
    for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // Nobody needs them any more.
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// Compares the device's product with the CPU's, and wipes it for the next kernel.
bool matches(const char* name, float* device_c, const std::vector<float>& expected) {
  std::vector<float> c(expected.size());
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(c.data(), device_c, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemset(device_c, 0, c.size() * sizeof(float)));
  printf("%s: %s the CPU\n", name, c == expected ? "the same as" : "DIFFERS from");
  return c == expected;
}

int main() {
  const int n = 150;  // Not a multiple of the tile, to test the edges.
  const size_t bytes = n * n * sizeof(float);
  std::vector<float> a(n * n), b(n * n), expected(n * n);
  // Small whole numbers add up exactly. With other floats, compare within a tolerance.
  for (int i = 0; i < n * n; ++i) {
    a[i] = i % 7;
    b[i] = i % 11;
  }
  for (int i = 0; i < n * n; ++i) expected[i] = dot(a.data(), b.data(), i / n, i % n, n);

  float *device_a, *device_b, *device_c;
  CUDA_CHECK(cudaMalloc(&device_a, bytes));
  CUDA_CHECK(cudaMalloc(&device_b, bytes));
  CUDA_CHECK(cudaMalloc(&device_c, bytes));
  CUDA_CHECK(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

  const dim3 block(kTile, kTile);
  const dim3 grid((n + kTile - 1) / kTile, (n + kTile - 1) / kTile);
  one_block<<<1, block>>>(device_a, device_b, device_c, n);
  bool right = matches("one block", device_c, expected);
  many_blocks<<<grid, block>>>(device_a, device_b, device_c, n);
  right &= matches("many blocks", device_c, expected);
  tiled<<<grid, block>>>(device_a, device_b, device_c, n);
  right &= matches("tiled", device_c, expected);

  CUDA_CHECK(cudaFree(device_a));
  CUDA_CHECK(cudaFree(device_b));
  CUDA_CHECK(cudaFree(device_c));
  return !right;
}
