import type { ArithmeticCaveat } from '../../core/protocol/trace';
import type { Device } from './device';

/** With the places where the emulator's arithmetic parted from a GPU's during `work`. They are then not printed. */
export function withCaveats<T>({ native }: Device, work: () => T): { result: T; caveats: ArithmeticCaveat[] } {
  native.takeCaveats(true);
  const result = work();
  const lines = native.takeCaveats(false).split('\n').filter(Boolean);
  return { result, caveats: lines.map((line) => JSON.parse(line) as ArithmeticCaveat) };
}
