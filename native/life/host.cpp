#include "host.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace life {
namespace {

// Calls work(first, end) on bands of rows, in parallel if the board is large enough to gain by it.
template <class Work>
void for_bands(const World& world, Work work) {
  constexpr u64 kCellsPerBand = 1 << 20;
  const u64 cores = std::max(1u, std::thread::hardware_concurrency());
  const u64 bands = std::clamp<u64>(u64(world.width) * world.height / kCellsPerBand, 1, cores);
  const auto edge = [&](u64 band) { return static_cast<int>(world.height * band / bands); };
  std::vector<std::thread> threads;
  for (u64 band = 1; band < bands; ++band) threads.emplace_back(work, edge(band), edge(band + 1));
  work(0, edge(1));
  for (std::thread& thread : threads) thread.join();
}

// Row `y` as one byte a cell, with the cell beyond each end. `y` may be one row off the board.
void unpack_row(const unsigned* board, const World& world, int y, std::vector<unsigned char>& cells) {
  const bool torus = world.edges == kTorus;
  if (!torus && (y < 0 || y >= world.height)) return std::fill(cells.begin(), cells.end(), 0);
  const int width = world.width;
  const unsigned* row = board + u64((y + world.height) % world.height) * words_per_row(width);
  for (int x = 0; x < width; ++x) cells[x + 1] = row[x / 32] >> x % 32 & 1;
  cells[0] = torus ? cells[width] : 0;
  cells[width + 1] = torus ? cells[1] : 0;
}

}  // namespace

void step_reference(const unsigned* board, unsigned* next, const World& world) {
  for_bands(world, [=](int first, int end) {
    std::vector<unsigned char> above(world.width + 2), here(above), below(above);
    unpack_row(board, world, first - 1, here);
    unpack_row(board, world, first, below);
    for (int y = first; y < end; ++y) {
      above.swap(here);
      here.swap(below);
      unpack_row(board, world, y + 1, below);
      unsigned* out = next + u64(y) * words_per_row(world.width);
      std::fill_n(out, words_per_row(world.width), 0);
      for (int x = 0; x < world.width; ++x) {
        const int neighbours = above[x] + above[x + 1] + above[x + 2] + here[x] + here[x + 2] + below[x] +
                               below[x + 1] + below[x + 2];
        const unsigned alive = here[x + 1];
        const bool frozen =
            world.edges == kFrozen && (x == 0 || y == 0 || x == world.width - 1 || y == world.height - 1);
        const unsigned lives = frozen ? alive : (alive ? world.survival : world.birth) >> neighbours & 1;
        out[x / 32] |= lives << x % 32;
      }
    }
  });
}

void step_sliced(const unsigned* board, unsigned* next, const World& world) {
  for_bands(world, [=](int first, int end) {
    const int columns = words_per_row(world.width);
    for (int y = first; y < end; ++y) {
      for (int word = 0; word < columns; ++word)
        next[u64(y) * columns + word] = next_word(board, world, word, y);
    }
  });
}

}  // namespace life
