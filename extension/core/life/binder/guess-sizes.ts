// What a kernel's sizes might stand for, and which sides its board might have.
import type { LaunchShape } from '../../protocol/plan';
import type { LifeOptions } from '../model/directive';
import { mostSeenCells } from './glimpses';
import { seenText } from './guess-extras';
import { cellsPerUnit, type LayoutGuess } from './guess-layouts';
import type { ValueOf } from './guess-shapes';
import type { Hints } from './hints';
import type { Input } from './inputs';
import { heightName, isOtherThanSize, pitchName, sizeName, totalName, widthName } from './names';
import type { Wiring } from './wirings';

type Spelt = [text: string, value: number];

const otherThanSide = /block|tile|thread|live|dead|wall/i;

export interface SizeGuess {
  /** Values for the inputs that are sizes. They are all the same on a square board. */
  orders: string[][];
  /** Of a life directive, for sizes that are compiled in. */
  options: string[];
  /** Whether names say which side is which, so that the first order is the one meant. */
  areSidesNamed?: boolean;
  isAttested: boolean;
}

function compiledSizes({ constants, literals, site }: Hints, valueOf: ValueOf): SizeGuess[] {
  const numbers = [
    ...new Set([
      ...constants.filter((name) => !otherThanSide.test(name)),
      ...literals.filter((text) => text.length > 1),
    ]),
  ];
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
function sidesHolding(cells: number, numbers: Spelt[], pad: number): string[][] {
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
function guessSizes(hints: Hints, names: string[], cell: Input, across: string, valueOf: ValueOf): SizeGuess[] {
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
    isAttested: isAttested || areSidesNamed,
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
      pitchName.test(name)
        ? pitch
        : widthName.test(name)
          ? row
          : heightName.test(name) || /row/i.test(name)
            ? 'height'
            : total;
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
    const mayHaveTotal = names.some((name) => totalName.test(name) || widthName.test(name));
    const totals = [
      [total, row],
      [row, total],
    ].map((order) => ({ ...guess([order]), isAttested: isAttested && !areSidesNamed && mayHaveTotal }));
    if (totalName.test(second) || widthName.test(first)) totals.reverse();
    return names.some((name) => totalName.test(name)) ? [...totals, sides] : [sides, ...totals];
  });
}

const fixedAt = (sides: string[][], orders: string[][]): SizeGuess[] =>
  sides.map((options) => ({ orders, options, isAttested: true }));
const spelt = (value: number): Spelt => [String(value), value];
const padOf = ({ ghostThreads }: LayoutGuess): number => (ghostThreads ? 1 : 0);

export class SizeGuesser {
  private readonly constants: Spelt[];

  constructor(
    private readonly hints: Hints,
    private readonly valueOf: ValueOf,
    private readonly written: LifeOptions,
  ) {
    this.constants = [...new Set([...hints.constants, ...hints.tokens.map(({ text }) => text)])].flatMap(
      (text): Spelt[] => {
        const value = valueOf(text);
        return value === undefined || isOtherThanSize(text) ? [] : [[text, value]];
      },
    );
  }

  /** For boards of any size that the kernel allows. */
  any({ sizes, cell }: Wiring, layout: LayoutGuess): SizeGuess[] {
    const { hints, valueOf, written } = this;
    if ((written.width ?? written.height) && sizes.length === 0) return fixedAt([[]], [[]]);
    const names = sizes.map(({ name }) => name);
    const guesses = guessSizes(hints, names, cell, layout.across, valueOf);
    if (cell.elements === undefined) return guesses;
    // An array has one size, whatever else the kernel is told.
    const orders = sizes.length === 0 ? [[]] : (guesses[0]?.orders ?? []);
    return fixedAt(sidesHolding(cell.elements, this.constants, padOf(layout)), orders);
  }

  /** In the file's launch, for a kernel that takes its sides and yet has them in its code too. */
  asWritten({ sizes }: Wiring): SizeGuess[] {
    const given = sizes.flatMap(({ index = -1 }) => this.hints.site.fixedArgument(index)?.replaceAll(' ', '') ?? []);
    const [first, second = first] = given;
    if (given.length !== sizes.length || given.length > 2 || first === undefined || second === undefined) return [];
    const sides = [
      [`width=${first}`, `height=${second}`],
      [`width=${second}`, `height=${first}`],
    ];
    return fixedAt(heightName.test(sizes[0]?.name ?? '') ? sides.reverse() : sides, [given]);
  }

  /** In the program's own launch. */
  asSeen(
    { sizes, cell }: Wiring,
    layout: LayoutGuess,
    { grid, block }: Pick<LaunchShape, 'grid' | 'block'>,
  ): SizeGuess[] {
    const cells = (cell.seen?.elements ?? Infinity) * cellsPerUnit(layout, cell);
    if (cells > mostSeenCells) return [];
    const tallness = ({ name }: Input): number => Number(heightName.test(name)) - Number(widthName.test(name));
    const numbers = [
      ...sizes.toSorted((a, b) => tallness(a) - tallness(b)).map(({ seen }) => spelt(Number(seen?.values[0]))),
      ...this.constants,
      ...grid.map((blocks, axis) => spelt(blocks * (block[axis] ?? 1))),
    ];
    return fixedAt(sidesHolding(cells, numbers, padOf(layout)), [sizes.map((one) => seenText(one) ?? '0')]);
  }
}
