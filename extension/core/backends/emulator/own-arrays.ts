// Tells Profile of each array of a thread's own that nvcc may be unable to keep in registers.
import { matching, spell, type Token } from '../../source/lexer';
import { hasWord, isDeviceCode, type FunctionSyntax } from '../../source/syntax';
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

/** A tile that only counters index is left out: tracing it would slow the count of most fast kernels severalfold. */
function mayBeIndexed(body: Token[], declared: number, counters: Set<string>): boolean {
  const varies = ({ kind, text }: Token): boolean => kind === 'word' && !counters.has(text) && /[a-z]/.test(text);
  return body.some(
    ({ text }, at) => at > declared && text === body[declared]?.text && subscriptsAfter(body, at).some(varies),
  );
}

export function noteOwnArrays(tokens: Token[], functions: FunctionSyntax[], edits: Edits): void {
  for (const found of functions) {
    if (!found.body || !isDeviceCode(found) || hasWord(found.head, 'constexpr')) continue;
    const body = tokens.slice(found.body.open, found.body.close);
    // No call may stand among the members of a type.
    if (/\b(struct|union|class)\b[\w ]*\{/.test(spell(body))) continue;
    const counters = countersIn(body);
    let start = 0;
    for (const [at, { text }] of body.entries()) {
      if (/^[;{}]$/.test(text)) start = at + 1;
      if (body[at + 1]?.text !== '[' || !declaration.test(spell(body.slice(start, at + 1)))) continue;
      const rest = body.slice(at);
      const statement = rest.slice(
        1,
        rest.findIndex((token) => token.text === ';'),
      );
      if (hasWord(statement, text)) continue;
      // No jump may pass a reference.
      if (!mayBeIndexed(body, at, counters) || hasWord(rest, 'case') || hasWord(body, 'goto')) continue;
      // Clang traces no access that it can see to be to the stack.
      edits.replace(rest.slice(0, 1), `glider_own_${text}`);
      edits.append(rest[statement.length + 1], ` auto& ${text} = glider_emu::note_array(glider_own_${text});`);
    }
  }
}
