// Bulk work on boards in the host's memory. A board is { width, height, words } in plain bits.
#include <algorithm>
#include <bitset>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "../life/host.h"
#include "bindings.h"

namespace glider {
namespace {

using Call = const Napi::CallbackInfo&;

struct Board {
  explicit Board(Napi::Value value) {
    const auto object = value.As<Napi::Object>();
    auto array = object.Get("words").As<Napi::Uint32Array>();
    width = to_int(object.Get("width"));
    height = to_int(object.Get("height"));
    columns = life::words_per_row(width);
    words = array.Data();
    size = array.ElementLength();
    if (size != life::u64(columns) * height)
      throw std::invalid_argument("The board's words do not match its size.");
  }

  int width, height, columns;
  unsigned* words;
  size_t size;
};

// (board, packed World, generations), in place.
template <void (*Step)(const unsigned*, unsigned*, const life::World&)>
void step(Call call) {
  const Board board(call[0]);
  const auto packed = call[1].As<Napi::Uint8Array>();
  life::World world{};
  std::memcpy(&world, packed.Data(), std::min(sizeof world, packed.ByteLength()));
  if (world.width != board.width || world.height != board.height)
    throw std::invalid_argument("The world is not the board's.");
  std::vector<unsigned> spare(board.size);
  unsigned *from = board.words, *to = spare.data();
  for (uint64_t left = to_count(call[2]); left > 0; --left) {
    Step(from, to, world);
    std::swap(from, to);
  }
  if (from != board.words) std::copy(spare.begin(), spare.end(), board.words);
}

// (board, seed)
void fill_soup(Call call) {
  const Board board(call[0]);
  const uint64_t seed = to_count(call[1]);
  unsigned* out = board.words;
  for (int y = 0; y < board.height; ++y) {
    for (int word = 0; word < board.columns; ++word)
      *out++ = life::soup_word(seed, word, y) & life::cells_mask(board.width, word);
  }
}

// (board)
Napi::Value population(Call call) {
  const Board board(call[0]);
  uint64_t alive = 0;
  for (size_t at = 0; at < board.size; ++at) alive += std::bitset<32>(board.words[at]).count();
  return Napi::Number::New(call.Env(), static_cast<double>(alive));
}

// (board, left, top, columns, rows, side), in squares of `side` cells
Napi::Value cut_density(Call call) {
  const Board board(call[0]);
  const life::Layout plain{board.width, board.height, 4, 1, 1, 0, 0, 0, 1, 0};
  const int left = to_int(call[1]), top = to_int(call[2]), columns = to_int(call[3]), rows = to_int(call[4]),
            side = to_int(call[5]);
  auto frame = Napi::Uint8Array::New(call.Env(), size_t(columns) * rows);
  uint8_t* out = frame.Data();
  for (int row = top; row < top + rows; ++row) {
    for (int column = left; column < left + columns; ++column)
      *out++ = life::density(board.words, plain, column * side, row * side, side);
  }
  return frame;
}

}  // namespace

void export_cells(Napi::Env env, Napi::Object exports) {
  exports["stepReference"] = Napi::Function::New(env, step<life::step_reference>);
  exports["stepSliced"] = Napi::Function::New(env, step<life::step_sliced>);
  exports["fillSoup"] = Napi::Function::New(env, fill_soup);
  exports["population"] = Napi::Function::New(env, population);
  exports["cutDensity"] = Napi::Function::New(env, cut_density);
}

}  // namespace glider
