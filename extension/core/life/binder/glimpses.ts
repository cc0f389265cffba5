// What a Life kernel's own program gives it.
import { glimpse, type Glimpse } from '../../captures/glimpse';
import type { Run } from '../../device/run';
import type { LaunchShape } from '../../protocol/plan';
import type { KernelOutline } from '../../source/outline';
import { joinUnits, type Unit } from '../../source/unit';
import { hashOf } from '../../toolchain/cache';
import type { BindingMemory } from './memory';

/** A larger board of one fixed size would take the emulator minutes to verify. */
export const mostSeenCells = 2 ** 22;

/** The program is not run again for an edit inside a kernel. */
export function glimpseOf(
  run: Run,
  program: Unit,
  unit: Unit,
  kernel: KernelOutline,
  memory: Pick<BindingMemory<unknown>, 'glimpse'>,
): Promise<Glimpse | undefined> {
  const inBody = new Set(unit.kernels.flatMap(({ body }) => body));
  const texts = joinUnits(unit, [program]).outlines.map(({ tokens }) =>
    tokens.flatMap((token) => (inBody.has(token) ? [] : token.text)),
  );
  return memory.glimpse(hashOf(JSON.stringify([unit.file, kernel.name, texts, unit.options])), () =>
    glimpse(run, program, unit, kernel),
  );
}

/** What goes between <<< and >>>. */
export function spellShape({ grid, block, sharedBytes }: LaunchShape): string {
  const spell = (sides: number[]): string => `dim3(${sides.join(', ')})`.replace(/(, 1)+\)/, ')');
  return [spell(grid), spell(block), ...(sharedBytes > 0 ? [sharedBytes] : [])].join(', ');
}
