// A stepper is a board that can go forward. The viewer, verification and `glider life` all drive one.
import { emptyBoard, wordsPerRow, type Board, type World } from '../core/life/board';
import type { FrameWindow } from '../core/life/frame';
import { encodeWorld, type Start } from '../core/run/plan';
import { addon } from './addon';

export interface Stepper extends Disposable {
  load(start: Start): void;
  step(generations: number): void;
  read(): Board;
  frame(window: FrameWindow): Uint8Array;
  population(): number;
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

  load(start: Start): void {
    if ('soup' in start) addon.fillSoup(this.board, start.soup);
    else this.board.words.set(start.board.words);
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

  frame({ left, top, columns, rows, side }: FrameWindow): Uint8Array {
    const texels = { length: columns * rows };
    const [x, y] = [
      (at: number): number => left + (at % columns),
      (at: number): number => top + Math.floor(at / columns),
    ];
    if (side > 1)
      return Uint8Array.from(texels, (_, at) => addon.density(this.board, x(at) * side, y(at) * side, side));
    return new Uint8Array(
      Uint32Array.from(texels, (_, at) => this.board.words[y(at) * wordsPerRow(this.board.width) + x(at)] ?? 0).buffer,
    );
  }

  population(): number {
    return addon.population(this.board);
  }

  [Symbol.dispose](): void {
    // The garbage collector owns the board.
  }
}
