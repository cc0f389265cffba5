// Texture objects, read by the rules in the CUDA C++ Programming Guide's appendix on texture fetching.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "errors.h"
#include "glider/texture.h"
#include "site.h"

using namespace glider_emu;

namespace {

using Texel = std::array<double, 4>;

size_t texel_bytes(const cudaChannelFormatDesc& format) {
  return static_cast<size_t>(format.x + format.y + format.z + format.w) / 8;
}

struct Texture {
  cudaArray source;
  cudaTextureDesc sampling;

  bool givesFloats() const {
    return source.format.f == cudaChannelFormatKindFloat || sampling.readMode == cudaReadModeNormalizedFloat;
  }

  Texel read(size_t x, size_t y) const {
    const int bits = source.format.x;
    const char* at =
        static_cast<const char*>(source.memory) + y * source.pitch + x * texel_bytes(source.format);
    Texel texel{};
    for (size_t channel = 0; channel < texel_bytes(source.format) * 8 / bits; ++channel, at += bits / 8) {
      uint32_t raw = 0;
      float real = 0;
      std::memcpy(&raw, at, bits / 8);
      std::memcpy(&real, &raw, sizeof real);
      const bool isSigned = source.format.f == cudaChannelFormatKindSigned;
      const double whole = isSigned
                               ? static_cast<double>(static_cast<int32_t>(raw << (32 - bits)) >> (32 - bits))
                               : static_cast<double>(raw);
      texel[channel] = source.format.f == cudaChannelFormatKindFloat ? real
                       : givesFloats() ? std::max(-1.0, whole / (std::ldexp(1, bits - isSigned) - 1))
                                       : whole;
    }
    return texel;
  }

  // Below zero for the border. Wrapping and mirroring need normalised coordinates.
  long place(double coordinate, int axis) const {
    const long size = static_cast<long>(axis == 0 ? source.width : source.height);
    const long index =
        std::isnan(coordinate) ? 0 : static_cast<long>(std::clamp(std::floor(coordinate), -1e15, 1e15));
    const cudaTextureAddressMode mode = sampling.addressMode[axis];
    if (mode == cudaAddressModeBorder) return index < size ? index : -1;
    if (mode == cudaAddressModeClamp || !sampling.normalizedCoords) return std::clamp(index, 0l, size - 1);
    const long turn = (index % (2 * size) + 2 * size) % (2 * size);
    return turn < size ? turn : mode == cudaAddressModeWrap ? turn - size : 2 * size - 1 - turn;
  }

  Texel point(double x, double y, int dimensions) const {
    const long column = place(x, 0), row = dimensions == 1 ? 0 : place(y, 1);
    const float* border = sampling.borderColor;
    return column < 0 || row < 0 ? Texel{border[0], border[1], border[2], border[3]} : read(column, row);
  }

  // The weights have eight bits, as a GPU's do.
  Texel blend(double x, double y, int dimensions) const {
    const double left = std::floor(x - 0.5), top = std::floor(y - 0.5);
    const double across = std::round((x - 0.5 - left) * 256) / 256,
                 down = dimensions == 1 ? 0 : std::round((y - 0.5 - top) * 256) / 256;
    Texel sum{};
    for (int corner = 0; corner < 4; ++corner) {
      const double weight = (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down);
      const Texel texel = point(left + corner % 2, top + corner / 2, dimensions);
      for (size_t channel = 0; weight > 0 && channel < 4; ++channel) sum[channel] += weight * texel[channel];
    }
    return sum;
  }

  uint4 pack(const Texel& texel) const {
    unsigned words[4];
    for (size_t channel = 0; channel < 4; ++channel) {
      const float real = static_cast<float>(texel[channel]);
      if (givesFloats())
        std::memcpy(&words[channel], &real, sizeof real);
      else
        words[channel] = static_cast<unsigned>(static_cast<int64_t>(texel[channel]));
    }
    return {words[0], words[1], words[2], words[3]};
  }
};

Texture* texture_of(cudaTextureObject_t handle) { return reinterpret_cast<Texture*>(handle); }

}  // namespace

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned) {
  auto made = std::make_unique<cudaArray>(
      cudaArray{nullptr, *format, width, std::max<size_t>(height, 1), width * texel_bytes(*format)});
  if (const cudaError_t error = cudaMalloc(&made->memory, made->pitch * made->height)) return error;
  *array = made.release();
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  const std::unique_ptr<cudaArray> owner(array);
  return cudaFree(array ? array->memory : nullptr);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const void*) {
  const auto& linear = resource->res.linear;
  const auto& pitched = resource->res.pitch2D;
  auto texture = std::make_unique<Texture>(Texture{{}, *sampling});
  if (resource->resType == cudaResourceTypeArray && resource->res.array.array)
    texture->source = *resource->res.array.array;
  if (resource->resType == cudaResourceTypePitch2D)
    texture->source = {pitched.devPtr, pitched.desc, pitched.width, pitched.height, pitched.pitchInBytes};
  if (resource->resType == cudaResourceTypeLinear && linear.desc.x >= 8)
    texture->source = {linear.devPtr, linear.desc, linear.sizeInBytes / texel_bytes(linear.desc), 1, 0};
  const cudaArray& source = texture->source;
  const char* problem = !source.memory || source.width == 0 || source.height == 0 || source.format.x < 8
                            ? "The resource has no memory, no size or no channels."
                        : source.format.f == cudaChannelFormatKindFloat && source.format.x != 32
                            ? "The emulator has no textures of halves; this needs a GPU."
                        : sampling->filterMode == cudaFilterModeLinear && !texture->givesFloats()
                            ? "Linear filtering needs a texture that is read as floats."
                            : nullptr;
  if (problem) return fail_call(__func__, cudaErrorInvalidValue, GLIDER_CALL_SITE, problem);
  *handle = reinterpret_cast<cudaTextureObject_t>(texture.release());
  return sticky_error();
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  const std::unique_ptr<Texture> owner(texture_of(handle));
  return sticky_error();
}

uint4 glider_emu_fetch(cudaTextureObject_t handle, int index) {
  const Texture& texture = *texture_of(handle);
  return texture.pack(index >= 0 && static_cast<size_t>(index) < texture.source.width ? texture.read(index, 0)
                                                                                      : Texel{});
}

uint4 glider_emu_sample(cudaTextureObject_t handle, float x, float y, int dimensions) {
  const Texture& texture = *texture_of(handle);
  const bool scales = texture.sampling.normalizedCoords;
  const double across = scales ? double(x) * texture.source.width : x,
               down = scales ? double(y) * texture.source.height : y;
  return texture.pack(texture.sampling.filterMode == cudaFilterModeLinear
                          ? texture.blend(across, down, dimensions)
                          : texture.point(across, down, dimensions));
}
