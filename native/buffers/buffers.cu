// Work on a launch's buffers that stays on the device: filling, summing up, comparing and mapping them.
// A block takes one stretch of the numbers, and each thread leaves a partial result for the host to fold.
// extension/runner/device/columns.ts has the other side of these structs.

typedef unsigned long long u64;

// As in glider_table.h.
enum Kind { kOther, kSigned, kUnsigned, kFloat, kBool, kBfloat, kE4m3, kE5m2 };

// `count` numbers lie together at `offset` in each element, and there are `numbers` in all.
struct Column {
  u64 numbers, elementBytes;
  unsigned offset, count, kind, bytes;
};

__device__ bool is_real(const Column& column) { return column.kind == kFloat || column.kind >= kBfloat; }

__device__ char* address_of(const void* buffer, const Column& column, u64 index) {
  char* first = (char*)buffer + column.offset;
  if (column.count == 1) return first + index * column.elementBytes;
  return first + index / column.count * column.elementBytes + index % column.count * column.bytes;
}

// A member of a packed struct may not be aligned.
__device__ u64 read_bits(const void* buffer, const Column& column, u64 index) {
  const char* at = address_of(buffer, column, index);
  const bool isAligned = ((u64)at & (column.bytes - 1)) == 0;
  if (isAligned && column.bytes == 4) return *(const unsigned*)at;
  if (isAligned && column.bytes == 8) return *(const u64*)at;
  u64 bits = 0;
  for (unsigned byte = 0; byte < column.bytes; ++byte) bits |= (u64)(unsigned char)at[byte] << 8 * byte;
  return bits;
}

__device__ void write_bits(void* buffer, const Column& column, u64 index, u64 bits) {
  char* at = address_of(buffer, column, index);
  const bool isAligned = ((u64)at & (column.bytes - 1)) == 0;
  if (isAligned && column.bytes == 4)
    *(unsigned*)at = (unsigned)bits;
  else if (isAligned && column.bytes == 8)
    *(u64*)at = bits;
  else
    for (unsigned byte = 0; byte < column.bytes; ++byte) at[byte] = (char)(bits >> 8 * byte);
}

// Scaling by 2^112 moves a half's exponent to a float's, subnormal numbers included.
#define HALF_TO_FLOAT 5.192296858534828e33f

// An e5m2 is the upper byte of a half. An e4m3 has no infinities, and stays at its largest number.
#define E4M3_TO_FLOAT 1.329227995784916e36f

__device__ double decode_half(unsigned bits) {
  const unsigned moved = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
  return (bits & 0x7c00) == 0x7c00 ? __uint_as_float(moved | 0x7f800000)
                                   : __uint_as_float(moved) * HALF_TO_FLOAT;
}

__device__ double decode(u64 bits, const Column& column) {
  if (column.kind == kFloat && column.bytes == 4) return __uint_as_float((unsigned)bits);
  if (column.kind == kFloat && column.bytes == 8) return __longlong_as_double((long long)bits);
  if (column.kind == kBfloat) return __uint_as_float((unsigned)bits << 16);
  if (column.kind == kFloat) return decode_half((unsigned)bits);
  if (column.kind == kE5m2) return decode_half((unsigned)bits << 8);
  if (column.kind == kE4m3) {
    const unsigned moved = ((unsigned)bits & 0x80) << 24 | ((unsigned)bits & 0x7f) << 20;
    return (bits & 0x7f) == 0x7f ? __uint_as_float(0x7fc00000) : __uint_as_float(moved) * E4M3_TO_FLOAT;
  }
  const int spare = 64 - 8 * column.bytes;
  return column.kind == kSigned ? (double)((long long)(bits << spare) >> spare) : (double)bits;
}

