// The start of every operation on a file: read it, build it with its table, and load it.
import { Failure } from '../failure';
import type { Bench } from '../life/binding';
import { benchFor } from '../life/judge';
import type { Diagnostic } from '../report';
import type { Backend } from '../run/backend';
import { buildWithTable, loadModule, reportBuild, type Module } from '../run/module';
import { launchRows, valueRows } from '../run/planner';
import type { Run } from '../run/run';
import { parseDirectives, type Directives } from '../source/directives';
import { readUnit, type Unit } from '../source/unit';
import type { TableRow } from '../toolchain/table';

export interface Prepared {
  module: Module;
  directives: Directives;
}

export async function readSource(run: Run, file: string): Promise<Unit> {
  const unit = await readUnit(file, run.settings.includeFolders);
  run.emit({ type: 'sources', sources: unit.outlines.map(({ source }) => source.file) });
  return unit;
}

function rowsFor(unit: Unit, { launches, lives }: Directives): TableRow[] {
  return [
    ...unit.kernels
      .filter(({ templateParameters }) => !templateParameters)
      .map(({ name }): TableRow => ({ kind: 'kernel', text: name })),
    ...[...launches, ...lives.flatMap((life) => life.launches)].flatMap((launch) => launchRows(launch, unit)),
    ...lives.flatMap(({ options, lets }) =>
      valueRows(
        Object.values(options).filter((option) => typeof option === 'object' && 'text' in option),
        lets,
      ),
    ),
  ];
}

/**
 * Nothing, if the file does not build or a directive has a mistake; the report then says why.
 * Unless the caller `mustRun` it, a sound file that this device cannot run earns only a warning.
 */
export async function prepare(run: Run, unit: Unit, { mustRun }: { mustRun: boolean }): Promise<Prepared | undefined> {
  const directives = parseDirectives(unit.outlines);
  for (const mistake of directives.mistakes) run.fail(mistake);
  const backend = await run.backend();
  const build = await buildWithTable(
    backend.builder,
    { unit, settings: run.settings, signal: run.signal },
    rowsFor(unit, directives),
  );
  const excuse = (diagnostic: Diagnostic): Diagnostic =>
    !mustRun && diagnostic.code === 'unsupported' && build.kernels.length > 0
      ? { ...diagnostic, severity: 'warning' }
      : diagnostic;
  reportBuild(run, { ...build, diagnostics: build.diagnostics.map(excuse) });
  const module = directives.mistakes.length === 0 ? await loadModule(run, backend, unit, build) : undefined;
  return module && { module, directives };
}

/** The same file on the emulator, built when first asked for. Nothing, if the emulator cannot run it. */
export function emulatorTwin(run: Run, { module: { unit }, directives }: Prepared): () => Promise<Bench | undefined> {
  let twin: Promise<Bench | undefined> | undefined;
  const make = async (backend: Backend): Promise<Bench | undefined> => {
    const build = await buildWithTable(
      backend.plainBuilder,
      { unit, settings: run.settings, signal: run.signal },
      rowsFor(unit, directives),
    );
    const module = await loadModule(run, backend, unit, build);
    return module && benchFor(run, module);
  };
  return () =>
    (twin ??= run.session
      .backend({ ...run.settings, device: { kind: 'cpu' } })
      .then(make)
      .catch((error: unknown) => {
        if (error instanceof Failure) return undefined;
        throw error;
      }));
}
