// What the names of `let` directives stand for.
import { ensure } from '../base/maps';
import { directiveLimits } from './directive-limits';
import { evaluate, type Scope, type Value } from './evaluate';
import { badDirective, operandsOf, partsOf, type Expression } from './expression';
import type { Let } from './launch-directive';

/** Each `let` sees those above it, and then `outer`. It is worked out once. */
export function scopeOf(lets: readonly Let[], outer: Scope): Scope {
  const values = new Map<number, Value>();
  const above =
    (end: number): Scope =>
    (name) => {
      const at = lets.findLastIndex((one, rank) => rank < end && one.name === name);
      const [first] = lets[at]?.values ?? [];
      return first ? ensure(values, at, () => evaluate(first, above(at))) : outer(name);
    };
  return above(lets.length);
}

/** How many operations wait for each other in it, through the lets. */
export function depthOf(expression: Expression, lets: readonly Let[]): number {
  if (expression.kind === 'name') return 1 + (lets.findLast(({ name }) => name === expression.name)?.depth ?? 0);
  return 1 + Math.max(0, ...operandsOf(expression).map((operand) => depthOf(operand, lets)));
}

/** The options of a buffer whose values are words of the directives' own. */
export const wordOptions = ['type', 'on'];

export function namesIn(expressions: readonly Expression[]): string[] {
  const parts = expressions.flatMap(partsOf);
  const words = parts.flatMap((part) => (part.kind === 'call' ? wordOptions.map((name) => part.named.get(name)) : []));
  return parts.flatMap((part) => (/^(name|native)$/.test(part.kind) && !words.includes(part) ? part.text : []));
}

/** All that the names depend on: the lets, and the names that no `let` gives. */
export function resolveNames(names: readonly string[], lets: readonly Let[]): { used: Set<Let>; free: Set<string> } {
  const [used, free] = [new Set<Let>(), new Set<string>()];
  const visit = (name: string, visible: readonly Let[]): void => {
    const at = visible.findLastIndex((one) => one.name === name);
    const found = visible[at];
    if (!found) free.add(name);
    if (!found || used.has(found)) return;
    used.add(found);
    for (const inner of namesIn(found.values)) visit(inner, visible.slice(0, at));
  };
  for (const name of names) visit(name, lets);
  return { used, free };
}

/** A let's value as C++: a number if it is one, or else its text, such as the name of a type. */
export function spellLet(name: string, lets: readonly Let[], spelt = new Map<Let, string>()): string | undefined {
  const at = lets.findLastIndex((one) => one.name === name);
  const found = lets[at];
  const [first] = found?.values ?? [];
  if (!found || !first) return undefined;
  return ensure(spelt, found, () => {
    const above = lets.slice(0, at);
    if (first.kind === 'number') return first.text;
    if (first.kind === 'name') return spellLet(first.text, above, spelt) ?? first.text;
    const scope = scopeOf(above, () => undefined);
    if (resolveNames(namesIn([first]), above).free.size === 0) return String(evaluate(first, scope));
    const text = `(${first.text.replace(/\b[A-Za-z_]\w*/g, (word) => spellLet(word, above, spelt) ?? word)})`;
    if (text.length <= directiveLimits.characters) return text;
    throw badDirective(`Written out for the compiler, ${name} is longer than a directive may be.`, found.place);
  });
}
