// Profile on a GPU. extension/core/backends/probes adds these functions to a module's PTX, with a call before
// each access and each run of instructions. All of a warp's active lanes call them together.
#define GLIDER_COST __device__ inline
#include "costs.h"

using namespace glider_costs;
typedef unsigned long long u64;

namespace {

// extension/core/backends/probes/layout.ts mirrors these.
enum Space { kGlobal, kShared, kLocal, kGeneric };
constexpr unsigned kMostRecords = 1 << 14, kCacheBits = 21, kQueueBits = 17;

// For a place in the code. native/emulator/runtime/profile_places.h says what its counts are.
struct Record {
  u64 runs, lanes, idleLanes, mostPickedLanes, actual, ideal, cacheLines, newSectors, bytes, queuedAtomics;
  u64 mostOnOneAddress;
  // The most wasteful request of the first warp that has it. A lane took part if its upper half is the key.
  u64 worstKey, worst[kLanes];
};

// It takes the room of a kernel's first record.
struct Launches {
  u64 launches, blocks, countedBlocks, warps, threads;
};

struct Queue {
  // The block's rank is inverted, so that the first is the largest.
  u64 address, firstBlock, count;
};

struct Data {
  Record records[kMostRecords];
  // Hash tables, of the sectors that blocks have used, and of the addresses of atomics.
  u64 cached[1 << kCacheBits];
  Queue queues[1 << kQueueBits];
};
static_assert(sizeof(Data) == GLIDER_PROBE_BYTES, "layout.ts has other sizes");

struct Form {
  unsigned bytes : 6, space : 2, writes : 1, manner : 6;
  // Of ldmatrix and stmatrix: that so many lanes each give the address of a row.
  unsigned rows : 6;
  unsigned kernel : 11;
};

__device__ u64 hashed(u64 key) { return key * 0x9e3779b97f4a7c15; }
__device__ unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ unsigned block_warps() { return (block_threads() + kLanes - 1) / kLanes; }
__device__ unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ unsigned lane() { return thread_rank() % kLanes; }
__device__ u64 grid_blocks() { return (u64)gridDim.x * gridDim.y * gridDim.z; }
__device__ u64 block_rank() { return ((u64)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

// Unlike that of any other block of any launch.
__device__ u64 block_key() {
  u64 launch;
  asm("mov.u64 %0, %%gridid;" : "=l"(launch));
  return hashed(hashed(launch) + block_rank());
}

// One lane's part in a request.
struct Request {
  unsigned lanes, bytes;
  u64 address;

  // How many lanes before this one have its key.
  template <class Key>
  __device__ unsigned rankAmong(Key key) const {
    return __popc(__match_any_sync(lanes, key) & ((1u << lane()) - 1));
  }
  __device__ unsigned count(bool holds) const { return __popc(__ballot_sync(lanes, holds)); }
  __device__ bool leads() const { return lane() == __ffs(lanes) - 1; }

  __device__ u64 addresses() const { return address; }
  __device__ u64 places() const { return lane(); }
  __device__ u64 ranks(u64 key) const { return rankAmong(key); }
  __device__ unsigned distinct(u64 key) const { return count(rankAmong(key) == 0); }
  __device__ unsigned units(unsigned size) const { return distinct(address & -(u64)size); }

  __device__ bool isPaired(unsigned distance) const {
    const unsigned partner = lanes >> (lane() ^ distance) & 1 ? lane() ^ distance : lane();
    return __all_sync(lanes, __shfl_sync(lanes, address, partner) == address);
  }

  // A unit's turn is its rank in its bank.
  __device__ Cost turns(unsigned atOnce, unsigned size) const {
    const unsigned group = (lane() & -atOnce) << 24, unit = (unsigned)address % (1 << 24) & -size;
    const bool isFirst = rankAmong(group | unit) == 0;
    const unsigned turn = rankAmong(isFirst ? group | unit % kLineBytes : ~0u);
    return {count(rankAmong(isFirst ? group | turn : ~0u) == 0 && isFirst), count(rankAmong(group) == 0)};
  }
};

// ptxas makes code yield if it has an atomic that returns a value, a generic one, or a volatile load. Lanes
// that wait for the end of a branch would then go on alone, and the warp's requests would fall apart. So
// these only reduce.
__device__ void add(u64& total, u64 amount) {
  if (amount != 0)
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&total)), "l"(amount)
                 : "memory");
}
__device__ void raise_to(u64& most, u64 value) {
  asm volatile("red.global.max.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&most)), "l"(value) : "memory");
}

// With a whole warp, nobody waits. Before compute capability 8.0, the callers' loops would yield too.
#if __CUDA_ARCH__ >= 800
__device__ __noinline__ u64 exchange_in_whole_warp(u64* slot, u64 key, bool takesPart) {
  return takesPart ? atomicExch(slot, key) : key;
}
#endif

// Otherwise two warps that come at once may both find it new.
__device__ bool is_new(u64& slot, u64 key, bool takesPart, unsigned lanes) {
#if __CUDA_ARCH__ >= 800
  if (lanes == ~0u) return exchange_in_whole_warp(&slot, key, takesPart) != key;
#endif
  if (!takesPart || slot == key) return false;
  slot = key;
  return true;
}

__device__ void count_lanes(Record& record, unsigned lanes, u64 weight) {
  const unsigned active = __popc(lanes);
  add(record.runs, weight);
  add(record.lanes, weight * active);
  if (!are_picked(lanes)) return;
  add(record.idleLanes, weight * (min(kLanes, block_threads()) - active));
  raise_to(record.mostPickedLanes, active);
}

// Maxima do not depend on the order of the warps, so every run keeps the same request.
__device__ void keep_if_worst(Record& record, const Request& request, Cost cost) {
  constexpr unsigned kLastWarp = (1 << 25) - 1;
  const u64 warp = min(block_rank() * block_warps() + thread_rank() / kLanes, (u64)kLastWarp);
  const u64 key = (u64)(cost.actual - cost.ideal + 1) << 25 | (kLastWarp - warp);
  if (!__any_sync(request.lanes, request.leads() && key > record.worstKey)) return;
  if (request.leads()) raise_to(record.worstKey, key);
  u64 lowest = request.address;
  for (unsigned left = request.lanes; left != 0; left &= left - 1)
    lowest = min(lowest, __shfl_sync(request.lanes, request.address, __ffs(left) - 1));
  const u64 offset = request.address - lowest / kLineBytes * kLineBytes;
  raise_to(record.worst[lane()], key << 32 | min(offset, 0xffffffffull));
}

// A block stands for `weight` of them only at an address that other blocks use too. An address that finds its
// slot taken is left out.
__device__ void queue_up(Data& data, Record& record, u64 address, unsigned lanes, u64 weight) {
  Queue& queue = data.queues[hashed(address) >> (64 - kQueueBits)];
  if (queue.address == 0) raise_to(queue.address, address);
  if (queue.address != address) return;
  raise_to(queue.firstBlock, ~block_rank());
  add(queue.count, lanes * (queue.firstBlock == ~block_rank() ? 1 : weight));
  raise_to(record.mostOnOneAddress, queue.count);
}

__device__ Cost cost_of(const Request& request, Form form) {
  if (form.space == kLocal) return local_sectors_of(request);
  if (form.manner & kIsAtomic)
    return form.space == kGlobal ? atomic_sectors_of(request, form.manner)
                                 : atomic_wavefronts_of(request, form.manner);
  if (form.space == kGlobal) return sectors_of(request);
  return form.rows != 0 ? request.turns(kLineBytes / request.bytes, request.bytes) : wavefronts_of(request);
}

__device__ void count_request(Data& data, Record& record, const Request& request, Form form, Cost cost,
                              u64 weight) {
  const bool isGlobal = form.space == kGlobal;
  unsigned addresses = 0, cacheLines = 0, newSectors = 0, queued = 0;
  if (isGlobal) {
    addresses = request.units(1);
    cacheLines = request.units(kLineBytes);
    const u64 sector = request.address / kSectorBytes, key = block_key() + 2 * sector + form.writes;
    const bool isFirst = request.rankAmong(sector) == 0;
    newSectors =
        request.count(is_new(data.cached[hashed(key) >> (64 - kCacheBits)], key, isFirst, request.lanes));
  }
  if (form.manner & kIsAtomic) {
    const unsigned rank = request.rankAmong(request.address);
    const unsigned alike = __popc(__match_any_sync(request.lanes, request.address));
    queued = request.count(request.rankAmong(rank) == 0) - 1;
    if (isGlobal && rank == 0)
      queue_up(data, record, request.address ^ (u64)form.kernel << 50, alike, weight);
  }
  if (request.leads()) {
    count_lanes(record, form.rows != 0 ? ~0u : request.lanes, weight);
    add(record.actual, weight * cost.actual);
    add(record.ideal, weight * cost.ideal);
    add(record.cacheLines, weight * cacheLines);
    add(record.newSectors, weight * newSectors);
    add(record.bytes, weight * addresses * request.bytes);
    add(record.queuedAtomics, weight * queued);
  }
  if (form.space != kLocal) keep_if_worst(record, request, cost);
}

}  // namespace

