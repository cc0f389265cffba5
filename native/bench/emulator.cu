// Two kernels, and the plain loops that do the same work on as many threads. Built for the emulator, they
// share their flags. Its arguments are "add" or "product", a size, a number of rounds, and "loops" to time
// those too.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

constexpr int kTile = 16;

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

void add_loop(const float* a, const float* b, float* c, int, int first, int last) {
  for (int i = first; i < last; ++i) c[i] = a[i] + b[i];
}

void product_loop(const float* a, const float* b, float* c, int n, int first, int last) {
  for (int row = first; row < last; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
}

template <class Work>
double time_ns(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

int main(int count, char** words) {
  const bool isAdd = words[1] == std::string("add"), withLoops = count > 4;
  const int n = atoi(words[2]), rounds = atoi(words[3]), length = isAdd ? n : n * n;
  int threads = 0;
  cudaDeviceGetAttribute(&threads, cudaDevAttrMultiProcessorCount, 0);
  float *a, *b, *c, *expected;
  for (float** buffer : {&a, &b, &c, &expected}) cudaMallocManaged(buffer, length * sizeof(float));
  // Small whole numbers, so that the sums are exact in any order.
  for (int i = 0; i < length; ++i) a[i] = i % 7, b[i] = i % 5, c[i] = expected[i] = -1;

  for (int round = 0; round < rounds; ++round) {
    printf("kernel %.0f\n", time_ns([&] {
             if (isAdd)
               add<<<n / 256, 256>>>(a, b, c, n);
             else
               product<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(a, b, c, n);
             cudaDeviceSynchronize();
           }));
    if (!withLoops) continue;
    printf("loop %.0f\n", time_ns([&] {
             std::vector<std::thread> team;
             for (long part = 0; part < threads; ++part)
               team.emplace_back(isAdd ? add_loop : product_loop, a, b, expected, n, n * part / threads,
                                 n * (part + 1) / threads);
             for (std::thread& member : team) member.join();
           }));
  }
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("threads %d\npeak %ld\n", threads, usage.ru_maxrss);
  const bool isRight = !withLoops || std::equal(c, c + length, expected);
  for (float* buffer : {a, b, c, expected}) cudaFree(buffer);
  return isRight ? 0 : 1;
}
