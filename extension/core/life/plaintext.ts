// Plaintext patterns (.cells): a dot for a dead cell, an O for a live one, and "!" before a comment.
import { cellAt, type Board } from './board';
import { badPattern, collectRuns, type Pattern } from './pattern';

/** `lines` are trimmed. */
export function readPlaintext(file: string, lines: string[]): Pattern {
  const isRow = (line: string): boolean => line !== '' && !line.startsWith('!');
  const [first, last] = [lines.findIndex(isRow), lines.findLastIndex(isRow)];
  const rows = lines
    .map((text, index) => ({ text, line: index + 1 }))
    .slice(first, last + 1)
    .filter(({ text }) => !text.startsWith('!'));
  const width = rows.reduce((widest, { text }) => Math.max(widest, text.length), 0);
  return {
    board: collectRuns(file, { width, height: rows.length }, (visit) => {
      for (const [y, { text, line }] of rows.entries()) {
        const stray = /[^.o*x]/i.exec(text)?.[0];
        if (stray !== undefined)
          throw badPattern(file, line, `"${stray}" has no meaning in a plaintext pattern, which is made of . and O.`);
        for (const run of text.matchAll(/[^.]+/g)) visit(run.index, y, run[0].length);
      }
    }),
  };
}

export function writePlaintext(board: Board): string {
  const row = (y: number): string =>
    Array.from({ length: board.width }, (_, x) => (cellAt(board, x, y) ? 'O' : '.')).join('');
  return Array.from({ length: board.height }, (_, y) => `${row(y)}\n`).join('');
}
