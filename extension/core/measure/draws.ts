// The other inputs on which two launches are compared, and which differences there count.
import type { Difference } from '../protocol/calls';
import {
  elementsOf,
  isReal,
  memoryOf,
  isRangeOpen,
  type BufferPlan,
  type Draw,
  type LaunchPlan,
} from '../protocol/plan';
import { randomRange } from '../subjects/buffer-plans';

export function inputsAmong(plan: LaunchPlan): BufferPlan[] {
  return memoryOf(plan).filter(({ fill }) => fill.kind !== 'zeros' && fill.kind !== 'initial');
}

/** For the inputs whose range was left to Glider. The boldest is first; the next is for a kernel that fails on it. */
export function signedDrawsOf(plan: LaunchPlan): Draw[] {
  const open = memoryOf(plan).flatMap(({ fill, columns }) =>
    columns.flatMap(({ type }) => (isRangeOpen(fill, type) ? type : [])),
  );
  const reals: Draw = { signs: 'both', sparesIntegers: true };
  return [
    ...(open.every(isReal) ? [] : [{ signs: 'both', isWide: true } as const]),
    ...(open.some(isReal) ? [{ ...reals, isWide: true }, reals] : []),
  ];
}

/** How many numbers of the largest input there are for each of this output. */
function narrowingOf(plan: LaunchPlan, { numbers }: Difference): number {
  const sizes = inputsAmong(plan).flatMap((one) => one.columns.map(({ count }) => count * elementsOf(one)));
  return Math.max(0, ...sizes) / numbers;
}

const longSumTerms = 256;

/** Whether an output of reals seems to sum many terms: it is far fewer than its inputs, or far larger. */
export function isLongSum(plan: LaunchPlan, difference: Difference): boolean {
  const sizes = inputsAmong(plan).flatMap((buffer) =>
    buffer.columns.flatMap(({ type }) => {
      const { fill } = buffer;
      if (!isReal(type)) return [];
      if (fill.kind === 'random') return randomRange(fill, type).map(Math.abs);
      if (fill.kind === 'normal') return Math.abs(fill.mean) + 4 * fill.deviation;
      return fill.kind === 'constant' ? Math.abs(fill.value) : fill.kind === 'counting' ? elementsOf(buffer) : Infinity;
    }),
  );
  const { least, most } = difference.expected;
  const growth = Math.max(-least, most) / Math.max(...sizes);
  return isReal(difference.type) && sizes.length > 0 && Math.max(narrowingOf(plan, difference), growth) >= longSumTerms;
}

/** The ranks of the random buffers that may be zero, and that a launch moves by under a hundred tolerances. */
export function slightlyUpdated({ buffers }: LaunchPlan, differences: readonly Difference[]): number[] {
  return buffers.flatMap(({ name, fill }, rank) => {
    const isSlight = ({ buffer, type, tolerance, expected }: Difference): boolean => {
      if (buffer !== name || fill.kind !== 'random' || !isReal(type) || !expected.isChanged) return false;
      const [min, max] = randomRange(fill, type);
      return min <= 0 && max >= 0 && Math.abs(expected.shift) < Math.min(100 * tolerance, 0.25) * expected.sumOfSizes;
    };
    return differences.some(isSlight) ? rank : [];
  });
}

export function isFloat({ type }: Difference): boolean {
  return type.kind === 'float' && type.bytes === 4;
}

/**
 * With both signs, terms cancel and a divisor may come near zero, so a result gets ten times its tolerance. The
 * 16-bit types' own tolerances have no such room to give, and a long sum has a better test.
 */
export function differsWithSigns(difference: Difference, isTight: boolean): boolean {
  const { wrong, wild, largestError, tolerance } = difference;
  return wrong > 0 && (wild > 0 || isTight || largestError > Math.min(10 * tolerance, 0.1));
}

/** Whether two sums of whole numbers, too small for a float to have rounded them, differ. */
export function differsExactly({ first }: Difference): boolean {
  const isExact = (text = ''): boolean => /^-?\d+$/.test(text) && Math.abs(Number(text)) < 2 ** 20;
  return isExact(first?.actual) && isExact(first?.expected) && first?.actual !== first?.expected;
}
