// CUDA arrays, pitched memory of three dimensions, and the copies between them.
#pragma once

#include <type_traits>

#include "graph_api.h"

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};

// The bits of each channel.
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

// An array, and also what a texture reads from. Layers and a cube's faces count as depth.
struct cudaArray {
  void* memory;
  cudaChannelFormatDesc format;
  size_t width, height, depth, pitch;

  size_t texelBytes() const { return static_cast<size_t>(format.x + format.y + format.z + format.w) / 8; }
  char* row(size_t y, size_t z = 0) const { return static_cast<char*>(memory) + (z * height + y) * pitch; }
};
using cudaArray_t = cudaArray*;
using cudaArray_const_t = const cudaArray*;

// Widths count elements where an array takes part, and otherwise bytes.
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width, size_t height) {
  return {memory, pitch, width, height};
}

GLIDER_EMU_API cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                             cudaExtent extent, unsigned flags = 0);
GLIDER_EMU_API cudaError_t cudaFreeArray(cudaArray_t array);

GLIDER_EMU_INLINE cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                              size_t width, size_t height = 0, unsigned = 0) {
  return cudaMalloc3DArray(array, format, {width, height, 0});
}

GLIDER_EMU_INLINE cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  *memory = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t leftBytes, size_t top,
                                                  const void* from, size_t pitch, size_t widthBytes,
                                                  size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to->row(top) + leftBytes, to->pitch, from, pitch, widthBytes, height, kind);
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t leftBytes, size_t top,
                                                const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy(to->row(top) + leftBytes, from, bytes, kind);
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from,
                                                    size_t leftBytes, size_t top, size_t widthBytes,
                                                    size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, pitch, from->row(top) + leftBytes, from->pitch, widthBytes, height, kind);
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t leftBytes,
                                                  size_t top, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy(to, from->row(top) + leftBytes, bytes, kind);
}

namespace glider_emu {

template <class T, class = void>
struct Channels {
  using One = T;
};
template <class T>
struct Channels<T, std::void_t<decltype(T::x)>> {
  using One = decltype(T::x);
};

// One end of a copy. Pitched memory is an array of bytes.
inline cudaArray as_array(cudaArray_t array, const cudaPitchedPtr& other) {
  return array ? *array : cudaArray{other.ptr,   {8, 0, 0, 0, cudaChannelFormatKindUnsigned},
                                    other.xsize, other.ysize,
                                    0,           other.pitch};
}

}  // namespace glider_emu

GLIDER_EMU_INLINE cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  const cudaArray from = glider_emu::as_array(copy->srcArray, copy->srcPtr),
                  to = glider_emu::as_array(copy->dstArray, copy->dstPtr);
  const cudaPos source = copy->srcPos, target = copy->dstPos;
  const size_t widthBytes = copy->extent.width * (copy->srcArray ? from : to).texelBytes();
  cudaError_t error = cudaSuccess;
  for (size_t z = 0; z < copy->extent.depth && error == cudaSuccess; ++z) {
    error = cudaMemcpy2D(to.row(target.y, target.z + z) + target.x * to.texelBytes(), to.pitch,
                         from.row(source.y, source.z + z) + source.x * from.texelBytes(), from.pitch,
                         widthBytes, copy->extent.height, copy->kind);
  }
  return error;
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* given,
                                                cudaStream_t stream = nullptr) {
  const cudaMemcpy3DParms copy = *given;
  return GLIDER_EMU_ENQUEUE(stream, cudaMemcpy3D(&copy));
}

GLIDER_EMU_INLINE cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent extent) {
  cudaError_t error = cudaSuccess;
  for (size_t z = 0; z < extent.depth && error == cudaSuccess; ++z)
    error = cudaMemset2D(glider_emu::as_array(nullptr, memory).row(0, z), memory.pitch, value, extent.width,
                         extent.height);
  return error;
}

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using One = typename glider_emu::Channels<T>::One;
  const auto bits = [](size_t channel) {
    return channel < sizeof(T) / sizeof(One) ? int(8 * sizeof(One)) : 0;
  };
  return {bits(0), bits(1), bits(2), bits(3),
          std::is_floating_point_v<One> ? cudaChannelFormatKindFloat
          : std::is_signed_v<One>       ? cudaChannelFormatKindSigned
                                        : cudaChannelFormatKindUnsigned};
}
