// The emulator sees addresses, and nvcc only their expressions. This tells Profile of each access that nvcc cannot
// join or drop, though its addresses would allow it.
import { matching, spell, splitAtCommas, withArguments, type Token } from '../../source/lexer';
import { declaredName, hasWord, type FunctionSyntax } from '../../source/syntax';
import type { Edits } from './edits';
import { countersOf, derivedFrom, laneNames, loopAt, mentionsAny, statementAt } from './flow';

function splitAt(tokens: Token[], signs: RegExp): Token[][] {
  const marked = tokens.map((token) => (signs.test(token.text) ? { ...token, text: ',' } : token));
  return splitAtCommas(marked, false);
}

/** Whether it has a term in such a name with no factor that may be a constant multiple of four. */
function isUnaligned(value: Token[], names: ReadonlySet<string>, unknown: ReadonlySet<string>): boolean {
  const isRound = (factor: Token[]): boolean => !mentionsAny(factor, unknown) && !(parseInt(spell(factor)) % 4);
  const [first] = value;
  // An address is as aligned as its index.
  const inner = first?.text === '&' && value.at(-1)?.text === ']' ? [value.slice(1, 2), value.slice(3, -1)] : [value];
  return inner
    .flatMap((part) => splitAt(part, /^[-+]$/))
    .some((term) => mentionsAny(term, names) && !splitAt(term, /^[*<]$/).some((one) => one.length > 0 && isRound(one)));
}

/** Its pointers and its arrays of shared memory, with how many subscripts each takes. A thread's own are mostly registers. */
function memoryIn(parameters: Token[], body: Token[]): Map<string, number> {
  const text = spell(body);
  const pointers = `${spell(parameters).replace(/,|$/g, ' =,')}${text}`.matchAll(
    /[\w>] ?\* ?(?:(?:const|__restrict_*) )*(\w+) ?=(?!=)/g,
  );
  const shared = Array.from(text.matchAll(/\b__shared__\b[^;]*/g)).flatMap(([all]) => [
    ...all.matchAll(/(\w+)((?: ?\[[^\]]*\])+)/g),
  ]);
  return new Map([...pointers, ...shared].map(([, name = '', sizes = '[]']) => [name, sizes.split('[').length - 1]));
}

/** For each token in a loop, what its innermost loop does to it. */
function turnsIn(body: Token[], unknown: ReadonlySet<string>): Map<Token, { moving: Set<string>; isGuarded: boolean }> {
  const turns = new Map<Token, { moving: Set<string>; isGuarded: boolean }>();
  const guard = (condition: Token[], guarded: Token[]): void => {
    const own = condition[0] && turns.get(condition[0]);
    if (own && mentionsAny(condition, unknown))
      for (const token of guarded) turns.set(token, { ...own, isGuarded: true });
  };
  for (const [at, { text }] of body.entries()) {
    const loop = loopAt(body, at);
    if (loop) {
      const counters = mentionsAny(loop.condition, unknown) ? countersOf(loop).map((counter) => counter.text) : [];
      const moving = derivedFrom(loop.turn, counters);
      for (const token of loop.turn) turns.set(token, { moving, isGuarded: false });
    } else if (text === 'if' && body[at + 1]?.text === '(') {
      const head = withArguments(body, at);
      guard(head, statementAt(body, at).slice(head.length));
    } else if (text === '?') {
      const start = body[at - 1]?.text === ')' ? matching(body, at - 1) : at - 1;
      guard(body.slice(start, at), statementAt(body, at));
    }
  }
  return turns;
}

export function noteAccesses(found: FunctionSyntax, body: Token[], edits: Edits): void {
  const declared = splitAtCommas(found.parameters, true);
  const namesOf = (some: Token[][]): string[] => some.flatMap((one) => declaredName(one)?.text ?? []);
  const numbers = namesOf(declared.filter((one) => !hasWord(one, '*') && !hasWord(one, '[')));
  const unknown = derivedFrom(body, [...namesOf(declared), ...laneNames, 'blockIdx', 'blockDim', 'gridDim']);
  // A function's arguments may well be constants.
  const sizes = hasWord(found.head, '__global__') ? [...numbers, 'blockDim', 'gridDim'] : [];
  const unaligned = derivedFrom(body, sizes, (value, names) => isUnaligned(value, names, unknown));
  const [memory, turns] = [memoryIn(found.parameters, body), turnsIn(body, unknown)];

  for (let at = 0; at < body.length; at++) {
    const name = body[at];
    if (/^(_*asm_*|__shared__)$/.test(name?.text ?? '')) at += statementAt(body, at).length;
    const before = spell(body.slice(Math.max(0, at - 2), at));
    // It may be a member, a declaration, or an address that is cast to another width.
    if (!name || !memory.has(name.text) || /(\.|->|::|[^&]&|^& ?\(|\w(?<!return|else))$/.test(before)) continue;
    let [last, end] = [at, at];
    for (let left = memory.get(name.text) ?? 0; left > 0 && end >= 0; left--)
      [last, end] = [end + 1, body[end + 1]?.text === '[' ? matching(body, end + 1) : -1];
    if (end < 0) continue;
    const { moving = new Set<string>(), isGuarded = false } = turns.get(name) ?? {};
    const isLoose = unaligned.has(name.text) || isUnaligned(body.slice(last + 1, end), unaligned, unknown);
    const traits = [isLoose, mentionsAny(body.slice(at, end), moving), isGuarded];
    if (!traits.includes(true)) continue;
    edits.wrap(body.slice(at, end + 1), `glider_emu::note_access<${traits.join(', ')}>(&`, ')[0]');
  }
}
