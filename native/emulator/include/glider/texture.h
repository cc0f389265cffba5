// Texture objects over linear memory, pitched memory and arrays.
#pragma once

#include "arrays.h"

enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeLinear = 2, cudaResourceTypePitch2D };
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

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

GLIDER_EMU_API cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture,
                                                   const cudaResourceDesc* resource,
                                                   const cudaTextureDesc* sampling, const void* view);
GLIDER_EMU_API cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
// Each gives four channels of 32 bits: floats, or integers for an integer texture that is read as such.
GLIDER_EMU_API uint4 glider_emu_fetch(cudaTextureObject_t texture, int index);
GLIDER_EMU_API uint4 glider_emu_sample(cudaTextureObject_t texture, float3 at, int dimensions, int layer);
GLIDER_EMU_API uint4 glider_emu_sample_cube(cudaTextureObject_t texture, float3 direction);

namespace glider_emu {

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

template <class T>
GLIDER_EMU_INLINE T tex1Dfetch(cudaTextureObject_t texture, int index) {
  return glider_emu::to_texel<T>(glider_emu_fetch(texture, index));
}
template <class T>
GLIDER_EMU_INLINE T tex1D(cudaTextureObject_t texture, float x) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, {x, 0, 0}, 1, 0));
}
template <class T>
GLIDER_EMU_INLINE T tex2D(cudaTextureObject_t texture, float x, float y) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, {x, y, 0}, 2, 0));
}
template <class T>
GLIDER_EMU_INLINE T tex3D(cudaTextureObject_t texture, float x, float y, float z) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, {x, y, z}, 3, 0));
}
template <class T>
GLIDER_EMU_INLINE T tex1DLayered(cudaTextureObject_t texture, float x, int layer) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, {x, 0, 0}, 1, layer));
}
template <class T>
GLIDER_EMU_INLINE T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) {
  return glider_emu::to_texel<T>(glider_emu_sample(texture, {x, y, 0}, 2, layer));
}
template <class T>
GLIDER_EMU_INLINE T texCubemap(cudaTextureObject_t texture, float x, float y, float z) {
  return glider_emu::to_texel<T>(glider_emu_sample_cube(texture, {x, y, z}));
}
