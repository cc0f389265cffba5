// The start of every operation on a file: read it, build it with its table, and load it.
import type { Diagnostic } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { listWords } from '../base/format';
import type { Backend } from '../device/backend';
import { bufferTools, loadModule, reportBuild, type Module } from '../device/module';
import { blameFor, type Run } from '../device/run';
import { openUnit } from '../project/project';
import type { KernelReport } from '../report/report';
import { parseDirectives, type Directives } from '../source/directives';
import { badDirective } from '../source/expression';
import type { LaunchDirective, Let } from '../source/launch-directive';
import { overridden, overridesOf } from '../source/overrides';
import { baseName, filesOf, namesKernel, type Unit } from '../source/unit';
import { isError } from '../toolchain/builder';
import { buildUnitParts, type BuildOptions, type Dialect } from './build-parts';
import { whyUncallable } from './callees';

export interface Prepared extends Pick<BuildOptions, 'moreRows'> {
  dialects: readonly Dialect[];
  /** As it was written. The module's unit has the macro values that the directives give. */
  source: Unit;
  module: Module;
  /** Has the host functions that directives call, or says why it does not build. */
  library?: Module | Failure;
  directives: Directives;
  /** The compiler's list, with resources. */
  kernels: KernelReport[];
}

export function reportSources(run: Run, unit: Unit): void {
  run.emit({ type: 'parts', parts: { sources: filesOf(unit) } });
}

export async function readSource(run: Run, file: string): Promise<Unit> {
  const unit = await openUnit(run, file);
  reportSources(run, unit);
  return unit;
}

/** A macro has one value in a build: that of the `let` which `visible` ends with, or else of the file's first. */
function letsForMacros({ lets }: Directives, visible: readonly Let[] = []): Let[] {
  const firsts = lets.filter((one) => lets.find(({ name }) => name === one.name) === one);
  return [...visible, ...firsts.filter((one) => !visible.some(({ name }) => name === one.name))];
}

/** The unit with the macro values that its directives give. */
export async function withMacros(run: Run, source: Unit, visible?: readonly Let[]): Promise<Unit> {
  const overrides = overridesOf(source, letsForMacros(parseDirectives(source.outlines), visible));
  for (const { name, replacement, ...place } of overrides.edits) {
    const message = `Glider builds the kernels with ${name} as ${replacement}, because a "let" in a directive says so.`;
    run.diagnose({ severity: 'info', code: 'overridden', message, ...place });
  }
  return overridden(source, overrides);
}

export interface PrepareOptions extends Pick<BuildOptions, 'only' | 'buildsWhole' | 'moreRows'> {
  /** Without it, a sound file that this device cannot run earns only a warning. */
  mustRun: boolean;
  /** Builds the file as its program would, with its own macros and no subjects but those of `moreRows`. */
  ignoresDirectives?: boolean;
  lets?: readonly Let[];
  backend?: Backend;
}

function firstFailure({ diagnostics }: { diagnostics: Diagnostic[] }, isMachines = false): Failure {
  const {
    code = 'compile',
    message = 'It does not build.',
    file,
    line,
    column,
    endColumn,
  } = diagnostics.find(isError) ?? {};
  return new Failure(isMachines ? 'machine' : blameFor({ code }), code, message, { file, line, column, endColumn });
}

