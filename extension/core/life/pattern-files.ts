// Pattern files in and out, and what a pattern says about the world that it lives in.
import path from 'node:path';
import { Failure, fileProblemOf } from '../failure';
import { decodeText, readInput, writeAtomically } from '../files';
import { formatSize } from '../format';
import type { Edges } from '../report';
import { centredStart, forEachAlive, placeOn, type Board, type Size, type World } from './board';
import { badPattern, type Pattern } from './pattern';
import { readPlaintext, writePlaintext } from './plaintext';
import { readRle, writeRle } from './rle';
import { parseRule, type Rule } from './rule';

export interface PatternFile extends Pattern {
  file: string;
}

/** Goes by the content, never by the name. */
export function parsePattern(file: string, bytes: Uint8Array): PatternFile {
  const refuse = (format: string): Failure =>
    badPattern(
      file,
      undefined,
      `This is ${format}. Glider reads RLE and plaintext patterns; Golly can save it as RLE.`,
    );
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw refuse('a gzip file');
  const lines = decodeText(bytes)
    .replaceAll('\x1a', '')
    .split(/\r\n|\r|\n/)
    .map((line) => line.trim());
  const opening = lines.find((line) => line !== '') ?? '';
  if (/^\[M2\]/i.test(opening)) throw refuse('a macrocell file');
  if (/^#Life 1\.0[56]/i.test(opening)) throw refuse(`a ${opening.slice(1, 10)} file`);
  if (lines.some((line) => /^#P\s+-?\d/i.test(line)) && !lines.some((line) => /^x\s*=/i.test(line)))
    throw refuse('a Life 1.05 file');
  const first = lines.find((line) => line !== '' && !line.startsWith('#'));
  if (first === undefined) throw badPattern(file, undefined, 'The file holds no pattern.');
  const isPlaintext =
    first.startsWith('!') || (/^[.o*x]+$/i.test(first) && !lines.some((line) => /^[^!#].*[$!]/.test(line)));
  if (isPlaintext)
    return {
      file,
      ...readPlaintext(
        file,
        lines.map((line) => line.replace(/^#/, '!')),
      ),
    };
  // With no header, any prose would pass as runs of live cells.
  if (!/^x\s*=/i.test(first) && !/^[\dbo$\s]+(!.*)?$/i.test(first)) {
    throw badPattern(
      file,
      lines.indexOf(first) + 1,
      'This is not an RLE or plaintext pattern. RLE starts with a line like "x = 3, y = 3".',
    );
  }
  return { file, ...readRle(file, lines) };
}

export async function readPatternFile(file: string): Promise<PatternFile> {
  return parsePattern(file, await readInput(file));
}

export function ruleOf({ file, rule }: PatternFile): Rule | undefined {
  if (rule === undefined) return undefined;
  const parsed = parseRule(rule);
  if (parsed) return parsed;
  throw badPattern(
    file,
    undefined,
    `The pattern's rule is ${rule}. Glider runs only two-state B/S rules, such as B3/S23.`,
  );
}

export function gridOf({ file, grid }: PatternFile): (Size & { edges: Edges }) | undefined {
  if (grid === undefined) return undefined;
  const [, kind, width, height = width] = /^([TP])\s*([1-9]\d*)(?:\s*,\s*([1-9]\d*))?$/i.exec(grid) ?? [];
  if (kind === undefined) {
    const names: Record<string, string | undefined> = { K: 'a Klein bottle', C: 'a cross-surface', S: 'a sphere' };
    const name = names[grid.charAt(0).toUpperCase()] ?? 'a shifted or endless grid';
    throw badPattern(
      file,
      undefined,
      `The pattern lives on ${name} (:${grid}). Glider has only the torus (:T) and the plane (:P).`,
    );
  }
  return { width: Number(width), height: Number(height), edges: kind.toUpperCase() === 'T' ? 'torus' : 'dead' };
}

/** The pattern on a board of `size`: centred, or at its stated position if it has a bounded grid. */
export function boardFor({ file, board, grid, position }: PatternFile, size: Size): Board {
  const corner =
    grid !== undefined && position
      ? { x: Math.floor(size.width / 2) + position.x, y: Math.floor(size.height / 2) + position.y }
      : { x: centredStart(board.width, size.width), y: centredStart(board.height, size.height) };
  forEachAlive(board, (column, row) => {
    const [x, y] = [corner.x + column, corner.y + row];
    if (x >= 0 && y >= 0 && x < size.width && y < size.height) return;
    throw badPattern(
      file,
      undefined,
      `The pattern is ${formatSize(board)} and does not fit on a ${formatSize(size)} board.`,
    );
  });
  return placeOn(board, size, corner);
}

const writers: Record<string, ((board: Board, world: World) => string) | undefined> = {
  '.rle': writeRle,
  '.cells': writePlaintext,
  '.txt': writePlaintext,
};

/** The most cells that fit in one JavaScript string as text. */
const mostSavedCells = 2 ** 28;

/** Checks now that `file` names a format, and returns the function that writes it. */
export function patternSaver(file: string, world: World): (board: Board) => Promise<void> {
  const write = writers[path.extname(file).toLowerCase()];
  if (!write)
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
  return async (board) => {
    try {
      await writeAtomically(file, write(board, world));
    } catch (error) {
      throw new Failure('input', 'bad-file', `Cannot write ${file}: ${fileProblemOf(error)}.`);
    }
  };
}
