// The built-in CPU engine. A thread copies a tile of the board with a halo, steps it many generations in its
// own cache, and copies it back. Only the copying knows where the board ends or wraps.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "host.h"
#include "team.h"
#include "vectors.h"

namespace life {
namespace {

// Two copies of the largest tile take 640 KiB. The halo is a word at each side, and a row a generation.
constexpr int kMostTileWords = 126, kMostTileRows = 256, kLeastTileRows = 32, kMostGenerations = 24;

struct Path {
  const char* name;
  StepRows stepRows;
};

std::vector<Path> usable_paths() {
  std::vector<Path> paths;
#ifdef __x86_64__
  if (kAvx512Rows && __builtin_cpu_supports("avx512f")) paths.push_back({"avx512", kAvx512Rows});
  if (kAvx2Rows && __builtin_cpu_supports("avx2")) paths.push_back({"avx2", kAvx2Rows});
#endif
  paths.push_back({"portable", kPortableRows});
  return paths;
}

int divide_up(int64_t length, int64_t part) { return static_cast<int>((length + part - 1) / part); }

int64_t wrap(int64_t at, int64_t length) {
  return at >= 0 && at < length ? at : (at % length + length) % length;
}

// The 64 cells of a row from `left` on, round a torus or with dead ones beyond the edge.
u64 cells_from(const unsigned* row, const World& world, int64_t left) {
  if (world.edges != kTorus && left < 0) return 0;
  u64 cells = 0;
  int x = static_cast<int>(world.edges == kTorus ? wrap(left, world.width)
                                                 : std::min<int64_t>(left, world.width));
  if (world.edges == kTorus && world.width < 32) {
    cells = (row[0] >> x | row[0] << (world.width - x)) & cells_mask(world.width, 0);
    for (int filled = world.width; filled < 64; filled *= 2) cells |= cells << filled;
    return cells;
  }
  for (int filled = 0; filled < 64 && x < world.width;) {
    cells |= u64(row[x / 32] >> x % 32) << filled;
    const int count = std::min(32 - x % 32, world.width - x);
    filled += count;
    x = x + count == world.width && world.edges == kTorus ? 0 : x + count;
  }
  return cells;
}

// One thread's workbench. Its row 0 is the top of the halo, and its word 0 the left of it.
class Tile {
 public:
  Tile(const World& world, StepRows stepRows) : world_(world), stepRows_(stepRows) {}

  // `left` and `words` count 64-bit words of the board.
  void load(const unsigned* board, int left, int words, int top, int rows, int generations) {
    left_ = left - 1, words_ = words + 2, top_ = top - generations, rows_ = rows + 2 * generations;
    generations_ = generations;
    pitch_ = divide_up(words_, VectorRows::kAlignWords) * VectorRows::kAlignWords;
    // Each copy has a spare row above it and two below.
    const size_t copyWords = size_t(pitch_) * (rows_ + 3);
    storage_.resize(std::max(storage_.size(), 2 * copyWords + VectorRows::kAlignWords));
    const size_t misfit =
        reinterpret_cast<uintptr_t>(storage_.data()) / sizeof(u64) % VectorRows::kAlignWords;
    cells_ = storage_.data() + VectorRows::kAlignWords - misfit + pitch_;
    next_ = cells_ + copyWords;

    const int whole = std::min(words, world_.width / 64 - left);
    for (int at = 0; at < rows_; ++at) {
      u64* to = cells_ + at * pitch_;
      const int64_t y = int64_t(top_) + at;
      if (world_.edges != kTorus && (y < 0 || y >= world_.height)) {
        std::fill_n(to, words_, 0);
        continue;
      }
      const unsigned* row = board + wrap(y, world_.height) * words_per_row(world_.width);
      to[0] = cells_from(row, world_, 64ll * left_);
      std::memcpy(to + 1, row + 2 * left, whole * sizeof(u64));
      for (int word = whole + 1; word < words_; ++word)
        to[word] = cells_from(row, world_, 64ll * (left_ + word));
    }
  }

