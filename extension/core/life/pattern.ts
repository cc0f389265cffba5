// What the pattern readers share.
import { Failure } from '../failure';
import { formatCount, formatSize } from '../format';
import { emptyBoard, mostHostCells, setAlive, type Board, type Size } from './board';

export interface Pattern {
  board: Board;
  /** The rule as the file spells it, without any grid. It may be one that Glider cannot run. */
  rule?: string;
  /** The bounded grid after the rule's colon, such as T64,64. */
  grid?: string;
  /** Of the top left cell, counted from the middle of the grid. */
  position?: { x: number; y: number };
}

export function badPattern(file: string, line: number | undefined, problem: string): Failure {
  return new Failure('input', 'bad-pattern', problem, { file, ...(line === undefined ? {} : { line }) });
}

export type VisitRun = (x: number, y: number, length: number) => void;

/** Calls `walk` once to measure the live cells and once to store them, so that nothing huge is allocated. */
export function collectRuns(file: string, declared: Size, walk: (visit: VisitRun) => void): Board {
  const size = { ...declared };
  walk((x, y, length) => {
    size.width = Math.max(size.width, x + length);
    size.height = Math.max(size.height, y + 1);
  });
  if (Math.max(32, size.width) * Math.max(1, size.height) > mostHostCells) {
    throw badPattern(
      file,
      undefined,
      `The pattern is ${formatSize(size)} cells. Glider reads at most ${formatCount(mostHostCells)} cells.`,
    );
  }
  const board = emptyBoard(size);
  walk((x, y, length) => {
    for (let step = 0; step < length; step++) setAlive(board, x + step, y);
  });
  return board;
}
