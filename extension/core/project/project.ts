// All that goes into building a file: from the settings, its directives, compile_commands.json and its surroundings.
import path from 'node:path';
import type { Diagnostic } from '../base/diagnostic';
import { Failure, ignoreFailure } from '../base/failure';
import { isFile } from '../base/files';
import type { Settings } from '../base/settings';
import { readContent, textOf } from '../source/content';
import { parseDirectives } from '../source/directives';
import { isPytorchHeader } from '../source/foreign-headers';
import { mostHeaders, outlineOf, readUnit, type BuildOptions, type Unit } from '../source/unit';
import type { BuildRequest } from '../toolchain/builder';
import { missingHeaderOf } from '../toolchain/messages';
import { joinValues } from '../toolchain/nvcc-flags';
import { guessCompanions } from './companions';
import { findCompileCommand, type CompileCommand } from './compile-commands';
import { contentsAt } from './revision';
import { mostEntries, workspaceOf, type HeaderFinder } from './workspace';

/** What opening a file needs of a run. */
export interface ProjectContext {
  settings: Settings;
  signal: AbortSignal;
  headers: HeaderFinder;
  diagnose(diagnostic: Diagnostic): void;
}

async function compileCommandFor(run: ProjectContext, file: string): Promise<CompileCommand | undefined> {
  const { workspaceFolder, compileCommandsPath } = run.settings;
  try {
    return await findCompileCommand(file, await workspaceOf(file, workspaceFolder), compileCommandsPath);
  } catch (error) {
    if (!(error instanceof Failure) || compileCommandsPath !== undefined) throw error;
    run.diagnose({ ...error.diagnostic, severity: 'warning' });
    return undefined;
  }
}

/** "-I", "folder" becomes one word. */
function joinFolders(flags: string[]): string[] {
  return joinValues(flags, /^-[IL]$/);
}

/** Later ones win. Flags that name folders and macros join those lists, where Glider can see them. */
function combine(...all: BuildOptions[]): BuildOptions {
  const flags = all.flatMap(({ compilerFlags }) => joinFolders(compilerFlags));
  const nameOf = (define: string): string => define.replace(/=.*/s, '');
  const defines = all.flatMap((one) => one.defines);
  return {
    includeFolders: [
      ...new Set([
        ...all.toReversed().flatMap(({ includeFolders }) => includeFolders),
        ...flags.flatMap((flag) => /^-I(.+)$/.exec(flag)?.[1] ?? []),
      ]),
    ],
    ...(all[0]?.guessedFolders && { guessedFolders: all[0].guessedFolders }),
    defines: [...new Map(defines.map((define) => [nameOf(define), define])).values()],
    compilerFlags: flags.filter((flag) => !/^-I./.test(flag)),
  };
}

/** `inherited` are the options of the file with `main`, for a companion that has no compile command. */
export async function openUnit(run: ProjectContext, file: string, inherited?: BuildOptions): Promise<Unit> {
  const { commit } = run.settings;
  if (commit === undefined) return openVersion(run, file, inherited);
  // The folders that a version searches depend on its own text.
  const open = async (includeFolders: string[]): Promise<Unit> => {
    const contents = await contentsAt(commit, file, includeFolders);
    if (!contents) throw new Failure('input', 'bad-file', `${file} is not in that commit.`, { file });
    return openVersion(run, file, inherited, contents);
  };
  const first = await open([]);
  return first.options.includeFolders.length > 0 ? open(first.options.includeFolders) : first;
}

async function openVersion(
  run: ProjectContext,
  file: string,
  inherited?: BuildOptions,
  contents?: Map<string, Buffer>,
): Promise<Unit> {
  const { settings, headers } = run;
  const text = textOf(contents?.get(file) ?? (await readContent(file)));
  const written = joinFolders(parseDirectives([outlineOf(file, text)]).flags).map((flag) =>
    flag.replace(/^(-[IL])(.+)$/, (_, name: string, folder: string) => name + path.resolve(file, '..', folder)),
  );
  const command = await compileCommandFor(run, file);
  const base = command ? [command.options, settings] : [inherited ?? settings];
  const workspace = await workspaceOf(file, settings.workspaceFolder);
  return readUnit(file, combine(...base, { includeFolders: [], defines: [], compilerFlags: written }), {
    contents,
    findFolder: (include, includer) => headers.findFolder(workspace, include, includer),
  });
}

/** The files that the user or the build system names. Nothing, if neither does. */
async function namedCompanions(run: ProjectContext, unit: Unit): Promise<string[] | undefined> {
  const { sources } = parseDirectives([unit.root]);
  const files = [];
  for (const { name, place } of sources) {
    const file = path.resolve(unit.file, '..', name);
    if (!(await isFile(file))) throw new Failure('code', 'bad-directive', `There is no file ${file}.`, place);
    files.push(file);
  }
  files.push(...run.settings.sources);
  return files.length > 0 ? [...new Set(files)].filter((file) => file !== unit.file) : undefined;
}

export async function companionsOf(run: ProjectContext, unit: Unit): Promise<Unit[]> {
  const open = (file: string): Promise<Unit> => openUnit(run, file, unit.options);
  const named = await namedCompanions(run, unit);
  if (named) return Promise.all(named.map(open));
  // A build system lists sources that it has yet to generate, too.
  const tryToOpen = (file: string): Promise<Unit | undefined> => open(file).catch(ignoreFailure);
  const siblings = (await compileCommandFor(run, unit.file))?.siblings ?? [];
  const units =
    siblings.length > 0 ? await Promise.all(siblings.map(tryToOpen)) : await guessCompanions(unit, tryToOpen);
  return units.flatMap((one) => (one && !one.root.main ? { ...one, isGuess: true } : []));
}

/** Says where Glider looked, if the build then lacked a header. */
async function withSearchLimits(run: ProjectContext, unit: Unit, diagnostic: Diagnostic): Promise<Diagnostic> {
  const header = missingHeaderOf(diagnostic);
  if (header === undefined) return diagnostic;
  if (isPytorchHeader(header))
    return {
      ...diagnostic,
      message: `${diagnostic.message}\nGlider found no Python with PyTorch. Name one in glider.pythonPath, or with --python.`,
    };
  const workspace = await workspaceOf(unit.file, run.settings.workspaceFolder);
  const isQuoted = unit.outlines.some(({ includes }) => includes.some((one) => one.name === header && one.isQuoted));
  const search = (await run.headers.wasCut(workspace))
    ? `searched only the first ${mostEntries.toLocaleString('en')} entries of ${workspace}`
    : unit.outlines.length >= mostHeaders
      ? `looked for the includes of only the first ${mostHeaders} files`
      : isQuoted && `did not find it in ${workspace}`;
  if (!search) return diagnostic;
  const advice = `Glider ${search}. Name the header's folder in glider.includePaths, or with -I.`;
  return { ...diagnostic, message: `${diagnostic.message}\n${advice}` };
}

export function requestFor(run: ProjectContext, unit: Unit): BuildRequest {
  let found: Promise<Unit[]> | undefined;
  return {
    unit,
    signal: run.signal,
    companions: () => (found ??= companionsOf(run, unit)),
    explain: (diagnostic) => withSearchLimits(run, unit, diagnostic),
  };
}
