// Tells Profile of each array of a thread's own that nvcc may be unable to keep in registers.
import { matching, spell, splitAtCommas, type Token } from '../../source/lexer';
import { hasWord, type FunctionSyntax } from '../../source/syntax';
import type { Edits } from './edits';

const declaration =
  /^(?!.*\b(return|else|do|delete|typedef|using|static|extern|__shared__)\b)(\w+(::\w+)*(<[^<>]*>)? )+\w+$/;

/** Those of loops that count from a number, which nvcc may unroll. */
function countersIn(body: Token[]): Set<string> {
  return new Set(Array.from(spell(body).matchAll(/\bfor ?\([\w: ]*?(\w+) ?= ?-?\d+ ?[;,]/g), ([, name = '']) => name));
}

function subscriptsAfter(body: Token[], at: number): Token[] {
  let end = at + 1;
  while (body[end]?.text === '[') end = Math.max(end, matching(body, end)) + 1;
  return body.slice(at + 1, end);
}

/** What no compiler can know: a kernel's parameters, and the counters that run up to one. */
function unknownsOf({ head, parameters }: FunctionSyntax, body: Token[]): string[] {
  if (!hasWord(head, '__global__')) return [];
  const given = splitAtCommas(parameters, true).map((one) => one.at(-1)?.text);
  const loops = Array.from(spell(body).matchAll(/\bfor ?\([^;]*; ?(\w+) ?<=? ?(\w+) ?;/g));
  const isBound = (counter: string): boolean =>
    loops.every(([, own, bound]) => own !== counter || given.includes(bound));
  return [...given.flatMap((name) => name ?? []), ...loops.map(([, counter = '']) => counter).filter(isBound)];
}

/** The names that index the array which is declared there, but for those in capitals. */
function indicesOf(body: Token[], declared: number): string[] {
  return body
    .flatMap(({ text }, at) => (at > declared && text === body[declared]?.text ? subscriptsAfter(body, at) : []))
    .flatMap(({ kind, text }) => (kind === 'word' && /[a-z]/.test(text) ? text : []));
}

export function noteOwnArrays(found: FunctionSyntax, body: Token[], edits: Edits): void {
  // No call may stand among the members of a type.
  if (/\b(struct|union|class)\b[\w ]*\{/.test(spell(body))) return;
  const [counters, unknowns] = [countersIn(body), unknownsOf(found, body)];
  let start = 0;
  for (const [at, { text }] of body.entries()) {
    if (/^[;{}]$/.test(text)) start = at + 1;
    if (body[at + 1]?.text !== '[' || !declaration.test(spell(body.slice(start, at + 1)))) continue;
    const rest = body.slice(at);
    const statement = rest.slice(
      1,
      rest.findIndex((token) => token.text === ';'),
    );
    // The reference comes after the statement, and no jump may pass it.
    if (hasWord(statement, text) || hasWord(rest, 'case') || hasWord(body, 'goto')) continue;
    const indices = indicesOf(body, at);
    const isIndexed = indices.some((name) => unknowns.includes(name));
    // Tracing a tile that only counters index would slow the count of most fast kernels severalfold.
    if (!isIndexed && indices.every((name) => counters.has(name))) continue;
    // Clang traces no access that it can see to be to the stack.
    edits.replace(rest.slice(0, 1), `glider_own_${text}`);
    edits.append(
      rest[statement.length + 1],
      ` auto& ${text} = glider_emu::note_array(glider_own_${text}, ${isIndexed});`,
    );
  }
}
