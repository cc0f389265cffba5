// The launch shapes that might cover a board with a kernel's threads.
import type { LaunchShape } from '../../protocol/plan';
import { waitsForGrid } from '../../source/uses';
import type { Hints } from './hints';

export interface ShapeGuess {
  /** What goes between <<< and >>>, for `across` units along the launch's x and `down` along its y. */
  configure(across: string, down: string): string;
  /** Whether swapping the two makes another launch. */
  hasAxes: boolean;
  /** False where the kernel may need another block size, under which a right one would look wrong. */
  isAttested: boolean;
  /** Its sides, where they do not depend on the board. */
  block?: string[];
  /** Whether its block is that of the file's launch. */
  isFilesOwn?: boolean;
  /** Each side of the board must be a multiple of this. */
  multiple?: string;
  /** The longest side for which it can be launched. */
  max?: number;
  /** Of a line of threads, which may cross from one row to the next. */
  unitsPerThread?: number;
}

export type ValueOf = (name: string) => number | undefined;

const asFilesOwn = (shape: ShapeGuess): ShapeGuess => ({ ...shape, isFilesOwn: true });
const grouped = (text: string): string => (/^\w+$|^\([^()]*\)$/.test(text) ? text : `(${text})`);
const times = (a: string, b: string): string => (b === '1' ? a : `${grouped(a)} * ${b}`);

