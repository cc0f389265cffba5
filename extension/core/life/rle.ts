// Run-length encoded patterns, as LifeWiki and Golly keep them.
import { centredStart, forEachAlive, type Board, type World } from './board';
import { badPattern, collectRuns, type Pattern, type VisitRun } from './pattern';
import { formatRule } from './rule';

const headerForm = /^x\s*=\s*(\d+)\s*,?\s*y\s*=\s*(\d+)\s*(?:,?\s*rule\s*=\s*(.*?))?\s*,?$/i;

function walkRuns(file: string, lines: string[], firstLine: number, hasStates: boolean, visit: VisitRun): void {
  let [x, y, count] = [0, 0, 0];
  for (let index = firstLine; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.startsWith('#')) continue;
    for (const character of line) {
      if (character >= '0' && character <= '9') {
        count = count * 10 + Number(character);
        continue;
      }
      if (character === ' ' || character === '\t') continue;
      if (character === '!') return;
      const length = count || 1;
      count = 0;
      if (character === '$') {
        [x, y] = [0, y + length];
        continue;
      }
      // LifeHistory's states are A, B, C and so on, and the odd ones are alive.
      const state =
        hasStates && /[A-F]/.test(character)
          ? character.charCodeAt(0) - 64
          : /[b.]/i.test(character)
            ? 0
            : /[a-z*]/i.test(character)
              ? 1
              : undefined;
      if (state === undefined) {
        throw badPattern(
          file,
          index + 1,
          `"${character}" has no meaning in an RLE pattern, which is made of counts, b, o, $ and !.`,
        );
      }
      if (state % 2 === 1) visit(x, y, length);
      x += length;
    }
  }
}

/** `lines` are trimmed. */
export function readRle(file: string, lines: string[]): Pattern {
  const comments = lines.slice(
    0,
    Math.max(
      0,
      lines.findIndex((line) => line !== '' && !line.startsWith('#')),
    ),
  );
  const first = lines[comments.length] ?? '';
  const header = headerForm.exec(first);
  if (!header && /^x\s*=/i.test(first)) {
    throw badPattern(file, comments.length + 1, 'The header should read like "x = 3, y = 3, rule = B3/S23".');
  }
  const commented = (form: RegExp): string[] => comments.map((line) => form.exec(line)).find(Boolean) ?? [];
  const [spelled, grid] = (header?.[3] ?? commented(/^#r\s+(\S*\/\S*)$/)[1] ?? '')
    .split(':')
    .map((part) => part.trim());
  const hasStates = /^lifehistory$/i.test(spelled ?? '');
  const [, left, top] = commented(/^#CXRLE\b.*\bPos\s*=\s*(-?\d+)\s*,\s*(-?\d+)/i);
  const declared = { width: Number(header?.[1] ?? 0), height: Number(header?.[2] ?? 0) };
  return {
    board: collectRuns(file, declared, (visit) => {
      walkRuns(file, lines, comments.length + (header ? 1 : 0), hasStates, visit);
    }),
    rule: hasStates ? 'B3/S23' : spelled === '' ? undefined : spelled,
    grid,
    position: left === undefined ? undefined : { x: Number(left), y: Number(top) },
  };
}

const longestLine = 70;

/** The whole board, on a grid of its own size, so that it reads back cell for cell. */
export function writeRle(board: Board, { rule, edges }: Pick<World, 'rule' | 'edges'>): string {
  const { width, height } = board;
  // Without the position, Golly puts the pattern's corner in the middle of the grid and drops most of it.
  const lines = [
    `#CXRLE Pos=${centredStart(width, 0)},${centredStart(height, 0)}`,
    `x = ${width}, y = ${height}, rule = ${formatRule(rule)}:${edges === 'torus' ? 'T' : 'P'}${width},${height}`,
  ];
  let line = '';
  const emit = (count: number, tag: string): void => {
    if (count === 0) return;
    const item = count === 1 ? tag : `${count}${tag}`;
    if (line.length + item.length > longestLine) {
      lines.push(line);
      line = '';
    }
    line += item;
  };
  let [endX, endY, run] = [0, 0, 0];
  forEachAlive(board, (x, y) => {
    if (x !== endX || y !== endY) {
      emit(run, 'o');
      emit(y - endY, '$');
      emit(y === endY ? x - endX : x, 'b');
      run = 0;
    }
    [endX, endY] = [x + 1, y];
    run++;
  });
  emit(run, 'o');
  emit(1, '!');
  return `${[...lines, line].join('\n')}\n`;
}
