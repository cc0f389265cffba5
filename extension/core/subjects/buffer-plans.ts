// From a buffer in a directive, such as random(n), to its shape and its first contents.
import path from 'node:path';
import { listWords } from '../base/format';
import { isReal, type BufferPlan, type Column, type Fill, type ScalarType } from '../protocol/plan';
import { encodeScalar, nameOfType, rangeOf } from '../protocol/scalars';
import { evaluate, evaluateAmount, evaluateCount, type Scope, type Value } from '../source/evaluate';
import { badDirective, type Expression } from '../source/expression';
import { wordOptions } from '../source/lets';
import { readNpyHeader } from './npy';

type Call = Extract<Expression, { kind: 'call' }>;
type Element = Pick<BufferPlan, 'elementBytes' | 'columns'>;

export function checkFits(value: Value, type: ScalarType, { text, place }: Expression, target: string): void {
  if (isReal(type)) return;
  const [least, most] = rangeOf(type);
  if (Number.isInteger(Number(value)) && value >= least && value <= most) return;
  const shown = text === String(value) ? text : `${text} is ${value}, which`;
  throw badDirective(`${shown} does not fit ${target}: it holds whole numbers from ${least} to ${most}.`, place);
}

const fillOptions: Record<string, string[] | undefined> = {
  random: ['min', 'max', 'seed'],
  normal: ['mean', 'std', 'seed'],
  zeros: [],
  constant: ['value'],
  counting: [],
  values: [],
  npy: [],
};

const integerTypes = [1, 2, 4, 8].flatMap((bytes): [string, ScalarType][] => [
  [`int${8 * bytes}`, { kind: 'signed', bytes }],
  [`uint${8 * bytes}`, { kind: 'unsigned', bytes }],
]);
const elementTypes = new Map<string, ScalarType>([
  ['float', { kind: 'float', bytes: 4 }],
  ['double', { kind: 'float', bytes: 8 }],
  ['half', { kind: 'float', bytes: 2 }],
  ['bfloat16', { kind: 'bfloat', bytes: 2 }],
  ['e4m3', { kind: 'e4m3', bytes: 1 }],
  ['e5m2', { kind: 'e5m2', bytes: 1 }],
  ['int', { kind: 'signed', bytes: 4 }],
  ['unsigned', { kind: 'unsigned', bytes: 4 }],
  ...integerTypes,
]);

/** What a buffer's `type=` says that it holds, whatever its parameter points at. */
export function givenTypeOf({ named }: Call): ScalarType | undefined {
  const given = named.get('type');
  const type = given && elementTypes.get(given.text.replace(/^(std::|__)(nv_)?(fp8_)?|_t$/g, ''));
  if (given && !type) throw badDirective(`A buffer's type is ${listWords([...elementTypes.keys()])}.`, given.place);
  return type;
}

export function isOnHost({ named }: Call): boolean {
  const given = named.get('on');
  if (given && !['host', 'device'].includes(given.text))
    throw badDirective('A buffer is on=host or on=device.', given.place);
  return given?.text === 'host';
}

export function isBufferWord(name: string): boolean {
  return Object.hasOwn(fillOptions, name);
}

function planFill(call: Call, columns: Column[], scope: Scope, index: number): Fill {
  const { name: kind, named, place } = call;
  const element = (name: string): number | undefined => {
    const expression = named.get(name);
    if (!expression) return undefined;
    const value = evaluate(expression, scope);
    for (const { type } of columns) checkFits(value, type, expression, "this buffer's elements");
    return Number(value);
  };
  if (kind === 'zeros') return { kind };
  if (columns.some(({ type }) => type.kind === 'other'))
    throw badDirective(
      `Glider cannot fill a buffer of this type with numbers. Say what it holds, as in ${kind}(n, type=float), or use zeros(n) or npy("file.npy").`,
      place,
    );
  if (kind === 'counting') return { kind };
  if (kind === 'constant') {
    const value = element('value');
    if (value === undefined) throw badDirective('constant needs its value, as in constant(n, value=1).', place);
    return { kind, value };
  }
  const [givenSeed, deviation] = [named.get('seed'), named.get('std')];
  const seed = givenSeed ? evaluateCount(givenSeed, scope) : index + 1;
  const finite = (name: string): number | undefined => {
    const value = element(name);
    if (value === undefined || Number.isFinite(value)) return value;
    throw badDirective(`The ${name} of ${call.text} must be finite.`, place);
  };
  if (kind === 'normal') {
    if (!columns.every(({ type }) => isReal(type)))
      throw badDirective(
        'normal is for reals, and this buffer holds whole numbers. Use random(n, min=…, max=…).',
        place,
      );
    return { kind, seed, mean: finite('mean') ?? 0, deviation: deviation ? evaluateAmount(deviation, scope) : 1 };
  }
  const fill = { kind: 'random', seed, min: finite('min'), max: finite('max') } as const;
  for (const [min, max] of columns.map(({ type }) => randomRange(fill, type)))
    if (min > max) throw badDirective(`The range of ${call.text} runs from ${min} down to ${max}.`, place);
  return fill;
}

