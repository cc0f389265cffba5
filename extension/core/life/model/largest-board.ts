// What to suggest when a board is too large.
import { formatSize } from '../../base/format';
import { totalBytes } from '../../protocol/plan';
import type { Size } from './board';
import { stepperBytes, type DeviceStepperPlan } from './stepper-plan';

/**
 * The largest board of about the same shape that `fits`. Its sides are multiples of the same power of two, up to
 * 1024, so that a kernel that takes whole blocks takes it too.
 */
export function largestFitting({ width, height }: Size, fits: (size: Size) => boolean): Size | undefined {
  const shrink = (side: number, share: number): number => {
    const unit = Math.min(side & -side, 1024);
    return Math.max(1, Math.floor((side * share) / unit)) * unit;
  };
  const scaled = (share: number): Size => ({ width: shrink(width, share), height: shrink(height, share) });
  let [low, high] = [0, 1];
  for (let turn = 0; turn < 40; turn++) {
    const middle = (low + high) / 2;
    if (fits(scaled(middle))) low = middle;
    else high = middle;
  }
  return fits(scaled(low)) ? scaled(low) : undefined;
}

/** A sentence, with a space before it, or nothing. */
export function suggestSize(size: Size, fits: (size: Size) => boolean): string {
  const largest = largestFitting(size, fits);
  return largest ? ` The largest of this shape that fits is ${formatSize(largest)}.` : '';
}

/** What the plan would need at another size, if its other buffers go with the board's height or area. */
export function bytesAt(plan: DeviceStepperPlan, { width, height }: Size): number {
  const { layout } = plan;
  const boards = (size: Size): number =>
    stepperBytes({ ...plan, layout: { ...layout, ...size }, buffers: [], workBytes: {} });
  const others = totalBytes(plan.buffers);
  const work = stepperBytes(plan) - boards(layout) - others;
  return boards({ width, height }) + (work + (others * width) / layout.width) * (height / layout.height);
}
