// From a launch directive to a plan: names get values, and arguments get their parameters' types.
import { Failure } from '../failure';
import { formatBytes, listWords, plural } from '../format';
import type { LaunchDirective, Let } from '../source/directives';
import { evaluate, evaluateCount, type Scope, type Value } from '../source/evaluate';
import { badDirective, partsOf, type Expression } from '../source/expression';
import { spell } from '../source/lexer';
import { findKernel, type Unit } from '../source/unit';
import type { ParameterType, TableRow } from '../toolchain/table';
import { shapeProblem } from './launch-limits';
import type { Module, ModuleKernel } from './module';
import {
  bytesOf,
  encodeScalar,
  type Argument,
  type BufferPlan,
  type Dim3,
  type Fill,
  type Launch,
  type LaunchPlan,
  type ScalarType,
} from './plan';

/** Names that Glider gives a meaning in some directive. They are never looked up in the file. */
const reservedNames = ['width', 'height', 'board', 'next', 'nullptr', 'NULL'];

/** Each `let` sees those above it, and then `outer`. */
export function scopeOf(lets: readonly Let[], outer: Scope): Scope {
  return (name) => {
    const at = lets.findLastIndex((one) => one.name === name);
    const [first] = lets[at]?.values ?? [];
    return first ? evaluate(first, scopeOf(lets.slice(0, at), outer)) : outer(name);
  };
}

/** The macros and constants that the expressions take from the file. */
export function valueRows(expressions: (Expression | undefined)[], lets: readonly Let[]): TableRow[] {
  return expressions
    .flatMap((expression) => (expression ? partsOf(expression) : []))
    .flatMap(({ kind, text }): TableRow[] => {
      if ((kind !== 'name' && kind !== 'native') || reservedNames.includes(text)) return [];
      const at = lets.findLastIndex(({ name }) => name === text);
      return at < 0 ? [{ kind: 'value', text }] : valueRows(lets[at]?.values ?? [], lets.slice(0, at));
    });
}

/** The kernel as C++ names it at the end of the file, with `let` values in its template arguments. */
export function instanceOf({ kernel, templateArguments, lets }: LaunchDirective, unit: Unit): string {
  const name = findKernel(unit, kernel)?.name ?? kernel;
  if (!templateArguments) return name;
  const scope = scopeOf(lets, () => undefined);
  return `${name}<${spell(templateArguments.map((token) => ({ ...token, text: String((token.kind === 'word' ? scope(token.text) : undefined) ?? token.text) })))}>`;
}

export function launchRows(launch: LaunchDirective, unit: Unit): TableRow[] {
  const { grid, block, sharedBytes, lets } = launch;
  return [
    { kind: 'kernel', text: instanceOf(launch, unit) },
    ...valueRows([grid, block, sharedBytes, ...launch.arguments], lets),
  ];
}

export function kernelOf(launch: LaunchDirective, module: Module): ModuleKernel {
  const instance = instanceOf(launch, module.unit);
  const kernel = module.kernels.get(instance);
  if (kernel) return kernel;
  const outline = findKernel(module.unit, launch.kernel);
  const known = module.unit.kernels.map(({ name }) => name);
  const problem = !outline
    ? `There is no kernel named ${launch.kernel}.${known.length > 0 ? ` This file has ${listWords(known, 'and')}.` : ''}`
    : outline.templateParameters && !launch.templateArguments
      ? `${launch.kernel} is a template. Give its arguments, as in ${launch.kernel}<...><<<...>>>.`
      : `Glider cannot call ${instance}: ${module.refusals.get(instance) ?? 'the compiler does not know it'}`;
  throw badDirective(problem, launch.kernelPlace);
}

export function evaluateDim3(expression: Expression, scope: Scope): Dim3 {
  const sides = expression.kind === 'call' && expression.name === 'dim3' ? expression.operands : [expression];
  if (sides.length < 1 || sides.length > 3) throw badDirective('dim3 takes one to three numbers.', expression.place);
  const [x = 1, y = 1, z = 1] = sides.map((side) => evaluateCount(side, scope));
  return [x, y, z];
}

export function rangeOf({ kind, bytes }: ScalarType): [least: bigint, most: bigint] {
  const bits = BigInt(8 * bytes);
  if (kind === 'bool') return [0n, 1n];
  return kind === 'signed' ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n] : [0n, (1n << bits) - 1n];
}

function checkFits(value: Value, type: ScalarType, { text, place }: Expression, target: string): void {
  if (type.kind === 'float') return;
  const [least, most] = rangeOf(type);
  if (Number.isInteger(Number(value)) && value >= least && value <= most) return;
  const shown = text === String(value) ? text : `${text} is ${value}, which`;
  throw badDirective(`${shown} does not fit ${target}: it holds whole numbers from ${least} to ${most}.`, place);
}

const fillOptions: Record<Fill['kind'], string[]> = {
  random: ['min', 'max', 'seed'],
  zeros: [],
  constant: ['value'],
  counting: [],
};

