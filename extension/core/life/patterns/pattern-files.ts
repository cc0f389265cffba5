// Pattern files in and out, and what a pattern says about the world that it lives in.
import path from 'node:path';
import { Failure } from '../../base/failure';
import { readInput, writeOutput } from '../../base/files';
import { formatCount, formatSize } from '../../base/format';
import {
  centredStart,
  emptyBoard,
  fitsHost,
  mostHostCells,
  type Area,
  type Board,
  type Point,
  type Size,
  type World,
} from '../model/board';
import { suggestSize } from '../model/largest-board';
import type { Edges } from '../model/report';
import { familyOf, parseRule, type Rule } from '../model/rule';
import { badPattern, mostPatternBytes, type Pattern } from './pattern';
import { addBits, forEachWord, liveArea } from './pattern-bits';
import { patternText } from './pattern-bytes';
import { readPattern } from './pattern-formats';
import { excerpt } from './pattern-text';
import { writePlaintext } from './plaintext';
import { writeRle } from './rle';

export interface PatternFile extends Pattern {
  file: string;
}

/** Goes by the content, never by the name. */
export function parsePattern(file: string, bytes: Uint8Array): PatternFile {
  return { file, ...readPattern(file, patternText(file, bytes)) };
}

export async function readPatternFile(file: string): Promise<PatternFile> {
  return parsePattern(file, await readInput(file, mostPatternBytes));
}

export function ruleOf({ file, rule, ruleLine }: PatternFile): Rule | undefined {
  if (rule === undefined) return undefined;
  const parsed = parseRule(rule);
  if (parsed) return parsed;
  const family = familyOf(rule);
  throw badPattern(
    file,
    ruleLine,
    `The pattern's rule is ${excerpt(rule)}${family ? `, ${family}` : ''}. Glider runs only two-state B/S rules, such as B3/S23.`,
  );
}

export const longestSide = 2 ** 30;

export function gridOf({ file, grid, ruleLine }: PatternFile): (Size & { edges: Edges }) | undefined {
  if (grid === undefined) return undefined;
  const [, kind, width, height = width] = /^([TP])\s*([1-9]\d*)(?:\s*,\s*([1-9]\d*))?$/i.exec(grid) ?? [];
  if (kind === undefined) {
    const names: Record<string, string | undefined> = { K: 'a Klein bottle', C: 'a cross-surface', S: 'a sphere' };
    const name =
      names[grid.charAt(0).toUpperCase()] ?? (/^[TP]/i.test(grid) ? 'a shifted or endless grid' : 'an unknown grid');
    throw badPattern(
      file,
      ruleLine,
      `The pattern lives on ${name} (:${excerpt(grid)}). Glider has only the torus (:T) and the plane (:P).`,
    );
  }
  if (Math.max(Number(width), Number(height)) > longestSide)
    throw badPattern(
      file,
      ruleLine,
      `The pattern's grid (:${excerpt(grid)}) is too large. A side is at most ${formatCount(longestSide)} cells.`,
    );
  return { width: Number(width), height: Number(height), edges: kind.toUpperCase() === 'T' ? 'torus' : 'dead' };
}

export interface Placement {
  corner: Point;
  /** Where its live cells then lie, if it has any. */
  live?: Area;
  fits: boolean;
}

/** Where the pattern goes on a board of `size`: centred, or at its stated position if it has a bounded grid. */
export function placementOn({ board, grid, position }: Pattern, size: Size): Placement {
  const corner =
    grid !== undefined && position
      ? { x: Math.floor(size.width / 2) + position.x, y: Math.floor(size.height / 2) + position.y }
      : { x: centredStart(board.width, size.width), y: centredStart(board.height, size.height) };
  const own = liveArea(board);
  if (!own) return { corner, fits: true };
  const [x, y] = [own.x + corner.x, own.y + corner.y];
  const fits = x >= 0 && y >= 0 && x + own.width <= size.width && y + own.height <= size.height;
  return { corner, live: { ...own, x, y }, fits };
}

export function boardFor(pattern: PatternFile, size: Size): Board {
  const { file, board, grid, position } = pattern;
  if (!fitsHost(size)) {
    throw new Failure(
      'input',
      'too-large',
      `A pattern can go on a board of up to ${formatCount(mostHostCells)} cells, not ${formatSize(size)}.${suggestSize(size, fitsHost)}`,
    );
  }
  const { corner, fits } = placementOn(pattern, size);
  if (!fits) {
    const where = grid !== undefined && position ? ` at (${position.x}, ${position.y})` : '';
    throw badPattern(
      file,
      undefined,
      `The pattern is ${formatSize(board)}${where} and does not fit on a ${formatSize(size)} board.`,
    );
  }
  const placed = emptyBoard(size);
  forEachWord(board, (x, y, bits) => {
    addBits(placed, corner.x + x, corner.y + y, bits);
  });
  return placed;
}

const plaintext = { write: writePlaintext, nameMark: '!Name: ', commentMark: '!' };
const writers: Record<
  string,
  { write: (board: Board, world: World) => string; nameMark: string; commentMark: string } | undefined
> = {
  '.rle': { write: writeRle, nameMark: '#N ', commentMark: '#C ' },
  '.cells': plaintext,
  '.txt': plaintext,
};

/** The most cells that fit in one JavaScript string as text. */
const mostSavedCells = 2 ** 28;

/** Checks now that `file` names a format, and returns the function that writes it. */
export function patternSaver(
  file: string,
  world: World,
  { name, comments = [] }: Pick<Pattern, 'name' | 'comments'> = {},
): (board: Board) => Promise<void> {
  const writer = writers[path.extname(file).toLowerCase()];
  if (!writer)
    throw new Failure(
      'input',
      'bad-argument',
      `Glider takes the format from the name, and ${file} does not end in .rle or .cells.`,
    );
  if (world.width * world.height > mostSavedCells) {
    throw new Failure(
      'input',
      'too-large',
      `Glider saves boards of up to 16384×16384 cells, and this one is ${formatSize(world)}.`,
    );
  }
  const notes = [
    ...(name === undefined ? [] : [writer.nameMark + name]),
    ...comments.map((one) => writer.commentMark + one),
  ]
    .map((line) => `${line}\n`)
    .join('');
  // Golly reads #CXRLE only from a file's first lines.
  return (board) =>
    writeOutput(
      file,
      writer.write(board, world).replace(/^(#CXRLE.*\n)?/, (first) => first + notes),
    );
}
