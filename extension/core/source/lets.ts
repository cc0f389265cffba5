// What the names of `let` directives stand for.
import { evaluate, type Scope } from './evaluate';
import { partsOf, type Expression } from './expression';
import type { Let } from './launch-directive';

/** Each `let` sees those above it, and then `outer`. */
export function scopeOf(lets: readonly Let[], outer: Scope): Scope {
  return (name) => {
    const at = lets.findLastIndex((one) => one.name === name);
    const [first] = lets[at]?.values ?? [];
    return first ? evaluate(first, scopeOf(lets.slice(0, at), outer)) : outer(name);
  };
}

export function namesIn(expressions: readonly Expression[]): string[] {
  return expressions.flatMap(partsOf).flatMap(({ kind, text }) => (kind === 'name' || kind === 'native' ? text : []));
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
export function spellLet(name: string, lets: readonly Let[]): string | undefined {
  const at = lets.findLastIndex((one) => one.name === name);
  const [first] = lets[at]?.values ?? [];
  if (!first) return undefined;
  const above = lets.slice(0, at);
  if (first.kind === 'number') return first.text;
  if (first.kind === 'name') return spellLet(first.text, above) ?? first.text;
  const { free } = resolveNames(namesIn([first]), above);
  if (free.size === 0)
    return String(
      evaluate(
        first,
        scopeOf(above, () => undefined),
      ),
    );
  return `(${first.text.replace(/\b[A-Za-z_]\w*/g, (word) => spellLet(word, above) ?? word)})`;
}
