// Arrays, surfaces and texture objects, read by the rules in the CUDA C++ Programming Guide's appendix on
// texture fetching.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "block.h"
#include "errors.h"
#include "glider/surface.h"
#include "site.h"

using namespace glider_emu;

namespace {

using Texel = std::array<double, 4>;

using Point = std::array<double, 3>;

struct Texture {
  cudaArray source;
  cudaTextureDesc sampling;

  bool givesFloats() const {
    return source.format.f == cudaChannelFormatKindFloat || sampling.readMode == cudaReadModeNormalizedFloat;
  }

  Texel read(size_t x, size_t y, size_t z) const {
    const int bits = source.format.x;
    const char* at = source.row(y, z) + x * source.texelBytes();
    Texel texel{};
    for (size_t channel = 0; channel < source.texelBytes() * 8 / bits; ++channel, at += bits / 8) {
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

  size_t sizeOf(int axis) const {
    return axis == 0 ? source.width : axis == 1 ? source.height : source.depth;
  }

  // Below zero for the border. Wrapping and mirroring need normalised coordinates.
  long place(double coordinate, int axis) const {
    const long size = static_cast<long>(sizeOf(axis));
    const long index =
        std::isnan(coordinate) ? 0 : static_cast<long>(std::clamp(std::floor(coordinate), -1e15, 1e15));
    const cudaTextureAddressMode mode = sampling.addressMode[axis];
    if (mode == cudaAddressModeBorder) return index < size ? index : -1;
    if (mode == cudaAddressModeClamp || !sampling.normalizedCoords) return std::clamp(index, 0l, size - 1);
    const long turn = (index % (2 * size) + 2 * size) % (2 * size);
    return turn < size ? turn : mode == cudaAddressModeWrap ? turn - size : 2 * size - 1 - turn;
  }

  Texel point(const Point& at, int dimensions, long layer) const {
    long index[3] = {0, 0, layer};
    const float* border = sampling.borderColor;
    for (int axis = 0; axis < dimensions; ++axis)
      if ((index[axis] = place(at[axis], axis)) < 0) return {border[0], border[1], border[2], border[3]};
    return read(index[0], index[1], index[2]);
  }

  // The weights have eight bits, as a GPU's do.
  Texel blend(const Point& at, int dimensions, long layer) const {
    Texel sum{};
    for (int corner = 0; corner < 1 << dimensions; ++corner) {
      Point near{};
      double weight = 1;
      for (int axis = 0; axis < dimensions; ++axis) {
        const double low = std::floor(at[axis] - 0.5), share = std::round((at[axis] - 0.5 - low) * 256) / 256;
        near[axis] = low + (corner >> axis & 1);
        weight *= corner >> axis & 1 ? share : 1 - share;
      }
      const Texel texel = point(near, dimensions, layer);
      for (size_t channel = 0; weight > 0 && channel < 4; ++channel) sum[channel] += weight * texel[channel];
    }
    return sum;
  }

  uint4 sample(Point at, bool isNormalised, int dimensions, long layer) const {
    for (int axis = 0; isNormalised && axis < dimensions; ++axis)
      at[axis] *= static_cast<double>(sizeOf(axis));
    // A GPU takes the layer as unsigned, so a negative one is the last.
    if (layer < 0 || layer >= static_cast<long>(source.depth)) layer = static_cast<long>(source.depth) - 1;
    return pack(sampling.filterMode == cudaFilterModeLinear ? blend(at, dimensions, layer)
                                                            : point(at, dimensions, layer));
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

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned) {
  auto made = std::make_unique<cudaArray>(cudaArray{nullptr, *format, extent.width,
                                                    std::max<size_t>(extent.height, 1),
                                                    std::max<size_t>(extent.depth, 1), 0});
  made->pitch = made->width * made->texelBytes();
  if (const cudaError_t error = cudaMalloc(&made->memory, made->pitch * made->height * made->depth))
    return error;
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
    texture->source = {pitched.devPtr, pitched.desc, pitched.width, pitched.height, 1, pitched.pitchInBytes};
  if (resource->resType == cudaResourceTypeLinear && linear.desc.x >= 8) {
    texture->source = {linear.devPtr, linear.desc, 0, 1, 1, 0};
    texture->source.width = linear.sizeInBytes / texture->source.texelBytes();
  }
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
  return texture.pack(
      index >= 0 && static_cast<size_t>(index) < texture.source.width ? texture.read(index, 0, 0) : Texel{});
}

uint4 glider_emu_sample(cudaTextureObject_t handle, float3 at, int dimensions, int layer) {
  const Texture& texture = *texture_of(handle);
  return texture.sample({at.x, at.y, at.z}, texture.sampling.normalizedCoords, dimensions, layer);
}

// The direction's longest component chooses the face.
uint4 glider_emu_sample_cube(cudaTextureObject_t handle, float3 direction) {
  const double x = direction.x, y = direction.y, z = direction.z;
  const double longest = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const int face = std::abs(z) == longest ? 4 + (z < 0) : std::abs(y) == longest ? 2 + (y < 0) : x < 0;
  const double across[] = {-z, z, x, x, x, -x}, down[] = {-y, -y, z, -z, -y, -y};
  return texture_of(handle)->sample({(across[face] / longest + 1) / 2, (down[face] / longest + 1) / 2, 0},
                                    true, 2, face);
}

void* glider_emu_surface_at(cudaSurfaceObject_t surface, int3 at, size_t bytes,
                            cudaSurfaceBoundaryMode mode) {
  const cudaArray& array = *reinterpret_cast<cudaArray_t>(surface);
  const auto within = [](int index, size_t last) { return std::clamp(index, 0, static_cast<int>(last)); };
  const int3 near{within(at.x, array.pitch - bytes), within(at.y, array.height - 1),
                  within(at.z, array.depth - 1)};
  if (mode == cudaBoundaryModeClamp || (near.x == at.x && near.y == at.y && near.z == at.z))
    return array.row(near.y, near.z) + near.x;
  if (mode == cudaBoundaryModeZero) return nullptr;
  Block::running()->abandon({Trap::Misuse, GLIDER_CALL_SITE, nullptr, Access::Unknown,
                             "goes outside a surface, whose x counts bytes"});
}
