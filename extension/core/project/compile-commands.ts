// What a build system's compile_commands.json says about a file.
import { readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure, fileProblemOf, messageOf } from '../base/failure';
import { decodeText, isFile, isFolder, isInside, listFolder } from '../base/files';
import { splitWords } from '../base/shell-words';
import { toolkitFoldersAmong } from '../source/toolkit-folders';
import type { BuildOptions } from '../source/unit';
import { specificArchitectureFlags } from '../toolchain/architectures';
import { findNinjaCommand } from './ninja';
import { foldersUp } from './workspace';

const databaseName = 'compile_commands.json';
const databaseSchema = z.array(
  z.object({
    directory: z.string(),
    file: z.string(),
    command: z.string().optional(),
    arguments: z.array(z.string()).optional(),
    output: z.string().optional(),
  }),
);
type Command = z.infer<typeof databaseSchema>[number];

export interface CompileCommand {
  database: string;
  options: BuildOptions;
  /** The other sources of the same CMake target. */
  siblings: string[];
}

let last: { stamp: string; commands: Command[] } | undefined;

async function readDatabase(database: string): Promise<Command[]> {
  try {
    const { size, mtimeMs } = await stat(database);
    const stamp = [database, size, mtimeMs].join();
    if (last?.stamp !== stamp)
      last = { stamp, commands: databaseSchema.parse(JSON.parse(decodeText(await readFile(database)))) };
    return last.commands;
  } catch (error) {
    const problem =
      error instanceof z.ZodError
        ? 'it is not a list of compile commands'
        : error instanceof SyntaxError
          ? `it is not JSON (${messageOf(error)})`
          : fileProblemOf(error);
    throw new Failure('input', 'bad-file', `Cannot use ${database}: ${problem}.`);
  }
}

/** CMake gives nvcc its include folders in a file of options. */
async function wordsOf({ directory, command = '', arguments: given }: Command): Promise<string[]> {
  const words = (given ?? splitWords(command, process.platform === 'win32' ? 'windows' : 'posix')).flatMap((word) => {
    const [, name, value] = /^(--?[a-z][\w-]+|-X\w+)=(.*)$/s.exec(word) ?? [];
    return name === undefined || value === undefined || !takesValue.test(name) ? word : [name, value];
  });
  const expanded = words.map(async (word, at) => {
    const isOptions = /^(--options-file|-optf)$/.test(words[at - 1] ?? '');
    if (!isOptions && !word.startsWith('@')) return [word];
    const text = await readFile(path.resolve(directory, word.replace(/^@/, ''))).then(decodeText, () => '');
    return ['', ...(await wordsOf({ directory, file: '', command: text }))];
  });
  return (await Promise.all(expanded)).flat();
}

const takesValue =
  /^(-[DUIox]|-isystem|-iquote|-include|-optf|-ccbin|-M[FT]|-X\w+|--(options-file|include-path|system-include|define-macro|pre-include|compiler-options|ptxas-options)|--?(std|maxrregcount|default-stream|ftz|fmad|prec-div|prec-sqrt|rdc|relocatable-device-code))$/;
/** Flags that change the code. Those for warnings, debugging and outputs are Glider's to choose. */
const keptAlone = /^(-O\d|-U.+|--?(use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr|restrict))$/;
const keptWithValue =
  /^(-Xptxas|--ptxas-options|--?(std|maxrregcount|default-stream|ftz|fmad|prec-div|prec-sqrt|rdc|relocatable-device-code))$/;

async function optionsOf(words: string[], resolve: (name: string) => string): Promise<BuildOptions> {
  const options: BuildOptions = { includeFolders: [], defines: [], compilerFlags: [] };
  for (let at = 1; at < words.length; at++) {
    const word = words[at] ?? '';
    const [, name = word, joined] = /^(-[DI]|-isystem|-iquote)(.+)$/s.exec(word) ?? [];
    const value = joined ?? (takesValue.test(name) ? (words[++at] ?? '') : '');
    if (/^(-I|-isystem|-iquote|--include-path|--system-include)$/.test(name))
      options.includeFolders.push(resolve(value));
    else if (/^(-D|--define-macro)$/.test(name)) options.defines.push(value);
    else if (/^(-include|--pre-include)$/.test(name)) options.compilerFlags.push('-include', resolve(value));
    else if (name === '-U') options.compilerFlags.push(`-U${value}`);
    else if (keptAlone.test(name)) options.compilerFlags.push(name);
    else if (keptWithValue.test(name)) options.compilerFlags.push(`${name}=${value.replace(/^gnu\+\+/, 'c++')}`);
    else if (/(^|[ ,])-fopenmp\b/.test(value || name)) options.compilerFlags.push('-Xcompiler=-fopenmp');
  }
  // The toolkit that builds the file brings its own headers, and may not be the one that CMake found.
  const dropped = (await toolkitFoldersAmong(options.includeFolders)).filter(({ isShared }) => !isShared);
  return {
    includeFolders: options.includeFolders.filter((one) => !dropped.some(({ folder }) => folder === one)),
    defines: options.defines,
    // Other architectures only say which GPUs the project was last built for.
    compilerFlags: [...options.compilerFlags, ...specificArchitectureFlags(words)],
  };
}

