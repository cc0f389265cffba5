// The seam between core and a device's compiler.
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Diagnostic } from '../base/diagnostic';
import { inParallel } from '../base/processes';
import type { KernelReport } from '../report/report';
import { spliced } from '../source/content';
import { rootContent, type Unit } from '../source/unit';
import type { Cached } from './cache';
import type { Placing } from './guessed-folders';
import { asFile, tableSource, type TableRow } from './table';

export interface BuildRequest {
  unit: Unit;
  signal: AbortSignal;
  /** The program's other source files. A module asks for them only if its kernels call into them. */
  companions(): Promise<Unit[]>;
  /** Adds to a compiler's error what only the project knows. */
  explain?(diagnostic: Diagnostic): Promise<Diagnostic>;
  /** A program with no optimisation, and with all that a debugger needs. */
  isForDebugging?: boolean;
  /** For a module whose kernels are listed, and never timed. */
  isOnlyListed?: boolean;
  /** For Profile on a GPU: its PTX gets probes, which count one block of so many. */
  probeStride?: number;
  /** For a module whose host code runs too: a shared library. It links these, named as after -l. */
  library?: { links: string[] };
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
  /** Guessed companions that the product does without, since they broke its build. */
  leftOut?: string[];
  /** Where the emulator had the guessed folders. */
  placing?: Placing;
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

/** The headers that are compiled with the user's file. */
export interface Preludes {
  table: Buffer;
  host: Buffer;
  program: Buffer;
  probed: Buffer;
}

export async function readPreludes(nativeFolder: string): Promise<Preludes> {
  const read = async (name: string): Promise<Buffer> => {
    const text = await readFile(path.join(nativeFolder, name), 'utf8');
    return asFile(path.basename(name), text.replace('#pragma once', ''));
  };
  return {
    table: await read('table/glider_table.h'),
    host: await read('table/glider_host.h'),
    program: await read('table/glider_program.h'),
    probed: await read('profile/probed_program.h'),
  };
}

function preambleOf({ addedIncludes = [], addedTypes = [] }: Unit): Buffer {
  return Buffer.from(
    [...addedIncludes.map((name) => `#include <${name}>`), ...addedTypes].map((line) => `${line}\n`).join(''),
  );
}

/**
 * The table's header comes first, out of reach of the user's macros. Directives are left out, so that a new size
 * in one needs no build.
 */
export function moduleSource(
  { unit, library }: Pick<BuildRequest, 'unit' | 'library'>,
  rows: readonly TableRow[],
  { table, host }: Preludes,
): Buffer {
  const { source, directiveLines } = unit.root;
  const blanks = directiveLines.map(({ start, end }) => ({
    ...{ start, end },
    replacement: source.text.slice(start, end).replace(/[^\\\r\n]|\\(?![\r\n])/g, ''),
  }));
  const own = [preambleOf(unit), asFile(unit.file, spliced(rootContent(unit), source.text, blanks))];
  const parts = library ? [Buffer.from('#define GLIDER_TABLE_ON_HOST\n'), table, ...own, host] : [table, ...own];
  return Buffer.concat([...parts, tableSource(rows)]);
}

export function plainSource(unit: Unit): Buffer {
  return Buffer.concat([preambleOf(unit), asFile(unit.file, rootContent(unit))]);
}

export function programSource(unit: Unit, { program }: Preludes): Buffer {
  return Buffer.concat([program, plainSource(unit)]);
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

export function errorsOf({ diagnostics }: Pick<Build, 'diagnostics'>): Diagnostic[] {
  return diagnostics.filter(isError);
}

export async function explained(request: BuildRequest, building: Promise<Build>): Promise<Build> {
  const build = await building;
  const diagnostics = build.diagnostics.map(async (one) =>
    isError(one) && request.explain ? request.explain(one) : one,
  );
  return { ...build, diagnostics: await Promise.all(diagnostics) };
}

const definedTwice = /multiple definition|duplicate symbol|already defined/i;

/**
 * Builds each of several files, a few at a time, and then links them. The first file's table is the whole's.
 * A guess that does not compile, or that defines something a second time, is left out if the rest will link.
 */
export async function buildInParts(
  units: Unit[],
  compile: (unit: Unit) => Promise<Build>,
  link: (objects: string[]) => Promise<Build>,
): Promise<Build> {
  const parts = await inParallel(units.map((unit) => async () => ({ unit, ...(await compile(unit)) })));
  type Part = (typeof parts)[number];
  const join = (some: Part[], linked?: Build): Build => ({
    product: linked?.product,
    placing: linked?.placing,
    firstPart: some[0]?.product,
    diagnostics: [...some, ...(linked ? [linked] : [])].flatMap(({ diagnostics }) => diagnostics),
    kernels: [...(linked ? [linked] : []), ...some].flatMap(({ kernels }) => kernels),
    entries: some[0]?.entries ?? {},
    leftOut: parts.flatMap((part) => (some.includes(part) ? [] : part.unit.file)),
  });
  const linkOnly = async (some: Part[]): Promise<Build> =>
    join(some, await link(some.flatMap(({ product }) => product ?? [])));

  const wanted = parts.filter(({ unit, product }) => product !== undefined || !unit.isGuess);
  if (wanted.some(({ product }) => product === undefined)) return join(wanted);
  const whole = await linkOnly(wanted);
  if (errorsOf(whole).some(({ message }) => definedTwice.test(message))) {
    for (const guess of wanted.filter(({ unit }) => unit.isGuess).reverse()) {
      const rest = await linkOnly(wanted.filter((part) => part !== guess));
      if (rest.product !== undefined) return rest;
    }
  }
  // What the link lacks is then most likely in a guess that did not compile.
  const lacks = whole.product === undefined && errorsOf(whole).every(({ code }) => code === 'link');
  return lacks && wanted.length < parts.length ? join(parts) : whole;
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
