// Profile's counts in words.
import { formatAmount, formatBytes, formatCount, formatShare, listWords, plural } from '../base/format';
import type { Counters, FindingCode, Limit, LineCounts, Profile, Roofline, WorkComparison } from '../report/profile';
import type { KernelReport } from '../report/report';

const troubles: Record<FindingCode, string> = {
  uncoalesced: 'uncoalesced accesses',
  'bank-conflict': 'bank conflicts',
  divergence: 'divergence',
};

const limits: Record<Limit, string> = {
  'memory traffic': 'memory traffic limits it on a large GPU.',
  'shared memory': 'shared memory limits it on a large GPU.',
  arithmetic: 'arithmetic limits it on a large GPU.',
  'too little parallel work': 'it has too little parallel work to fill a large GPU.',
  'launch overhead': 'launch overhead limits it on a large GPU: at this size there is little to do.',
};

export const noWaste = 'no costly waste';

/** The costliest finding, for a lens. */
export function describeWaste({ findings: [first], uncounted }: Profile): string {
  if (first) return first.code === 'uncoalesced' ? first.mark.replace(/;.*/, '') : first.mark;
  return uncounted.length > 0 ? 'partly counted' : noWaste;
}

/** Such as "bank conflicts gone". */
export function describeChanges({ gone, added }: WorkComparison): string[] {
  return [...gone.map((code) => `${troubles[code]} gone`), ...added.map((code) => `new ${troubles[code]}`)];
}

export function describeWork({ verdict }: WorkComparison, other: string): string {
  return verdict === 'unclear' ? `counts cannot tell it from ${other}` : `${verdict} work for a GPU than ${other}`;
}

export function describeLimit({ limit, threadsPerBlock }: Profile): string | undefined {
  const narrow =
    threadsPerBlock < 32
      ? ` A block of ${plural(threadsPerBlock, 'thread')} leaves the rest of a warp's 32 lanes idle.`
      : '';
  return limit && `By its counts, ${limits[limit]}${narrow}`;
}

/** An H100's, for floats: 67 TFLOP/s over 3.35 TB/s. */
const usualRidge = 20;

/** The operations a byte beyond which arithmetic, and not memory, sets the roof. */
export function ridgeOf({ peaks }: Roofline): number {
  return peaks ? peaks.flopsPerSecond / peaks.bytesPerSecond : usualRidge;
}

export function describeIntensity(intensity: number): string {
  return `${Number(intensity.toPrecision(2))} FLOP a byte`;
}

export function describeRoofline(roofline: Roofline): string[] {
  const [{ peaks, versions }, ridge] = [roofline, ridgeOf(roofline)];
  const [intensity = 0, before] = versions.map((one) => one.intensity).reverse();
  const was = before && describeIntensity(before) !== describeIntensity(intensity) && Number(before.toPrecision(2));
  const gpu = peaks ? 'this GPU' : 'a large GPU, with floats,';
  return [
    `It does ${describeIntensity(intensity)} of the sectors that it asks for${was ? `, and did ${was} before` : ''}.`,
    intensity < ridge
      ? `Unless caches serve those, ${gpu} needs ${Number(ridge.toPrecision(2))} to keep its arithmetic busy.`
      : `That is enough for ${gpu} to keep its arithmetic busy.`,
  ];
}

/** What the counts come to, how they were taken and what they leave out, a sentence each. */
export function describeCounts({ profile, lines = [], spillBytes = 0, stackBytes = 0 }: KernelReport): string[] {
  if (!profile) return [];
  const {
    bytes,
    flops,
    launches,
    blocks,
    countedBlocks,
    isSampled,
    countedBy,
    uncounted,
    mostAtomicsOnOneAddress: queue,
  } = profile;
  const operations = flops ? `, and does ${formatAmount(flops, 'FLOP')}` : '';
  const isProbed = countedBy === 'probes';
  // The emulator may have counted one array, and missed another.
  const rest = lines.some(({ localRequests }) => localRequests) ? 'any other local memory' : 'local memory';
  const local = isProbed ? spillBytes > 0 && 'spilled registers' : spillBytes + stackBytes > 0 && rest;
  const missing = [...uncounted, ...(local ? [local] : [])];
  return [
    describeLimit(profile),
    `${launches > 1 ? `In ${formatCount(launches)} launches it` : 'It'} asks global memory for ${formatBytes(bytes)}${operations}.`,
    queue >= 1024 ? `${formatCount(queue)} atomics of a launch go to one address, and take turns there.` : undefined,
    `Counted on the ${isProbed ? 'GPU' : 'emulator'}${isSampled ? `, in ${formatCount(countedBlocks)} of its ${formatCount(blocks)} blocks, and scaled up` : ''}.`,
    missing.length > 0 ? `Not counted: ${listWords(missing, 'and')}.` : undefined,
  ].filter((sentence) => sentence !== undefined);
}

/** As a panel about the file `own` names it. */
export function nameLine({ file, line }: { file?: string; line: number }, own: string | undefined): string {
  return file === undefined || file === own ? `Line ${line}` : `${file.replace(/.*[\\/]/, '')}:${line}`;
}

export function describeLine(line: LineCounts): string {
  const { globalRequests: global, sharedRequests: shared, atomics = 0, queuedAtomics = 0, activeLanes } = line;
  return [
    global > 0 &&
      `${plural(global, 'global request')}, ${plural(line.globalSectors, 'sector')} (ideal ${formatCount(line.idealGlobalSectors)})`,
    shared > 0 &&
      `${plural(shared, 'shared request')}, ${plural(line.sharedWavefronts, 'wavefront')} (ideal ${formatCount(line.idealSharedWavefronts)})`,
    line.localRequests && `${plural(line.localRequests, 'local request')}, ${plural(line.localSectors ?? 0, 'sector')}`,
    queuedAtomics > 0 && `${formatCount(queuedAtomics)} of ${plural(atomics, 'atomic')} wait for another lane's`,
    activeLanes < 31.5 && `${plural(Math.round(activeLanes), 'lane')} active`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** By Nsight Compute's names. */
const stalls: Record<string, string> = {
  long_sb: 'waiting for global or local memory',
  short_sb: 'waiting for shared memory or a special function',
  lg: 'queueing to use global or local memory',
  mio: 'queueing to use shared memory or a special function',
  tex: 'queueing to use a texture',
  barrier: 'waiting at a barrier',
  membar: 'waiting at a fence',
  drain: 'waiting for their last stores',
  math: 'queueing for an arithmetic unit',
  wait: 'waiting for the instruction before',
  imc: 'waiting for constant memory or a parameter',
  no_inst: 'waiting for the next instruction',
  branch_resolving: 'waiting for a branch',
  selected: 'running',
  not_selected: 'ready to run',
};

export function describeStall({ share, reason }: Counters['stalls'][number]): string {
  return `warps spend ${formatShare(share)} of their time here, mostly ${stalls[reason] ?? `in the stall "${reason}"`}`;
}

export function describeCounters({ l1HitRate, l2HitRate, samples }: Counters): string {
  const rates = Object.entries({ L1: l1HitRate, L2: l2HitRate }).flatMap(([cache, rate]) =>
    rate === undefined ? [] : `${cache} hit rate ${formatShare(rate)}`,
  );
  return `Nsight Compute: ${[...rates, plural(samples, 'sample of a warp', 'samples of warps')].join(' · ')}`;
}