export function randomRange(
  { min = 0, max }: Extract<Fill, { kind: 'random' }>,
  type: ScalarType,
): [min: number, max: number] {
  return [min, max ?? (isReal(type) || type.kind === 'bool' ? 1 : 99)];
}

function planFile({ operands, place }: Call, { elementBytes, columns }: Element): Pick<BufferPlan, 'shape' | 'fill'> {
  const [name, ...more] = operands;
  if (name?.kind !== 'string' || more.length > 0)
    throw badDirective('npy takes the name of a file in quotes, as in npy("a.npy").', place);
  const file = path.resolve(place.file, '..', name.value);
  const { type, shape, offset } = readNpyHeader(file, place);
  // A char may be signed or not, and NumPy has no bfloat16 but as its bits.
  const suits = (wanted: ScalarType): boolean =>
    wanted.kind === 'other' ||
    (wanted.bytes === type.bytes &&
      (wanted.kind === type.kind || (type.kind === 'unsigned' && (wanted.bytes === 1 || wanted.kind === 'bfloat'))));
  const misfit = columns.find((column) => !suits(column.type));
  if (misfit) {
    const wanted = nameOfType(misfit.type);
    throw badDirective(
      `${name.value} holds ${nameOfType(type)}, and the kernel takes ${wanted}. Save it with a.astype("${wanted}").`,
      place,
    );
  }
  // The innermost sides make up one element, as [n][4] does for float4.
  const sides = [...shape];
  let bytes = type.bytes;
  while (sides.length > 1 && bytes < elementBytes && elementBytes % (bytes * (sides.at(-1) ?? 1)) === 0)
    bytes *= sides.pop() ?? 1;
  const last = ((sides.pop() ?? 1) * bytes) / elementBytes;
  if (!Number.isInteger(last))
    throw badDirective(
      `${name.value} has the shape (${shape.join(', ')}), which does not make whole elements of ${elementBytes} bytes.`,
      place,
    );
  return { shape: [...sides, last], fill: { kind: 'file', file, offset } };
}

function planValues({ operands, place }: Call, element: Element, scope: Scope): Pick<BufferPlan, 'shape' | 'fill'> {
  const [column, ...more] = element.columns;
  if (
    !column ||
    more.length > 0 ||
    column.type.kind === 'other' ||
    column.count * column.type.bytes < element.elementBytes
  )
    throw badDirective(
      'values is for a buffer of plain numbers. Say what it holds, as in values(1, 2, type=int).',
      place,
    );
  const { type, count } = column;
  if (operands.length % count !== 0)
    throw badDirective(`An element here has ${count} numbers, and ${operands.length} do not make whole ones.`, place);
  const encoded = operands.map((operand) => {
    const value = evaluate(operand, scope);
    checkFits(value, type, operand, "this buffer's elements");
    return encodeScalar(value, type);
  });
  return { shape: [operands.length / count], fill: { kind: 'bytes', bytes: new Uint8Array(Buffer.concat(encoded)) } };
}

/** `index` is the buffer's rank in its launch, which seeds it. */
export function planContents(
  call: Call,
  element: Element,
  scope: Scope,
  index: number,
): Pick<BufferPlan, 'shape' | 'fill'> {
  const allowed = isBufferWord(call.name) ? fillOptions[call.name]?.concat(wordOptions) : undefined;
  if (!allowed)
    throw badDirective(
      'A buffer is random(n), normal(n), zeros(n), constant(n), counting(n), values(1, 2) or npy("file.npy").',
      call.place,
    );
  for (const [name, { place }] of call.named) {
    if (!allowed.includes(name))
      throw badDirective(`${call.name} has no option "${name}", only ${listWords(allowed, 'and')}.`, place);
  }
  if (call.name === 'npy') return planFile(call, element);
  if (call.name === 'values') return planValues(call, element, scope);
  return {
    shape: call.operands.map((side) => evaluateCount(side, scope, 1)),
    fill: planFill(call, element.columns, scope, index),
  };
}
