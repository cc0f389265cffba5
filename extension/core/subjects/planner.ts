// From a launch directive to a plan: names get values, and arguments get their parameters' types.
import { Failure } from '../base/failure';
import { formatBytes, listWords, plural } from '../base/format';
import { shapeProblem } from '../device/launch-limits';
import type { Module, ModuleKernel } from '../device/module';
import {
  bytesOf,
  encodeInts,
  isReal,
  totalBytes,
  type Argument,
  type BufferPlan,
  type Column,
  type Dim3,
  type HostCall,
  type Launch,
  type LaunchShape,
  type StructArgument,
} from '../protocol/plan';
import { encodeScalar } from '../protocol/scalars';
import { evaluate, evaluateCount, type Scope, type Value } from '../source/evaluate';
import { badDirective, type Expression } from '../source/expression';
import type { LaunchDirective, Let } from '../source/launch-directive';
import { scopeOf } from '../source/lets';
import { reachOf } from '../source/reach';
import { findHostFunction } from '../source/unit';
import { mayAccumulateIn, waitsForGrid } from '../source/uses';
import type { ParameterType } from '../toolchain/table';
import { checkFits, givenTypeOf, isOnHost, planContents } from './buffer-plans';
import { argumentsOf, calleeOf } from './callees';
import { instanceOf, slotsOf, type Slot } from './rows';

export function kernelOf(launch: LaunchDirective, module: Module): ModuleKernel {
  const instance = instanceOf(launch, module.unit);
  const kernel = module.kernels.get(instance);
  if (kernel?.refusal) {
    const { code, message, file, line } = kernel.refusal;
    throw new Failure('machine', code, message, file === undefined ? launch.kernelPlace : { file, line });
  }
  if (kernel) return kernel;
  const outline = calleeOf(launch, module.unit);
  const known = module.unit.kernels.map(({ name }) => name);
  const problem = !outline
    ? findHostFunction(module.unit, launch.kernel)
      ? `${launch.kernel} is a host function. Call it with no <<<…>>>.`
      : `There is no kernel named ${launch.kernel}.${known.length > 0 ? ` This file has ${listWords(known, 'and')}.` : ''}`
    : outline.templateParameters && !launch.templateArguments
      ? `${launch.kernel} is a template. Give its arguments, as in ${launch.kernel}<...>${launch.configuration ? '<<<...>>>' : '(...)'}.`
      : `Glider cannot call ${instance}: ${module.refusals.get(instance) ?? 'the compiler does not know it'}`;
  throw badDirective(problem, launch.kernelPlace);
}

export function evaluateDim3(expression: Expression, scope: Scope): Dim3 {
  const sides = expression.kind === 'call' && expression.name === 'dim3' ? expression.operands : [expression];
  if (sides.length < 1 || sides.length > 3) throw badDirective('dim3 takes one to three numbers.', expression.place);
  const [x = 1, y = 1, z = 1] = sides.map((side) => evaluateCount(side, scope));
  return [x, y, z];
}

/** Names that the caller gives a meaning in the launches. */
export interface Given {
  values: Readonly<Record<string, Value>>;
  /** The caller allocates these itself. */
  buffers: readonly string[];
  /** Buffers of so many zeros, each planned when it is first named. */
  shared: Readonly<Record<string, bigint>>;
}

/** Plans launches that share one set of buffers. */
export class Planner {
  readonly buffers: BufferPlan[] = [];

  constructor(
    private readonly module: Module,
    private readonly given: Given = { values: {}, buffers: [], shared: {} },
  ) {}

  scope(lets: readonly Let[]): Scope {
    const { values } = this.given;
    return scopeOf(lets, (name) => (Object.hasOwn(values, name) ? values[name] : this.module.values.get(name)));
  }

  launch(directive: LaunchDirective): Launch {
    const { module, entry } = kernelOf(directive, this.module);
    const { unit } = this.module;
    this.requireArity(directive);
    const shape = this.shape(directive);
    const outline = calleeOf(directive, unit);
    const isCooperative = outline && waitsForGrid(outline, unit);
    return { module, entry, ...shape, arguments: this.arguments(directive), ...(isCooperative && { isCooperative }) };
  }

  shape(directive: LaunchDirective): LaunchShape {
    const { info, limitsOwner } = this.module.backend;
    const { configuration, place } = directive;
    if (!configuration) throw new Error(`${directive.kernel} is called, and not launched.`);
    const scope = this.scope(directive.lets);
    const shape = {
      grid: evaluateDim3(configuration.grid, scope),
      block: evaluateDim3(configuration.block, scope),
      sharedBytes: configuration.sharedBytes ? evaluateCount(configuration.sharedBytes, scope) : 0,
    };
    const problem = shapeProblem(shape, info.limits, limitsOwner);
    if (problem !== undefined) throw new Failure('code', 'invalid-launch', problem, place);
    return shape;
  }