__device__ unsigned round_off(unsigned bits, int dropped) {
  return (bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

__device__ u64 encode(double value, const Column& column) {
  if (!is_real(column)) return value < 0 ? (u64)(long long)value : (u64)value;
  if (column.bytes == 8) return (u64)__double_as_longlong(value);
  if (column.bytes == 4) return __float_as_uint((float)value);
  const unsigned sign = 1u << (8 * column.bytes - 1);
  if (value != value) return sign - 1;
  if (column.kind == kBfloat) return round_off(__float_as_uint((float)value), 16);
  const float scale = column.kind == kE4m3 ? E4M3_TO_FLOAT : HALF_TO_FLOAT;
  const int dropped = column.kind == kE4m3 ? 20 : column.kind == kE5m2 ? 21 : 13;
  const unsigned most = column.kind == kE4m3 ? 0x7e : column.kind == kE5m2 ? 0x7c : 0x7c00;
  const unsigned size = round_off(__float_as_uint((float)fabs(value) / scale), dropped);
  return (value < 0 ? sign : 0) | (size < most ? size : most);
}

__device__ unsigned scramble(unsigned hash) {
  hash *= 0x85ebca6b;
  hash = (hash ^ hash >> 15) * 0xc2b2ae35;
  hash = (hash ^ hash >> 13) * 0x27d4eb2f;
  return hash ^ hash >> 16;
}

struct Stretch {
  __device__ explicit Stretch(u64 items) {
    const u64 share = (items + gridDim.x - 1) / gridDim.x;
    first = blockIdx.x * share + threadIdx.x;
    end = min(items, (blockIdx.x + 1) * share);
    step = blockDim.x;
  }
  u64 first, end, step;
};

__device__ u64 thread_rank() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }

// Number i is `least + span * u`, where u is i itself or, if `isRandom`, a number from 0 up to 1 with the 24
// bits that a float holds. One fused multiply-add makes that the same on every device.
__global__ void fill_column(void* buffer, Column column, double least, double span, int isRandom,
                            unsigned seed) {
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step) {
    const double u = isRandom ? (scramble((unsigned)index ^ scramble(seed * 0x9e3779b9)) >> 8) / 16777216.0
                              : (double)(column.kind == kBool ? index % 2 : index);
    const double value = is_real(column) ? fma(span, u, least) : least + floor(span * u);
    write_bits(buffer, column, index, encode(value, column));
  }
}

// By Box and Muller. Devices' logarithms differ in their last bits, which the rounding to 2^-20 takes away.
__global__ void fill_normal(void* buffer, Column column, double mean, double deviation, unsigned seed) {
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step) {
    const unsigned first = scramble((unsigned)index ^ scramble(seed * 0x9e3779b9)),
                   second = scramble(first + 0x9e3779b9);
    const double z = sqrt(-2 * log((first + 0.5) / 4294967296.0)) * cospi(second / 2147483648.0);
    write_bits(buffer, column, index, encode(fma(deviation, rint(z * 1048576) / 1048576, mean), column));
  }
}

// From one type of real to another.
__global__ void convert_column(void* buffer, Column column, const void* source, Column sourceColumn) {
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step)
    write_bits(buffer, column, index,
               encode(decode(read_bits(source, sourceColumn, index), sourceColumn), column));
}

// Rounds each number to a multiple of `step`.
__global__ void round_column(void* buffer, Column column, double step) {
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step) {
    const double value = decode(read_bits(buffer, column, index), column);
    write_bits(buffer, column, index, encode(rint(value / step) * step, column));
  }
}

// The first five are over the finite numbers, but for the marks in a column that was primed with them.
struct Summary {
  double finite, least, most, sum, sumOfSizes, nans, marks, checksum;
};

__device__ bool is_finite(double value) { return fabs(value) <= 1.7976931348623157e308; }

__global__ void sum_up_column(const void* buffer, Column column, double mark, int isPrimed,
                              Summary* partials) {
  Summary summary = {};
  unsigned checksum = 0;
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step) {
    const u64 bits = read_bits(buffer, column, index);
    const double value = decode(bits, column);
    checksum += scramble((unsigned)bits ^ scramble((unsigned)(bits >> 32) + (unsigned)index));
    summary.nans += value != value;
    summary.marks += value == mark;
    if (!is_finite(value) || (isPrimed && value == mark)) continue;
    if (summary.finite == 0 || value < summary.least) summary.least = value;
    if (summary.finite == 0 || value > summary.most) summary.most = value;
    summary.finite += 1;
    summary.sum += value;
    summary.sumOfSizes += fabs(value);
  }
  summary.checksum = checksum;
  partials[thread_rank()] = summary;
}

