// A source file with the local headers that it includes, read once so that a run sees one version.
import path from 'node:path';
import { ignoreFailure } from '../base/failure';
import { isFile } from '../base/files';
import { keepRecent } from '../base/maps';
import { readContent, textOf } from './content';
import { isPytorchHeader } from './foreign-headers';
import { outline, type Include, type KernelOutline, type Outline } from './outline';
import { isDeviceCode } from './syntax';
import { isSystemHeader } from './system-headers';
import { toolkitFoldersAmong, type ToolkitFolder } from './toolkit-folders';

/** What the compiler is told besides the source. */
export interface BuildOptions {
  includeFolders: string[];
  /** Those of `includeFolders` that Glider added by itself. */
  guessedFolders?: string[];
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
  /** The bytes of each, by file and in that order. */
  contents: ReadonlyMap<string, Buffer>;
  kernels: KernelOutline[];
  options: BuildOptions;
  toolkitFolders: ToolkitFolder[];
  /** The includes that name no local header. */
  foreignIncludes: string[];
  /** Whether its texts are not those on disk, as for an older version or with a macro overridden. */
  isOverlay: boolean;
  /** For a companion, whether nobody named it. */
  isGuess?: boolean;
  /** For a slice: headers to include first, in place of those that it left out. */
  addedIncludes?: string[];
  /** Typedefs, for the same reason. */
  addedTypes?: string[];
  /** For a slice: whether its code depends on a macro of the system's or of nvcc's. */
  testsSystem?: boolean;
}

export interface UnitSource {
  /** By file. These stand in for what is on disk. */
  contents?: ReadonlyMap<string, Buffer>;
  /** The folder to add so that an include resolves. */
  findFolder?: (include: Include, includer: string) => Promise<string | undefined>;
}

export const mostHeaders = 200;

/** Most of a unit is the same from one save to the next. Least recently used first. */
const recentOutlines = new Map<string, Outline>();

export function outlineOf(file: string, text: string): Outline {
  const known = recentOutlines.get(file);
  const found = known?.source.text === text ? known : outline(file, text);
  keepRecent(recentOutlines, file, found, 32);
  return found;
}

export async function readUnit(file: string, options: BuildOptions, given: UnitSource = {}): Promise<Unit> {
  const includeFolders = [...options.includeFolders];
  const guessedFolders = [...(options.guessedFolders ?? [])];
  const toolkitFolders = await toolkitFoldersAmong(includeFolders.filter((one) => !guessedFolders.includes(one)));
  const outlines: Outline[] = [];
  const contents = new Map<string, Buffer>();
  const foreignIncludes = new Set<string>();
  const seen = new Set([file]);
  const holds = async (folder: string, name: string): Promise<boolean> => {
    const header = path.resolve(folder, name);
    return given.contents?.has(header) === true || isFile(header);
  };
  const resolve = async (include: Include, includer: string): Promise<string | undefined> => {
    const { name, isQuoted, isOptional } = include;
    // PyTorch has thousands, none of which is the user's.
    if (isPytorchHeader(name)) return undefined;
    // A guess is for the header that it was made for, and must not stand in for a system's.
    const mayGuess = !isOptional && !isSystemHeader(name);
    const searched = includeFolders.filter(
      (one) => !toolkitFolders.some(({ folder }) => folder === one) && (mayGuess || !guessedFolders.includes(one)),
    );
    for (const folder of isQuoted ? [path.dirname(includer), ...searched] : searched)
      if (await holds(folder, name)) return path.resolve(folder, name);
    for (const { folder } of toolkitFolders) if (await holds(folder, name)) return undefined;
    const folder = mayGuess ? await given.findFolder?.(include, includer) : undefined;
    if (folder === undefined) return undefined;
    includeFolders.push(folder);
    guessedFolders.push(folder);
    return path.resolve(folder, name);
  };
  const read = async (name: string): Promise<Buffer> => given.contents?.get(name) ?? readContent(name);
  const visit = async (name: string, content: Buffer): Promise<Outline> => {
    const from = outlineOf(name, textOf(content));
    for (const include of from.includes) {
      const header = await resolve(include, name);
      if (header === undefined) foreignIncludes.add(include.name);
      else if (!seen.has(header) && seen.size < mostHeaders) {
        seen.add(header);
        // The compiler may never get to this include, and says so itself if it cannot read it.
        const inner = await read(header).catch(ignoreFailure);
        if (inner) await visit(header, inner);
      }
    }
    outlines.push(from);
    contents.set(name, content);
    return from;
  };
  const root = await visit(file, await read(file));
  return {
    ...{ file, root, outlines, contents, kernels: outlines.flatMap(({ kernels }) => kernels), toolkitFolders },
    options: { ...options, includeFolders, ...(guessedFolders.length > 0 && { guessedFolders }) },
    foreignIncludes: [...foreignIncludes],
    isOverlay: given.contents !== undefined,
  };
}

export function rootContent({ file, contents }: Unit): Buffer {
  return contents.get(file) ?? Buffer.alloc(0);
}

/** Whether some line of the unit, comments aside, has this in it. */
export function mentions({ outlines }: Unit, form: RegExp): boolean {
  return outlines.some(
    ({ source, tokens }) =>
      form.test(source.text) && tokens.some(({ kind, text }) => kind !== 'comment' && form.test(text)),
  );
}

/** The first unit, with the files and kernels of the others too. It is for finding places, not for building. */
export function joinUnits(first: Unit, others: readonly Unit[]): Unit {
  const all = [...others, first].flatMap(({ outlines }) => outlines);
  const outlines = [...new Map(all.map((one) => [one.source.file, one])).values()];
  const contents = new Map([...others, first].flatMap((one) => [...one.contents]));
  return { ...first, outlines, contents, kernels: outlines.flatMap(({ kernels }) => kernels) };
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

/** Its definition, or else its declaration. */
export function findHostFunction({ outlines }: Pick<Unit, 'outlines'>, name: string): KernelOutline | undefined {
  const base = baseName(name);
  const named = outlines.flatMap(({ hostFunctions }) => hostFunctions.filter((one) => namesKernel(base, one.name)));
  const exact = named.filter((one) => one.name === base);
  const nearest = exact.length > 0 ? exact : named;
  return nearest.find(({ body }) => body.length > 0) ?? nearest[0];
}

/** A kernel, or else a host function. */
export function findRoutine(unit: Unit, name: string): KernelOutline | undefined {
  return findKernel(unit, name) ?? findHostFunction(unit, name);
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

export function hasSource({ outlines }: Unit, file: string): boolean {
  return outlines.some(({ source }) => source.file === file);
}
