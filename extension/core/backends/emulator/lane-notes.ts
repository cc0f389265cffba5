// Tells Profile what nvcc makes of code in which a warp's lanes may differ: the loops that it unrolls, and the atomics
// that it merges.
import { matching, spell, splitAtCommas, type Token } from '../../source/lexer';
import { hasWord, type FunctionSyntax } from '../../source/syntax';
import type { Edits } from './edits';
import { countersOf, derivedFrom, laneNames, loopAt, mentionsAny, type Loop } from './flow';

const startsStatement = (tokens: Token[], at: number): boolean => /^([;{})]|else)$/.test(tokens[at - 1]?.text ?? ';');

/** How many turns nvcc makes one of. It goes by their size, and leaves a loop with another or a way out in it. */
function unrollingOf(turn: Token[], pragma: string): number {
  const text = spell(turn);
  if (/\b(for|while|break|return|goto|__(sync|shfl|ballot)\w*)\b/.test(text)) return 1;
  const asked = /#\s*pragma\s+unroll[ \t(]*(\d+)/.exec(pragma)?.[1];
  const operations = /\b(sin|cos|tan|pow)f?\b/.test(text) ? Infinity : (text.match(/[-+*/%&|^<>[?]/g)?.length ?? 0);
  return Number(asked ?? (operations <= 44 ? 4 : operations <= 72 ? 2 : 1));
}

/** The variables that the loop changes, and that enter it as a plain number. */
function startingAsNumbers(body: Token[], loop: Loop): string[] {
  const [before, { turn }] = [body.slice(0, loop.start), loop];
  const isChanged = ({ text }: Token, at: number): boolean =>
    turn.findIndex((other) => other.text === text) === at &&
    startsStatement(turn, at) &&
    /^([-+*|^]?=|\+\+|--)/.test(spell(turn.slice(at + 1, at + 3)));
  return [...countersOf(loop), ...turn.filter(isChanged)].flatMap(({ text }) => {
    const last = before.findLastIndex((token) => token.text === text);
    return last >= 0 && /^= ?-? ?\d\w* ?[;,]/.test(spell(before.slice(last + 1, last + 5))) ? text : [];
  });
}

/** `glider_emu::note_turn` does the part that needs the types. */
function noteLoop(body: Token[], loop: Loop, pragma: string, edits: Edits): void {
  const { condition, steps, turn } = loop;
  const [, counter, bound = ''] = /^(\w+) ?[<>]=?([^<>{?&|,][^{?&|,]*)$/.exec(spell(condition)) ?? [];
  if (counter === undefined) return;
  const stepping = new RegExp(String.raw`^(?:(?:\+\+|--) ?${counter}|${counter} ?(?:\+\+|--|[-+]=([^{]+)))$`);
  const [isStepped, step = '1'] = steps.map((one) => stepping.exec(spell(one))).find(Boolean) ?? [];
  const mayChangeBound = bound.includes('[') && /\] ?[-+*]?=(?!=)|\batomic/.test(spell(turn));
  const unrolling = unrollingOf(turn, pragma);
  if (isStepped === undefined || mayChangeBound || unrolling < 2) return;
  const types = [counter, bound, step, ...startingAsNumbers(body, loop)].map((one) => `decltype((${one}))`);
  edits.wrap(condition, `glider_emu::note_turn<${unrolling}, ${step.trim() === '1'}, ${types.join(', ')}>(bool(`, '))');
}

function noteAtomic(body: Token[], at: number, varies: (tokens: Token[]) => boolean, edits: Edits): void {
  const [name = '', close] = [body[at]?.text, matching(body, at + 1)];
  const [address = [], value = []] = splitAtCommas(body.slice(at + 2, close), true);
  const isDropped = startsStatement(body, at) && body[close + 1]?.text === ';';
  const isSum = /^atomic(Add|Sub)/.test(name);
  const merges = (isSum || (isDropped && /^atomic(Min|Max|And|Or|Xor)/.test(name))) && !varies(address);
  const increments = isDropped && name.startsWith('atomicAdd') && /^1[uU]?$/.test(spell(value));
  const swaps = /^atomic(Exch|CAS)/.test(name);
  edits.wrap(
    address,
    `glider_emu::note_atomic<${[merges, isSum && !varies(value), increments, swaps].join(', ')}>(`,
    ')',
  );
}

/** `source` is the text that the tokens are of. */
export function noteLanes({ head }: FunctionSyntax, body: Token[], source: string, edits: Edits): void {
  const varying = derivedFrom(body, laneNames);
  const varies = (some: Token[]): boolean => mentionsAny(some, varying);
  const atomic = /^atomic(Add|Sub|Min|Max|And|Or|Xor|Inc|Dec|Exch|CAS)(_block|_system)?$/;
  for (const [at, { text, start }] of body.entries()) {
    if (atomic.test(text) && body[at + 1]?.text === '(') noteAtomic(body, at, varies, edits);
    const loop = loopAt(body, at);
    // Any parameter of a function may vary.
    if (loop && (varies(loop.condition) || !hasWord(head, '__global__')))
      noteLoop(body, loop, source.slice(body[at - 1]?.end, start), edits);
  }
}