/** Numbers that could be a block's side: those of the file's square blocks, and those that the kernel uses. */
function sidesIn({ unit, tokens, constants }: Hints, valueOf: ValueOf): string[] {
  const text = unit.outlines.map(({ source }) => source.text).join('\n');
  const launched = Array.from(text.matchAll(/dim3[\s\w]*[({]\s*(\w+)\s*,\s*\1\b/g), ([, side = '']) => side);
  const locals = new Map(Array.from(text.matchAll(/(\w+)\s*=\s*(\d+)\s*[;,]/g), ([, name, digits]) => [name, digits]));
  const sides = [...launched, ...constants, ...tokens.map((token) => token.text)]
    .map((side) => (valueOf(side) === undefined && launched.includes(side) ? (locals.get(side) ?? side) : side))
    .filter((side) => Number.isInteger(valueOf(side)) && (valueOf(side) ?? 0) >= 8 && (valueOf(side) ?? 0) <= 32);
  return sides.filter((side, at) => sides.findIndex((other) => valueOf(other) === valueOf(side)) === at).slice(0, 2);
}

/** How many cells a thread may take along an axis, the likeliest first. */
function countsPerThread({ constants, code, isPromising }: Hints, valueOf: ValueOf): string[] {
  const factors = Array.from(
    code.matchAll(/Idx\.[xy]\)?\*(\d+)\b|\b(\d+)\*\((?:thread|block)(?:Idx|Dim)/g),
    ([, a, b]) => a ?? b ?? '',
  );
  const counts = [...new Set([...constants, ...factors])].filter(
    (name) => isPromising && (valueOf(name) ?? 0) >= 2 && (valueOf(name) ?? 0) <= 16,
  );
  const named = counts.filter((name) => /per_?thread/i.test(name));
  return [...named, '1', ...counts.filter((name) => !named.includes(name) && !/block|tile/i.test(name))].slice(0, 3);
}

/** For a kernel that never asks which block it is in, or which thread, or that the file gives only one block. */
function narrowShapes(hints: Hints, launched: string[] | undefined, shared: (cells: string) => string): ShapeGuess[] {
  const [hasThreads, isFlat] = [hints.uses('threadIdx'), !hints.code.includes('Idx.y')];
  const shape = (configure: ShapeGuess['configure'], hasAxes = !isFlat): ShapeGuess => ({
    configure,
    hasAxes,
    isAttested: true,
  });
  const each = (across: string, down: string): string => (isFlat ? `${across} * ${down}` : `dim3(${across}, ${down})`);
  if (hints.uses('this_grid') || hints.uses('this_thread_block')) return [];
  if (!hasThreads)
    return [hints.uses('blockIdx') ? shape((across, down) => `${each(across, down)}, 1`) : shape(() => '1, 1', false)];
  if (hints.uses('blockIdx') && !hints.site.hasOneBlock) return [];
  const oneBlock = (threads: ShapeGuess['configure']): ShapeGuess =>
    shape((across, down) => `1, ${threads(across, down)}${shared(`2 * (${across} + 2) * (${down} + 2)`)}`);
  const striding = oneBlock(() => (launched ? `dim3(${launched.join(', ')})` : isFlat ? '256' : 'dim3(16, 16)'));
  const all = [oneBlock(each), ...(isFlat ? [oneBlock((_, down) => down)] : [])];
  return /\+=blockDim|stride/i.test(hints.code) ? [striding, ...all] : [...all, striding];
}

function usualShapes(hints: Hints, valueOf: ValueOf, cellBytes: number, seen?: LaunchShape): ShapeGuess[] {
  const { code, site } = hints;
  const isTiled = hints.uses('__shared__');
  const shared = (cells: string): string =>
    isTiled && hints.uses('extern') ? `, ${cells} * ${Math.max(4, cellBytes)}` : '';
  const launched = site.blockSides() ?? (site.hasBlockOfArgument ? undefined : seen?.block.slice(0, 2).map(String));
  const counts = countsPerThread(hints, valueOf);

  const tiles = ([x = '', y = '1']: string[], isAttested: boolean): ShapeGuess[] => {
    const covers = counts.flatMap((count) =>
      count === '1'
        ? [[x, y]]
        : [
            [times(x, count), y],
            [x, times(y, count)],
            [times(x, count), times(y, count)],
          ],
    );
    if (isTiled && code.includes('-2'))
      covers[/-2\)\*blockIdx|blockIdx\.x\*\([\w.]+-2\)/.test(code) ? 'unshift' : 'push']([`${x} - 2`, `${y} - 2`]);
    const [across, down] = (['x', 'y'] as const).map((axis) =>
      hints.pitchOf(axis)?.replaceAll('blockDim', axis === 'x' ? x : y),
    );
    const areOthers =
      across &&
      down &&
      !covers.some((cover) => cover.join().replaceAll(' ', '') === `${across},${down}`.replace(/[()]/g, ''));
    if (areOthers) covers.unshift([across, down]);
    return covers.map(([wide = '', tall = '']) => ({
      configure: (across, down) =>
        `dim3(ceil_div(${across}, ${wide}), ceil_div(${down}, ${tall})), dim3(${x}, ${y})${shared(`(${x} + 2) * (${y} + 2)`)}`,
      hasAxes: true,
      isAttested,
      block: [x, y],
    }));
  };
  const lines = (threads: string, isAttested: boolean): ShapeGuess[] =>
    counts.map((count) => ({
      configure: (across, down) =>
        `ceil_div(${across} * ${down}, ${times(threads, count)}), ${threads}${shared(`3 * (${times(threads, count)} + 2)`)}`,
      hasAxes: false,
      isAttested,
      block: [threads],
      unitsPerThread: valueOf(count),
      // A tile of one dimension is part of one row.
      multiple: isTiled ? times(threads, count).replaceAll(' ', '') : undefined,
    }));
  const rows: ShapeGuess = {
    configure: (across, down) => `${down}, ${across}${shared(`3 * (${across} + 2)`)}`,
    hasAxes: true,
    isAttested: site.hasBlockOfArgument || !isTiled,
  };

  const isFlat = code.includes('Idx.x') && !code.includes('Idx.y');
  const [threads] = launched?.length === 1 || launched?.slice(1).every((side) => side === '1') ? launched : [];
  const block = threads ?? '256';
  const flat = [...(threads === undefined ? [] : lines(threads, true).map(asFilesOwn)), ...lines('256', !isTiled)];
  const narrow = narrowShapes(hints, launched, shared);
  // With more blocks than it was written for, such a kernel would race with itself.
  if (narrow.length > 0 && !(hints.uses('blockIdx') && hints.uses('threadIdx') && hints.generationCounts.length === 0))
    return narrow;
  const warpRows: ShapeGuess[] = /\+=(32|warpSize)\b/.test(code)
    ? [{ ...rows, configure: (_, down) => `ceil_div(32 * ${down}, ${block}), ${block}`, isAttested: !isTiled }]
    : [];
  if (isFlat)
    return [
      ...warpRows,
      ...(site.hasBlockOfArgument || !code.includes('blockDim') ? [rows, ...flat] : [...flat, rows]),
      ...narrow,
    ];
  const areScaled = ['x', 'y'].map((axis) =>
    new RegExp(String.raw`blockIdx\.${axis}\*|\*blockIdx\.${axis}`).test(code),
  );
  /** An index of the block that nothing multiplies is a row's own number, or a cell's. */
  const rowPieces: ShapeGuess = {
    configure: (across, down) => {
      const sides = [areScaled.includes(true) ? `ceil_div(${across}, ${block})` : across, down];
      return `dim3(${(areScaled[1] ? sides.reverse() : sides).join(', ')}), ${block}${shared(`3 * (${block} + 2)`)}`;
    },
    ...{
      hasAxes: true,
      isAttested: threads !== undefined || !isTiled,
      isFilesOwn: threads !== undefined,
      block: [block],
    },
  };
  const named = sidesIn(hints, valueOf);
  const sides = [...new Set(isTiled ? [...named, '16', '32'] : ['32', ...named, '16'])];
  return [
    ...(code.includes('threadIdx.y') || !areScaled.includes(false) ? [] : [rowPieces]),
    ...(launched ? tiles(launched, true).map(asFilesOwn) : []),
    ...sides.flatMap((side) => tiles([side, side], !isTiled || (!launched && named.includes(side)))),
    ...flat.slice(0, 1),
    ...narrow,
  ];
}

/** The blocks of a cooperative launch must all run at once, on the emulator too. */
const mostCooperativeSide = 64;

/** `seen` is the program's own launch. */
export function guessShapes(hints: Hints, valueOf: ValueOf, cellBytes: number, seen?: LaunchShape): ShapeGuess[] {
  const usual = usualShapes(hints, valueOf, cellBytes, seen);
  if (!waitsForGrid(hints.kernel, hints.unit)) return usual;
  const few = hints.code.includes('Idx.y') ? 'dim3(2, 2), dim3(16, 16)' : '4, 256';
  const striding = /gridDim|\.(size|num_threads)\(/.test(hints.code)
    ? [{ configure: () => few, hasAxes: false, isAttested: true }]
    : [];
  return [...striding, ...usual.map((shape) => ({ ...shape, max: mostCooperativeSide }))];
}
