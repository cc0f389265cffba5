// Lesson 7: the right memory for each job.
//
// A convolution replaces each pixel with a weighted sum of those around it. All threads read
// the same few weights, which suits constant memory. Neighbours read mostly the same pixels,
// which suits shared memory.
//
// Try leaving out the halo: let the loop below stop at kTile * kTile, and press "Check".
#include <vector>

#include "check.cuh"

constexpr int kRadius = 2, kSpan = 2 * kRadius + 1;
constexpr int kTile = 16, kPadded = kTile + 2 * kRadius;

// The host writes it and kernels only read it. One read serves a whole warp of 32 threads.
__constant__ float weights[kSpan][kSpan];

// Beyond its edge, the image is black.
__host__ __device__ float pixel(const float* image, int x, int y, int width, int height) {
  return x >= 0 && x < width && y >= 0 && y < height ? image[y * width + x] : 0;
}

__global__ void blur(const float* image, float* blurred, int width, int height) {
  // The block's own pixels, and a halo of kRadius around them. That is more pixels than there
  // are threads, so some threads load two.
  __shared__ float tile[kPadded][kPadded];
  int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  for (int i = threadIdx.y * kTile + threadIdx.x; i < kPadded * kPadded; i += kTile * kTile) {
    int x = i % kPadded, y = i / kPadded;
    tile[y][x] = pixel(image, left + x - kRadius, top + y - kRadius, width, height);
  }
  __syncthreads();

  float sum = 0;
  for (int dy = 0; dy < kSpan; ++dy)
    for (int dx = 0; dx < kSpan; ++dx) sum += weights[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
  int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x < width && y < height) blurred[y * width + x] = sum;
}

int main() {
  const int width = 200, height = 120;
  const size_t bytes = width * height * sizeof(float);
  std::vector<float> image(width * height), blurred(width * height);
  for (int i = 0; i < width * height; ++i) image[i] = i * 37 % 256;

  // A bell curve. Its weights are 256ths, so every sum is exact.
  const float bell[kSpan] = {1, 4, 6, 4, 1};
  float host_weights[kSpan][kSpan];
  for (int y = 0; y < kSpan; ++y)
    for (int x = 0; x < kSpan; ++x) host_weights[y][x] = bell[y] * bell[x] / 256;
  CUDA_CHECK(cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights));

  float *device_image, *device_blurred;
  CUDA_CHECK(cudaMalloc(&device_image, bytes));
  CUDA_CHECK(cudaMalloc(&device_blurred, bytes));
  CUDA_CHECK(cudaMemcpy(device_image, image.data(), bytes, cudaMemcpyHostToDevice));
  const dim3 grid((width + kTile - 1) / kTile, (height + kTile - 1) / kTile);
  blur<<<grid, dim3(kTile, kTile)>>>(device_image, device_blurred, width, height);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(blurred.data(), device_blurred, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(device_image));
  CUDA_CHECK(cudaFree(device_blurred));

  int right = 0;
  for (int i = 0; i < width * height; ++i) {
    float expected = 0;
    for (int dy = 0; dy < kSpan; ++dy)
      for (int dx = 0; dx < kSpan; ++dx)
        expected += host_weights[dy][dx] *
                    pixel(image.data(), i % width + dx - kRadius, i / width + dy - kRadius, width, height);
    right += blurred[i] == expected;
  }
  printf("%d of %d pixels are the same as the CPU's.\n", right, width * height);
  return right != width * height;
}