  call(directive: LaunchDirective): HostCall {
    const { module, entry } = kernelOf(directive, this.module);
    const { unit } = this.module;
    this.requireArity(directive);
    const outline = calleeOf(directive, unit);
    const names = outline ? [...reachOf(outline, unit).names] : [];
    const mayOverlap = names.some((name) => /StreamCreate|StreamPerThread|^cu(da)?Graph/.test(name));
    return { module, entry, name: directive.kernel, arguments: this.arguments(directive), mayOverlap };
  }

  private requireArity(directive: LaunchDirective): void {
    const { parameters } = kernelOf(directive, this.module);
    if (argumentsOf(directive, this.module.unit).length === parameters.length) return;
    const outlines = calleeOf(directive, this.module.unit)?.parameters ?? [];
    const list = outlines.length === parameters.length ? ` (${outlines.map(({ text }) => text).join(', ')})` : '';
    throw badDirective(
      `${directive.kernel} takes ${plural(parameters.length, 'argument')}${list}, and this ${directive.configuration ? 'launch' : 'call'} gives ${directive.arguments.length}.`,
      directive.place,
    );
  }

  private arguments(directive: LaunchDirective): Argument[] {
    const { parameters } = kernelOf(directive, this.module);
    const { unit } = this.module;
    const [scope, outline, slots] = [this.scope(directive.lets), calleeOf(directive, unit), slotsOf(directive, unit)];
    return argumentsOf(directive, unit).flatMap((expression, index) => {
      const [type, slot] = [parameters[index], slots[index]];
      const known = this.buffers.length;
      const value = type && slot ? [this.argument(expression, type, slot, scope)] : [];
      for (const buffer of this.buffers.slice(known)) {
        if (buffer.isOnHost && directive.configuration)
          throw badDirective(
            "A kernel's buffers are on the device. on=host is for a host function's.",
            expression.place,
          );
        const isInteger = buffer.columns.some((column) => !isReal(column.type));
        const name = type?.isPointer ? slot?.name : undefined;
        buffer.isAccumulated = buffer.writable && (!outline || mayAccumulateIn(name, outline, unit, isInteger));
      }
      return value;
    });
  }

  argument(expression: Expression, type: ParameterType, slot: Slot, scope: Scope): Argument {
    const [{ text, place }, { name }] = [expression, slot];
    if (type.isPointer) return this.pointer(expression, type, slot, scope);
    if (this.given.buffers.includes(text))
      throw badDirective(`${text} is a buffer, but the parameter ${name} is not a pointer.`, place);
    if (type.kind === 'other' || type.count > 1) return this.aggregate(expression, type, slot, scope);
    const value = evaluate(expression, scope);
    checkFits(value, type, expression, `the parameter ${name}`);
    return encodeScalar(value, type);
  }

  /** A struct or an array. What the braces leave out is zero, as in C. */
  private aggregate(expression: Expression, type: ParameterType, slot: Slot, scope: Scope): StructArgument {
    const { name, members } = slot;
    const isDim3 = expression.kind === 'call' && expression.name === 'dim3';
    if (expression.kind !== 'braces' && !isDim3) {
      const example = type.count > 1 || members.length === 0 ? '1, 2' : members.map((member) => member.name).join(', ');
      throw badDirective(
        `${name} is ${type.count > 1 ? 'an array' : 'a struct'}. Give its values in braces, as in {${example}}.`,
        expression.place,
      );
    }
    const { operands, named } = expression;
    const room = type.count > 1 ? type.count : members.length;
    const extra = operands[room] ?? (type.count > 1 ? [...named.values()][0] : undefined);
    if (extra) {
      const problem =
        room === 0
          ? `Glider cannot see the members of ${name}. Name them, as in {width=4, height=3}.`
          : `${name} takes ${plural(room, 'value')}, in order.`;
      throw badDirective(problem, extra.place);
    }
    const struct: StructArgument = { bytes: new Uint8Array(type.bytes * type.count), pointers: [] };
    const put = (offset: number, value: Argument): void => {
      if (value instanceof Uint8Array) struct.bytes.set(value, offset);
      else if ('buffer' in value) struct.pointers.push({ offset, buffer: value.buffer });
      else {
        struct.bytes.set(value.bytes, offset);
        struct.pointers.push(...value.pointers.map((pointer) => ({ ...pointer, offset: offset + pointer.offset })));
      }
    };
    if (type.count > 1) {
      for (const [index, operand] of operands.entries())
        put(
          index * type.bytes,
          this.argument(operand, { ...type, count: 1 }, { ...slot, name: `${name}[${index}]` }, scope),
        );
    } else if (isDim3) put(0, encodeInts(...evaluateDim3(expression, scope)).subarray(0, type.bytes));
    else {
      for (const [index, member] of members.entries()) {
        const [given, found] = [named.get(member.name) ?? operands[index], this.module.members.get(member.row)];
        if (given && !found)
          throw badDirective(
            `Glider cannot set ${name}.${member.name}: it is not a public member, or it is a bit field.`,
            given.place,
          );
        if (given && found)
          put(found.offset, this.argument(given, found, { ...member, name: `${name}.${member.name}` }, scope));
      }
    }
    return struct;
  }

