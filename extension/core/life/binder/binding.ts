// How to call a kernel so that it steps Glider's board. Directives and the binder both give one.
import { listWords } from '../../base/format';
import type { Module } from '../../device/module';
import type { Launch } from '../../protocol/plan';
import { encodeScalar } from '../../protocol/scalars';
import { evaluate, evaluateCount } from '../../source/evaluate';
import { badDirective, type Expression } from '../../source/expression';
import { Planner } from '../../subjects/planner';
import type { Size } from '../model/board';
import type { LifeDirective, LifeOptions } from '../model/directive';
import type { LaunchMap, Ownership } from '../model/launch-map';
import type { Edges } from '../model/report';
import { formatRule, type Rule } from '../model/rule';
import { claimOptions, type Claims } from '../model/sizes';
import { boardNames, rowsOf, type BoardKernels, type DeviceStepperPlan, type Layout } from '../model/stepper-plan';
import { planStepVariables, usesOf } from './step-uses';

/** The launches of one step, and the options that were written for them. */
export type Step = Omit<LifeDirective, 'below'>;

export interface Binding extends Step {
  rule: Rule;
  edges: Edges;
  claims: Claims;
  /** Absent where Glider cannot tell which thread writes a cell. */
  ownership?: Ownership;
  /** For a kernel that is told how many generations to take, and is bound with 1: the call that asks for more. */
  repeated?: Step;
  /** The block of the file's own launch, if the kernel stepped no board with that. */
  refutedBlock?: string[];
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
  return new Planner(module, { values, buffers: [...boardNames, ...boardNames.map(rowsOf)], shared: { scratch } });
}

export function planStep(
  step: Step,
  { module, boardKernels }: LifeModule,
  size: Size,
  guardBytes = 0,
): DeviceStepperPlan {
  const planner = plannerFor(module, size);
  const launches = step.launches.map((launch) => planner.launch(launch));
  const [boards, nexts] = [usesOf('board', step, module), usesOf('next', step, module)];
  const [[board], [next], layout] = [boards, nexts, layoutOf(step, module, size)];
  return {
    ...{ kind: 'device', boardKernels, guardBytes },
    layout,
    variables: planStepVariables(step, module, planner, layout),
    hasRowTables: [...boards, ...nexts].some(({ isAddress }) => isAddress),
    strides: [{ generations: generationsOf(step, module), launches }],
    result: step.options.result ?? (next ? 'next' : 'board'),
    refill: step.options.next === 'any' ? undefined : step.options.next,
    // The two buffers swap after each step, so a name fits one of them only in the first.
    labels: { board: board?.label ?? 'board', next: next?.label ?? 'next' },
    buffers: planner.buffers,
  };
}

/** The launch of a step that writes the new generation: the first to take both buffers, or else the last. */
export function mainLaunchOf({ strides }: DeviceStepperPlan): Launch | undefined {
  const launches = strides[0]?.launches ?? [];
  const takes = (launch: Launch, name: string): boolean =>
    launch.arguments
      .flatMap((one) => (one instanceof Uint8Array ? [] : 'buffer' in one ? [one] : one.pointers))
      .some(({ buffer }) => buffer === name || buffer === rowsOf(name));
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

/** Such as "cells = board". */
function settingsOf({ launches }: Pick<Step, 'launches'>): string[] {
  const set = new Map(launches.flatMap(({ assignments }) => assignments.map(({ name, value }) => [name, value.text])));
  return Array.from(set, (one) => one.join(' = '));
}

/** On one line, with long tables cut short. */
export function spellStep(step: Step): string {
  const [launches, settings] = [step.launches.map(({ text }) => text).join(' then '), settingsOf(step)];
  const text = settings.length > 0 ? `${launches} with ${listWords(settings, 'and')}` : launches;
  return text.replace(/(values\((?:[^,()]+, ){18})[^()]+/g, '$1…');
}

/** The binding as comments that can be pasted above the kernel. */
export function formatBinding({ rule, edges, claims, optionTexts, launches }: Binding): string {
  const options = new Map([['edges', edges], ['rule', formatRule(rule)], ...claimOptions(claims), ...optionTexts]);
  const lines = [
    ['life', ...Array.from(options, (option) => option.join('='))].join(' '),
    ...settingsOf({ launches }).map((text) => `set ${text}`),
    ...launches.map(({ text }) => text),
  ];
  return lines.map((line) => `// glider: ${line}`).join('\n');
}
