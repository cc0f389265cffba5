// A source file with the local headers that it includes, read once so that a run sees one version.
import path from 'node:path';
import { Failure } from '../failure';
import { decodeText, isFile, readInput } from '../files';
import { keepRecent } from '../maps';
import { outline, type Include, type KernelOutline, type Outline } from './outline';
import { isDeviceCode } from './syntax';

/** What the compiler is told besides the source. */
export interface BuildOptions {
  includeFolders: string[];
  /** NAME or NAME=VALUE */
  defines: string[];
  compilerFlags: string[];
}

export const noOptions: BuildOptions = { includeFolders: [], defines: [], compilerFlags: [] };

export interface Unit {
  file: string;
  root: Outline;
  /** Headers first, in the order that the compiler meets them, and the file itself last. */
  outlines: Outline[];
  kernels: KernelOutline[];
  options: BuildOptions;
  /** The includes that name no local header. */
  foreignIncludes: string[];
  /** Whether its texts are not those on disk, as for an older version or with a macro overridden. */
  isOverlay: boolean;
}

export interface UnitSource {
  /** By file. These stand in for what is on disk. */
  texts?: ReadonlyMap<string, string>;
  /** The folder to add so that an include resolves. */
  findFolder?: (include: Include, includer: string) => Promise<string | undefined>;
}

export const mostHeaders = 200;

export async function readText(file: string): Promise<string> {
  const text = decodeText(await readInput(file));
  if (text.includes('\0')) throw new Failure('input', 'bad-file', `${file} is not a text file.`);
  return text.replace(/\r(?!\n)/g, '\n');
}

/** Most of a unit is the same from one save to the next. Least recently used first. */
const recentOutlines = new Map<string, Outline>();

export function outlineOf(file: string, text: string): Outline {
  const known = recentOutlines.get(file);
  const found = known?.source.text === text ? known : outline(file, text);
  keepRecent(recentOutlines, file, found, 32);
  return found;
}

export async function readUnit(
  file: string,
  options: BuildOptions,
  { texts, findFolder }: UnitSource = {},
): Promise<Unit> {
  const includeFolders = [...options.includeFolders];
  const outlines: Outline[] = [];
  const foreignIncludes = new Set<string>();
  const seen = new Set([file]);
  const resolve = async (include: Include, includer: string): Promise<string | undefined> => {
    for (const folder of include.isQuoted ? [path.dirname(includer), ...includeFolders] : includeFolders) {
      const header = path.resolve(folder, include.name);
      if (texts?.has(header) || (await isFile(header))) return header;
    }
    const folder = await findFolder?.(include, includer);
    if (folder === undefined) return undefined;
    includeFolders.push(folder);
    return path.resolve(folder, include.name);
  };
  const visit = async (name: string): Promise<Outline> => {
    const from = outlineOf(name, texts?.get(name) ?? (await readText(name)));
    for (const include of from.includes) {
      const header = await resolve(include, name);
      if (header === undefined) foreignIncludes.add(include.name);
      else if (!seen.has(header) && seen.size < mostHeaders) {
        seen.add(header);
        await visit(header);
      }
    }
    outlines.push(from);
    return from;
  };
  const root = await visit(file);
  return {
    ...{ file, root, outlines, kernels: outlines.flatMap(({ kernels }) => kernels) },
    options: { ...options, includeFolders },
    foreignIncludes: [...foreignIncludes],
    isOverlay: texts !== undefined,
  };
}

export function textsOf({ outlines }: Unit): Map<string, string> {
  return new Map(outlines.map(({ source }) => [source.file, source.text]));
}

/** The first unit, with the files and kernels of the others too. It is for finding places, not for building. */
export function joinUnits(first: Unit, others: readonly Unit[]): Unit {
  const all = [...others, first].flatMap(({ outlines }) => outlines);
  const outlines = [...new Map(all.map((one) => [one.source.file, one])).values()];
  return { ...first, outlines, kernels: outlines.flatMap(({ kernels }) => kernels) };
}

/** A kernel's name without its template arguments. */
export function baseName(name: string): string {
  return name.replace(/<.*$/, '');
}

/** Whether `written` names the kernel `name`, with or without its namespaces and template arguments. */
export function namesKernel(written: string, name: string): boolean {
  const [short, full] = [
    written.replaceAll(' ', ''),
    (written.includes('<') ? name : baseName(name)).replaceAll(' ', ''),
  ];
  return full === short || full.endsWith(`::${short}`);
}

export function findKernel(unit: Unit, name: string): KernelOutline | undefined {
  const base = baseName(name);
  return (
    unit.kernels.find((kernel) => kernel.name === base) ?? unit.kernels.find((kernel) => namesKernel(base, kernel.name))
  );
}

export function filesOf({ outlines }: Unit): string[] {
  return outlines.map(({ source }) => source.file);
}

/** Memory that a kernel allocates comes from the host's heap, and is then no sign of a host pointer. */
export function allocatesOnDevice({ outlines }: Unit): boolean {
  return outlines.some(({ functions, code }) =>
    functions.some(
      (found) =>
        isDeviceCode(found) &&
        code
          .slice(found.body?.open ?? 0, found.body?.close ?? 0)
          .some(({ text }) => text === 'malloc' || text === 'new'),
    ),
  );
}