function planFill(call: Extract<Expression, { kind: 'call' }>, type: ScalarType, scope: Scope, index: number): Fill {
  const [kind, allowed = []] = Object.entries(fillOptions).find(([name]) => name === call.name) ?? [];
  if (kind === undefined)
    throw badDirective(`A buffer is ${listWords(Object.keys(fillOptions).map((name) => `${name}(n)`))}.`, call.place);
  for (const [name, { place }] of call.named) {
    if (!allowed.includes(name))
      throw badDirective(
        `${kind} has no option "${name}"${allowed.length > 0 ? `, only ${listWords(allowed, 'and')}` : ''}.`,
        place,
      );
  }
  const element = (name: string): number | undefined => {
    const expression = call.named.get(name);
    if (!expression) return undefined;
    const value = evaluate(expression, scope);
    checkFits(value, type, expression, "this buffer's elements");
    return Number(value);
  };
  if (kind === 'zeros') return { kind };
  if (type.kind === 'other')
    throw badDirective(`Glider cannot fill a buffer of this type with numbers. Use zeros(n).`, call.place);
  if (kind === 'counting') return { kind };
  if (kind === 'constant') {
    const value = element('value');
    if (value === undefined) throw badDirective('constant needs its value, as in constant(n, value=1).', call.place);
    return { kind, value };
  }
  const seed = call.named.get('seed');
  const [min, max] = [element('min') ?? 0, element('max') ?? (type.kind === 'float' || type.kind === 'bool' ? 1 : 99)];
  if (min > max) throw badDirective(`The range of ${call.text} runs from ${min} down to ${max}.`, call.place);
  return { kind: 'random', seed: seed ? evaluateCount(seed, scope) : index + 1, min, max };
}

/** Plans launches that share one set of buffers. */
export class Planner {
  readonly buffers: BufferPlan[] = [];

  /** `given` are values, and `boards` buffers, that the caller provides by name. */
  constructor(
    private readonly module: Module,
    private readonly given: Readonly<Record<string, Value>> = {},
    private readonly boards: readonly string[] = [],
  ) {}

  scope(lets: readonly Let[]): Scope {
    return scopeOf(lets, (name) => (Object.hasOwn(this.given, name) ? this.given[name] : this.module.values.get(name)));
  }

  launch(directive: LaunchDirective): Launch {
    const { module, entry, parameters } = kernelOf(directive, this.module);
    const { info, report } = this.module.backend;
    const scope = this.scope(directive.lets);
    const outlines = findKernel(this.module.unit, directive.kernel)?.parameters ?? [];
    if (directive.arguments.length !== parameters.length) {
      const list = outlines.length === parameters.length ? ` (${outlines.map(({ text }) => text).join(', ')})` : '';
      throw badDirective(
        `${directive.kernel} takes ${plural(parameters.length, 'argument')}${list}, and this launch gives ${directive.arguments.length}.`,
        directive.place,
      );
    }
    const shape = {
      grid: evaluateDim3(directive.grid, scope),
      block: evaluateDim3(directive.block, scope),
      sharedBytes: directive.sharedBytes ? evaluateCount(directive.sharedBytes, scope) : 0,
    };
    const problem = shapeProblem(shape, info.limits, report.kind === 'gpu' ? 'this GPU' : 'a GPU');
    if (problem !== undefined) throw new Failure('code', 'invalid-launch', problem, directive.place);
    const values = directive.arguments.flatMap((expression, index) => {
      const type = parameters[index];
      return type ? [this.argument(expression, type, outlines[index]?.name ?? `argument ${index + 1}`, scope)] : [];
    });
    return { module, entry, ...shape, arguments: values };
  }

  private argument(expression: Expression, type: ParameterType, name: string, scope: Scope): Argument {
    const { text, place } = expression;
    if (!type.isPointer) {
      if (this.boards.includes(text))
        throw badDirective(`${text} is a buffer, but the parameter ${name} is not a pointer.`, place);
      if (type.kind === 'other')
        throw badDirective(`Glider cannot make a value for ${name}, which is not a number or a pointer.`, place);
      const value = evaluate(expression, scope);
      checkFits(value, type, expression, `the parameter ${name}`);
      return encodeScalar(value, type);
    }
    if (this.boards.includes(text)) return { buffer: text };
    if (['nullptr', 'NULL', '0'].includes(text)) return new Uint8Array(8);
    if (expression.kind !== 'call' || expression.operands.length === 0) {
      throw badDirective(
        `The parameter ${name} is a pointer. Give it a buffer, such as ${listWords([...this.boards, 'random(n)', 'zeros(n)'])}.`,
        place,
      );
    }
    const taken = [...this.boards, ...this.buffers.map((buffer) => buffer.name)];
    const buffer: BufferPlan = {
      name: taken.includes(name) ? `${name} ${taken.length + 1}` : name,
      type: { kind: type.kind, bytes: type.bytes },
      shape: expression.operands.map((side) => evaluateCount(side, scope, 1)),
      fill: planFill(expression, type, scope, this.buffers.length),
      writable: !type.pointsAtConst,
    };
    this.buffers.push(buffer);
    const { memoryBytes, name: device } = this.module.backend.info;
    if (this.buffers.reduce((sum, one) => sum + bytesOf(one), 0) > memoryBytes) {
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

export function planLaunch(directive: LaunchDirective, module: Module): LaunchPlan {
  const planner = new Planner(module);
  return { launches: [planner.launch(directive)], buffers: planner.buffers };
}
