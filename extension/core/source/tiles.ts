// How a kernel divides its work: the tile that its own constants give, or the rows that its sizes do.
import { spell, type Token } from './lexer';
import type { KernelOutline } from './outline';

export interface Tile {
  /** How many elements a block covers along the axis, and with how many threads. */
  elements: string;
  threads: string;
}

/** With spaces only between words. */
const compact = (code: readonly Token[]): string => spell(code).replace(/ ?([^\w ]) ?/g, '$1');

/** `valueOf` spells a word for a directive, if it is a constant. */
export function tileOf(
  { body }: KernelOutline,
  axis: 'x' | 'y',
  valueOf: (word: string) => string | undefined,
): Tile | undefined {
  const text = compact(body);
  /** The built-in, or any local that is only another name for it. */
  const either = (builtIn: string): string => {
    const own = String.raw`${builtIn}\.${axis}`;
    const aliases = Array.from(text.matchAll(new RegExp(String.raw`(\w+)=${own}[,;]`, 'g')), ([, name]) => name);
    return String.raw`\b(?:${[own, ...aliases].join('|')})\b`;
  };
  const [block, thread] = [either('blockIdx'), either('threadIdx')];
  const constantsIn = (form: string): string[][] =>
    Array.from(text.matchAll(new RegExp(form, 'g')), (match) =>
      (match.slice(1).find(Boolean) ?? '').split('*').map(valueOf),
    ).filter((factors): factors is string[] => !factors.includes(undefined));

  const [factors] = constantsIn(String.raw`${block}\*\(?([\w.*]+)|(?<![\w.*])([\w.*]+)\*${block}`);
  const shared = Array.from(text.matchAll(/__shared__([^;]*)/g), ([, declared = '']) => [
    ...declared.matchAll(/(\w+)((?:\[[^\]]+\])+)/g),
  ]).flat();
  const [side] = shared.flatMap(([, name = '', sides = '']) =>
    sides
      .slice(1, -1)
      .split('][')
      .flatMap((one, at) => {
        const isIndexed = new RegExp(String.raw`\b${name}(?:\[[^\]]*\]){${at}}\[${thread}`).test(text);
        // What is added to a side is padding or a halo.
        return (isIndexed ? valueOf(one.replace(/\+.*/, '')) : undefined) ?? [];
      }),
  );
  const elements = factors?.join(' * ') ?? side;
  if (elements === undefined) return undefined;
  // As in "for (j = 0; j < TILE; j += ROWS) tile[threadIdx.y + j]".
  const [step] = constantsIn(String.raw`for\([^;]*?=${thread};[^;]*;\w+\+=(\w+)\)`);
  const offsets = Array.from(text.matchAll(/for\([^;]*=0;[^;]*;(\w+)\+=(\w+)\)/g)).flatMap(
    ([, counter = '', by = '']) =>
      new RegExp(String.raw`\[(${thread}\+${counter}|${counter}\+${thread})\]\[`).test(text) ? (valueOf(by) ?? []) : [],
  );
  const named = factors?.find((factor) => !/^\d$/.test(factor));
  const threads = step?.[0] ?? offsets[0] ?? (factors?.length === 1 ? named : (side ?? named));
  return threads === undefined ? undefined : { elements, threads };
}

/** For a kernel on one axis: who takes the rows, if one of the `sizes` multiplies or divides an index as their length would. */
export function rowsOf(
  { body }: KernelOutline,
  sizes: string[],
): 'a block each' | 'a thread each' | 'a thread an element' | undefined {
  const text = compact(body);
  const size = String.raw`\b(${sizes.filter(Boolean).join('|') || '$^'})\b`;
  const has = (form: string): boolean => new RegExp(form).test(text);
  if (!has(String.raw`[\w)][*%]${size}|${size}\*[a-zA-Z(]`)) return undefined;
  if (!has(String.raw`blockDim\.x\*blockIdx|blockIdx\.x\*blockDim`)) return 'a block each';
  return has(String.raw`%${size}|[<=]\(?${size}\*${size}`) ? 'a thread an element' : 'a thread each';
}
