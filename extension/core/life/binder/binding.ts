// How to call a kernel so that it steps Glider's board. Directives and the binder both give one.
import type { Place } from '../../base/diagnostic';
import type { Module } from '../../device/module';
import type { Launch } from '../../protocol/plan';
import { encodeScalar } from '../../protocol/scalars';
import { evaluate, evaluateCount } from '../../source/evaluate';
import { badDirective, type Expression } from '../../source/expression';
import type { LaunchDirective } from '../../source/launch-directive';
import { findKernel } from '../../source/unit';
import { kernelOf, Planner } from '../../subjects/planner';
import type { ParameterType } from '../../toolchain/table';
import type { Size } from '../model/board';
import type { LifeDirective, LifeOptions } from '../model/directive';
import type { LaunchMap, Ownership } from '../model/launch-map';
import type { Edges } from '../model/report';
import { formatRule, type Rule } from '../model/rule';
import { claimOptions, type Claims } from '../model/sizes';
import type { BoardKernels, DeviceStepperPlan, Layout } from '../model/stepper-plan';

/** The launches of one step, and the options that were written for them. */
export type Step = Omit<LifeDirective, 'below'>;

export interface Binding extends Step {
  rule: Rule;
  edges: Edges;
  claims: Claims;
  /** Absent where Glider cannot tell which thread writes a cell. */
  ownership?: Ownership;
}

/** A file's kernels and Glider's board kernels, built for one device. */
export interface LifeModule {
  module: Module;
  boardKernels: BoardKernels;
}

type NumberOption = {
  [Key in keyof LifeOptions]-?: LifeOptions[Key] extends Expression | undefined ? Key : never;
}[keyof LifeOptions];

export function countOption(step: Step, module: Module, name: NumberOption, least: number): number | undefined {
  const expression = step.options[name];
  return expression && evaluateCount(expression, new Planner(module).scope(step.lets), least);
}

export function generationsOf(step: Step, module: Module): number {
  return countOption(step, module, 'generations', 1) ?? 1;
}

/** Each argument of the step that is exactly `name`, with its parameter. */
export function usesOf(
  name: string,
  { launches }: Step,
  module: Module,
): { type: ParameterType; label: string; place: Place }[] {
  return launches.flatMap((launch: LaunchDirective) =>
    launch.arguments.flatMap(({ text, place }, index) => {
      const type = text === name ? kernelOf(launch, module).parameters[index] : undefined;
      return type
        ? { type, place, label: findKernel(module.unit, launch.kernel)?.parameters[index]?.name ?? name }
        : [];
    }),
  );
}

export function layoutOf(step: Step, module: Module, size: Size): Layout {
  const { options, lets, place } = step;
  const [board] = usesOf('board', step, module);
  if (!board)
    throw badDirective('No launch of this step takes "board", the buffer with the current generation.', place);
  const { bytes, kind } = board.type;
  const misfit = [board, ...usesOf('next', step, module)].find(
    ({ type }) => type.isPointer && (type.bytes !== bytes || ![1, 2, 4, 8].includes(bytes)),
  );
  if (misfit) throw badDirective('"board" and "next" must point at one type of 1, 2, 4 or 8 bytes.', misfit.place);
  const state = (expression: Expression | undefined, usual: bigint): Uint8Array => {
    const value = expression ? evaluate(expression, new Planner(module).scope(lets)) : usual;
    if (kind !== 'float' && !Number.isInteger(Number(value)))
      throw badDirective('These cells hold whole numbers.', expression?.place ?? place);
    return encodeScalar(value, { kind, bytes });
  };
  const [alive, dead] = [state(options.alive, 1n), state(options.dead, 0n)];
  if (alive.join() === dead.join()) throw badDirective('alive and dead have the same value.', place);
  return {
    ...{ width: size.width, height: size.height, unitBytes: bytes, alive, dead, interleave: 1 },
    wall: options.wall && state(options.wall, 0n),
    packed: options.cells === 'bits' || options.cells === 'bits_msb',
    msbFirst: options.cells === 'bits_msb',
    pad: countOption(step, module, 'pad', 0) ?? 0,
    columnMajor: options.order === 'column',
  };
}

export function plannerFor(module: Module, { width, height }: Size): Planner {
  const values = { width: BigInt(width), height: BigInt(height) };
  // The third buffer has an element for each cell of a padded board.
  const scratch = (values.width + 2n) * (values.height + 2n);
  return new Planner(module, { values, buffers: ['board', 'next'], shared: { scratch } });
}

export function planStep(
  step: Step,
  { module, boardKernels }: LifeModule,
  size: Size,
  guardBytes = 0,
): DeviceStepperPlan {
  const planner = plannerFor(module, size);
  const launches = step.launches.map((launch) => planner.launch(launch));
  const [board, next] = [usesOf('board', step, module)[0], usesOf('next', step, module)[0]];
  return {
    ...{ kind: 'device', boardKernels, guardBytes },
    layout: layoutOf(step, module, size),
    strides: [{ generations: generationsOf(step, module), launches }],
    result: step.options.result ?? (next ? 'next' : 'board'),
    // The two buffers swap after each step, so a name fits one of them only in the first.
    labels: { board: board?.label ?? 'board', next: next?.label ?? 'next' },
    buffers: planner.buffers,
  };
}

/** The launch of a step that writes the new generation: the first to take both buffers, or else the last. */
export function mainLaunchOf({ strides }: DeviceStepperPlan): Launch | undefined {
  const launches = strides[0]?.launches ?? [];
  const takes = (launch: Launch, name: string): boolean =>
    launch.arguments.some((one) => 'buffer' in one && one.buffer === name);
  return launches.find((launch) => takes(launch, 'board') && takes(launch, 'next')) ?? launches.at(-1);
}

export function launchMapOf({ ownership }: Pick<Binding, 'ownership'>, plan: DeviceStepperPlan): LaunchMap | undefined {
  const { grid, block } = mainLaunchOf(plan) ?? {};
  const { width, height, packed, unitBytes } = plan.layout;
  return (
    ownership &&
    grid &&
    block && { ...ownership, grid, block, width, height, cellsPerThread: packed ? 8 * unitBytes : 1 }
  );
}

/** The binding as comments that can be pasted above the kernel. */
export function formatBinding({ rule, edges, claims, optionTexts, launches }: Binding): string {
  const options = new Map([['edges', edges], ['rule', formatRule(rule)], ...claimOptions(claims), ...optionTexts]);
  const lines = [
    ['life', ...Array.from(options, (option) => option.join('='))].join(' '),
    ...launches.map(({ text }) => text),
  ];
  return lines.map((line) => `// glider: ${line}`).join('\n');
}