  // The rows that are still right narrow by two each generation.
  void step() {
    for (int first = 1; first <= generations_; ++first) {
      stepRows_({cells_, next_, pitch_, first, rows_ - first, world_.birth, world_.survival});
      if (world_.edges != kTorus) hold_ring(world_.edges == kDead ? 1 : 0);
      std::swap(cells_, next_);
    }
  }

  void store(unsigned* board) const {
    const int columns = words_per_row(world_.width), first = 2 * (left_ + 1);
    const int count = std::min(2 * (words_ - 2), columns - first);
    for (int at = generations_; at < rows_ - generations_; ++at) {
      unsigned* row = board + u64(top_ + at) * columns + first;
      std::memcpy(row, cells_ + at * pitch_ + 1, count * sizeof(unsigned));
      row[count - 1] &= cells_mask(world_.width, first + count - 1);
    }
  }

 private:
  // Undoes the step on a ring of cells: the border, or the dead ones `outset` beyond it. Nothing gets past
  // it.
  void hold_ring(int outset) {
    for (const int64_t y : {-outset, world_.height - 1 + outset}) {
      const int64_t at = y - top_;
      if (at >= 0 && at < rows_) std::copy_n(cells_ + at * pitch_, words_, next_ + at * pitch_);
    }
    for (const int64_t column : {-outset, world_.width - 1 + outset}) {
      const int64_t x = column - 64ll * left_;
      if (x < 0 || x >= 64 * words_) continue;
      const u64 bit = 1ull << x % 64;
      for (int64_t at = x / 64, end = rows_ * pitch_, pitch = pitch_; at < end; at += pitch)
        next_[at] ^= (next_[at] ^ cells_[at]) & bit;
    }
  }

  const World world_;
  const StepRows stepRows_;
  int left_ = 0, words_ = 0, top_ = 0, rows_ = 0, generations_ = 0, pitch_ = 0;
  std::vector<u64> storage_;
  u64 *cells_ = nullptr, *next_ = nullptr;
};

}  // namespace

std::vector<std::string> vector_paths() {
  std::vector<std::string> names;
  for (const Path& path : usable_paths()) names.push_back(path.name);
  return names;
}

void step_sliced(Stepping<unsigned>& stepping, const std::string& name) {
  const std::vector<Path> paths = usable_paths();
  const auto path =
      std::find_if(paths.begin(), paths.end(), [&](const Path& one) { return one.name == name; });
  if (path == paths.end())
    throw std::invalid_argument("This processor has no vector path named " + name + ".");

  const World& world = stepping.world;
  const u64 generations = stepping.generations;
  const int words = divide_up(world.width, 64), across = divide_up(words, kMostTileWords);
  const int threads = threads_for((words + 8.0) * world.height * generations, 1 << 19, stepping.threads);
  // Each thread gets a tile. It gets two if they are still tall, so that a slow thread does not hold up the
  // rest.
  const int tiles = threads > 1 && world.height / kMostTileRows * across >= threads ? 2 * threads : threads;
  const int down = std::min(std::max(divide_up(world.height, kMostTileRows), divide_up(tiles, across)),
                            divide_up(world.height, kLeastTileRows));
  // No deeper than a band is tall, or its halo would reach past its neighbours.
  const int depth = std::clamp(world.height / down / 8, 8, kMostGenerations);
  const u64 rounds = (generations + depth - 1) / depth;

  unsigned* const boards[] = {stepping.board, stepping.spare};
  auto work = [&, tile = Tile(world, path->stepRows)](u64 round, u64 band, u64 part) mutable {
    const int left = part_start(words, part, across), top = part_start(world.height, band, down);
    tile.load(boards[round % 2], left, part_start(words, part + 1, across) - left, top,
              part_start(world.height, band + 1, down) - top,
              static_cast<int>(std::min<u64>(depth, generations - round * depth)));
    tile.step();
    tile.store(boards[1 - round % 2]);
  };
  run_rounds(threads, rounds, down, across, work);
  if (rounds % 2 == 1) std::swap(stepping.board, stepping.spare);
}

}  // namespace life
