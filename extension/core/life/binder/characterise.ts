// Fills in what a step's directive leaves unsaid: the sizes that it claims, its rule and its edges.
import { Failure } from '../../base/failure';
import type { Module } from '../../device/module';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Dim3, Launch } from '../../protocol/plan';
import { rangeOf } from '../../protocol/scalars';
import { badDirective, partsOf, type Expression } from '../../source/expression';
import { evaluateDim3 } from '../../subjects/planner';
import type { Size } from '../model/board';
import type { Rule } from '../model/rule';
import { nearestSize, square, type Claims } from '../model/sizes';
import type { DeviceStepperPlan } from '../model/stepper-plan';
import type { Probe } from '../model/trial';
import { readBehaviour } from './behaviour';
import { countOption, layoutOf, plannerFor, planStep, type Binding, type LifeModule, type Step } from './binding';
import { findOwnership } from './ownership';
import { usesOf } from './step-uses';

export const probeSize = square(128);
/** Wide enough that a probe's stray accesses land in it, and the worker lives on. */
export const probeGuardBytes = 256 * 1024;
const leastProbedCells = 8192;
/** A launch that the device refuses even for this is a mistake, and no limit. */
const leastLaunchableSide = 16;
/** Beyond this, `y * width + x` overflows an int. */
const mostIntSide = 46340;

export function probeStep(
  run: Run,
  { module }: LifeModule,
  plan: DeviceStepperPlan,
  rule?: Rule,
  soup = 1,
): Promise<Probe> {
  return run.call(module.backend, 'probe', { plan, soup, rule });
}

function mentions(name: string, expressions: Expression[], step: Step): boolean {
  return expressions.flatMap(partsOf).some(({ kind, text }) => {
    const at = kind === 'name' ? step.lets.findLastIndex((one) => one.name === text) : -1;
    return at < 0
      ? text === name
      : mentions(name, step.lets[at]?.values ?? [], { ...step, lets: step.lets.slice(0, at) });
  });
}

/** The sides of all the step's grids, on a square board. */
function gridsAt(side: number, step: Step, module: Module): number[] {
  return step.launches.flatMap(({ configuration, lets }) =>
    configuration ? evaluateDim3(configuration.grid, plannerFor(module, square(side)).scope(lets)) : [],
  );
}

/** The smallest side that the blocks tile exactly: only from such a side does the grid grow in proportion. */
function wholeSide(step: Step, module: Module, margin = 0): number | undefined {
  // A prime, so that no block size gives such a ratio by chance.
  const scale = 1009;
  for (let side = 1 + margin; side <= 1024; side++) {
    const [small, large] = [gridsAt(side - margin, step, module), gridsAt(side * scale - margin, step, module)];
    if (small.every((blocks, axis) => [1, scale, scale * scale].includes((large[axis] ?? 0) / blocks))) return side;
  }
  return undefined;
}

/** Whether threads beyond the board do nothing: more blocks along each axis must change no cell. An eighth more pass the end of `scratch`. */
async function hasBoundsGuard(
  run: Run,
  built: LifeModule,
  step: Step,
  plan: DeviceStepperPlan,
  usual: Probe,
): Promise<boolean> {
  const side = plan.layout.width;
  const larger = gridsAt(side + 1, step, built.module);
  const widen = ({ grid: [x, y, z], block: [, threadsY] }: Launch, rank: number): Dim3 => {
    const [nextX = x, nextY = y] = larger.slice(3 * rank);
    // With a block for each row, none is ever beyond the board.
    const isExact = (now: number, next: number): boolean => now === side && next === side + 1;
    return [
      isExact(x, nextX) ? x : x + Math.ceil(x / 8),
      (y > 1 || threadsY > 1 || nextY > y) && !isExact(y, nextY) ? y + 1 : y,
      z,
    ];
  };
  const strides = plan.strides.map((stride) => ({
    ...stride,
    launches: stride.launches.map((launch, rank) => ({ ...launch, grid: widen(launch, rank) })),
  }));
  const wide = await probeStep(run, built, { ...plan, strides }).catch((error: unknown) => {
    if (error instanceof FaultError && error.fault.kind === 'address') return undefined;
    throw error;
  });
  return (
    wide !== undefined &&
    !wide.fault &&
    wide.strayWrite === undefined &&
    wide.after.words.join() === usual.after.words.join()
  );
}

