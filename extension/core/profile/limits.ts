// Which part of a GPU a kernel's counts would keep busy the longest. The rates are about an H100's. They only order the
// parts, and versions of one kernel: no time is made of them.
import type { Limit } from '../report/profile';
import { sum, type CountedKernel } from './sites';

const processors = 132;
const [warpsEach, blocksEach, instructionsEach, tensorFlopsEach] = [64, 32, 4, 4096];

/** Of one multiprocessor. */
const cycles = {
  /** For a sector from memory or from the L2 cache while all of them ask, and at the least. */
  memory: 2.4,
  cache: 1.3,
  port: 0.5,
  /** What a warp waits for a load, with a few in flight, and for a barrier. */
  load: 60,
  barrier: 30,
  instruction: 2,
  /** For each atomic on one address. */
  atomic: 2,
  launch: 3000,
};

/** For all of its launches. */
function cyclesOf(kernel: CountedKernel): Record<Exclude<Limit, 'launch overhead'>, number> {
  const { sites, launches, blocks, warps } = kernel;
  const used = Math.min(processors, blocks / launches);
  const [global, shared] = [
    sites.filter(({ kind }) => kind === 'global'),
    sites.filter(({ kind }) => kind === 'shared'),
  ];
  const local = sites.filter(({ kind }) => kind === 'local');
  const loads = [...global, ...local].filter(({ use }) => use === 'load');
  // The L1 cache keeps what is loaded, and passes every store on.
  const passed = sum(global, ({ use, newSectors, actual }) => (use === 'load' ? newSectors : actual));
  const fetched = Math.min(
    sum(global, (one) => one.newSectors),
    (2 * kernel.bufferBytes) / 32,
  );
  const instructions = sum(sites, (one) => one.runs * one.instructions);
  const waves = Math.max(launches, warps / (processors * warpsEach), blocks / (processors * blocksEach));
  const waits = (sum(loads, (one) => one.runs) * cycles.load + instructions * cycles.instruction) / warps;
  return {
    'memory traffic': Math.max(
      (fetched * cycles.memory) / processors,
      passed * Math.max(cycles.cache / processors, cycles.port / used),
      (sum(global, (one) => one.cacheLines + one.queuedAtomics) + sum(local, (one) => one.actual / 4)) / used,
      kernel.mostAtomicsOnOneAddress * cycles.atomic,
    ),
    'shared memory': sum(shared, (one) => one.actual) / used,
    arithmetic: (instructions / instructionsEach + kernel.tensorFlops / tensorFlopsEach) / used,
    'too little parallel work': waves * (waits + (kernel.barriers / blocks) * cycles.barrier),
  };
}

/** The limit is that of the costliest. */
export function limitOf(kernels: readonly CountedKernel[]): { limit?: Limit; work: number } {
  const each = kernels.map((kernel) => {
    const parts = cyclesOf(kernel);
    const { launches, blocks, warps } = kernel;
    // A GPU that is full hides most of a warp's waiting.
    const isFull =
      blocks >= launches * processors && warps >= (launches * processors * warpsEach) / 2 && warps >= 2 * blocks;
    const [limit, most] = Object.entries(parts)
      .filter(([name]) => !isFull || name !== 'too little parallel work')
      .reduce((a, b) => (b[1] > a[1] ? b : a));
    return {
      limit: (most < launches * cycles.launch ? 'launch overhead' : limit) as Limit,
      // The parts overlap, but not wholly.
      work: Math.hypot(...Object.values(parts)),
    };
  });
  const launches = sum(kernels, (one) => one.launches);
  return {
    limit: each.toSorted((a, b) => b.work - a.work)[0]?.limit,
    work: Math.round(sum(each, (one) => one.work) + Math.max(0, launches - 1) * cycles.launch),
  };
}
