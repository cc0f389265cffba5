// Builds and runs a whole program as it is.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { Failure } from '../base/failure';
import { plural } from '../base/format';
import { defaultTimeoutSeconds } from '../base/settings';
import type { Backend } from '../device/backend';
import { userPlacesOf } from '../device/faults';
import { reportBuild } from '../device/module';
import type { Run } from '../device/run';
import type { ProgramConsole } from '../device/runner';
import { FileHistory } from '../history/file-history';
import type { HistoryStore } from '../history/store';
import { guessMainFile } from '../project/companions';
import type { ProgramRequest, ProgramResult } from '../protocol/calls';
import { joinUnits, mentions, type Unit } from '../source/unit';
import { readSource, reportSources } from '../subjects/prepare';
import type { Builder } from '../toolchain/builder';
import { buildWhole } from './build-program';
import { explainCaveats } from './caveats';
import { listeningTo } from './consoles';
import { reportTracedKernels } from './program-kernels';
import { explainTraceError } from './trace-errors';

export interface ProgramOptions {
  arguments: string[];
  /** Its working folder. By default, the file's. */
  folder?: string;
  console: ProgramConsole;
  /** For an auto-save, whose version is no baseline. */
  isAutomatic?: boolean;
}

/** Why it did not end well, if it did not. */
export async function explainEnd(
  { timedOut, signal, exitCode, trace: { stop } }: ProgramResult,
  timeoutSeconds: number,
  { executable, unit }: Pick<BuiltProgram, 'executable' | 'unit'>,
): Promise<Failure | undefined> {
  const place = unit.root.main;
  if (timedOut) {
    const [there = place] = stop ? await userPlacesOf(executable, stop.ownFrames, unit) : [];
    const where = stop?.kernel
      ? ` The kernel ${stop.kernel} was still running.`
      : ' No kernel was running: it was here, in host code.';
    return new Failure(
      'code',
      'timeout',
      `The program did not finish in ${timeoutSeconds} s and was stopped.${stop ? where : ''}`,
      there,
    );
  }
  if (signal !== undefined) return new Failure('code', 'crash', `The program was ended by ${signal}.`, place);
  return exitCode === 0
    ? undefined
    : new Failure('code', 'exit-status', `The program exited with status ${exitCode}.`, place);
}

export interface BuiltProgram {
  /** With its companions. */
  unit: Unit;
  executable: string;
  /** With its arguments. */
  command: string[];
  /** Runs it to its end. A variable in `changes` adds to the environment. */
  start: (changes: Partial<ProgramRequest>, console?: ProgramConsole) => Promise<ProgramResult>;
  /** Puts a run's output in the report, and its failure after the errors that are already there. */
  conclude: (result: ProgramResult) => Promise<void>;
}

/** Nothing, if it does not build; the report then says why. */
export async function prepareProgram(
  run: Run,
  backend: Backend,
  own: Unit,
  options: ProgramOptions & { make: Builder['buildProgram']; defaultSeconds: number },
): Promise<BuiltProgram | undefined> {
  const { build, companions } = await buildWhole(run, own, options.make);
  const unit = joinUnits(own, companions);
  reportSources(run, unit);
  reportBuild(run, build, backend);
  const executable = build.product;
  if (executable === undefined) return undefined;
  const timeoutSeconds = run.settings.timeoutSeconds ?? options.defaultSeconds;
  const folder = options.folder ?? path.dirname(unit.file);
  const command = [executable, ...options.arguments];
  return {
    unit,
    executable,
    command,
    async start(changes, console = options.console) {
      const environment = { ...backend.programEnvironment, ...changes.environment };
      const mayAwaitKeys =
        options.console.isKeyboard && mentions(unit, /\b(f?scanf|w?cin|getchar|stdin|STDIN_FILENO)\b/);
      const request = { command, timeoutSeconds, mayAwaitKeys, folder, ...changes, environment };
      const result = await run.runProgram(request, console);
      run.signal.throwIfAborted();
      return result;
    },
    async conclude(result) {
      const { exitCode, stdout, stderr, wallNs } = result;
      run.emit({ type: 'parts', parts: { program: { exitCode, stdout, stderr, wallNs } } });
      const failure = await explainEnd(result, timeoutSeconds, { executable, unit });
      if (failure) run.fail(failure);
    },
  };
}

export async function runProgram(run: Run, store: HistoryStore, own: Unit, options: ProgramOptions): Promise<void> {
  const backend = await run.backend();
  const [program, tracer, history] = await Promise.all([
    prepareProgram(run, backend, own, {
      ...options,
      make: (request, libraries) => backend.builder.buildProgram(request, libraries),
      defaultSeconds: defaultTimeoutSeconds.program,
    }),
    backend.traceLibrary?.(),
    FileHistory.of(run, store, own.file),
  ]);
  if (!program) return;
  const { unit, executable } = program;

  const input = createHash('sha256');
  const console = listeningTo(options.console, (text) => input.update(text));
  const environment = {
    ...(tracer?.path !== undefined && { CUDA_INJECTION64_PATH: tracer.path }),
    // The emulator watches memory by closing its pages, and a system call would then fail.
    ...(!mentions(unit, /\b([fp]?(read|write)|send|recv|MPI_\w+)\b/) && { GLIDER_EMULATOR_WATCHES: '1' }),
  };
  const result = await program.start({ environment }, console);
  const { stdout, trace } = result;
  run.emit({ type: 'parts', parts: { timeline: trace.timeline } });
  const untraced =
    tracer && 'missing' in tracer ? tracer.missing : trace.untraced && `CUPTI did not start (${trace.untraced})`;
  if (untraced) {
    const message = `The program ran, but its kernels were not timed and its CUDA calls were not checked, because ${untraced}.`;
    run.diagnose({ severity: 'warning', code: 'no-cupti', message, ...unit.root.main });
  }
  if (trace.dropped > 0) {
    const message = `CUPTI lost the records of ${plural(trace.dropped, 'launch or copy', 'launches or copies')}, so the counts and totals are too low.`;
    run.diagnose({ severity: 'warning', code: 'dropped-records', message, ...unit.root.main });
  }
  for (const error of trace.errors) {
    const failure = await explainTraceError(error, executable, unit, backend);
    if (failure) run.fail(failure);
  }
  for (const warning of await explainCaveats(trace.caveats, executable, unit)) run.diagnose(warning);
  await program.conclude(result);
  await reportTracedKernels(run, history, trace.kernels, {
    ...{ unit, backend, stdout, arguments: options.arguments, inputHash: input.copy().digest('hex') },
    method: tracer ? 'cupti' : backend.timingMethod,
    isAutomatic: options.isAutomatic ?? false,
  });
}

/** The unit's own program, or else the nearest one that uses it. */
export async function programOf(run: Run, unit: Unit): Promise<Unit> {
  const { file } = unit;
  if (unit.outlines.some(({ main }) => main)) return unit;
  const mainFile = await guessMainFile(unit);
  if (mainFile !== undefined) return readSource(run, mainFile);
  throw new Failure(
    'code',
    'no-main',
    'There is no program to run: this file has no main, and no file beside it with a main uses it.',
    { file },
  );
}
