// How far two reals may differ, as relative errors. docs/verdicts.md gives the reasons.
import { isReal, type ScalarType } from './plan';

export interface Precision {
  /** Beyond this, a number is wrong. */
  tolerance: number;
  /** Within this, a difference is no sign of a mistake. */
  rounding: number;
  /** Between two neighbouring numbers, at most. */
  step: number;
  /** Smaller numbers lose digits, or are flushed to zero. */
  leastSize: number;
}

export function precisionOf(type: ScalarType): Precision {
  if (!isReal(type)) return { tolerance: 0, rounding: 0, step: 0, leastSize: 0 };
  if (type.kind === 'bfloat') return { tolerance: 5e-2, rounding: 1.5 * 2 ** -7, step: 2 ** -7, leastSize: 1e-34 };
  if (type.kind === 'e4m3') return { tolerance: 0.13, rounding: 2 ** -3, step: 2 ** -3, leastSize: 2 ** -6 };
  if (type.kind === 'e5m2') return { tolerance: 0.26, rounding: 2 ** -2, step: 2 ** -2, leastSize: 2 ** -14 };
  if (type.bytes === 2) return { tolerance: 1e-2, rounding: 2 * 2 ** -10, step: 2 ** -10, leastSize: 2 ** -14 };
  return type.bytes === 4
    ? { tolerance: 1e-4, rounding: 1e-5, step: 2 ** -23, leastSize: 1e-33 }
    : { tolerance: 1e-10, rounding: 1e-12, step: 2 ** -52, leastSize: 1e-297 };
}

const leastWitnesses = 8;

/**
 * The size that a sample's smaller numbers have, or 0 if too few of them say. A value that keeps coming back, such
 * as a mask's, has no vote, and the lower quartile is deaf to the huge ones among the rest.
 */
export function typicalSizeOf(sample: ArrayLike<number>): number {
  const all = Array.from(sample, Math.abs).filter((size) => size > 0 && size < Infinity);
  const counts = new Map<number, number>();
  for (const size of all) counts.set(size, (counts.get(size) ?? 0) + 1);
  const sizes = all.filter((size) => (counts.get(size) ?? 0) <= Math.max(1, all.length / 16)).sort((a, b) => a - b);
  if (new Set(sizes).size < leastWitnesses) return 0;
  return Math.min(2 * (sizes[sizes.length >> 2] ?? 0), sizes[(sizes.length - 1) >> 1] ?? 0);
}