async function databasesFor(file: string, workspace: string): Promise<string[]> {
  const databases: string[] = [];
  for (const folder of foldersUp(path.dirname(file), workspace)) {
    const builds = (await listFolder(folder)).filter((one) => /^(cmake-)?build|^out$/.test(path.basename(one)));
    for (const place of [folder, ...builds, ...(await Promise.all(builds.map(listFolder))).flat()])
      if (await isFile(path.join(place, databaseName))) databases.push(path.join(place, databaseName));
  }
  return databases;
}

/** Windows ignores case, and a build system may have come by another link. */
async function areOnePlace(a: string, b: string): Promise<boolean> {
  const real = (name: string): Promise<string> => realpath(name).catch(() => name);
  return path.relative(await real(a), await real(b)) === '';
}

function fileOf({ directory, file }: Command): string {
  return path.resolve(directory, file);
}

async function commandFor(file: string, commands: Command[]): Promise<Command | undefined> {
  const name = path.basename(file).toLowerCase();
  for (const command of commands)
    if (command.file.toLowerCase().endsWith(name) && (await areOnePlace(fileOf(command), file))) return command;
  return undefined;
}

/** Spells the paths of a database as the editor spells `file`, which the database calls `listed`. */
async function respelling(listed: string, file: string): Promise<(name: string) => string> {
  const [theirs, ours] = [path.dirname(listed), path.dirname(file)];
  const isAlike =
    listed !== file && theirs !== listed && path.relative(path.basename(listed), path.basename(file)) === '';
  if (isAlike && (await areOnePlace(theirs, ours))) return respelling(theirs, ours);
  return (name) => (isInside(listed, name) ? path.join(file, path.relative(listed, name)) : name);
}

/** From the given database, or else the nearest one that lists the file, or else PyTorch's build of it. One that cannot be read is thrown. */
export async function findCompileCommand(
  file: string,
  workspace: string,
  given?: string,
): Promise<CompileCommand | undefined> {
  const targetOf = ({ directory, output, command, arguments: words }: Command): string | undefined => {
    const target = /\S*CMakeFiles[\\/][^\\/]+\.dir\b/.exec(output ?? command ?? words?.join(' ') ?? '')?.[0];
    return target && path.resolve(directory, target);
  };
  const named = given !== undefined && (await isFolder(given)) ? path.join(given, databaseName) : given;
  for (const database of named === undefined ? await databasesFor(file, workspace) : [named]) {
    const commands = await readDatabase(database);
    const own = await commandFor(file, commands);
    if (!own) continue;
    const target = targetOf(own);
    const siblings = commands.filter((other) => other !== own && target !== undefined && targetOf(other) === target);
    const respell = await respelling(fileOf(own), file);
    return {
      database,
      options: await optionsOf(await wordsOf(own), (name) => respell(path.resolve(own.directory, name))),
      siblings: siblings.map((one) => respell(fileOf(one))),
    };
  }
  const ninja = named === undefined ? await findNinjaCommand(file, workspace) : undefined;
  if (!ninja) return undefined;
  const directory = path.dirname(ninja.database);
  const options = await optionsOf(await wordsOf({ ...ninja, directory, file }), (name) =>
    path.resolve(directory, name),
  );
  // Glider finds PyTorch's and Python's headers itself, for the few builds that need them.
  const includeFolders = options.includeFolders.filter(
    (one) => !/[\\/](torch[\\/]include|include[\\/]python)/.test(one),
  );
  return { database: ninja.database, options: { ...options, includeFolders }, siblings: [] };
}
