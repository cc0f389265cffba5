import { cellAt, emptyBoard, setAlive, type Board, type Size, type World } from '../../extension/core/life/board';

export function boardOf(size: Size, isAlive: (x: number, y: number) => boolean) {
  const board = emptyBoard(size);
  for (let y = 0; y < size.height; y++) for (let x = 0; x < size.width; x++) if (isAlive(x, y)) setAlive(board, x, y);
  return board;
}

export function picture(board: Board) {
  return Array.from({ length: board.height }, (_, y) =>
    Array.from({ length: board.width }, (_, x) => (cellAt(board, x, y) ? 'O' : '.')).join(''),
  );
}

export function populationOf(board: Board) {
  return picture(board).join('').replaceAll('.', '').length;
}

/** The rules of Life written once more, sharing nothing with the steppers under test. */
export function stepByHand(board: Board, { width, height, rule, edges }: World) {
  const at = (x: number, y: number) => {
    if (edges === 'torus') return cellAt(board, (x + width) % width, (y + height) % height);
    return x < 0 || y < 0 || x >= width || y >= height ? 0 : cellAt(board, x, y);
  };
  return boardOf(board, (x, y) => {
    if (edges === 'frozen' && (x === 0 || y === 0 || x === width - 1 || y === height - 1)) return at(x, y) === 1;
    const around = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => (dx === 0 && dy === 0 ? 0 : at(x + dx, y + dy))));
    return ((at(x, y) ? rule.survival : rule.birth) & (1 << around.filter(Boolean).length)) !== 0;
  });
}
