// From a capture to a plan: its memory and its arguments, with the kernel as it is today.
import path from 'node:path';
import type { Place } from '../base/diagnostic';
import { Failure } from '../base/failure';
import type { Module } from '../device/module';
import type { LaunchPlan } from '../protocol/plan';
import { decodeScalar } from '../protocol/scalars';
import { launchFromText } from '../source/directives';
import { evaluateAmount, type Value } from '../source/evaluate';
import { badDirective, type Expression } from '../source/expression';
import type { LaunchDirective } from '../source/launch-directive';
import { codeOf } from '../source/reach';
import { waitsForGrid } from '../source/uses';
import { calleeOf } from '../subjects/callees';
import { outputsOf } from '../subjects/launch-subjects';
import { flushBytesOf } from '../subjects/plan-launch';
import { kernelOf, Planner } from '../subjects/planner';
import { instanceOf, slotsOf } from '../subjects/rows';
import type { PlannedSubject } from '../subjects/subject';
import { hashOf } from '../toolchain/cache';
import { buffersOfCapture } from './buffers';
import type { Capture } from './format';

/** The launch as the program made it or, with a `(captured)` directive, as that changes it. */
export function launchOf(
  { launch }: Pick<Capture, 'launch'>,
  place: Place,
  directive?: LaunchDirective,
): LaunchDirective {
  const { kernel, grid, block, sharedBytes } = launch;
  const own = launchFromText(
    `${kernel}<<<dim3(${grid.join()}), dim3(${block.join()}), ${sharedBytes}>>>(captured)`,
    place,
    [],
  );
  if (!directive?.configuration) return own;
  return {
    ...directive,
    templateArguments: directive.templateArguments ?? own.templateArguments,
    configuration: {
      ...directive.configuration,
      sharedBytes: directive.configuration.sharedBytes ?? own.configuration?.sharedBytes,
    },
  };
}

/** The numbers among its arguments, by their parameters' names. */
export function valuesOf(capture: Capture, launch: LaunchDirective, module: Module): Record<string, Value> {
  const slots = slotsOf(launch, module.unit);
  const parameters = module.kernels.get(instanceOf(launch, module.unit))?.parameters ?? [];
  return Object.fromEntries(
    parameters.flatMap((type, rank) => {
      const bytes = Buffer.from(capture.arguments[rank] ?? '', 'base64');
      const isNumber = !type.isPointer && type.kind !== 'other' && bytes.length === type.bytes;
      return isNumber ? [[slots[rank]?.name ?? '', decodeScalar(bytes, 0, type)]] : [];
    }),
  );
}

export function planReplay(
  capture: Capture,
  launch: LaunchDirective,
  module: Module,
): Omit<PlannedSubject, 'source' | 'entry'> {
  const { unit, backend } = module;
  const { options } = launch;
  const kernel = calleeOf(launch, unit);
  const place = kernel?.place ?? launch.place;
  if (!backend.replaysCaptures)
    throw new Failure(
      'machine',
      'untranslatable',
      'A capture is replayed on a GPU or on the emulator, and not on this device.',
      place,
    );
  if (options.reference)
    throw badDirective(
      "A captured launch is held against the program's own output, and takes no reference.",
      options.reference.kernelPlace,
    );
  const { parameters, ...entry } = kernelOf(launch, module);
  const planner = new Planner(module, { values: valuesOf(capture, launch, module), buffers: [], shared: {} });
  const amountOf = (expression?: Expression): number | undefined =>
    expression && evaluateAmount(expression, planner.scope(launch.lets));
  const given = parameters.map(({ isPointer, bytes, count }, rank) => {
    const content = new Uint8Array(isPointer ? 8 : bytes * count);
    content.set(Buffer.from(capture.arguments[rank] ?? '', 'base64').subarray(0, content.length));
    return content;
  });
  const { cluster } = capture.launch;
  const { blocks, ...memory } = buffersOfCapture(capture, launch, module);
  const captured = { file: path.join(capture.folder, 'before'), blocks };
  const plan: LaunchPlan = {
    ...{ ...memory, captured, flushBytes: flushBytesOf(launch, module) },
    launches: [
      {
        ...{ module: entry.module, entry: entry.entry, ...planner.shape(launch), arguments: given },
        isCooperative: capture.launch.isCooperative || (kernel && waitsForGrid(kernel, unit)),
        ...(cluster[0] > 0 && { cluster }),
      },
    ],
  };
  const after = { file: path.join(capture.folder, 'after'), changes: capture.changes };
  return {
    ...{ backend, module, place, plan, outputs: outputsOf(launch, plan), unset: [] },
    code: hashOf(instanceOf(launch, unit) + codeOf(unit, kernel)),
    hasChosenOutputs: options.outputs !== undefined,
    tolerance: amountOf(options.tolerance),
    recorded: {
      plan: { ...memory, launches: [], answers: [], captured: { ...captured, after } },
      varies: capture.varies,
    },
    work: () => ({ bytes: amountOf(options.bytes), flops: amountOf(options.flops) }),
  };
}