function largestLaunchable(max: number, multiple: number, step: Step, module: Module): number {
  for (let side = max; side >= leastLaunchableSide; side = 2 ** Math.ceil(Math.log2(side) - 1)) {
    try {
      const planner = plannerFor(module, square(Math.max(1, Math.floor(side / multiple)) * multiple));
      for (const launch of step.launches) planner.launch(launch);
      return side;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  }
  return Math.min(max, probeSize.width);
}

/** The claims that can be read without running anything. Until a guard is seen, blocks must be whole. */
export function cautiousClaims(step: Step, module: Module): Claims {
  const { options, launches, place } = step;
  const option = (name: 'width' | 'height' | 'multiple' | 'min' | 'max'): number | undefined =>
    countOption(step, module, name, 1);
  const [width = option('height'), height = width] = [option('width'), option('height')];
  const fixed: Size | undefined = width === undefined || height === undefined ? undefined : { width, height };
  const given = launches.flatMap((launch) => [...launch.arguments, ...launch.assignments.map(({ value }) => value)]);
  const all = [
    ...given,
    ...launches.flatMap(({ configuration }) => (configuration ? [configuration.grid, configuration.block] : [])),
  ];
  const numbers = given.filter((one) => one.kind !== 'call' || one.name !== 'zeros');
  const sidesIn = (expressions: Expression[]): number =>
    ['width', 'height'].filter((name) => mentions(name, expressions, step)).length;
  if (!fixed && sidesIn(all) === 0) {
    throw badDirective(
      "This step uses neither width nor height. If the board's size is compiled in, say so, as in: life width=N height=N",
      place,
    );
  }
  const { packed, unitBytes, pad } = layoutOf(step, module, probeSize);
  const word = packed ? 8 * unitBytes : 1;
  const stated = option('multiple') ?? (fixed ? 1 : wholeSide(step, module));
  const ringed = stated === undefined && pad > 0 && !packed ? wholeSide(step, module, 2 * pad) : undefined;
  let multiple = stated ?? ringed ?? 1;
  for (const whole = multiple; !options.multiple && multiple % word !== 0;) multiple += whole;
  const typeLimits = ['width', 'height']
    .flatMap((name) => usesOf(name, step, module))
    .map(({ type }) => (type.kind === 'float' ? Infinity : Number(rangeOf(type)[1])));
  return {
    isSquare: options.shape ? options.shape === 'square' : sidesIn(numbers) === 1 || sidesIn(all) === 1,
    multiple,
    margin: ringed && 2 * pad,
    powersOfTwo: options.sides === 'pow2',
    min: option('min') ?? 1,
    max:
      option('max') ??
      largestLaunchable(Math.min(packed ? 2 ** 18 : mostIntSide, ...typeLimits), multiple, step, module),
    fixed,
  };
}

/** `known` is a probe of this step at its probe size, if the binder has made one. */
export async function characterise(run: Run, built: LifeModule, step: Step, known?: Probe): Promise<Binding> {
  const { module } = built;
  const { options } = step;
  const claims = cautiousClaims(step, module);
  const size = nearestSize(probeSize, claims);
  const plan = planStep(step, built, size, probeGuardBytes);
  const whole = claims.multiple - (claims.margin ?? 0);
  const roundsUp =
    gridsAt(whole + (plan.layout.packed ? 8 * plan.layout.unitBytes : 1), step, module).join() !==
    gridsAt(whole, step, module).join();
  const mayTakeAnySize = claims.multiple > 1 && roundsUp && !options.multiple && !claims.fixed;
  const probe = known ?? (await probeStep(run, built, plan, options.rule));
  if (mayTakeAnySize && !probe.fault && (await hasBoundsGuard(run, built, step, plan, probe)))
    Object.assign(claims, { multiple: plan.layout.packed ? 8 * plan.layout.unitBytes : 1, margin: undefined });
  const probes = [probe];
  // One soup on a small board does not have every count of neighbours.
  while (!options.rule && !probe.fault && probes.length < Math.min(100, leastProbedCells / (size.width * size.height)))
    probes.push(await probeStep(run, built, plan, options.rule, probes.length + 1));
  const { rule, edges } = readBehaviour(probes, options);
  const ownership = probe.fault ? undefined : await findOwnership(run, built, plan);
  return { ...step, rule, edges, claims, ownership };
}