/** Nothing, if the kernels do not build or a directive has a mistake; the report then says why. */
export async function prepare(
  run: Run,
  source: Unit,
  dialects: readonly Dialect[],
  options: PrepareOptions,
): Promise<Prepared | undefined> {
  const { mustRun, only, moreRows, ignoresDirectives } = options;
  const own = ignoresDirectives ? source : await withMacros(run, source, options.lets);
  const directives = parseDirectives(ignoresDirectives ? [] : own.outlines, dialects);
  for (const mistake of directives.mistakes) run.fail(mistake);
  const backend = options.backend ?? (await run.backend());
  const tools = bufferTools(run, backend);
  tools.catch(() => undefined);
  const { unit, kernels, library, confirmation } = await buildUnitParts(run, backend, own, {
    directives,
    dialects,
    ...options,
  });
  const excuse = (diagnostic: Diagnostic): Diagnostic =>
    !mustRun && diagnostic.code === 'unsupported' && kernels.kernels.length > 0
      ? { ...diagnostic, severity: 'warning' }
      : diagnostic;
  const slice = kernels.slice && { leftOut: kernels.slice.leftOut, isConfirmed: confirmation?.verdict === 'same' };
  run.emit({
    type: 'parts',
    parts: { build: { compiler: kernels.compiler, ...source.options, ...(slice && { slice }) } },
  });
  // Only host code makes the instances of templates that no directive names.
  const instances = [...(confirmation?.kernels ?? []), ...(library?.kernels ?? [])];
  const compiled = [...kernels.kernels, ...instances.filter(({ file }) => unit.contents.has(file ?? ''))];
  const shown = compiled.filter(({ name }) => only === undefined || namesKernel(baseName(only), name));
  const diagnostics = [kernels, library ?? []].flat().flatMap((build) => build.diagnostics.map(excuse));
  reportBuild(run, { diagnostics, kernels: shown }, backend);
  const hasSaidMissing = diagnostics.some(({ code }) => code === 'missing-header');
  for (const diagnostic of confirmation?.diagnostics ?? [])
    if (diagnostic.code !== 'missing-header' || !hasSaidMissing) run.diagnose(diagnostic);
  if (directives.mistakes.length > 0) return undefined;

  const module = await loadModule(run, backend, unit, kernels, await tools);
  if (!module) return undefined;
  return {
    ...{ dialects, moreRows, source, module, directives, kernels: run.report.kernels ?? [] },
    library: library && ((await loadModule(run, backend, unit, library, await tools)) ?? firstFailure(library)),
  };
}

/** Prepares without a word in the report, and throws the first error. */
export async function prepareAside(
  run: Run,
  source: Unit,
  dialects: readonly Dialect[] = [],
  options: Pick<PrepareOptions, 'lets' | 'only' | 'moreRows' | 'ignoresDirectives'> = {},
): Promise<Prepared> {
  const aside = run.aside();
  const prepared = await prepare(aside, source, dialects, { mustRun: true, buildsWhole: 'never', ...options });
  if (prepared) return prepared;
  throw firstFailure(aside.report, aside.report.exitStatus === 3);
}

/** The one that has what the directive launches or calls. */
export function moduleFor(launch: LaunchDirective, { module, library }: Prepared): Module {
  if (launch.configuration) return module;
  const problem = whyUncallable(launch, module.unit);
  if (problem !== undefined || !library)
    throw badDirective(problem ?? `${launch.kernel} was not built.`, launch.kernelPlace);
  if (library instanceof Failure) throw library;
  return library;
}

/** The build for one launch, which is another if a later `let` gives a macro a new value. */
export async function preparedFor(
  run: Run,
  prepared: Prepared,
  { lets }: Pick<LaunchDirective, 'lets'>,
): Promise<Prepared> {
  const { source, directives, dialects, moreRows } = prepared;
  const keyOf = (visible?: readonly Let[]): string => {
    const { edits, defines } = overridesOf(source, letsForMacros(directives, visible));
    return JSON.stringify([edits.map((edit) => JSON.stringify(edit)).sort(), defines.sort()]);
  };
  const redefines = new Set(lets.map(({ name }) => name)).size < lets.length;
  return !redefines || keyOf(lets) === keyOf() ? prepared : prepareAside(run, source, dialects, { lets, moreRows });
}

export function noSuchKernel(name: string, unit: Unit): Failure {
  const known = unit.kernels.map((kernel) => kernel.name);
  return new Failure(
    'input',
    'bad-argument',
    `${unit.file} has no kernel named ${name}.${known.length > 0 ? ` It has ${listWords(known, 'and')}.` : ''}`,
  );
}
