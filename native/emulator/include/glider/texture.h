// Texture objects of one and two dimensions, over linear memory, pitched memory and arrays.
#pragma once

#include <math.h>

#include <type_traits>

#include "runtime_api.h"

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeLinear = 2, cudaResourceTypePitch2D };
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

// The bits of each channel.
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

// An array, and also what a texture reads from.
struct cudaArray {
  void* memory;
  cudaChannelFormatDesc format;
  size_t width, height, pitch;
};
using cudaArray_t = cudaArray*;
using cudaTextureObject_t = unsigned long long;

struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  float borderColor[4];
  int normalizedCoords;
};

GLIDER_EMU_API cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                           size_t width, size_t height = 0, unsigned flags = 0);
GLIDER_EMU_API cudaError_t cudaFreeArray(cudaArray_t array);
GLIDER_EMU_API cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture,
                                                   const cudaResourceDesc* resource,
                                                   const cudaTextureDesc* sampling, const void* view);
GLIDER_EMU_API cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
// Each gives four channels of 32 bits: floats, or integers for an integer texture that is read as such.
GLIDER_EMU_API uint4 glider_emu_fetch(cudaTextureObject_t texture, int index);
GLIDER_EMU_API uint4 glider_emu_sample(cudaTextureObject_t texture, float x, float y, int dimensions);

GLIDER_EMU_INLINE cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t leftBytes, size_t top,
                                                  const void* from, size_t pitch, size_t widthBytes,
                                                  size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2D((char*)to->memory + top * to->pitch + leftBytes, to->pitch, from, pitch, widthBytes,
                      height, kind);
}

GLIDER_EMU_INLINE cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t leftBytes, size_t top,
                                                const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy((char*)to->memory + top * to->pitch + leftBytes, from, bytes, kind);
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

template <class T>
GLIDER_EMU_INLINE T to_texel(uint4 channels) {
  using One = typename Channels<T>::One;
  T texel;
  // Both processors that the emulator runs on keep a number's low bytes first.
  for (size_t at = 0; at < sizeof(T) / sizeof(One); ++at)
    __builtin_memcpy((One*)&texel + at, (unsigned*)&channels + at, sizeof(One));
  return texel;
}

}  // namespace glider_emu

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

template <class T>
GLIDER_EMU_INLINE T tex1Dfetch(cudaTextureObject_t texture, int index) {
  return glider_emu::to_texel<T>(glider_emu_fetch(texture, index));
}
template <class T>
GLIDER_EMU_INLINE T tex1D(cudaTextureObject_t texture, float x) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, x, 0, 1));
}
template <class T>
GLIDER_EMU_INLINE T tex2D(cudaTextureObject_t texture, float x, float y) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, x, y, 2));
}
