// The two steppers that go cell by cell.
#include <algorithm>
#include <vector>

#include "host.h"
#include "team.h"

namespace life {
namespace {

// Calls step(from, to, world, first, end) on bands of rows, for each generation.
template <class Unit, class Step>
void step_bands(Stepping<Unit>& stepping, Step step) {
  const World& world = stepping.world;
  const double cells = double(world.width) * world.height;
  const double work =
      std::min({cells / 4096, cells * stepping.generations / (1 << 20), double(world.height)});
  const int bands = threads_for(work, 1, stepping.threads);
  Unit* const boards[] = {stepping.board, stepping.spare};
  run_rounds(bands, stepping.generations, bands, 1, [&](u64 generation, u64 band, u64) {
    step(boards[generation % 2], boards[1 - generation % 2], world, part_start(world.height, band, bands),
         part_start(world.height, band + 1, bands));
  });
  if (stepping.generations % 2 == 1) std::swap(stepping.board, stepping.spare);
}

bool is_frozen(const World& world, int x, int y) {
  return world.edges == kFrozen && (x == 0 || y == 0 || x == world.width - 1 || y == world.height - 1);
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

void reference_band(const unsigned* board, unsigned* next, const World world, int first, int end) {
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
      const unsigned lives =
          is_frozen(world, x, y) ? alive : (alive ? world.survival : world.birth) >> neighbours & 1;
      out[x / 32] |= lives << x % 32;
    }
  }
}

void byte_band(const unsigned char* board, unsigned char* next, const World world, int first, int end) {
  const int width = world.width, height = world.height;
  const bool torus = world.edges == kTorus;
  const std::vector<unsigned char> dead(torus ? 0 : width);
  const auto row = [&](int y) {
    return torus || (y >= 0 && y < height) ? board + u64((y + height) % height) * width : dead.data();
  };
  const unsigned outcomes = world.birth | world.survival << 9;
  for (int y = first; y < end; ++y) {
    const unsigned char *above = row(y - 1), *here = row(y), *below = row(y + 1);
    const auto column = [&](int x) { return above[x] + here[x] + below[x]; };
    unsigned char* out = next + u64(y) * width;
    for (int x = 0; x < width; ++x) {
      const int left = x > 0 ? column(x - 1) : torus ? column(width - 1) : 0;
      const int right = x < width - 1 ? column(x + 1) : torus ? column(0) : 0;
      out[x] = is_frozen(world, x, y) ? here[x]
                                      : outcomes >> (9 * here[x] + left + above[x] + below[x] + right) & 1;
    }
  }
}

}  // namespace

void step_reference(Stepping<unsigned>& stepping) { step_bands(stepping, reference_band); }

void step_bytes(Stepping<unsigned char>& stepping) { step_bands(stepping, byte_band); }

}  // namespace life
