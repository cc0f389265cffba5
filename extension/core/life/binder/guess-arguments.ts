// Which of a kernel's inputs might be its boards, and what its sizes might stand for.
import type { KernelOutline } from '../../source/outline';
import type { ValueOf } from './guess-shapes';
import type { Hints } from './hints';
import type { Input } from './inputs';
import {
  counterName,
  heightName,
  isOtherThanSize,
  outputName,
  pictureName,
  ruleName,
  sizeName,
  totalName,
  widthName,
  wordsOf,
} from './names';

const otherThanSide = /block|tile|thread|live|dead|wall/i;
const pitchName = /pitch|stride/i;

export function isNamedAsSize({ name }: Input): boolean {
  return [sizeName, widthName, heightName, pitchName].some((form) => form.test(name));
}

/** One whose name says nothing is taken for a size, unless the program gave it a value that is none of its `board`'s. */
export function sizesAmong(inputs: Input[], board?: Input): Input[] {
  const whole = inputs.filter(
    ({ name, isBuffer, kind, count }) =>
      !isBuffer && count === 1 && (kind === 'signed' || kind === 'unsigned') && !isOtherThanSize(name),
  );
  const valueOf = ({ seen }: Input): number => Number(seen?.values[0]);
  const fitsBoard = (one: Input): boolean =>
    !board?.seen ||
    valueOf(one) === board.seen.elements ||
    whole.some((other) =>
      [0, 2].some((ring) => (valueOf(one) + ring) * (valueOf(other) + ring) === board.seen?.elements),
    );
  return whole.filter(
    (one) => isNamedAsSize(one) || (!one.isVariable && one.bytes > 1 && whole.length <= 3 && fitsBoard(one)),
  );
}

export interface SizeGuess {
  /** Values for the inputs that are sizes. They are all the same on a square board. */
  orders: string[][];
  /** Of a life directive, for sizes that are compiled in. */
  options: string[];
  /** Whether names say which side is which, so that the first order is the one meant. */
  areSidesNamed?: boolean;
  isAttested: boolean;
}

function compiledSizes({ constants, tokens, site }: Hints, valueOf: ValueOf): SizeGuess[] {
  const literals = tokens.flatMap(({ text }) => (/^\d{2,}$/.test(text) ? text : []));
  const numbers = [...new Set([...constants.filter((name) => !otherThanSide.test(name)), ...literals])];
  const isOfBlock = (name: string): number => Number(site.blockSides()?.includes(name) ?? false);
  const sides = numbers
    .filter((name) => (valueOf(name) ?? 0) >= 4 && (valueOf(name) ?? 0) <= 8192)
    .sort((a, b) => isOfBlock(a) - isOfBlock(b))
    .slice(0, 4);
  const byName = (width: string, height: string): number => {
    if (width !== height) return widthName.test(width) && heightName.test(height) ? 0 : 2;
    return sizeName.test(width) && !widthName.test(width) && !heightName.test(width) ? 1 : 3;
  };
  const doubt = ([width = '', height = '']: string[]): number => {
    const isCounted = numbers.some((name) => valueOf(name) === (valueOf(width) ?? 0) * (valueOf(height) ?? 0));
    return byName(width, height) + 0.8 * (isOfBlock(width) + isOfBlock(height)) - 1.5 * Number(isCounted);
  };
  return sides
    .flatMap((width) => sides.map((height) => [width, height]))
    .sort((a, b) => doubt(a) - doubt(b))
    .slice(0, 5)
    .map(([width = '', height = '']) => ({
      orders: [[]],
      options: [`width=${width}`, `height=${height}`],
      isAttested: true,
    }));
}

/** The ways in which two of `numbers` are the sides of `cells` cells, with `pad` more on every side. */
export function sidesHolding(cells: number, numbers: [text: string, value: number][], pad: number): string[][] {
  const root = Math.sqrt(cells) - 2 * pad;
  const all = [...numbers, [String(root), root] as const].filter(
    ([, value], at, list) =>
      Number.isInteger(value) && value >= 3 && list.findIndex((other) => other[1] === value) === at,
  );
  return all.flatMap(([width, across]) =>
    all.flatMap(([height, down]) =>
      (across + 2 * pad) * (down + 2 * pad) === cells ? [[`width=${width}`, `height=${height}`]] : [],
    ),
  );
}

