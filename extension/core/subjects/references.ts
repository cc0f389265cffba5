// Plans what a directive names as giving the right output: a kernel, a host function, a CPU function or NumPy files.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Place } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { formatCount, listWords, plural } from '../base/format';
import { failureOf } from '../device/faults';
import type { Module } from '../device/module';
import type { Run } from '../device/run';
import {
  elementsOf,
  isReal,
  memoryOf,
  routinesOf,
  type Answer,
  type BufferPlan,
  type LaunchPlan,
  type ScalarType,
} from '../protocol/plan';
import { nameOfType } from '../protocol/scalars';
import { badDirective, type Expression } from '../source/expression';
import type { FileReference, LaunchDirective } from '../source/launch-directive';
import { tokenize } from '../source/lexer';
import { codeOf, reachedText } from '../source/reach';
import { sliceOf } from '../source/slice';
import { findKernel, type Unit } from '../source/unit';
import type { ParameterType } from '../toolchain/table';
import { argumentsOf, calleeOf, signatureOf } from './callees';
import { readNpyHeader } from './npy';
import { contentsOf, pairBuffers } from './pair-buffers';
import { planLaunch } from './plan-launch';
import { kernelOf } from './planner';
import { moduleFor, type Prepared } from './prepare';
import { instanceOf, referenceOf } from './rows';
import type { PlannedSubject, Reference } from './subject';

type Own = Pick<PlannedSubject, 'plan' | 'outputs'>;

/** The axes along which a kernel tells one block from another. */
function axesOf(name: string, unit: Unit): number[] {
  const kernel = findKernel(unit, name);
  const text = kernel ? reachedText(kernel, unit) : '';
  return ['x', 'y', 'z'].flatMap((axis, at) =>
    text.includes(`blockIdx . ${axis}`) || (at === 0 && text.includes('this_grid')) ? at : [],
  );
}

/** The one type of a buffer's numbers, if they lie side by side. */
function plainTypeOf({ columns, elementBytes }: BufferPlan): ScalarType | undefined {
  const [first] = columns;
  const isEven = columns.every(({ type }) => type.kind === first?.type.kind && type.bytes === first.type.bytes);
  const bytes = columns.reduce((sum, { type, count }) => sum + type.bytes * count, 0);
  return isEven && bytes === elementBytes ? first?.type : undefined;
}

function answerFor(buffer: BufferPlan, given: Expression): Answer {
  const { place } = given;
  if (given.kind !== 'string') throw badDirective('npy takes names of files in quotes, as in npy("want.npy").', place);
  const file = path.resolve(place.file, '..', given.value);
  const { type, shape, offset } = readNpyHeader(file, place);
  const wanted = plainTypeOf(buffer);
  const isBits =
    wanted?.bytes === type.bytes &&
    (wanted.kind === type.kind || (type.kind === 'unsigned' && wanted.kind !== 'float'));
  if (!wanted || !(isBits || (isReal(wanted) && isReal(type))))
    throw badDirective(
      `${given.value} holds ${nameOfType(type)}, and ${buffer.name} holds ${wanted ? nameOfType(wanted) : 'structs of several types'}.`,
      place,
    );
  const [held, needed] = [shape.reduce((a, b) => a * b), (elementsOf(buffer) * buffer.elementBytes) / wanted.bytes];
  if (held !== needed)
    throw badDirective(
      `${given.value} has ${plural(held, 'number')}, and ${buffer.name} has ${formatCount(needed)}.`,
      place,
    );
  return { buffer: buffer.name, file, offset, type: isBits ? wanted : type };
}

/** The files stand for the outputs in order. Of buffers that are not const, those of zeros are the likelier outputs. */
function planFiles({ files, kernelPlace }: FileReference, { plan, outputs }: Own): Reference {
  const writable = outputs.flatMap((name) => plan.buffers.filter((buffer) => buffer.name === name));
  const answered = writable.length === files.length ? writable : writable.filter(({ fill }) => fill.kind === 'zeros');
  if (answered.length !== files.length || files.length === 0)
    throw badDirective(
      `npy gives ${plural(files.length, 'file')}, and this may write ${listWords(writable.length > 0 ? writable.map(({ name }) => name) : ['nothing'], 'and')}. Give a file for each, or name the outputs with outputs=.`,
      kernelPlace,
    );
  const answers = answered.flatMap((buffer, rank) => (files[rank] ? answerFor(buffer, files[rank]) : []));
  return {
    name: answers.map(({ file }) => path.basename(file)).join(', '),
    plan: { buffers: plan.buffers, launches: [], answers },
    isTimed: false,
    explain: (fault, run) => failureOf(fault, run),
  };
}

/** A CPU function may take reals in a wider type. It then gets the subject's own numbers, and its results are rounded. */
function withHostCopies(plan: LaunchPlan, own: LaunchPlan, place: Place): LaunchPlan {
  const { call } = plan;
  if (!call) return plan;
  if (call.arguments.some((one) => 'pointers' in one && one.pointers.length > 0))
    throw badDirective(
      `${call.name} takes a buffer inside a struct, and Glider copies only those that are arguments.`,
      place,
    );
  const widened: Record<string, ScalarType> = {};
  const buffers = plan.buffers.map((buffer, rank) => {
    const twin =
      own.buffers.length === plan.buffers.length
        ? own.buffers[rank]
        : own.buffers.find(({ name }) => name === buffer.name);
    const [wide, narrow] = [buffer, twin].map((one) => (one?.columns.length === 1 ? one.columns[0] : undefined));
    const isWider = wide && narrow && isReal(wide.type) && isReal(narrow.type) && wide.type.bytes > narrow.type.bytes;
    if (!twin || !isWider || wide.count !== narrow.count) return buffer;
    widened[buffer.name] = wide.type;
    return { ...buffer, columns: twin.columns, elementBytes: twin.elementBytes };
  });
  return { ...plan, buffers, call: { ...call, hostCopies: { widened } } };
}

