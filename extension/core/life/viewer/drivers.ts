// What steps the viewer's board: a user's kernel, or the built-in engine.
import { Failure } from '../../base/failure';
import { formatBytes, formatCount, formatSize } from '../../base/format';
import type { Backend } from '../../device/backend';
import { failureOf } from '../../device/faults';
import type { Run } from '../../device/run';
import type { Fault } from '../../protocol/calls';
import { launchMapOf, planStep, type Binding } from '../binder/binding';
import { engineBackend, enginePlan, host } from '../engine/engine';
import type { Size, World } from '../model/board';
import { bytesAt, suggestSize } from '../model/largest-board';
import type { LaunchMap } from '../model/launch-map';
import { describeClaims, nearestSize, sameSize } from '../model/sizes';
import { stepperBytes, type StepperPlan } from '../model/stepper-plan';
import type { Judgement } from '../verdict/judge';
import { verifyAt } from '../verdict/verify';

export interface Driver {
  run: Run;
  on: Pick<Backend, 'address'>;
  /** Absent for the built-in engine. */
  kernel?: string;
  device: string;
  isEmulated: boolean;
  /** Whether it steps as the reference does. */
  isCorrect: boolean;
  /** For a kernel that was found correct: what it gets wrong on a board of this size, said only the first time. */
  doubtAbout?(size: Size): Promise<string | undefined>;
  mostCells: number;
  /** The sizes that it takes, in words. */
  sizes: string;
  /** The nearest world that it can step. A kernel has its own rule and edges. */
  fit(world: World): World;
  /** Throws a Failure, with nothing allocated, if the board is too large. */
  plan(world: World): Promise<StepperPlan>;
  launchMap(plan: StepperPlan): LaunchMap | undefined;
  explain(fault: Fault): Promise<Failure>;
}

/** The most cells that travel between the extension and a worker as one board: 128 MiB. */
export const mostCarriedCells = 2 ** 30;
export const mostSide = 2 ** 20;
const mostGpuEngineCells = 2 ** 32;

function tooLarge(world: World, why: string, fits: (size: Size) => boolean): Failure {
  return new Failure(
    'input',
    'too-large',
    `A ${formatSize(world)} board is too large: ${why}.${suggestSize(world, fits)}`,
  );
}

async function planWithin(
  world: World,
  mostCells: number,
  backend: Backend | undefined,
  makePlan: () => StepperPlan | Promise<StepperPlan>,
): Promise<StepperPlan> {
  const isAllowed = ({ width, height }: Size): boolean =>
    Math.max(width, height) <= mostSide && width * height <= mostCells;
  if (Math.max(world.width, world.height) > mostSide)
    throw tooLarge(world, `a side is at most ${formatCount(mostSide)}`, isAllowed);
  if (!isAllowed(world))
    throw tooLarge(world, `the viewer takes up to ${formatCount(mostCells)} cells here`, isAllowed);
  const plan = await makePlan();
  if (backend && plan.kind === 'device' && stepperBytes(plan) > backend.info.memoryBytes) {
    const { memoryBytes } = backend.info;
    const why = `it needs ${formatBytes(stepperBytes(plan))}, and the device has ${formatBytes(memoryBytes)}`;
    throw tooLarge(world, why, (size) => bytesAt(plan, size) <= memoryBytes);
  }
  return plan;
}

export function kernelDriver(run: Run, { subject, built, life, timedSize }: Judgement, binding: Binding): Driver {
  const { backend, unit } = built.module;
  const { rule, edges, claims } = binding;
  const tried = timedSize ? [timedSize] : [];
  return {
    run,
    on: backend,
    kernel: subject.name,
    device: backend.report.name,
    isEmulated: !backend.hasRealTimes,
    isCorrect: life?.verdict === 'correct',
    async doubtAbout(size) {
      if (life?.verdict !== 'correct' || run.job.lacksJob || tried.some((one) => sameSize(one, size))) return undefined;
      tried.push(size);
      return (await verifyAt(run, built, binding, size))?.message;
    },
    mostCells: mostCarriedCells,
    sizes: describeClaims(claims),
    fit: (world) => ({ ...nearestSize(world, claims), rule, edges }),
    plan: (world) => planWithin(world, mostCarriedCells, backend, () => planStep(binding, built, world)),
    launchMap: (plan) => (plan.kind === 'device' ? launchMapOf(binding, plan) : undefined),
    explain: (fault) => failureOf(fault, run, { unit, place: subject.place }),
  };
}

export async function engineDriver(run: Run): Promise<Driver> {
  const backend = await engineBackend(run);
  const mostCells = backend ? mostGpuEngineCells : mostCarriedCells;
  const side = Math.sqrt(mostCells);
  return {
    run,
    on: backend ?? host,
    device: backend?.report.name ?? 'CPU',
    isEmulated: false,
    isCorrect: true,
    mostCells,
    sizes: `any shape, with at most the cells of ${formatSize({ width: side, height: side })}`,
    fit: (world) => world,
    plan: (world) => planWithin(world, mostCells, backend, () => enginePlan(run, backend, world)),
    launchMap: () => undefined,
    explain: (fault) => failureOf(fault, run),
  };
}
