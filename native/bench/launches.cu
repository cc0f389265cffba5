// As many launches as its argument says.
#include <stdlib.h>

__global__ void tick() {}

int main(int, char** words) {
  for (int left = atoi(words[1]); left > 0; --left) tick<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
