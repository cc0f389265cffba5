// Seeded programs of integer work whose result does not depend on the order in which threads run.

const shapes = [
  [32, 1, 1],
  [64, 1, 1],
  [96, 1, 1],
  [256, 1, 1],
  [1024, 1, 1],
  [16, 16, 1],
  [8, 4, 4],
  [5, 7, 2],
  [40, 1, 1],
  [3, 3, 3],
];

const prelude = `#include <stdio.h>
// Each counter sees one kind of atomic, and no atomic's return value is used.
__device__ void count(unsigned* counters, int kind, unsigned v) {
  if (kind == 0) atomicAdd(counters, v);
  if (kind == 1) atomicXor(counters + 1, v);
  if (kind == 2) atomicMax(counters + 2, v);
  if (kind == 3) atomicMin((int*)counters + 3, (int)v);
  if (kind == 4) atomicOr(counters + 4, 1u << v % 32 & v);
  if (kind == 5) atomicInc(counters + 5, 1000003);
  if (kind == 6) atomicSub(counters + 6, v);
  for (unsigned old = 0, seen = 1; kind == 7 && old != seen;) old = atomicCAS(counters + 7, seen = old, old + v);
}
`;

export function generatedProgram(seed: number, kernels: number) {
  const below = (bound: number) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
  const pick = <T>(choices: T[]) => choices[below(choices.length)]!;

  /** \`mask\` names the lanes that run it. What a shuffle reads from any other is undefined, and is dropped. */
  const inWarp = (mask: string, depth: number): string => {
    const [width, by] = [2 << below(5), below(32)];
    const shuffle = (call: string, source: string) =>
      `{ const unsigned got = ${call}; if (${mask} >> (${source}) & 1) v = v * 33 + got; }`;
    return pick([
      () => `v = v * ${2 * below(1 << 20) + 1}u + (v >> ${1 + below(31)});`,
      () => `v ^= __brev(v) + __popc(v) + __clz(v >> ${by}) + __umulhi(v, v) + __byte_perm(v, t, ${below(8) * 0x111});`,
      () => shuffle(`__shfl_sync(${mask}, v, v % 32, ${width})`, `lane & ~${width - 1} | v % ${width}`),
      () => shuffle(`__shfl_up_sync(${mask}, v, ${by}, ${width})`, `lane % ${width} >= ${by} ? lane - ${by} : lane`),
      () =>
        shuffle(
          `__shfl_down_sync(${mask}, v, ${by}, ${width})`,
          `lane % ${width} + ${by} < ${width} ? lane + ${by} : lane`,
        ),
      () =>
        shuffle(
          `__shfl_xor_sync(${mask}, v, ${by}, ${width})`,
          `(lane ^ ${by}) / ${width} <= lane / ${width} ? lane ^ ${by} : lane`,
        ),
      () => `v += __ballot_sync(${mask}, v & ${1 << below(8)});`,
      () => `v += 3 * __any_sync(${mask}, v % 29 == 0); v += 5 * __all_sync(${mask}, v % 31 != 0);`,
      () => `v ^= __match_any_sync(${mask}, v % ${2 + below(6)});`,
      () => `count(${pick(['mine', 'totals'])}, ${below(8)}, v);`,
      () => {
        if (depth === 2) return `__syncwarp(${mask});`;
        const inner = `m${depth}`;
        const arm = (lanes: string) => `${inWarp(lanes, depth + 1)} ${inWarp(lanes, depth + 1)}`;
        return `{ const unsigned ${inner} = __ballot_sync(${mask}, v >> ${by} & 1);
          if (${inner} >> lane & 1) { ${arm(inner)} } else { ${arm(`(${mask} & ~${inner})`)} } }`;
      },
    ])();
  };
  const inBlock = (depth: number): string =>
    pick([
      ...Array.from({ length: 5 }, () => () => inWarp('all', 0)),
      () => `tile[t] = v; __syncthreads(); v += tile[(v + ${below(99)}) % n]; __syncthreads();`,
      () => `v += __syncthreads_${pick(['count', 'and', 'or'])}(v % ${2 + below(200)});`,
      () => `__syncthreads(); v ^= mine[v % 8]; __syncthreads();`,
      () =>
        depth === 2 ? '' : `for (int i = 0; i <= blockIdx.x % 3; ++i) { ${inBlock(depth + 1)} ${inBlock(depth + 1)} }`,
    ])();

  const parts = Array.from({ length: kernels }, (_, rank) => {
    const [block, blocks] = [pick(shapes), 1 + below(12)];
    const kernel = `__global__ void __launch_bounds__(1024) k${rank}(unsigned* totals) {
      __shared__ unsigned tile[1024], mine[8];
      const unsigned n = blockDim.x * blockDim.y * blockDim.z, t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      const unsigned lane = t % 32, all = n - t + lane >= 32 ? ~0u : (1u << n % 32) - 1;
      unsigned v = (blockIdx.x * n + t + ${below(1000)}) * 2654435761u;
      tile[t] = 0;
      if (t < 8) mine[t] = 0;
      __syncthreads();
      ${Array.from({ length: 16 }, () => inBlock(0)).join('\n')}
      __syncthreads();
      atomicAdd(totals + 8, (v + mine[t % 8] + tile[t]) * (2 * (blockIdx.x * n + t) + 1));
    }`;
    return { kernel, launch: `k${rank}<<<${blocks}, dim3(${block.join(', ')})>>>(totals + ${9 * rank});` };
  });
  return `${prelude}${parts.map(({ kernel }) => kernel).join('\n')}
    int main() {
      unsigned *totals, host[${9 * kernels}];
      cudaMalloc(&totals, sizeof host);
      cudaMemset(totals, 0, sizeof host);
      ${parts.map(({ launch }) => launch).join('\n')}
      cudaMemcpy(host, totals, sizeof host, cudaMemcpyDeviceToHost);
      cudaFree(totals);
      for (int at = 0; at < ${9 * kernels}; ++at) printf(at % 9 == 8 ? "%x\\n" : "%x ", host[at]);
    }`;
}
