// The warp's matrix calls. A fragment's layout is unspecified; here it is that of mma.sync.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

GLIDER_EMU_INLINE float __float_to_tf32(float value) {
  return glider_emu::tensor::as_tf32(glider_emu::tensor::round_to_tf32(value));
}

template <class Use, int Height, int Width, int Depth, class T, class Layout = void>
struct fragment {
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

  static constexpr bool isA = std::is_same_v<Use, matrix_a>, isB = std::is_same_v<Use, matrix_b>;
  static constexpr int num_elements = (isA   ? Height * Depth
                                       : isB ? Depth * Width
                                             : Height * Width) /
                                      warpSize;
  static constexpr int num_storage_elements = num_elements;
  static constexpr int perWord = sizeof(storage_element_type) < 4 ? 4 / sizeof(storage_element_type) : 1;

  static GLIDER_EMU_INLINE size_t indexOf(int at, unsigned stride, bool isByRows) {
    constexpr glider_emu::tensor::Shape shape{Height, Width, Depth, perWord};
    const int lane = glider_emu::thread_rank() % warpSize;
    const auto [row, column] = isA ? shape.ofA(lane, at) : isB ? shape.ofB(lane, at) : shape.ofC(lane, at);
    return isByRows ? size_t{stride} * row + column : size_t{stride} * column + row;
  }

  // Profile counts the accesses that a GPU would make, where it knows them.
#ifdef GLIDER_EMU_PROFILE
  static constexpr bool isCounted = Depth == 16 && sizeof(T) >= 2;
#else
  static constexpr bool isCounted = false;
#endif

  static GLIDER_EMU_INLINE void note(const storage_element_type* start, unsigned stride, bool isByRows,
                                     bool writes) {
    constexpr int rows = isB ? Depth : Height, columns = isA ? Depth : Width;
    if constexpr (isCounted)
      glider_emu::tensor::note_squares(start, stride, isByRows ? rows : columns, isByRows ? columns : rows,
                                       sizeof(T) == 4 && isByRows == (Height == 8), writes);
  }

  static GLIDER_EMU_INLINE void copy(storage_element_type& to, const storage_element_type& from) {
    if constexpr (isCounted)
      glider_emu_copy_unseen(&to, &from, sizeof to);
    else
      to = from;
  }

  GLIDER_EMU_INLINE void unpack(double* numbers) const {
    for (int at = 0; at < num_elements; ++at) {
      if constexpr (std::is_same_v<T, precision::tf32>)
        numbers[at] = glider_emu::tensor::as_tf32(__float_as_uint(x[at]));
      else if constexpr (std::is_class_v<T>)
        numbers[at] = float(x[at]);
      else
        numbers[at] = x[at];
    }
  }

  storage_element_type x[num_elements];
};

template <class Fragment>
GLIDER_EMU_INLINE void fill_fragment(Fragment& own, const typename Fragment::storage_element_type& value) {
  for (auto& element : own.x) element = value;
}

template <class Fragment>
GLIDER_EMU_INLINE void load_matrix_sync(Fragment& own, const typename Fragment::storage_element_type* from,
                                        unsigned stride, layout_t layout) {
  __syncwarp();
  own.note(from, stride, layout == mem_row_major, false);
  for (int at = 0; at < own.num_elements; ++at)
    own.copy(own.x[at], from[own.indexOf(at, stride, layout == mem_row_major)]);
  __syncwarp();
}

template <class Use, int Height, int Width, int Depth, class T, class Layout,
          class = std::enable_if_t<!std::is_void_v<Layout>>>
GLIDER_EMU_INLINE void load_matrix_sync(
    fragment<Use, Height, Width, Depth, T, Layout>& own,
    const typename fragment<Use, Height, Width, Depth, T, Layout>::storage_element_type* from,
    unsigned stride) {
  load_matrix_sync(own, from, stride, std::is_same_v<Layout, row_major> ? mem_row_major : mem_col_major);
}

template <int Height, int Width, int Depth, class T>
GLIDER_EMU_INLINE void store_matrix_sync(T* to, const fragment<accumulator, Height, Width, Depth, T>& own,
                                         unsigned stride, layout_t layout) {
  __syncwarp();
  own.note(to, stride, layout == mem_row_major, true);
  for (int at = 0; at < own.num_elements; ++at)
    own.copy(to[own.indexOf(at, stride, layout == mem_row_major)], own.x[at]);
  __syncwarp();
}

template <int Height, int Width, int Depth, class Result, class Left, class OfA, class Right, class OfB,
          class Added>
GLIDER_EMU_INLINE void mma_sync(fragment<accumulator, Height, Width, Depth, Result>& d,
                                const fragment<matrix_a, Height, Width, Depth, Left, OfA>& a,
                                const fragment<matrix_b, Height, Width, Depth, Right, OfB>& b,
                                const fragment<accumulator, Height, Width, Depth, Added>& c,
                                bool saturates = false) {
  if (saturates) glider_emu_refuse("saturating products on the tensor cores");
  glider_emu::tensor::Product product;
  product.shape = {Height, Width, Depth, a.perWord};
  a.unpack(product.a), b.unpack(product.b), c.unpack(product.c);
  glider_emu::tensor::with_whole_warp(GliderEmuWarpOp::Product, &product);
  for (int at = 0; at < d.num_elements; ++at) {
    if constexpr (std::is_integral_v<Result>)
      d.x[at] = Result(int64_t(product.c[at]));
    else
      d.x[at] = Result(product.c[at]);
  }
}

}  // namespace nvcuda::wmma
