// The start of every operation on a file: read it, build it with its table, and load it.
import type { Diagnostic } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { listWords } from '../base/format';
import type { Backend } from '../device/backend';
import { bufferTools, loadModule, reportBuild, type Module } from '../device/module';
import type { Run } from '../device/run';
import { includerOf } from '../project/includers';
import { openUnit } from '../project/project';
import type { KernelReport } from '../report/report';
import { parseDirectives, type Directives, type GroupKeyword } from '../source/directives';
import { badDirective } from '../source/expression';
import { isHeavyHeader } from '../source/foreign-headers';
import type { LaunchDirective, Let } from '../source/launch-directive';
import { overridden, overridesOf } from '../source/overrides';
import { baseName, filesOf, findRoutine, namesKernel, type Unit } from '../source/unit';
import { errorsOf, isError } from '../toolchain/builder';
import type { TableRow } from '../toolchain/table';
import { buildPart, buildWhole, confirm, type Part, type PartBuild } from './build-slice';
import { whyUncallable } from './callees';
import { launchRows, referenceOf } from './rows';

/** What a layer above adds to the language of directives, and so to a build. */
export interface Dialect extends GroupKeyword {
  /** What it needs to ask the compiler. */
  rows(unit: Unit, directives: Directives): TableRow[];
}

