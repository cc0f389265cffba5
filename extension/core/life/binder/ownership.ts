// Finds which threads write which cells, by launching only two blocks and seeing what they touch.
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Dim3 } from '../../protocol/plan';
import { cellAt } from '../model/board';
import { ownerOf, type Ownership } from '../model/launch-map';
import { poisonByte, type DeviceStepperPlan } from '../model/stepper-plan';
import { launchMapOf, mainLaunchOf, type LifeModule } from './binding';

const mostSide = 512;

export async function findOwnership(
  run: Run,
  { module }: LifeModule,
  plan: DeviceStepperPlan,
): Promise<Ownership | undefined> {
  const main = mainLaunchOf(plan);
  if (!main || main.grid[0] * main.grid[1] < 2 || main.grid[2] > 1 || main.block[2] > 1) return undefined;
  const grid: Dim3 = [Math.min(2, main.grid[0]), 1, 1];
  const strides = plan.strides.map((stride) => ({
    ...stride,
    launches: stride.launches.map((launch) => (launch === main ? { ...launch, grid } : launch)),
  }));
  const probe = await run
    .call(module.backend, 'probe', { plan: { ...plan, strides }, soup: 1 })
    .catch((error: unknown) => {
      if (error instanceof FaultError && error.fault.kind === 'address') return undefined;
      throw error;
    });
  if (!probe || probe.fault) return undefined;

  const { width, height, packed } = plan.layout;
  // Where poison cannot show what was written, a cell that differs from what was there does.
  const isPoisoned = plan.result === 'next' && !plan.refill;
  const isMarked = isPoisoned && !packed;
  const formerAt = (x: number, y: number): number => {
    if (isPoisoned) return (poisonByte >> (plan.layout.msbFirst ? 7 - (x % 8) : x % 8)) & 1;
    return plan.refill === 'dead' ? 0 : cellAt(probe.before, x, y);
  };
  const wasWritten = (x: number, y: number): boolean =>
    isMarked ? !cellAt(probe.unwritten, x, y) : cellAt(probe.after, x, y) !== formerAt(x, y);
  const fits = (ownership: Ownership): boolean => {
    const map = launchMapOf({ ownership }, plan);
    if (!map || Math.min(main.block[0], ownership.kind === 'tiles' ? main.block[1] : Infinity) <= 2 * ownership.halo)
      return false;
    let [owned, written] = [0, 0];
    for (let y = 0; y < Math.min(height, mostSide); y++) {
      for (let x = 0; x < Math.min(width, mostSide); x++) {
        const [across = 0, down = 0] = ownerOf(map, x, y).block;
        const isOwned = across < grid[0] && down === 0;
        if (wasWritten(x, y) && !isOwned) return false;
        [owned, written] = [owned + Number(isOwned), written + Number(wasWritten(x, y))];
      }
    }
    // A kernel may skip the border, or the cells that do not change.
    return written > owned / 5;
  };
  const isFlat = main.grid[1] === 1 && main.block[1] === 1;
  const kinds = isFlat
    ? ([
        { kind: 'line', halo: 0 },
        { kind: 'rows', halo: 0 },
      ] as const)
    : [2, 1, 0].map((halo) => ({ kind: 'tiles' as const, halo }));
  const found = kinds.flatMap((kind) => [false, true].map((isTransposed) => ({ ...kind, isTransposed }))).find(fits);
  // A grid-stride loop covers the whole board with any grid, in the order of memory.
  const isStriding = isFlat && isMarked && wasWritten(width >> 1, height - 2) && wasWritten(width - 2, height >> 1);
  return found ?? (isStriding ? { kind: 'line', halo: 0, isTransposed: plan.layout.columnMajor } : undefined);
}
