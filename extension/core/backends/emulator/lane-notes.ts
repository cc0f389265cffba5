// Tells Profile what nvcc makes of code in which a warp's lanes may differ: the loops that it unrolls, and the atomics
// that it merges.
import { matching, spell, splitAtCommas, type Token } from '../../source/lexer';
import { hasWord, isDeviceCode, type FunctionSyntax } from '../../source/syntax';
import type { Edits } from './edits';

/** The tokens from there to the end of their statement. */
function statementAt(body: Token[], start: number): Token[] {
  let end = start;
  for (; !/^[;})]$/.test(body[end]?.text ?? ';'); end++) {
    if (/^[({]$/.test(body[end]?.text ?? '')) end = Math.max(end, matching(body, end));
    if (body[end]?.text === '}' && body[end + 1]?.text !== 'else') break;
  }
  return body.slice(start, end);
}

/** The names whose values come from the thread's index. */
function varyingIn(body: Token[]): Set<string> {
  const varying = new Set(['threadIdx', 'thread_rank']);
  for (const [at, { kind, text }] of body.entries()) {
    if (kind !== 'word' || !/^[-+*|^]?=(?!=)/.test(spell(body.slice(at + 1, at + 3)))) continue;
    const [value = []] = splitAtCommas(statementAt(body, at + 1), false);
    if (value.some((token) => varying.has(token.text))) varying.add(text);
  }
  return varying;
}

/** How many turns nvcc makes one of. It goes by their size, and leaves a loop with another or a way out in it. */
function unrollingOf(turn: Token[], pragma: string): number {
  const text = spell(turn);
  if (/\b(for|while|break|return|goto|__(sync|shfl|ballot)\w*)\b/.test(text)) return 1;
  const asked = /#\s*pragma\s+unroll[ \t(]*(\d+)/.exec(pragma)?.[1];
  const operations = /\b(sin|cos|tan|pow)f?\b/.test(text) ? Infinity : (text.match(/[-+*/%&|^<>[?]/g)?.length ?? 0);
  return Number(asked ?? (operations <= 44 ? 4 : operations <= 72 ? 2 : 1));
}

/** The variables that the loop changes, and that enter it as a plain number. */
function startingAsNumbers(before: Token[], steps: Token[][], turn: Token[]): string[] {
  const isChanged = ({ text }: Token, at: number): boolean =>
    turn.findIndex((other) => other.text === text) === at &&
    /^([;{})]|else)$/.test(turn[at - 1]?.text ?? ';') &&
    /^([-+*|^]?=|\+\+|--)/.test(spell(turn.slice(at + 1, at + 3)));
  const stepped = steps.flatMap((step) => step.find(({ kind }) => kind === 'word') ?? []);
  return [...stepped, ...turn.filter(isChanged)].flatMap(({ text }) => {
    const last = before.findLastIndex((token) => token.text === text);
    return last >= 0 && /^= ?-? ?\d\w* ?[;,]/.test(spell(before.slice(last + 1, last + 5))) ? text : [];
  });
}

/** `glider_emu::note_turn` does the part that needs the types. */
function noteLoop(body: Token[], at: number, pragma: string, varies: (tokens: Token[]) => boolean, edits: Edits): void {
  const [start, close] = [at + 3 + statementAt(body, at + 2).length, matching(body, at + 1)];
  const condition = start < close ? statementAt(body, start) : [];
  const [, counter, bound = ''] = /^(\w+) ?[<>]=?([^<>{?&|,][^{?&|,]*)$/.exec(spell(condition)) ?? [];
  if (counter === undefined || !varies(condition)) return;
  const [steps, turn] = [
    splitAtCommas(body.slice(start + condition.length + 1, close), false),
    statementAt(body, close + 1),
  ];
  const stepping = new RegExp(String.raw`^(?:(?:\+\+|--) ?${counter}|${counter} ?(?:\+\+|--|[-+]=([^{]+)))$`);
  const [isStepped, step = '1'] = steps.map((one) => stepping.exec(spell(one))).find(Boolean) ?? [];
  const mayChangeBound = bound.includes('[') && /\] ?[-+*]?=(?!=)|\batomic/.test(spell(turn));
  const unrolling = unrollingOf(turn, pragma);
  if (isStepped === undefined || mayChangeBound || unrolling < 2) return;
  const types = [counter, bound, step, ...startingAsNumbers(body.slice(0, start), steps, turn)].map(
    (one) => `decltype((${one}))`,
  );
  edits.prepend(condition[0], `glider_emu::note_turn<${unrolling}, ${step.trim() === '1'}, ${types.join(', ')}>(bool(`);
  edits.append(condition.at(-1), '))');
}

function noteAtomic(body: Token[], at: number, varies: (tokens: Token[]) => boolean, edits: Edits): void {
  const [name = '', close] = [body[at]?.text, matching(body, at + 1)];
  const [address = [], value = []] = splitAtCommas(body.slice(at + 2, close), true);
  const isDropped = /^([;{})]|else)$/.test(body[at - 1]?.text ?? '') && body[close + 1]?.text === ';';
  const isSum = /^atomic(Add|Sub)/.test(name);
  const merges = (isSum || (isDropped && /^atomic(Min|Max|And|Or|Xor)/.test(name))) && !varies(address);
  const increments = isDropped && name.startsWith('atomicAdd') && /^1[uU]?$/.test(spell(value));
  const swaps = /^atomic(Exch|CAS)/.test(name);
  edits.prepend(
    address[0],
    `glider_emu::note_atomic<${[merges, isSum && !varies(value), increments, swaps].join(', ')}>(`,
  );
  edits.append(address.at(-1), ')');
}

export function noteLanes(text: string, tokens: Token[], functions: FunctionSyntax[], edits: Edits): void {
  for (const found of functions) {
    if (!found.body || !isDeviceCode(found) || /\bconst(expr|eval)\b/.test(spell(found.head))) continue;
    const body = tokens.slice(found.body.open, found.body.close);
    const varying = varyingIn(body);
    const varies = (some: Token[]): boolean => some.some((token) => varying.has(token.text));
    for (const [at, token] of body.entries()) {
      if (body[at + 1]?.text !== '(') continue;
      if (/^atomic(Add|Sub|Min|Max|And|Or|Xor|Inc|Dec|Exch|CAS)(_block|_system)?$/.test(token.text))
        noteAtomic(body, at, varies, edits);
      // Any parameter of a function may vary.
      else if (token.text === 'for')
        noteLoop(
          body,
          at,
          text.slice(body[at - 1]?.end, token.start),
          hasWord(found.head, '__global__') ? varies : () => true,
          edits,
        );
    }
  }
}
