// The ways in which a kernel might keep its board.
import type { LifeOptions } from '../model/directive';
import type { ValueOf } from './guess-shapes';
import type { Hints } from './hints';
import type { Input } from './inputs';

export interface LayoutGuess {
  /** Of a life directive. */
  options: string[];
  /** A row's length in elements. */
  across: string;
  /** For a padded board, the threads that a kernel of one dimension gets to fill the padding. */
  ghostThreads?: string;
  /** Whether the sizes that the kernel takes count a ring of spare cells too. */
  isRinged?: boolean;
  /** The share of cells that must be right before the others are blamed on the kernel, and not on this guess. */
  leastAgreement: number;
}

const plain: LayoutGuess = { options: [], across: 'width', leastAgreement: 0 };

export const cellsPerUnit = ({ across }: LayoutGuess, cell: Input): number => (across === 'width' ? 1 : 8 * cell.bytes);

const ghostThreads = ['max(width, height) + 2', '(width + 2) * (height + 2)'];

const wallName = /wall|border|bound|edge|frame|fence|outside/i;

/** Pairs of values that the kernel compares cells with, or stores. */
function stateOptions({ tokens, constants, code }: Hints, valueOf: ValueOf, cell: Input): string[][] {
  const isUsed = (text: string): boolean => ['=', '?', ':'].some((sign) => code.includes(sign + text));
  const letters = tokens.flatMap(({ text }) => (text.startsWith("'") ? (text === "' '" ? '32' : text) : []));
  const numbers = tokens.flatMap(({ kind, text }) =>
    kind === 'number' && /^(\d+|0x[\da-f]+)$/i.test(text) && Number(text) > 9 ? text : [],
  );
  const named = constants.filter((name) => /alive|live|dead|^on$|^off$|full|empty/i.test(name));
  const numberOf = (text: string): number => valueOf(text) ?? (/^'.'$/.test(text) ? text.charCodeAt(1) : Number(text));
  const looksLikeState = (text: string): boolean =>
    named.includes(text) || letters.some((one) => numberOf(one) === numberOf(text));
  // Of more than two, those that it stores are its own, and the rest another kernel's.
  const stores = (text: string): number => code.split(`]=${text};`).length;
  const values = [...new Set([...named, ...constants.filter(isUsed), ...letters, ...numbers.filter(isUsed)])]
    .filter((text, at, all) => !all.slice(0, at).some((other) => numberOf(other) === numberOf(text)))
    .filter((text) => !wallName.test(text) && (valueOf(text) ?? 0) < 2 ** (8 * cell.bytes))
    .sort((a, b) => Number(looksLikeState(b)) - Number(looksLikeState(a)) || stores(b) - stores(a))
    .slice(0, 4);
  const looksDead = (text: string): number => Number(/dead|off|empty|^'[-._0]'$|^(32|45|46|95)$/i.test(text));
  // Where the names agree with 1 for alive and 0 for dead, nothing is left to guess.
  const isUsual = (name: string): boolean => valueOf(name) === 1 - looksDead(name);
  const areBits = named.length === 2 || values.every((text) => numberOf(text) <= 1);
  if (named.length > 0 && named.every(isUsual) && areBits) return [];
  const ordered = values.toSorted((a, b) => looksDead(a) - looksDead(b));
  return ordered
    .flatMap((alive) => [...ordered.toReversed(), '0'].map((dead) => [alive, dead] as const))
    .concat(ordered.slice(0, 1).map((dead) => ['0', dead]))
    .filter(([alive, dead]) => alive !== dead && !(valueOf(alive) === 1 && valueOf(dead) === 0))
    .slice(0, 6)
    .map(([alive, dead]) => [`alive=${alive}`, `dead=${dead}`]);
}

/** The two values of the program's own board, with the rarer alive first. */
function seenStates({ seen }: Input): string[][] {
  const counts = new Map<string, number>();
  for (const text of seen?.values.map(String) ?? []) counts.set(text, (counts.get(text) ?? 0) + 1);
  const [rare, common, ...more] = [...counts].sort((a, b) => a[1] - b[1]).map(([text]) => text);
  if (rare === undefined || common === undefined || more.length > 0 || [rare, common].sort().join() === '0,1')
    return [];
  const pairs =
    rare === '0'
      ? [[common, rare]]
      : [
          [rare, common],
          [common, rare],
        ];
  return pairs.map(([alive = '', dead = '']) => [`alive=${alive}`, `dead=${dead}`]);
}

/** The likeliest first. What a directive has `written` is not guessed. */
export function guessLayouts(hints: Hints, valueOf: ValueOf, cell: Input, written: LifeOptions): LayoutGuess[] {
  const { code, isPromising } = hints;
  const across = `width / ${8 * cell.bytes}`;
  if (written.cells && written.cells !== 'values') return [{ ...plain, across }];
  if (written.pad) return ghostThreads.map((threads) => ({ ...plain, ghostThreads: threads }));
  if (!isPromising) return [plain];
  const seen = seenStates(cell);
  const states = (written.alive ?? written.dead) ? [] : [...seen, ...stateOptions(hints, valueOf, cell)];
  const valued = states.map((options) => ({ ...plain, options, leastAgreement: 0.5 }));
  const wall = hints.constants.find((name) => wallName.test(name) && code.includes(`=${name}`));
  const walled = (wall === undefined ? [] : [...states.slice(0, 1), []]).map((options) => ({
    ...{ ...plain, isRinged: true, leastAgreement: 0.9 },
    options: [...options, `wall=${wall ?? ''}`],
  }));
  // A kernel that neither wraps nor tests for the first row may count on a ring.
  const mayPad =
    [code, ...hints.kernel.parameters.map(({ text }) => text)].some((text) => /\+ ?2\b/.test(text)) ||
    !/%|[<>=]0\b/.test(code.replace(/(?<![<>=!])=0\b/g, ''));
  const padded = ({ options }: LayoutGuess): LayoutGuess[] =>
    (mayPad ? ghostThreads : []).map((threads) => ({
      ...{ ...plain, ghostThreads: threads, leastAgreement: 0.9 },
      options: [...options, 'pad=1'],
    }));
  const mayPack = !written.cells && /<<|>>/.test(code) && (cell.kind === 'signed' || cell.kind === 'unsigned');
  const packed = (mayPack ? ['bits', 'bits_msb'] : []).map((cells) => ({
    options: [`cells=${cells}`],
    across,
    leastAgreement: 0.97,
  }));
  return seen.length > 0 || /[=?:]'/.test(code) || states[0]?.some((option) => /=\w*(alive|dead)/i.test(option))
    ? [
        ...walled,
        ...valued.slice(0, 1).flatMap((one) => [one, ...padded(one)]),
        plain,
        ...padded(plain),
        ...packed,
        ...valued.slice(1),
      ]
    : [...walled, plain, ...padded(plain), ...packed, ...valued];
}
