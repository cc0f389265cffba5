// CUDA's built-in vector types, with the GPU's sizes and alignments.
#pragma once

#define GLIDER_VECTORS(name, T)                                                 \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

GLIDER_VECTORS(char, signed char)
GLIDER_VECTORS(uchar, unsigned char)
GLIDER_VECTORS(short, short)
GLIDER_VECTORS(ushort, unsigned short)
GLIDER_VECTORS(int, int)
GLIDER_VECTORS(uint, unsigned)
GLIDER_VECTORS(long, long)
GLIDER_VECTORS(ulong, unsigned long)
GLIDER_VECTORS(longlong, long long)
GLIDER_VECTORS(ulonglong, unsigned long long)
GLIDER_VECTORS(float, float)
GLIDER_VECTORS(double, double)
#undef GLIDER_VECTORS

// CUDA 13 names the alignment of its widest vectors.
#define GLIDER_WIDE(name, T)                        \
  struct alignas(16) name##4_16a { T x, y, z, w; }; \
  struct alignas(32) name##4_32a { T x, y, z, w; };
GLIDER_WIDE(long, long)
GLIDER_WIDE(ulong, unsigned long)
GLIDER_WIDE(longlong, long long)
GLIDER_WIDE(ulonglong, unsigned long long)
GLIDER_WIDE(double, double)
#undef GLIDER_WIDE

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
