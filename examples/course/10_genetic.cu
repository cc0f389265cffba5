// Lesson 10: a whole algorithm on the device.
//
// A genetic algorithm breeds random strings until one spells a sentence. Each thread looks after
// one string, and a generation is three kernels. The end of a kernel is the barrier between
// them. The population never leaves the device: only the best score comes back.
//
// Press "Run Program", then its result above main for a timeline. Try other mutation rates.
#include <utility>

#include "check.cuh"

constexpr int kThreads = 128, kBlocks = 8, kPopulation = kThreads * kBlocks;
constexpr int kLength = 31, kMutationOdds = 50;

__constant__ char target[kLength + 1] = "Many small threads write a line";

struct Creature {
  char genes[kLength + 1];
};

// Threads cannot share a generator, since that would be a race. Each keeps a state of its own.
__device__ unsigned random_below(unsigned limit, unsigned long long& state) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return unsigned(state >> 33) % limit;
}

__device__ char random_gene(unsigned long long& state) { return ' ' + random_below(95, state); }

__global__ void populate(Creature* creatures, unsigned long long* states) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  states[me] = (me + 1) * 0x9E3779B97F4A7C15ull;  // Seeds that are far apart.
  for (int i = 0; i < kLength; ++i) creatures[me].genes[i] = random_gene(states[me]);
  creatures[me].genes[kLength] = '\0';
}

__global__ void evaluate(const Creature* creatures, int* scores, int* best) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  int score = 0;
  for (int i = 0; i < kLength; ++i) score += creatures[me].genes[i] == target[i];
  scores[me] = score;
  // One number holds both the score and whose it is, so one atomic finds the winner.
  atomicMax(best, score * kPopulation + me);
}

// A tournament: of two creatures picked at random, the fitter becomes a parent.
__device__ int pick_parent(const int* scores, unsigned long long& state) {
  int one = random_below(kPopulation, state);
  int other = random_below(kPopulation, state);
  return scores[one] > scores[other] ? one : other;
}

// Children go into a second array, because other threads are still reading the parents.
__global__ void cross_over(const Creature* parents, const int* scores, Creature* children,
                           unsigned long long* states) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  int mother = pick_parent(scores, states[me]);
  int father = pick_parent(scores, states[me]);
  int cut = random_below(kLength, states[me]);
  for (int i = 0; i <= kLength; ++i) children[me].genes[i] = parents[i < cut ? mother : father].genes[i];
}

__global__ void mutate(Creature* creatures, unsigned long long* states) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < kLength; ++i)
    if (random_below(kMutationOdds, states[me]) == 0) creatures[me].genes[i] = random_gene(states[me]);
}

int main() {
  Creature *creatures, *children;
  unsigned long long* states;
  int *scores, *device_best;
  CUDA_CHECK(cudaMalloc(&creatures, kPopulation * sizeof(Creature)));
  CUDA_CHECK(cudaMalloc(&children, kPopulation * sizeof(Creature)));
  CUDA_CHECK(cudaMalloc(&states, kPopulation * sizeof(unsigned long long)));
  CUDA_CHECK(cudaMalloc(&scores, kPopulation * sizeof(int)));
  CUDA_CHECK(cudaMalloc(&device_best, sizeof(int)));
  populate<<<kBlocks, kThreads>>>(creatures, states);

  int record = 0;
  for (int generation = 0; generation < 1000 && record < kLength; ++generation) {
    int best;
    CUDA_CHECK(cudaMemset(device_best, 0, sizeof(int)));
    evaluate<<<kBlocks, kThreads>>>(creatures, scores, device_best);
    CUDA_CHECK(cudaMemcpy(&best, device_best, sizeof(int), cudaMemcpyDeviceToHost));
    if (best / kPopulation > record) {
      record = best / kPopulation;
      Creature winner;
      CUDA_CHECK(cudaMemcpy(&winner, creatures + best % kPopulation, sizeof winner, cudaMemcpyDeviceToHost));
      printf("generation %3d: %s\n", generation, winner.genes);
    }
    cross_over<<<kBlocks, kThreads>>>(creatures, scores, children, states);
    mutate<<<kBlocks, kThreads>>>(children, states);
    CUDA_CHECK(cudaGetLastError());
    std::swap(creatures, children);
  }

  CUDA_CHECK(cudaFree(creatures));
  CUDA_CHECK(cudaFree(children));
  CUDA_CHECK(cudaFree(states));
  CUDA_CHECK(cudaFree(scores));
  CUDA_CHECK(cudaFree(device_best));
  return record != kLength;
}