// How many blocks this one stands for. A grid is cut into runs of up to `stride` blocks, a power of two, and
// one of each is picked. A fixed choice could fall on one column.
extern "C" __device__ unsigned glider_probe_weight(unsigned stride) {
  constexpr unsigned kLeastSampledBlocks = 32;
  while (stride > 1 && grid_blocks() < (u64)stride * kLeastSampledBlocks) stride /= 2;
  const u64 first = block_rank() & -(u64)stride;
  const unsigned length = min((u64)stride, grid_blocks() - first);
  return block_rank() - first == __umulhi(hashed(first / length) >> 32, length) ? length : 0;
}

extern "C" __device__ void glider_probe_launch(Data* data, unsigned at, unsigned weight) {
  Launches& kernel = reinterpret_cast<Launches&>(data->records[at]);
  const unsigned active = __activemask();
  if (thread_rank() == 0) {
    add(kernel.countedBlocks, weight != 0);
    if (block_rank() == 0) {
      add(kernel.launches, 1);
      add(kernel.blocks, grid_blocks());
      add(kernel.warps, grid_blocks() * block_warps());
      add(kernel.threads, grid_blocks() * block_threads());
    }
  }
  __syncwarp(active);
}

extern "C" __device__ void glider_probe_code(Data* data, unsigned at, unsigned weight) {
  const unsigned active = __activemask();
  if (lane() == __ffs(active) - 1) count_lanes(data->records[at], active, weight);
  __syncwarp(active);
}

