// Gives a compiler a unit's own texts of its headers, where those on disk will not do.
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Unit } from '../source/unit';
import { asFile } from './table';

export interface SearchFolders {
  /** For includes in quotes. */
  quoted: string[];
  all: string[];
}

export function headerTexts({ outlines, root }: Unit): [file: string, text: string][] {
  return outlines.filter((one) => one !== root).map(({ source }) => [source.file, source.text]);
}

/** The part of a build's recipe that stands for the unit's headers and options. */
export function recipeOf(unit: Unit): unknown {
  return [unit.options, unit.isOverlay ? headerTexts(unit) : undefined];
}

/** Copies the headers to a mirror of the file system in the build's folder. They keep their real names in messages. */
export async function stageHeaders(unit: Unit, folder: string): Promise<SearchFolders> {
  const mirrored = (file: string): string => path.join(folder, 'mirror', file.replace(':', ''));
  const [home, others] = [mirrored(path.dirname(unit.file)), unit.options.includeFolders.map(mirrored)];
  for (const one of [home, ...others]) await mkdir(one, { recursive: true });
  for (const [file, text] of headerTexts(unit)) {
    await mkdir(path.dirname(mirrored(file)), { recursive: true });
    await writeFile(mirrored(file), asFile(file, text));
  }
  return { quoted: [home], all: others };
}

export async function searchFolders(unit: Unit, folder: string): Promise<SearchFolders> {
  const staged = unit.isOverlay ? await stageHeaders(unit, folder) : { quoted: [], all: [] };
  return { quoted: [...staged.quoted, path.dirname(unit.file)], all: [...staged.all, ...unit.options.includeFolders] };
}