/** All that its outputs depend on. An edit to other code leaves this the same. */
function identityOf(launch: LaunchDirective, { unit, backend, tools, path: built }: Module, plan: LaunchPlan): unknown {
  const name = instanceOf(launch, unit);
  const slice = sliceOf(unit, {
    side: launch.configuration ? 'device' : 'host',
    wanted: tokenize(name),
    isBroad: false,
  });
  const { defines, compilerFlags } = unit.options;
  const memory = memoryOf(plan);
  return [
    ...[name, slice?.code ?? codeOf(unit), slice?.isOpen === false ? '' : built, defines, compilerFlags],
    ...[backend.report.name, backend.compilerName, memory.map(contentsOf), tools.kernels.fill_column.module],
    memory.map(({ fill }) => (fill.kind === 'file' ? stampOf(fill.file) : '')),
    routinesOf(plan).map((routine) => ({ ...routine, module: '', entry: '' })),
  ];
}

function stampOf(file: string): string {
  const { size, mtimeMs, ctimeMs } = statSync(file);
  return [size, mtimeMs, ctimeMs].join();
}

/** A borrowed argument that is likely to mean something else to the reference. */
function recastNumber(
  subject: LaunchDirective,
  reference: LaunchDirective,
  prepared: Prepared,
): Expression | undefined {
  const typeIn = (launch: LaunchDirective, given: Expression): ParameterType | undefined => {
    const module = moduleFor(launch, prepared);
    return kernelOf(launch, module).parameters[argumentsOf(launch, module.unit).indexOf(given)];
  };
  return subject.arguments.find((given) => {
    const [own, other] = [typeIn(subject, given), typeIn(reference, given)];
    return own && other && !own.isPointer && isReal(own) !== isReal(other);
  });
}

/** Throws unless the reference can be planned, and its buffers pair up with the subject's. */
export function planReference(
  run: Run,
  directive: LaunchDirective,
  prepared: Prepared,
  own: Own,
): Reference | undefined {
  const { reference } = directive.options;
  if (reference?.kind === 'npy') return planFiles(reference, own);
  const { unit } = prepared.module;
  const launch = referenceOf(directive, prepared.directives.launches, unit);
  if (!reference || !launch) return undefined;
  const { kernel: name, kernelPlace: place } = reference;
  const [callee, subject] = [calleeOf(launch, unit), calleeOf(directive, unit)];
  const refuse = (problem: string): Failure => {
    const signatures = callee && subject ? ` The two are:\n${signatureOf(subject)}\n${signatureOf(callee)}` : '';
    return badDirective(`${name} cannot be the reference, because ${problem}.${signatures}`, place);
  };
  if (!launch.configuration && !launch.takesHostCopies && !callee && findKernel(unit, name))
    throw badDirective(
      `${name} is a kernel. Give it a launch shape, as in reference=${name}<<<blocks, threads>>>.`,
      place,
    );
  const module = moduleFor(launch, prepared);
  let plan;
  try {
    plan = planLaunch(launch, module);
  } catch (error) {
    const isBorrowed = launch.arguments === directive.arguments && module.kernels.has(instanceOf(launch, unit));
    if (!isBorrowed || !(error instanceof Failure) || error.code !== 'bad-directive') throw error;
    throw refuse(`it has other parameters: ${error.message.replace(/\.$/, '')}`);
  }
  if (launch.takesHostCopies) plan = withHostCopies(plan, own.plan, place);
  const pairs = pairBuffers(own, plan);
  if (typeof pairs === 'string') throw refuse(pairs);
  const unwritable = pairs.find(
    (pair) =>
      pair.isCompared &&
      own.plan.buffers[pair.own]?.fill.kind === 'zeros' &&
      plan.buffers[pair.other]?.writable === false,
  );
  const canWriteNone = !pairs.some((pair) => pair.isCompared && memoryOf(plan)[pair.other]?.writable);
  if (unwritable && canWriteNone)
    throw refuse(`it takes the output ${own.plan.buffers[unwritable.own]?.name ?? ''} as const`);
  const recast = launch.configuration ? undefined : recastNumber(directive, launch, prepared);
  if (recast) throw refuse(`one takes ${recast.text} as a whole number, and the other as a real`);
  const isBorrowingShape = launch.configuration !== undefined && launch.configuration === directive.configuration;
  return {
    name: launch.kernel,
    plan: { ...plan, keptIn: run.cache.folderFor(['outputs', identityOf(launch, module, plan)]) },
    // The two would be timed on the same memory.
    isTimed:
      !launch.takesHostCopies &&
      plan.buffers.every(({ isOnHost }, rank) => isOnHost === own.plan.buffers[rank]?.isOnHost),
    borrowedAxes: isBorrowingShape ? axesOf(name, unit) : undefined,
    explain: (fault, own) => failureOf(fault, own, { unit, place: callee?.place }),
  };
}
