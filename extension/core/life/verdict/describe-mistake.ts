// What a kernel's wrong cells, and the boards that it fails on, have in common. That usually points at the mistake.
import { listWords, plural } from '../../base/format';
import { cellAt, forEachAlive, liveNeighbours, type Board, type Size } from '../model/board';
import { ownerOf, type LaunchMap } from '../model/launch-map';
import type { Edges } from '../model/report';

type Cell = [x: number, y: number];

/** Fewer would share something by chance. */
const leastCells = 3;

/** For cells that all lie within two or three of some edges, such as "all in the first two rows and columns". */
function rimOf(cells: Cell[], { width, height }: Size): string | undefined {
  const depthsOf = ([x, y]: Cell): number[] => [y, x, height - 1 - y, width - 1 - x];
  const depth = 1 + cells.reduce((most, cell) => Math.max(most, Math.min(...depthsOf(cell))), 0);
  const count = { 2: 'two', 3: 'three' }[depth];
  if (count === undefined || cells.length < 8 || Math.min(width, height) < 8 * depth) return undefined;
  const nearOf = (cell: Cell): number[] => depthsOf(cell).flatMap((one, side) => (one < depth ? side : []));
  const sides = new Set(cells.map(nearOf).flatMap((near) => (near.length === 1 ? near : [])));
  if (sides.size === 4 || !cells.every((cell) => nearOf(cell).some((side) => sides.has(side))))
    return `all within ${count} cells of the board's edges`;
  const ends = ['first', 'last'].flatMap((end, at) => {
    const lines = ['rows', 'columns'].filter((_, axis) => sides.has(2 * at + axis));
    return lines.length > 0 ? `the ${end} ${count} ${lines.join(' and ')}` : [];
  });
  return `all in ${ends.join(', and ')}`;
}

function placeOf(cells: Cell[], { width, height }: Size, map: LaunchMap | undefined): string | undefined {
  const sides: [string, (cell: Cell) => boolean][] = [
    ['left', ([x]) => x === 0],
    ['right', ([x]) => x === width - 1],
    ['top', ([, y]) => y === 0],
    ['bottom', ([, y]) => y === height - 1],
  ];
  const countSides = (cell: Cell): number => sides.filter(([, isOn]) => isOn(cell)).length;
  if (cells.every((cell) => countSides(cell) > 1)) return cells.length === 1 ? 'in a corner' : 'all in corners';
  if (cells.length < leastCells) return undefined;
  if (cells.every((cell) => countSides(cell) > 0)) {
    // A corner is on two edges, and so speaks for neither.
    const names = sides.flatMap(([name, isOn]) =>
      cells.some((cell) => isOn(cell) && countSides(cell) === 1) ? name : [],
    );
    const isCovered = cells.every((cell) => sides.some(([name, isOn]) => names.includes(name) && isOn(cell)));
    return names.length === 4 || !isCovered
      ? "all on the board's edges"
      : `all on the ${listWords(names, 'and')} edge${names.length > 1 ? 's' : ''}`;
  }
  const rim = rimOf(cells, { width, height });
  if (rim !== undefined) return rim;
  if (map?.kind === 'tiles' && cells.length >= 8 && Math.min(map.block[0], map.block[1]) >= 8) {
    const isOnRim = ([x, y]: Cell): boolean[] =>
      ownerOf(map, x, y).thread.map(
        (index, axis) => index === map.halo || index === (map.block[axis] ?? 0) - 1 - map.halo,
      );
    if (cells.every((cell) => isOnRim(cell).every(Boolean))) return 'all at the corners of blocks';
    if (cells.every((cell) => isOnRim(cell).some(Boolean))) return 'all on the borders of blocks';
  }
  for (const [axis, name, length] of [
    [0, 'column', width],
    [1, 'row', height],
  ] as const) {
    const [first, last] = cells.reduce(
      ([low, high], cell) => [Math.min(low, cell[axis]), Math.max(high, cell[axis])],
      [Infinity, 0],
    );
    if (first === last) return `all in ${name} ${first}`;
    if (cells.length >= 20 && last - first < 0.7 * length) return `all in ${name}s ${first} to ${last}`;
  }
  return undefined;
}

function pastOf(cells: Cell[], previous: Board, edges: Edges): string | undefined {
  const states = new Set(cells.map(([x, y]) => cellAt(previous, x, y)));
  const counts = new Set(cells.map(([x, y]) => liveNeighbours(previous, x, y, edges)));
  const state = states.size > 1 ? undefined : states.has(1) ? 'alive' : 'dead';
  const [count] = counts.size === 1 ? counts : [];
  if (cells.length < 8 || (state === undefined && count === undefined)) return undefined;
  if (count === undefined) return `all were ${state ?? ''}`;
  return `all ${state === undefined ? 'had' : `were ${state} with`} ${plural(count, 'live neighbour')}`;
}

export function commonToCells(wrong: Board, previous: Board | undefined, edges: Edges, map?: LaunchMap): string[] {
  const cells: Cell[] = [];
  forEachAlive(wrong, (x, y) => cells.push([x, y]));
  return [placeOf(cells, wrong, map), previous && pastOf(cells, previous, edges)].filter((text) => text !== undefined);
}

/** A property that all the boards which failed have, and none that passed. */
export function commonToSizes(results: { size: Size; isRight: boolean }[], map?: LaunchMap): string[] {
  const [wide = 1, tall = 1] = map?.kind === 'tiles' ? map.block.map((threads) => threads - 2 * map.halo) : [];
  const properties: [string, (size: Size) => boolean][] = [
    ['width ≠ height', ({ width, height }) => width !== height],
    ['width > height', ({ width, height }) => width > height],
    ['width < height', ({ width, height }) => width < height],
    ['the width is over 256', ({ width }) => width > 256],
    ['the height is over 256', ({ height }) => height > 256],
    ['the board has over 65,536 cells', ({ width, height }) => width * height > 65536],
    ['a side is not a whole number of blocks', ({ width, height }) => width % wide !== 0 || height % tall !== 0],
    ['a side is not a power of two', ({ width, height }) => [width, height].some((side) => side & (side - 1))],
  ];
  const [text] = properties.find(([, holds]) => results.every(({ size, isRight }) => holds(size) !== isRight)) ?? [];
  return text !== undefined && results.some(({ isRight }) => isRight) ? [`only when ${text}`] : [];
}
