// What native/profile/probes.cu takes and keeps.

export const spaces = ['global', 'shared', 'local', 'generic'] as const;
export type Space = (typeof spaces)[number];

export const mostRecords = 1 << 14;
export const dataName = 'glider_probe_data';

export const recordFields = [
  ...['runs', 'lanes', 'idleLanes', 'mostPickedLanes', 'actual', 'ideal', 'cacheLines', 'newSectors', 'bytes'],
  ...['queuedAtomics', 'mostOnOneAddress', 'worstKey'],
] as const;
export const launchFields = ['launches', 'blocks', 'countedBlocks', 'warps', 'threads'] as const;

export const recordBytes = 8 * (recordFields.length + 32);
export const dataBytes = mostRecords * recordBytes + 8 * 2 ** 21 + 24 * 2 ** 17;

export interface Form {
  space: Space;
  use: 'load' | 'store' | 'atomic';
  /** For each lane. */
  bytes: number;
  /** Of a matrix, if that many lanes each give the address of one. */
  rows?: number;
}

export function bitsOf({ space, use, bytes, rows = 0 }: Form, kernel: number): number {
  const flags = (spaces.indexOf(space) << 8) | (Number(use !== 'load') << 10) | (Number(use === 'atomic') << 11);
  return (bytes | flags | (rows << 12) | (kernel << 18)) >>> 0;
}
