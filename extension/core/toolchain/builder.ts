// The seam between core and a device's compiler.
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { inParallel } from '../processes';
import type { Diagnostic, KernelReport } from '../report';
import type { Unit } from '../source/unit';
import type { Cached } from './cache';
import { asFile, tableSource, type TableRow } from './table';

export interface BuildRequest {
  unit: Unit;
  signal: AbortSignal;
  /** The program's other source files. A module asks for them only if its kernels call into them. */
  companions(): Promise<Unit[]>;
  /** A program with no optimisation, and with all that a debugger needs. */
  isForDebugging?: boolean;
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
  /** For each kernel's row that has no entry because the device cannot run it, why. */
  refused?: Record<string, Diagnostic>;
  /** Where the table is, if not in the product. */
  tableModule?: string;
  /** Where several files were linked, what the first was compiled to. */
  firstPart?: string;
  /** Absent on the emulator, unless nvcc checked the file too. */
  compiler?: 'nvcc' | 'nvrtc';
}

export interface Builder {
  /** The file's kernels, as a module that the device can load. */
  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build>;
  /** `libraries` are named as after -l. */
  buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build>;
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

/**
 * The table's header comes first, out of reach of the user's macros. Directives are left out, so that a new size
 * in one needs no build.
 */
export function moduleSource({ file, root }: Unit, rows: readonly TableRow[], { table }: Preludes): string {
  const text = root.directiveLines.reduceRight(
    (sofar, { start, end }) =>
      sofar.slice(0, start) + sofar.slice(start, end).replace(/[^\\\r\n]|\\(?![\r\n])/g, '') + sofar.slice(end),
    root.source.text,
  );
  return table + asFile(file, text) + tableSource(rows);
}

export function programSource({ file, root }: Unit, { program }: Preludes): string {
  return program + asFile(file, root.source.text);
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

/** Builds each of several files, a few at a time, and then links them. The first file's table is the whole's. */
export async function buildInParts(
  parts: (() => Promise<Build>)[],
  link: (objects: string[]) => Promise<Build>,
): Promise<Build> {
  const builds = await inParallel(parts);
  const objects = builds.flatMap(({ product }) => product ?? []);
  const linked = objects.length === builds.length ? await link(objects) : undefined;
  return {
    product: linked?.product,
    firstPart: builds[0]?.product,
    diagnostics: [...builds, ...(linked ? [linked] : [])].flatMap(({ diagnostics }) => diagnostics),
    kernels: builds.flatMap(({ kernels }) => kernels),
    entries: builds[0]?.entries ?? {},
  };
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
