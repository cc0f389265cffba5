// Appended to the Life example: the least that a program needs to step a board of the size that Glider times.
int main() {
  const int size = 4096;
  char *boards[2], first;
  for (char*& board : boards) {
    cudaMalloc(&board, size * size);
    cudaMemset(board, 0, size * size);
  }
  life<<<dim3(size / 32, size / 32), dim3(32, 32)>>>(boards[0], boards[1], size);
  if (cudaMemcpy(&first, boards[1], 1, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("%d\n", first);
}
