// The seam between core and a device's compiler.
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Diagnostic, KernelReport } from '../report';
import type { Settings } from '../settings';
import type { Unit } from '../source/unit';
import type { Cached } from './cache';
import { asFile, tableSource, type TableRow } from './table';

export interface BuildRequest {
  unit: Unit;
  settings: Pick<Settings, 'includeFolders' | 'defines' | 'compilerFlags'>;
  signal: AbortSignal;
}

export interface BuildResult {
  diagnostics: Diagnostic[];
  /** The compiler's own list. */
  kernels: KernelReport[];
  /** For each row of the table that is a kernel, the name to launch it by. */
  entries: Record<string, string>;
}

export interface Build extends BuildResult {
  /** The module or the executable. Absent if the build failed. */
  product?: string;
}

export interface Builder {
  /** The file's kernels, as a module that the device can load. */
  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build>;
  buildProgram(request: BuildRequest): Promise<Build>;
}

const place = { file: z.string(), line: z.number() };

export const buildResultSchema: z.ZodType<BuildResult> = z.object({
  diagnostics: z.array(
    z.looseObject({
      severity: z.enum(['error', 'warning', 'info']),
      code: z.string(),
      message: z.string(),
      related: z.array(z.looseObject({ ...place, message: z.string() })).optional(),
    }),
  ),
  kernels: z.array(z.looseObject({ name: z.string() })),
  entries: z.record(z.string(), z.string()),
});

/** The text of the two headers in native/table, which are compiled with the user's file. */
export interface Preludes {
  table: string;
  program: string;
}

export async function readPreludes(nativeFolder: string): Promise<Preludes> {
  const read = async (name: string): Promise<string> => {
    const text = await readFile(path.join(nativeFolder, 'table', name), 'utf8');
    return asFile(name, text.replace('#pragma once', ''));
  };
  return { table: await read('glider_table.h'), program: await read('glider_program.h') };
}

/** The table's header comes first, out of reach of the user's macros. */
export function moduleSource({ file, root }: Unit, rows: readonly TableRow[], { table }: Preludes): string {
  return table + asFile(file, root.source.text) + tableSource(rows);
}

export function programSource({ file, root }: Unit, { program }: Preludes): string {
  return program + asFile(file, root.source.text);
}

export function toBuild({ result, folder }: Cached<BuildResult>, product: string): Build {
  return folder === undefined ? result : { ...result, product: path.join(folder, product) };
}

/** The files in the Makefile rule that `-MD` wrote, without those in the build's own folder. */
export async function readDependencies(folder: string, name: string): Promise<string[]> {
  const rule = (await readFile(path.join(folder, name), 'utf8')).replace(/\\\r?\n/g, ' ');
  const words = rule.slice(rule.indexOf(': ') + 1).match(/(?:\\ |\S)+/g) ?? [];
  const inside = (await realpath(folder)) + path.sep;
  const files = await Promise.all(
    words.map(async (word) => {
      const file = word.replace(/\\([ #])/g, '$1').replaceAll('$$', '$');
      // A relative name is in the build's folder, or goes through a link that will not outlive it.
      return path.isAbsolute(file) ? file : realpath(`${folder}${path.sep}${file}`).catch(() => inside);
    }),
  );
  return [...new Set(files)].filter((file) => !file.startsWith(inside));
}