/** `across` is a row's length in elements, which for packed cells is not the width. */
export function guessSizes(hints: Hints, names: string[], cell: Input, across: string, valueOf: ValueOf): SizeGuess[] {
  if (names.length === 0) {
    const compiled = compiledSizes(hints, valueOf);
    const ofLaunch = { orders: [[]], options: [], isAttested: compiled.length === 0 };
    return hints.uses('gridDim') || (compiled.length === 0 && hints.uses('blockDim'))
      ? compiled.toSpliced(1, 0, ofLaunch)
      : compiled;
  }
  const [first = '', second = ''] = names;
  const isAttested = names.every((name) => sizeName.test(name));
  const guess = (orders: string[][], areSidesNamed = false): SizeGuess => ({
    options: [],
    isAttested,
    areSidesNamed,
    orders,
  });
  // A kernel that divides the width itself takes it in cells.
  const rows =
    /\/(8|16|32|64)\b|>>[3-6]\b/.test(hints.code) && !names.some((name) => /word|byte|data/i.test(name))
      ? ['width', across]
      : [across, 'width'];
  return [...new Set(rows)].flatMap((row) => {
    const total = `${row} * height`;
    // The number of cells says nothing of the sides, which must then be compiled in.
    if (names.length === 1)
      return [
        guess([[row]]),
        ...(totalName.test(first) || /^(n|size)$/i.test(first) ? compiledSizes(hints, valueOf) : []).map((one) => ({
          ...one,
          orders: guess([[total]]).orders,
        })),
      ];
    const meaningOf = (name: string, pitch: string): string =>
      pitchName.test(name) ? pitch : widthName.test(name) ? row : heightName.test(name) ? 'height' : total;
    if (names.length >= 3)
      return (names.some((name) => pitchName.test(name)) ? [`${row} * ${cell.bytes}`, row] : [row]).map((pitch) =>
        guess([names.map((name) => meaningOf(name, pitch))]),
      );
    const orders = [
      [row, 'height'],
      ['height', row],
    ];
    if (heightName.test(first) && !heightName.test(second)) orders.reverse();
    const areSidesNamed = names.some((name) => widthName.test(name)) && names.some((name) => heightName.test(name));
    const sides = guess(orders, areSidesNamed);
    // Such names are believed, unless the kernel is right in every cell when they are not.
    const totals = [
      [total, row],
      [row, total],
    ].map((order) => ({ ...guess([order]), isAttested: isAttested && !areSidesNamed }));
    if (totalName.test(second) || widthName.test(first)) totals.reverse();
    return names.some((name) => totalName.test(name)) ? [...totals, sides] : [sides, ...totals];
  });
}

/** Each way to take `count` of the items, in some order. */
function arrangements<Item>(items: Item[], count: number): Item[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, at) => arrangements(items.toSpliced(at, 1), count - 1).map((rest) => [item, ...rest]));
}

const mostBuffers = 8;

/**
 * The ways to give `roles` to some of the buffers, the likeliest first. Only the `written` role cannot be const.
 * A buffer is left over only if it is unlike the board, or its name says that it is something else.
 */
export function guessBuffers(
  kernel: KernelOutline,
  buffers: Input[],
  roles: string[],
  written: string,
): Map<Input, string>[] {
  const code = kernel.body.map(({ text }) => text).join(' ');
  const isAssigned = (name: string): boolean =>
    new RegExp(String.raw`(^|[;{})] |else )((\w+ \. )?${name} \[[^;=]*\]|\* \( ${name} [^;=]*\)) =(?! =)`).test(code);
  const isOther = ({ name }: Input): boolean =>
    pictureName.test(name) || [counterName, ruleName].some((form) => form.test(wordsOf(name)));
  const areAlike = (a: Input, b: Input): boolean =>
    a.bytes === b.bytes && a.kind === b.kind && (a.seen?.elements ?? a.elements) === (b.seen?.elements ?? b.elements);
  const rated = arrangements(buffers.slice(0, mostBuffers), roles.length).flatMap((chosen) => {
    const [board, next, scratch, output] = ['board', 'next', 'scratch', written].map(
      (role) => chosen[roles.indexOf(role)],
    );
    if (!board || !output || output.pointsAtConst || ![1, 2, 4, 8].includes(board.bytes)) return [];
    const left = buffers.filter((one) => !chosen.includes(one) && !isOther(one) && areAlike(one, board));
    if ((next && !areAlike(board, next)) || (!next && left.length > 0)) return [];
    const signs = [
      ...[2 * Number(isAssigned(output.name)), Number(outputName.test(output.name))],
      2 * Number(/neighbo|count|sum/i.test(scratch?.name ?? '')),
      ...chosen.map((one) => -3 * Number(isOther(one)) - Number(one.isVariable)),
      Math.log2(board.seen?.elements ?? board.elements ?? 4096),
    ];
    return {
      roles: new Map(chosen.map((one, at) => [one, roles[at] ?? ''])),
      likelihood: signs.reduce((a, b) => a + b),
    };
  });
  return rated.sort((a, b) => b.likelihood - a.likelihood).map((one) => one.roles);
}
