// Bulk work on boards in the host's memory. A board is { width, height, words } in plain bits.
#include <algorithm>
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

// Takes (board, spare, packed World, generations, threads), with the boards as typed arrays of `rowUnits`
// a row. Returns whether the result is in the spare.
template <class Unit, class RowUnits, class Step>
Napi::Value step(Call call, RowUnits rowUnits, Step step) {
  auto board = call[0].As<Napi::TypedArrayOf<Unit>>(), spare = call[1].As<Napi::TypedArrayOf<Unit>>();
  const auto packed = call[2].As<Napi::Uint8Array>();
  life::Stepping<Unit> stepping{board.Data(), spare.Data(), {}, to_count(call[3]), to_int(call[4])};
  std::memcpy(&stepping.world, packed.Data(), std::min(sizeof stepping.world, packed.ByteLength()));
  const life::u64 units = life::u64(rowUnits(stepping.world.width)) * stepping.world.height;
  if (board.ElementLength() != units || spare.ElementLength() != units)
    throw std::invalid_argument("The world is not the board's.");
  step(stepping);
  return Napi::Boolean::New(call.Env(), stepping.board != board.Data());
}

Napi::Value step_reference(Call call) {
  return step<unsigned>(call, life::words_per_row, life::step_reference);
}

Napi::Value step_bytes(Call call) {
  return step<unsigned char>(call, [](int width) { return width; }, life::step_bytes);
}

// The name of a vector path comes last.
Napi::Value step_sliced(Call call) {
  return step<unsigned>(call, life::words_per_row,
                        [&](auto& stepping) { life::step_sliced(stepping, call[5].As<Napi::String>()); });
}

Napi::Value vector_paths(Call call) {
  auto names = Napi::Array::New(call.Env());
  for (const std::string& name : life::vector_paths()) names[names.Length()] = name;
  return names;
}

// (board, bytes, toBytes): copies the cells one way or the other.
void convert_cells(Call call) {
  const Board board(call[0]);
  auto array = call[1].As<Napi::Uint8Array>();
  if (array.ElementLength() != life::u64(board.width) * board.height)
    throw std::invalid_argument("The bytes do not match the board's size.");
  const bool toBytes = call[2].ToBoolean();
  if (!toBytes) std::fill_n(board.words, board.size, 0);
  for (int y = 0; y < board.height; ++y) {
    unsigned* words = board.words + life::u64(y) * board.columns;
    uint8_t* bytes = array.Data() + life::u64(y) * board.width;
    for (int x = 0; toBytes && x < board.width; ++x) bytes[x] = words[x / 32] >> x % 32 & 1;
    for (int x = 0; !toBytes && x < board.width; ++x) words[x / 32] |= unsigned(bytes[x]) << x % 32;
  }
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
  for (size_t at = 0; at < board.size; ++at) alive += life::count_bits(board.words[at]);
  return Napi::Number::New(call.Env(), static_cast<double>(alive));
}

// (board, left, top, columns, rows, side), in squares of `side` cells
Napi::Value cut_density(Call call) {
  const Board board(call[0]);
  const life::Layout plain{board.width, board.height, 4, 1, 1, 0, 0, 0, 1, 0, 0};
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
  exports["stepReference"] = Napi::Function::New(env, step_reference);
  exports["stepBytes"] = Napi::Function::New(env, step_bytes);
  exports["stepSliced"] = Napi::Function::New(env, step_sliced);
  exports["vectorPaths"] = Napi::Function::New(env, vector_paths);
  exports["convertCells"] = Napi::Function::New(env, convert_cells);
  exports["fillSoup"] = Napi::Function::New(env, fill_soup);
  exports["population"] = Napi::Function::New(env, population);
  exports["cutDensity"] = Napi::Function::New(env, cut_density);
}

}  // namespace glider
