// What inline PTX for the tensor cores becomes. extension/core/backends/emulator/inline-ptx.ts writes the
// calls.
#pragma once

#include "short_format.h"
#include "staging.h"
#include "tensor.h"

namespace glider_emu::ptx {

enum class Type { f16, bf16, tf32, f32, f64, s8, u8, s32 };

constexpr int per_word(Type type) {
  return type == Type::f16 || type == Type::bf16 ? 2 : type == Type::s8 || type == Type::u8 ? 4 : 1;
}

// An operand is its bits, whatever its type in C++.
template <class T>
GLIDER_EMU_INLINE uint64_t bits_of(T operand) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &operand, sizeof operand);
  return bits;
}

template <class T>
GLIDER_EMU_INLINE void set_bits(T& operand, uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
  operand = value;
}

template <class T>
GLIDER_EMU_INLINE T from_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <Type Kind>
GLIDER_EMU_INLINE double number_in(uint64_t word, int at) {
  if (Kind == Type::f16) return ShortFormat<10>::decode(word >> 16 * at & 0xffff);
  if (Kind == Type::bf16) return ShortFormat<7>::decode(word >> 16 * at & 0xffff);
  if (Kind == Type::s8) return int8_t(word >> 8 * at);
  if (Kind == Type::u8) return uint8_t(word >> 8 * at);
  if (Kind == Type::s32) return int32_t(word);
  if (Kind == Type::tf32) return tensor::as_tf32(uint32_t(word));
  return Kind == Type::f32 ? from_bits<float>(word) : from_bits<double>(word);
}

template <Type Kind, size_t Words>
GLIDER_EMU_INLINE void unpack(const uint64_t (&words)[Words], double* numbers) {
  for (size_t at = 0; at < Words * per_word(Kind); ++at)
    numbers[at] = number_in<Kind>(words[at / per_word(Kind)], at % per_word(Kind));
}

template <Type Kind>
GLIDER_EMU_INLINE uint64_t pack(const double* numbers) {
  if (Kind == Type::f16)
    return ShortFormat<10>::encode(numbers[0]) | uint32_t{ShortFormat<10>::encode(numbers[1])} << 16;
  if (Kind == Type::s32) return uint32_t(int64_t(*numbers));
  return Kind == Type::f32 ? bits_of(float(*numbers)) : bits_of(*numbers);
}

template <int Height, int Width, int Depth, Type Result, Type Left, Type Right, Type Added, size_t OfA,
          size_t OfB, size_t OfC, class... Results>
GLIDER_EMU_INLINE void mma(const uint64_t (&a)[OfA], const uint64_t (&b)[OfB], const uint64_t (&c)[OfC],
                           Results&... results) {
  static_assert(OfA * per_word(Left) * warpSize == Height * Depth &&
                    OfB * per_word(Right) * warpSize == Depth * Width &&
                    OfC * per_word(Added) * warpSize == Height * Width &&
                    sizeof...(Results) * per_word(Result) * warpSize == Height * Width,
                "this shape of mma takes another number of registers");
  tensor::Product product;
  product.shape = {Height, Width, Depth, per_word(Left)};
  unpack<Left>(a, product.a), unpack<Right>(b, product.b), unpack<Added>(c, product.c);
  tensor::with_whole_warp(GliderEmuWarpOp::Product, &product);
  int at = 0;
  (set_bits(results, pack<Result>(product.c + per_word(Result) * at++)), ...);
}

template <bool IsTransposed, class... Results>
GLIDER_EMU_INLINE void ldmatrix(const void* row, Results&... results) {
  tensor::Rows rows{sizeof...(Results), IsTransposed, {}, {}};
  // Every lane's own stores come first.
  __syncwarp();
  if (thread_rank() % warpSize < 8 * sizeof...(Results)) {
    if (uintptr_t(row) % 16 != 0) glider_emu_misuse("gives ldmatrix a row that is not aligned to 16 bytes");
    const uint4 numbers = *static_cast<const uint4*>(row);
    __builtin_memcpy(rows.given, &numbers, sizeof numbers);
  }
  tensor::with_whole_warp(GliderEmuWarpOp::Rows, &rows);
  int at = 0;
  (set_bits(results, rows.dealt[at++]), ...);
}

}  // namespace glider_emu::ptx