// An address of no stated space has a record for each of the three.
extern "C" __device__ void glider_probe_access(Data* data, unsigned at, unsigned weight, unsigned bits,
                                               u64 address, unsigned takesPart) {
  const unsigned active = __activemask();
  Form form;
  memcpy(&form, &bits, sizeof form);
  if (form.space == kGeneric) {
    form.space = __isShared((void*)address) ? kShared : __isLocal((void*)address) ? kLocal : kGlobal;
    at += form.space;
    takesPart &= !__isConstant((void*)address);
  }
  if (form.rows != 0) takesPart &= lane() < form.rows;
  const Request request{__match_any_sync(active, takesPart ? at : ~0u), form.bytes, address};
  if (takesPart) count_request(*data, data->records[at], request, form, cost_of(request, form), weight);
  __syncwarp(active);
}

// For one end of a copy. Few kernels have any, and ptxas spends no time on a function that is not called.
extern "C" __device__ void glider_probe_copy(Data* data, unsigned at, unsigned weight, unsigned bits,
                                             u64 address, unsigned takesPart, u64 other) {
  const unsigned active = __activemask();
  Form form;
  memcpy(&form, &bits, sizeof form);
  const Request request{__ballot_sync(active, takesPart), form.bytes, address};
  if (takesPart) {
    const Cost cost = form.space == kGlobal ? copy_sectors_of(request, other, form.manner)
                                            : copy_wavefronts_of(request, other, form.manner);
    count_request(*data, data->records[at], request, form, cost, weight);
  }
  __syncwarp(active);
}