export interface Prepared {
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

/** The module of kernels and, if the directives call host functions, the library. `only` is the one subject that is wanted. */
export function partsOf(
  unit: Unit,
  directives: Directives,
  dialects: readonly Dialect[],
  only?: string,
): { kernels: Part; library?: Part } {
  const withReference = (launch: LaunchDirective): LaunchDirective[] => [
    launch,
    ...[referenceOf(launch, directives.launches, unit) ?? []].flat(),
  ];
  const all = directives.launches.flatMap(withReference);
  const calls = directives.launches
    .filter(
      ({ kernel }) => only === undefined || namesKernel(baseName(only), findRoutine(unit, kernel)?.name ?? kernel),
    )
    .flatMap(withReference)
    .filter((launch) => !launch.configuration && whyUncallable(launch, unit) === undefined);
  const rows = [
    ...all.flatMap((launch) => launchRows(launch, unit).filter(({ kind }) => launch.configuration ?? kind === 'value')),
    ...dialects.flatMap((dialect) => dialect.rows(unit, directives)),
  ];
  const hostRows = calls.flatMap((launch) => launchRows(launch, unit));
  return {
    kernels: { side: 'device', unit, rows, isBroad: true },
    library: calls.length > 0 ? { side: 'host', unit, rows: hostRows, isBroad: false } : undefined,
  };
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

export interface PrepareOptions {
  /** Without it, a sound file that this device cannot run earns only a warning. */
  mustRun: boolean;
  lets?: readonly Let[];
  backend?: Backend;
  /** The one kernel or host function that the report is to show. */
  only?: string;
  /** When the whole file is built beside its slices. By default, unless a header that they left out takes seconds. */
  buildsWhole?: 'never' | 'always';
}

interface Builds {
  parts: ReturnType<typeof partsOf>;
  kernels: PartBuild;
  library?: PartBuild;
}

function firstFailure({ diagnostics }: Pick<PartBuild, 'diagnostics'>, isMachines: boolean): Failure {
  const {
    code = 'compile',
    message = 'It does not build.',
    file,
    line,
    column,
    endColumn,
  } = diagnostics.find(isError) ?? {};
  return new Failure(isMachines ? 'machine' : 'code', code, message, { file, line, column, endColumn });
}

async function buildParts(run: Run, { builder }: Backend, parts: Builds['parts']): Promise<Builds> {
  const building = [
    buildPart(run, builder, parts.kernels),
    parts.library && buildPart(run, builder, parts.library),
  ] as const;
  await Promise.allSettled(building.filter((one) => one !== undefined));
  const [kernels, library] = await Promise.all(building);
  return { parts, kernels, library };
}

/** A header may lack what its includer declares before it, or name a function that is there. */
async function buildOwnOrIncluder(
  run: Run,
  backend: Backend,
  unit: Unit,
  partsIn: (within: Unit) => Builds['parts'],
  launches: readonly LaunchDirective[],
): Promise<Builds> {
  const own = await buildParts(run, backend, partsIn(unit));
  const errorsIn = ({ kernels, library }: Builds): Diagnostic[] => [kernels, library ?? []].flat().flatMap(errorsOf);
  const names = launches.flatMap(({ kernel, options: { reference } }) =>
    reference && reference.kind !== 'npy' ? [kernel, reference.kernel] : kernel,
  );
  const lacks = errorsIn(own).length > 0 || names.some((name) => !findRoutine(unit, name));
  const includer = lacks ? await includerOf(run, unit) : undefined;
  if (!includer) return own;
  const { kernels, library } = partsIn(includer);
  const rows = unit.kernels.flatMap(({ name, templateParameters }): TableRow[] =>
    templateParameters ? [] : [{ kind: 'kernel', text: name }],
  );
  const through = await buildParts(run, backend, {
    kernels: { ...kernels, rows: [...rows, ...kernels.rows], isBroad: false },
    library,
  });
  const isBetter = errorsIn(through).every(({ file = '' }) => unit.contents.has(file));
  return isBetter ? through : own;
}

/** An old program often fails only on a host call that CUDA has renamed, and its kernels do not need that. */
function excusingOldNames(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.replacement?.startsWith('cuda') ? { ...diagnostic, severity: 'warning' } : diagnostic;
}

/** Nothing, if the kernels do not build or a directive has a mistake; the report then says why. */
export async function prepare(
  run: Run,
  source: Unit,
  dialects: readonly Dialect[],
  options: PrepareOptions,
): Promise<Prepared | undefined> {
  const { mustRun, only, buildsWhole } = options;
  const own = await withMacros(run, source, options.lets);
  const directives = parseDirectives(own.outlines, dialects);
  for (const mistake of directives.mistakes) run.fail(mistake);
  const backend = options.backend ?? (await run.backend());
  const tools = bufferTools(run, backend);
  tools.catch(() => undefined);
  const partsIn = (within: Unit): Builds['parts'] => partsOf(within, directives, dialects, only);
  const wantsWhole = buildsWhole === undefined ? !own.foreignIncludes.some(isHeavyHeader) : buildsWhole === 'always';
  const needless = new AbortController();
  const building = wantsWhole ? buildWhole(run.aside({}, needless.signal), backend, partsIn(own).kernels) : undefined;
  building?.catch(() => undefined);
  const { parts, kernels, library } = await buildOwnOrIncluder(run, backend, own, partsIn, directives.launches);
  const { unit } = parts.kernels;

  const slices = [kernels, library ?? []].flat().filter(({ slice, product }) => slice && product !== undefined);
  if (!slices.includes(kernels) || unit !== own) needless.abort();
  const whole = needless.signal.aborted ? undefined : await building;
  const confirmation = whole && (await confirm(run, backend, unit, whole, slices));
  if (confirmation?.differs) return prepare(run, source, dialects, { ...options, buildsWhole: 'never' });

  const excuse = (diagnostic: Diagnostic): Diagnostic =>
    !mustRun && diagnostic.code === 'unsupported' && kernels.kernels.length > 0
      ? { ...diagnostic, severity: 'warning' }
      : diagnostic;
  const slice = kernels.slice && { leftOut: kernels.slice.leftOut, isConfirmed: confirmation?.isConfirmed ?? false };
  run.emit({
    type: 'parts',
    parts: { build: { compiler: kernels.compiler, ...source.options, ...(slice && { slice }) } },
  });
  if (unit !== own) reportSources(run, unit);
  // Only host code makes the instances of templates that no directive names.
  const instances = [...(whole?.kernels ?? []), ...(library?.kernels ?? [])];
  const compiled = [...kernels.kernels, ...instances.filter(({ file }) => unit.contents.has(file ?? ''))];
  const shown = compiled.filter(({ name }) => only === undefined || namesKernel(baseName(only), name));
  const diagnostics = [kernels, library ?? []].flat().flatMap((build) => build.diagnostics.map(excuse));
  reportBuild(run, { diagnostics, kernels: shown }, backend);
  const hasSaidMissing = diagnostics.some(({ code }) => code === 'missing-header');
  for (const diagnostic of confirmation?.diagnostics ?? [])
    if (diagnostic.code !== 'missing-header' || !hasSaidMissing)
      run.diagnose(buildsWhole === 'always' ? diagnostic : excusingOldNames(diagnostic));
  if (directives.mistakes.length > 0) return undefined;

  const module = await loadModule(run, backend, unit, kernels, await tools);
  if (!module) return undefined;
  const isMachines = library?.diagnostics.find(isError)?.code.match(/^(toolchain|unsupported|untranslatable)$/) != null;
  return {
    ...{ dialects, source, module, directives, kernels: run.report.kernels ?? [] },
    library:
      library && ((await loadModule(run, backend, unit, library, await tools)) ?? firstFailure(library, isMachines)),
  };
}

/** Prepares without a word in the report, and throws the first error. */
export async function prepareAside(
  run: Run,
  source: Unit,
  dialects: readonly Dialect[] = [],
  options: Pick<PrepareOptions, 'lets' | 'only'> = {},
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
  const { source, directives, dialects } = prepared;
  const keyOf = (visible?: readonly Let[]): string => {
    const { edits, defines } = overridesOf(source, letsForMacros(directives, visible));
    return JSON.stringify([edits.map((edit) => JSON.stringify(edit)).sort(), defines.sort()]);
  };
  const redefines = new Set(lets.map(({ name }) => name)).size < lets.length;
  return !redefines || keyOf(lets) === keyOf() ? prepared : prepareAside(run, source, dialects, { lets });
}

export function noSuchKernel(name: string, unit: Unit): Failure {
  const known = unit.kernels.map((kernel) => kernel.name);
  return new Failure(
    'input',
    'bad-argument',
    `${unit.file} has no kernel named ${name}.${known.length > 0 ? ` It has ${listWords(known, 'and')}.` : ''}`,
  );
}
