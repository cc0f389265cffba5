// Holds a bound kernel against the reference, on the sizes that it claims.
import { formatSize, plural } from '../format';
import type { Trial } from '../run/trial';
import type { Run } from '../run/run';
import { generationsOf, planStep, type Bench, type Binding } from './binding';
import type { Size } from './board';
import { nearestSize, sameSize } from './claims';

// The first is a whole number of pages, so the emulator's guard pages touch both its ends. The others
// are not square, not powers of two or not whole blocks, since such boards hide the most mistakes.
const wantedSizes: Size[] = [
  { width: 128, height: 128 },
  { width: 96, height: 64 },
  { width: 160, height: 288 },
  { width: 75, height: 37 },
  { width: 21, height: 50 },
];
const stepsPerBoard = 4;
const guardBytes = 64 * 1024;

/** The first trial that went wrong, if one did. A fault is thrown. */
export async function verify(run: Run, bench: Bench, binding: Binding): Promise<Trial | undefined> {
  const { backend } = bench.module;
  const sizes = wantedSizes.map((size) => nearestSize(size, binding.claims));
  const steps = new Array<number>(stepsPerBoard).fill(generationsOf(binding, bench.module));
  for (const [index, size] of sizes.entries()) {
    if (sizes.findIndex((other) => sameSize(other, size)) < index) continue;
    const plan = planStep(binding, bench, size, backend.pinpointsFaults ? 0 : guardBytes);
    const world = { ...size, rule: binding.rule, edges: binding.edges };
    const trial = await run.call(backend, 'trial', { plan, world, start: { soup: index + 2 }, steps });
    if (trial.mismatch ?? trial.strayWrite) return trial;
  }
  return undefined;
}

export function explainMismatch(mismatch: NonNullable<Trial['mismatch']>): string {
  const { x, y, generation, expected, actual, before, isUnwritten, wrongCells } = mismatch;
  const state = (alive: boolean): string => (alive ? 'alive' : 'dead');
  const reason = before ? ` (it was ${state(before.alive)}, with ${plural(before.neighbours, 'live neighbour')})` : '';
  const outcome = isUnwritten
    ? 'never wrote it'
    : actual === -1
      ? 'gave it a value that is neither alive nor dead'
      : `made it ${state(actual === 1)}`;
  const others =
    wrongCells === 1 ? 'It is the only wrong cell' : `It is the first of ${plural(wrongCells, 'wrong cell')}`;
  return `Cell (${x}, ${y}) should be ${state(expected === 1)} in generation ${generation}${reason}, but the kernel ${outcome}. ${others} on a random ${formatSize(mismatch)} board.`;
}