// One number from each of `count` equal parts, at a scrambled place so that no stride of the data is
// favoured.
__global__ void sample_column(const void* buffer, Column column, u64 count, double* samples) {
  const Stretch stretch(count);
  for (u64 part = stretch.first; part < stretch.end; part += stretch.step) {
    const u64 first = part * column.numbers / count, end = (part + 1) * column.numbers / count;
    samples[part] =
        decode(read_bits(buffer, column, first + scramble((unsigned)part) % (end - first)), column);
  }
}

struct Criteria {
  // An error is relative to the expected number or to `typicalSize`, whichever is larger: where terms cancel,
  // a sum near zero still has the rounding error of its terms. An expected zero has `sizeOfZero`.
  double typicalSize, sizeOfZero, tolerance;
  // Where only the actual launch has replaced this, with the zero that the user asked for, the two agree.
  double mark;
  double nansAgree;
};

// `drift` sums the errors with their signs, positive where the actual number is further from zero.
// `wild` counts the wrong numbers whose error has no size: integers, infinities and NaN.
struct Difference {
  double wrong, first, largestError, drift, wild;
};

// Integers must be equal.
__global__ void compare_column(const void* actual, const void* expected, Column column, Criteria criteria,
                               Difference* partials) {
  Difference difference = {};
  const Stretch stretch(column.numbers);
  for (u64 index = stretch.first; index < stretch.end; index += stretch.step) {
    const u64 gotBits = read_bits(actual, column, index), wantedBits = read_bits(expected, column, index);
    const double got = decode(gotBits, column), wanted = decode(wantedBits, column);
    if (is_real(column) ? got == wanted : gotBits == wantedBits) continue;
    if ((wanted == criteria.mark && got == 0) || (criteria.nansAgree != 0 && got != got && wanted != wanted))
      continue;
    const double size = wanted == 0 ? criteria.sizeOfZero : fmax(fabs(wanted), criteria.typicalSize);
    const double error = (wanted < 0 ? wanted - got : got - wanted) / size;
    if (is_real(column) && is_finite(error)) {
      difference.largestError = fmax(difference.largestError, fabs(error));
      difference.drift += error;
      if (fabs(error) <= criteria.tolerance && criteria.tolerance > 0) continue;
    } else {
      difference.wild += 1;
    }
    if (difference.wrong == 0) difference.first = (double)index;
    difference.wrong += 1;
  }
  partials[thread_rank()] = difference;
}

// Fills the cache with lines of zeros that need no writing back. A thread reads one word.
__global__ void read_through(uint4* zeros) {
  const uint4 word = zeros[thread_rank()];
  if (word.x | word.y | word.z | word.w) zeros->x = 0;
}

// Each cell of the map is the mean of its patch of a table that is `width` numbers wide.
__global__ void map_column(const void* buffer, Column column, u64 width, int mapWidth, int mapHeight,
                           double* map) {
  const u64 height = column.numbers / width;
  const Stretch stretch((u64)mapWidth * mapHeight);
  for (u64 cell = stretch.first; cell < stretch.end; cell += stretch.step) {
    const u64 left = cell % mapWidth * width / mapWidth, right = (cell % mapWidth + 1) * width / mapWidth;
    const u64 top = cell / mapWidth * height / mapHeight, bottom = (cell / mapWidth + 1) * height / mapHeight;
    double sum = 0;
    for (u64 y = top; y < bottom; ++y)
      for (u64 x = left; x < right; ++x) sum += decode(read_bits(buffer, column, y * width + x), column);
    map[cell] = sum / (double)((right - left) * (bottom - top));
  }
}
