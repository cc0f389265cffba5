// Profile's part of the report. Like the rest, its fields are a public contract (docs/profile.md).

/** One request of one warp. */
export interface WarpRequest {
  space: 'global' | 'shared';
  use: 'load' | 'store' | 'atomic';
  /** The buffer or the array, where it is known. */
  name?: string;
  /** For each lane. */
  bytes: number;
  /** In bytes from its start or, under probes, from the first cache line that is used. For each of the 32 lanes. Null for one that takes no part. */
  offsets: (number | null)[];
}

/** Summed over a line's loads, stores and atomics. */
export interface LineCounts {
  file: string;
  line: number;
  globalRequests: number;
  globalSectors: number;
  idealGlobalSectors: number;
  sharedRequests: number;
  sharedWavefronts: number;
  idealSharedWavefronts: number;
  /** Of arrays that lie in local memory. Only probes count them. */
  localRequests?: number;
  localSectors?: number;
  /** The mean over its requests or, if it has none, over its instructions. */
  activeLanes: number;
  /** By threads. The queued ones wait for another lane's, on the same address. */
  atomics?: number;
  queuedAtomics?: number;
  /** The most wasteful in each space. */
  requests?: WarpRequest[];
}

export const findingCodes = ['uncoalesced', 'bank-conflict', 'divergence'] as const;
export type FindingCode = (typeof findingCodes)[number];

export interface ProfileFinding {
  code: FindingCode;
  file: string;
  line: number;
  /** Its figure, for the end of the line. */
  mark: string;
  /** Its cause, and the usual cure. */
  advice: string;
}

export type Limit = 'memory traffic' | 'shared memory' | 'arithmetic' | 'too little parallel work' | 'launch overhead';

/** Whether a GPU has less or more to do than for another version. `unclear`: the counts cannot tell. */
export interface WorkComparison {
  verdict: 'less' | 'more' | 'unclear';
  gone: FindingCode[];
  added: FindingCode[];
}

export interface Roofline {
  /** As measured on this GPU. */
  peaks?: { bytesPerSecond: number; flopsPerSecond: number; arithmetic: string };
  /** The last is the present one, which has no `at`. `intensity` is `flops` over `sectorBytes`. An emulated time gives no rate. */
  versions: { at?: string; intensity: number; flopsPerSecond?: number }[];
}

export interface Profile {
  /** `probes`: on the GPU. */
  countedBy: 'emulator' | 'probes';
  launches: number;
  /** If not all of them were counted, every count is an estimate for the whole. */
  blocks: number;
  countedBlocks: number;
  isSampled: boolean;
  threadsPerBlock: number;
  /** What its threads ask of global memory. */
  bytes: number;
  /** In the sectors of all its requests, and in those that the block had not lately used. */
  sectorBytes: number;
  movedBytes: number;
  /** As the PTX has them or, on the emulator, the source. Absent there with no disassembler. */
  flops?: number;
  mostAtomicsOnOneAddress: number;
  /** What the counts leave out, each in a few words. */
  uncounted: string[];
  /** Absent if anything is left out. The second has no unit, and only orders versions of one kernel. */
  limit?: Limit;
  work?: number;
  /** The costliest are first. */
  findings: ProfileFinding[];
  /** Against the baseline. */
  comparison?: WorkComparison;
}

/** From Nsight Compute, for the first launch of each kernel. */
export interface Counters {
  /** The shares of sectors that the L1 and the L2 cache held. A host function's are those of its slowest kernel. */
  l1HitRate?: number;
  l2HitRate?: number;
  /** How often a warp was looked at. */
  samples: number;
  /** The lines where warps were found most often. `reason` is Nsight Compute's name for the commonest stall there. */
  stalls: { file: string; line: number; share: number; reason: string }[];
}
