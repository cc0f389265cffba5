// A macrocell file's tree of squares. It is measured without being expanded, since a few nodes can fill any area.
import { formatCount } from '../format';
import { emptyBoard, type Board } from './board';
import { checkSize, hugePattern, type Pattern } from './pattern';
import { addBits, emptyBox, widen, widenByBits, type Box, type Point } from './pattern-bits';

/** A square's side is 2 to the power of its level. */
export const leafLevel = 3;
/** The highest level at which a cell's coordinates are sure to be exact numbers. */
const exactLevel = 50;
/** The level, then four quarters: north-west, north-east, south-west, south-east. A leaf's are two rows each. */
const nodeWords = 5;

interface Square extends Point {
  node: number;
}

/** Nodes are numbered from 1, and 0 is an empty square of any size. */
export class Quadtree {
  count = 0;
  private words = new Uint32Array(nodeWords * 1024);

  /** Each of a leaf's `quarters` is two rows of eight bits. */
  add(level: number, quarters: number[]): void {
    const at = ++this.count * nodeWords;
    if (at >= this.words.length) {
      const grown = new Uint32Array(this.words.length * 2);
      grown.set(this.words);
      this.words = grown;
    }
    this.words[at] = level;
    for (const [index, quarter] of quarters.entries())
      this.words[at + 1 + index] = level > leafLevel && this.isEmpty(quarter) ? 0 : quarter;
  }

  levelOf(node: number): number {
    return this.words[node * nodeWords] ?? 0;
  }

  /** The live cells of the last node, and where they lie from its middle. */
  expand(file: string): Pick<Pattern, 'board' | 'position'> {
    if (this.isEmpty(this.count)) return { board: emptyBoard({ width: 0, height: 0 }) };
    const { squares, origin } = this.closeIn(file);
    const known = new Float64Array(4 * (this.count + 1));
    const box = emptyBox();
    for (const square of squares) this.measure(square, box, known);
    const size = { width: box.right - box.left, height: box.bottom - box.top };
    checkSize(file, undefined, size);
    const board = emptyBoard(size);
    for (const { node, x, y } of squares) this.paint(board, node, x - box.left, y - box.top);
    return { board, position: { x: origin.x + box.left, y: origin.y + box.top } };
  }

  private quarter(node: number, index: number): number {
    return this.words[node * nodeWords + 1 + index] ?? 0;
  }

  private row(leaf: number, y: number): number {
    return (this.quarter(leaf, y >> 1) >> (8 * (y & 1))) & 0xff;
  }

  private isEmpty(node: number): boolean {
    return (this.quarter(node, 0) | this.quarter(node, 1) | this.quarter(node, 2) | this.quarter(node, 3)) === 0;
  }

  /** The quarters that hold a live cell, given that each is `side` across. */
  private split({ node, x, y }: Square, side: number): Square[] {
    return [0, 1, 2, 3]
      .map((index) => ({ node: this.quarter(node, index), x: x + (index & 1) * side, y: y + (index >> 1) * side }))
      .filter((quarter) => quarter.node !== 0);
  }

  /** A small pattern may lie in a vast tree. This descends to at most four neighbouring squares of an exact size. */
  private closeIn(file: string): { squares: Square[]; origin: Point } {
    let level = this.levelOf(this.count);
    // Golly counts from the middle, with the rows shifted by one.
    const origin = { x: -(2 ** (level - 1)), y: -(2 ** (level - 1)) };
    // Until the end, x and y count whole squares.
    let squares = [{ node: this.count, x: 0, y: 0 }];
    while (level > exactLevel) {
      level--;
      const quarters = squares.flatMap(({ node, x, y }) => this.split({ node, x: 2 * x, y: 2 * y }, 1));
      const [left, top] = [Math.min(...quarters.map(({ x }) => x)), Math.min(...quarters.map(({ y }) => y))];
      squares = quarters.map(({ node, x, y }) => ({ node, x: x - left, y: y - top }));
      if (squares.some(({ x, y }) => x > 1 || y > 1))
        throw hugePattern(file, undefined, `over ${formatCount(2 ** exactLevel)} cells across`);
      origin.x += left * 2 ** level;
      origin.y += top * 2 ** level;
    }
    return {
      squares: squares.map(({ node, x, y }) => ({ node, x: x * 2 ** level, y: y * 2 ** level })),
      origin: { x: origin.x, y: origin.y + 1 },
    };
  }

  /** Widens `box` by a square that is not empty. `known` keeps each node's own box, so that it is measured once. */
  private measure({ node, x, y }: Square, box: Box, known: Float64Array): void {
    const at = 4 * node;
    if (known[at + 2] === 0) {
      const own = emptyBox();
      const level = this.levelOf(node);
      if (level > leafLevel) {
        for (const quarter of this.split({ node, x: 0, y: 0 }, 2 ** (level - 1))) this.measure(quarter, own, known);
      } else {
        for (let row = 0; row < 8; row++) if (this.row(node, row) !== 0) widenByBits(own, 0, row, this.row(node, row));
      }
      known.set([own.left, own.top, own.right, own.bottom], at);
    }
    const edge = (index: number): number => known[at + index] ?? 0;
    widen(box, x + edge(0), y + edge(1), x + edge(2), y + edge(3));
  }

  private paint(board: Board, node: number, x: number, y: number): void {
    if (node === 0) return;
    const level = this.levelOf(node);
    if (level === leafLevel) {
      for (let row = 0; row < 8; row++) addBits(board, x, y + row, this.row(node, row));
      return;
    }
    const side = 2 ** (level - 1);
    for (let index = 0; index < 4; index++)
      this.paint(board, this.quarter(node, index), x + (index & 1) * side, y + (index >> 1) * side);
  }
}
