// A stepper is a board that can go forward. The viewer, verification and `glider life` all drive one.
import { emptyBoard, wordsPerRow, type Board, type World } from '../core/life/board';
import type { FrameWindow } from '../core/life/frame';
import { applyPatch, type Patch } from '../core/life/patch';
import { encodeWorld, type Start } from '../core/run/plan';
import { addon } from './addon';

export interface Stepper extends Disposable {
  /** With no start, the board is empty. */
  load(start?: Start): void;
  patch(patch: Patch): void;
  step(generations: number): void;
  read(): Board;
  frame(window: FrameWindow): Uint8Array;
  population(): number;
}

export function cutFrame(board: Board, { left, top, columns, rows, side }: FrameWindow): Uint8Array {
  if (side > 1) return addon.cutDensity(board, left, top, columns, rows, side);
  const words = new Uint32Array(columns * rows);
  for (let row = 0; row < rows; row++) {
    const first = (top + row) * wordsPerRow(board.width) + left;
    words.set(board.words.subarray(first, first + columns), row * columns);
  }
  return new Uint8Array(words.buffer);
}

/** The reference, or the built-in CPU engine. */
export class HostStepper implements Stepper {
  private readonly board: Board;

  constructor(
    private readonly engine: 'reference' | 'sliced',
    private readonly world: World,
  ) {
    this.board = emptyBoard(world);
  }

  load(start?: Start): void {
    if (!start) this.board.words.fill(0);
    else if ('soup' in start) addon.fillSoup(this.board, start.soup);
    else this.board.words.set(start.board.words);
  }

  patch(patch: Patch): void {
    applyPatch(this.board, patch);
  }

  step(generations: number): void {
    addon[this.engine === 'reference' ? 'stepReference' : 'stepSliced'](
      this.board,
      encodeWorld(this.world),
      generations,
    );
  }

  read(): Board {
    return { ...this.board, words: this.board.words.slice() };
  }

  frame(window: FrameWindow): Uint8Array {
    return cutFrame(this.board, window);
  }

  population(): number {
    return addon.population(this.board);
  }

  [Symbol.dispose](): void {
    // The garbage collector owns the board.
  }
}
