// Arithmetic as C does it, but with integers that never wrap: bigint is an integer, number a real.
import { listWords } from '../base/format';
import { badDirective, checkSize, type Expression } from './expression';

export type Value = bigint | number;

/** The value of a name, or of a native expression by its text. */
export type Scope = (name: string) => Value | undefined;

const realFunctions: Record<string, (a: number) => number> = {
  ...{ sqrt: Math.sqrt, rsqrt: (a) => 1 / Math.sqrt(a), exp: Math.exp, log: Math.log, log2: Math.log2 },
  ...{ floor: Math.floor, ceil: Math.ceil },
};

/** Each takes as many numbers as it has parameters. */
const functions: Record<string, ((a: Value, b: Value) => Value) | undefined> = {
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (b > a ? b : a),
  ceil_div: (a, b) =>
    typeof a === 'bigint' && typeof b === 'bigint' ? (a + b - 1n) / b : Math.ceil(Number(a) / Number(b)),
  pow: (a, b) => Number(a) ** Number(b),
  ...Object.fromEntries(Object.entries(realFunctions).map(([name, apply]) => [name, (a: Value) => apply(Number(a))])),
};

/** These have a value whatever the file includes. */
export const builtInValues = new Map([
  ['INFINITY', Infinity],
  ['NAN', NaN],
]);

const comparisons: Record<string, ((a: Value, b: Value) => boolean) | undefined> = {
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a <= b && a >= b,
  '!=': (a, b) => a < b || a > b,
};

const integerOperators: Record<string, ((a: bigint, b: bigint) => bigint) | undefined> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

const realOperators: Record<string, ((a: number, b: number) => number) | undefined> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

function applyOperator(expression: Extract<Expression, { kind: 'operator' }>, scope: Scope): Value {
  const { operator, operands, text, place } = expression;
  const operand = (index: number): Value => evaluate(operands[index] ?? expression, scope);
  const truth = (index: number): boolean => Number(operand(index)) !== 0;
  const needsIntegers = (): Error => badDirective(`"${operator}" needs whole numbers in ${text}.`, place);

  if (operator === '?') return operand(truth(0) ? 1 : 2);
  if (operator === '&&') return BigInt(truth(0) && truth(1));
  if (operator === '||') return BigInt(truth(0) || truth(1));
  if (operator === '!') return BigInt(!truth(0));
  const a = operand(0);
  if (operands.length === 1) {
    if (operator !== '~') return operator === '-' ? -a : a;
    if (typeof a !== 'bigint') throw needsIntegers();
    return ~a;
  }
  const b = operand(1);
  const comparison = comparisons[operator];
  if (comparison) return BigInt(comparison(a, b));
  if ((operator === '/' || operator === '%') && Number(b) === 0) throw badDirective(`${text} divides by zero.`, place);
  if ((operator === '<<' || operator === '>>') && (b < 0 || b > 64))
    throw badDirective(`${text} shifts by ${b} bits.`, place);
  const result =
    typeof a === 'bigint' && typeof b === 'bigint'
      ? integerOperators[operator]?.(a, b)
      : realOperators[operator]?.(Number(a), Number(b));
  if (result === undefined) throw needsIntegers();
  checkSize(result, place);
  return result;
}

function applyFunction({ name, operands, text, place }: Extract<Expression, { kind: 'call' }>, scope: Scope): Value {
  const plain = name.replace(/^std::|f$/g, '');
  const apply = Object.hasOwn(functions, plain) ? functions[plain] : undefined;
  if (!apply) {
    throw badDirective(`A number is needed here. "${name}" is not one of ${listWords(Object.keys(functions))}.`, place);
  }
  const [a = 0, b = 0] = operands.map((operand) => evaluate(operand, scope));
  if (operands.length !== apply.length)
    throw badDirective(`${name} takes ${apply.length === 1 ? 'one number' : 'two numbers'}.`, place);
  if (name === 'ceil_div' && Number(b) === 0) throw badDirective(`${text} divides by zero.`, place);
  const result = apply(a, b);
  if (Number.isNaN(result)) throw badDirective(`${text} is not a number.`, place);
  return result;
}

export function evaluate(expression: Expression, scope: Scope): Value {
  switch (expression.kind) {
    case 'number':
      return expression.value;
    case 'string':
      throw badDirective('A number is needed here, not text.', expression.place);
    case 'braces':
      throw badDirective('A number is needed here. Braces are for a struct.', expression.place);
    case 'operator':
      return applyOperator(expression, scope);
    case 'call':
      return applyFunction(expression, scope);
    case 'name':
    case 'native': {
      const value = scope(expression.text) ?? builtInValues.get(expression.text);
      if (value !== undefined) return value;
      throw badDirective(
        `${expression.text} has no value here. Give it one with "// glider: let", or make it a macro or a constant at file scope.`,
        expression.place,
      );
    }
  }
}

/** Evaluates a size or a count. */
export function evaluateCount(expression: Expression, scope: Scope, least = 0): number {
  const value = Number(evaluate(expression, scope));
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw badDirective(
    `${expression.text} is ${value}, but a whole number from ${least} up is needed here.`,
    expression.place,
  );
}

/** Evaluates a quantity that need not be whole, such as a tolerance. */
export function evaluateAmount(expression: Expression, scope: Scope): number {
  const value = Number(evaluate(expression, scope));
  if (Number.isFinite(value) && value >= 0) return value;
  throw badDirective(`${expression.text} is ${value}, but a number from 0 up is needed here.`, expression.place);
}
