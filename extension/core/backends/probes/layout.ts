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

/** native/profile/costs.h says what they mean. */
const manners = ['isAtomic', 'merges', 'increments', 'retries', 'isCopy', 'skipsL1'] as const;

export interface Form extends Partial<Record<Exclude<(typeof manners)[number], 'isAtomic'>, boolean>> {
  space: Space;
  use: 'load' | 'store' | 'atomic';
  /** For each lane. */
  bytes: number;
  /** Of a matrix, if that many lanes each give the address of one. */
  rows?: number;
}

export function bitsOf(form: Form, kernel: number): number {
  const { space, use, bytes, rows = 0 } = form;
  const holds = { ...form, isAtomic: use === 'atomic' };
  const manner = manners.reduce((all, name, bit) => all | (Number(holds[name] ?? false) << bit), 0);
  const flags = (spaces.indexOf(space) << 6) | (Number(use !== 'load') << 8) | (manner << 9);
  return (bytes | flags | (rows << 15) | (kernel << 21)) >>> 0;
}
