// The whole plan of one directive: its launch or its call, and the `__device__` and `__constant__` variables that it touches.
import { Failure } from '../base/failure';
import { formatCount, listWords, plural } from '../base/format';
import type { Module } from '../device/module';
import type { LaunchPlan, VariablePlan } from '../protocol/plan';
import { badDirective } from '../source/expression';
import type { LaunchDirective } from '../source/launch-directive';
import { lastName } from '../source/reach';
import { namesKernel } from '../source/unit';
import { isOnlyRead } from '../source/uses';
import { variablesOf } from '../source/variables';
import { isBufferWord, planContents } from './buffer-plans';
import { calleeOf } from './callees';
import { Planner } from './planner';
import { variableSlotsOf, type VariableSlot } from './rows';
import type { UnsetVariable } from './subject';

/** How many times over the cache is read to flush it. Its policy is not to drop exactly the oldest line. */
const flushTurns = 3;

export function planVariable(
  slot: VariableSlot,
  directive: LaunchDirective,
  module: Module,
  planner = new Planner(module),
): VariablePlan | undefined {
  const { name, value, outline } = slot;
  const found = module.variables.get(slot.row);
  if (!found || found.type.pointsAtConst) {
    if (!value) return undefined;
    const refusal = module.refusals.get(slot.row);
    if (found ?? refusal) throw badDirective(`Glider cannot set ${name}: ${refusal ?? 'it is const.'}`, value.place);
    const message = `Glider cannot set ${name} on this device. The emulator can: choose the device "cpu".`;
    throw new Failure('machine', 'untranslatable', message, value.place);
  }
  const { type, ...entry } = found;
  const scope = planner.scope(directive.lets);
  const element = { elementBytes: type.bytes, columns: planner.columnsOf({ ...type, count: 1 }, slot) };
  const isPointer = outline.text.includes('*');
  const plan: VariablePlan = {
    ...{ ...entry, ...element, name, shape: [type.count], fill: { kind: 'initial' }, tools: module.tools },
    // An address differs from one launch to the next.
    ...{ writable: !outline.isConstant && !isPointer, needsRestoring: !outline.isConstant },
  };
  if (!value) return plan;
  const cannotPoint = badDirective(
    `Glider cannot point ${name} at a buffer. Pass the buffer as an argument.`,
    value.place,
  );
  if (isPointer) throw cannotPoint;
  if (value.kind === 'call' && isBufferWord(value.name)) {
    // Its seed is apart from those of the launch's buffers, and stays when another variable is added.
    const { shape, fill } = planContents(value, element, scope, 1000 + Buffer.from(name).reduce((a, b) => a + b));
    const filledElements = shape.reduce((a, b) => a * b);
    if (filledElements > type.count)
      throw badDirective(
        `${name} has ${plural(type.count, 'element')}, and ${value.text} has ${formatCount(filledElements)}.`,
        value.place,
      );
    return { ...plan, fill, ...(filledElements < type.count ? { filledElements } : { shape }) };
  }
  const given = planner.argument(value, { ...type, isPointer: false }, slot, scope);
  if (given instanceof Uint8Array) return { ...plan, fill: { kind: 'bytes', bytes: given } };
  if ('buffer' in given || given.pointers.length > 0) throw cannotPoint;
  return { ...plan, fill: { kind: 'bytes', bytes: given.bytes } };
}

export function flushBytesOf({ options }: LaunchDirective, { backend }: Module): number | undefined {
  return options.cache === 'cold' && backend.runsOwnKernels ? flushTurns * backend.info.cacheBytes : undefined;
}

export function requireVariables({ assignments }: LaunchDirective, { unit }: Module): void {
  const known = variablesOf(unit).map(({ name }) => name);
  for (const { name, place } of assignments)
    if (!known.some((one) => namesKernel(name, one)))
      throw badDirective(
        `There is no __device__ or __constant__ variable named ${name}.${known.length > 0 ? ` This file has ${listWords(known, 'and')}.` : ''}`,
        place,
      );
}

export function planLaunch(directive: LaunchDirective, module: Module): LaunchPlan {
  const { unit } = module;
  requireVariables(directive, module);
  const planner = new Planner(module);
  return {
    ...(directive.configuration
      ? { launches: [planner.launch(directive)] }
      : { launches: [], call: planner.call(directive) }),
    buffers: planner.buffers,
    variables: variableSlotsOf(directive, unit).flatMap((slot) => planVariable(slot, directive, module) ?? []),
    flushBytes: flushBytesOf(directive, module),
  };
}

/** Those that the kernel only reads, and that nothing has filled. */
export function unsetVariablesOf(directive: LaunchDirective, { unit, variables, refusals }: Module): UnsetVariable[] {
  const kernel = calleeOf(directive, unit);
  return variableSlotsOf(directive, unit).flatMap(({ name, row, value, outline, members }) => {
    const count = variables.get(row)?.type.count ?? 1;
    if (!kernel || value || outline.isInitialised || refusals.has(row)) return [];
    if (!outline.isConstant && !isOnlyRead(lastName(name), count > 1 || members.length > 0, kernel, unit)) return [];
    return { name, example: `// glider: set ${name} = random(${count})` };
  });
}