  /** The numbers in an element. Its pointers are left out, and stay null. */
  columnsOf({ kind, bytes, count }: ParameterType, { members }: Pick<Slot, 'members'>): Column[] {
    if (kind !== 'other') return [{ suffix: '', offset: 0, type: { kind, bytes }, count }];
    const opaque: Column[] = [{ suffix: '', offset: 0, type: { kind, bytes: 1 }, count: bytes * count }];
    const columns = members.flatMap((member) => {
      const found = this.module.members.get(member.row);
      return !found || found.isPointer
        ? []
        : this.columnsOf(found, member).map((inner) => ({
            ...inner,
            suffix: `.${member.name}${inner.suffix}`,
            offset: found.offset + inner.offset,
          }));
    });
    return count === 1 && columns.length > 0 && members.every(({ row }) => this.module.members.has(row))
      ? columns
      : opaque;
  }

  private shared({ text, place }: Expression, type: ParameterType, slot: Slot, scope: Scope): Argument {
    if (this.buffers.some(({ name }) => name === text)) return { buffer: text };
    const value = this.given.shared[text] ?? 0n;
    const count: Expression = { kind: 'number', value, text: String(value), place };
    const zeros: Expression = {
      kind: 'call',
      name: 'zeros',
      operands: [count],
      named: new Map(),
      text: `zeros(${value})`,
      place,
    };
    return this.pointer(zeros, type, { ...slot, name: text }, scope);
  }

  private pointer(expression: Expression, type: ParameterType, slot: Slot, scope: Scope): Argument {
    const [{ text, place }, { name }] = [expression, slot];
    const given = text.replaceAll(' ', '');
    if (this.given.buffers.includes(given)) return { buffer: given };
    if (Object.hasOwn(this.given.shared, text)) return this.shared(expression, type, slot, scope);
    if (['nullptr', 'NULL', '0'].includes(text)) return new Uint8Array(8);
    if (expression.kind !== 'call' || expression.operands.length === 0) {
      throw badDirective(
        `The parameter ${name} is a pointer. Give it a buffer, such as ${listWords([...this.given.buffers, 'random(n)', 'zeros(n)'])}.`,
        place,
      );
    }
    const taken = [...this.given.buffers, ...this.buffers.map((buffer) => buffer.name)];
    if (type.pointsAtPointers && (type.pointsAtConst || expression.name !== 'zeros'))
      throw badDirective(
        `${name} points at pointers, which a directive cannot fill. Write a host function that sets them up and launches the kernel, and give that the directive; or capture the launch from your program.`,
        place,
      );
    const givenType = givenTypeOf(expression);
    const held = givenType ? { ...type, ...givenType, count: 1 } : type;
    const element = { elementBytes: held.bytes * held.count, columns: this.columnsOf(held, slot) };
    const buffer: BufferPlan = {
      name: taken.includes(name) ? `${name} ${taken.length + 1}` : name,
      ...element,
      ...planContents(expression, element, scope, this.buffers.length),
      ...(isOnHost(expression) && { isOnHost: true }),
      writable: !type.pointsAtConst,
      needsRestoring: !type.pointsAtConst && !slot.isOnlyAssigned,
      tools: this.module.tools,
    };
    this.buffers.push(buffer);
    const { memoryBytes, name: device } = this.module.backend.info;
    if (totalBytes(this.buffers) > memoryBytes) {
      const others = bytesOf(buffer) > memoryBytes ? '' : ' on top of the buffers before it';
      throw new Failure(
        'code',
        'too-large',
        `${text} needs ${formatBytes(bytesOf(buffer))}${others}, and ${device} has ${formatBytes(memoryBytes)}.`,
        place,
      );
    }
    return { buffer: buffer.name };
  }
}
