// Lesson 9: texture reads.
//
// A texture is an image that the GPU's graphics hardware reads for you. It takes coordinates
// between pixels and blends the nearest four, and it deals with those beyond the edge. Here it
// enlarges a 2 x 2 image to 8 x 8.
//
// Try cudaFilterModePoint, and cudaAddressModeWrap.
#include "check.cuh"

constexpr int kSide = 8;

__global__ void enlarge(cudaTextureObject_t image, float* large) {
  // The coordinates run from 0 to 1, and a pixel's value lies at its centre.
  float u = (threadIdx.x + 0.5f) / kSide, v = (threadIdx.y + 0.5f) / kSide;
  large[threadIdx.y * kSide + threadIdx.x] = tex2D<float>(image, u, v);
}

int main() {
  const float small[2][2] = {{0, 8}, {80, 88}};

  // A CUDA array keeps pixels that are close in the image close in memory, along both axes.
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  CUDA_CHECK(cudaMallocArray(&array, &format, 2, 2));
  CUDA_CHECK(
      cudaMemcpy2DToArray(array, 0, 0, small, sizeof small[0], sizeof small[0], 2, cudaMemcpyHostToDevice));

  // A texture object says what to read, and how.
  cudaResourceDesc what = {};
  what.resType = cudaResourceTypeArray;
  what.res.array.array = array;
  cudaTextureDesc how = {};
  how.normalizedCoords = 1;
  how.filterMode = cudaFilterModeLinear;
  how.addressMode[0] = how.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t image;
  CUDA_CHECK(cudaCreateTextureObject(&image, &what, &how, nullptr));

  float large[kSide][kSide], *device_large;
  CUDA_CHECK(cudaMalloc(&device_large, sizeof large));
  enlarge<<<1, dim3(kSide, kSide)>>>(image, device_large);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(large, device_large, sizeof large, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaDestroyTextureObject(image));
  CUDA_CHECK(cudaFreeArray(array));
  CUDA_CHECK(cudaFree(device_large));

  for (const auto& row : large) {
    for (float value : row) printf("%4g", value);
    printf("\n");
  }
}
