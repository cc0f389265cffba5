// What a build system's compile_commands.json says about a file.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure, fileProblemOf, messageOf } from '../failure';
import { decodeText, isFile, listFolder } from '../files';
import { splitWords } from '../shell-words';
import type { BuildOptions } from '../source/unit';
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
  const words = (given ?? splitWords(command)).flatMap((word) => {
    const [, name, value] = /^(--?[a-z][\w-]+|-X\w+)=(.*)$/s.exec(word) ?? [];
    return name === undefined || value === undefined || !takesValue.test(name) ? word : [name, value];
  });
  const expanded = words.map(async (word, at) => {
    const isOptions = /^(--options-file|-optf)$/.test(words[at - 1] ?? '');
    if (!isOptions && !word.startsWith('@')) return [word];
    const text = await readFile(path.resolve(directory, word.replace(/^@/, '')), 'utf8').catch(() => '');
    return ['', ...(await wordsOf({ directory, file: '', command: text }))];
  });
  return (await Promise.all(expanded)).flat();
}

const takesValue =
  /^(-[DUIox]|-isystem|-iquote|-include|-optf|-ccbin|-M[FT]|-X\w+|--(options-file|include-path|system-include|define-macro|pre-include|compiler-options|ptxas-options)|--?(std|maxrregcount|default-stream|ftz|fmad|prec-div|prec-sqrt|rdc|relocatable-device-code))$/;
/** Flags that change the code. Those for architectures, warnings, debugging and outputs are Glider's to choose. */
const keptAlone = /^(-O\d|-U.+|--?(use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr|restrict))$/;
const keptWithValue =
  /^(-Xptxas|--ptxas-options|--?(std|maxrregcount|default-stream|ftz|fmad|prec-div|prec-sqrt|rdc|relocatable-device-code))$/;

function optionsOf(words: string[], directory: string): BuildOptions {
  const options: BuildOptions = { includeFolders: [], defines: [], compilerFlags: [] };
  for (let at = 1; at < words.length; at++) {
    const word = words[at] ?? '';
    const [, name = word, joined] = /^(-[DI]|-isystem|-iquote)(.+)$/s.exec(word) ?? [];
    const value = joined ?? (takesValue.test(name) ? (words[++at] ?? '') : '');
    if (/^(-I|-isystem|-iquote|--include-path|--system-include)$/.test(name)) {
      const folder = path.resolve(directory, value);
      // The toolkit that builds the file brings its own headers, and may not be the one that CMake found.
      if (!/[\\/](cuda(-[\d.]+)?|CUDA[\\/]v[\d.]+)[\\/](targets[\\/][^\\/]+[\\/])?include\b/.test(folder))
        options.includeFolders.push(folder);
    } else if (/^(-D|--define-macro)$/.test(name)) options.defines.push(value);
    else if (/^(-include|--pre-include)$/.test(name))
      options.compilerFlags.push('-include', path.resolve(directory, value));
    else if (name === '-U') options.compilerFlags.push(`-U${value}`);
    else if (keptAlone.test(name)) options.compilerFlags.push(name);
    else if (keptWithValue.test(name)) options.compilerFlags.push(`${name}=${value.replace(/^gnu\+\+/, 'c++')}`);
    else if (/(^|[ ,])-fopenmp\b/.test(value || name)) options.compilerFlags.push('-Xcompiler=-fopenmp');
  }
  return options;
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

/** From the given database, or else the nearest one that lists the file. One that cannot be read is thrown. */
export async function findCompileCommand(
  file: string,
  workspace: string,
  given?: string,
): Promise<CompileCommand | undefined> {
  const fileOf = (command: Command): string => path.resolve(command.directory, command.file);
  const targetOf = ({ directory, output, command, arguments: words }: Command): string | undefined => {
    const target = /\S*CMakeFiles[\\/][^\\/]+\.dir\b/.exec(output ?? command ?? words?.join(' ') ?? '')?.[0];
    return target && path.resolve(directory, target);
  };
  const named = given?.endsWith('.json') === false ? path.join(given, databaseName) : given;
  for (const database of named === undefined ? await databasesFor(file, workspace) : [named]) {
    const commands = await readDatabase(database);
    const own = commands.find((command) => fileOf(command) === file);
    if (!own) continue;
    const target = targetOf(own);
    const siblings = commands.filter((other) => other !== own && target !== undefined && targetOf(other) === target);
    return { database, options: optionsOf(await wordsOf(own), own.directory), siblings: siblings.map(fileOf) };
  }
  return undefined;
}
