// Builds and runs a whole program as it is.
import path from 'node:path';
import { Failure } from '../failure';
import type { Backend } from '../run/backend';
import { failureOf, userPlaceOf } from '../run/faults';
import { shapeProblem, volume } from '../run/launch-limits';
import { reportBuild } from '../run/module';
import type { ProgramResult } from '../run/protocol';
import type { Run } from '../run/run';
import type { ProgramConsole } from '../run/runner';
import type { LaunchGroup, TraceError } from '../run/trace';
import { defaultTimeoutSeconds } from '../settings';
import { findKernel, type Unit } from '../source/unit';
import { reportedName } from './reported-name';

export interface ProgramOptions {
  arguments: string[];
  /** Its working folder. By default, the file's. */
  folder?: string;
  console: ProgramConsole;
}

async function explainError(error: TraceError, executable: string, unit: Unit, { info }: Backend): Promise<Failure> {
  const place = await userPlaceOf(executable, error.frames, unit);
  if (error.type === 'fault')
    return failureOf(error, { timeoutSeconds: 0 }, { unit, place: place ?? findKernel(unit, error.kernel)?.place });
  if (error.type === 'failedCall')
    return new Failure('code', 'cuda-error', `${error.call} failed. ${error.detail}`, place);
  const problem =
    shapeProblem(error, info.limits, 'a GPU') ??
    `The launch has ${volume(error.block)} threads a block; the kernel allows ${error.maxThreads}.`;
  return new Failure('code', 'invalid-launch', `${error.kernel} never ran. ${problem}`, place);
}

function explainEnd(
  { timedOut, signal, exitCode }: ProgramResult,
  timeoutSeconds: number,
  unit: Unit,
): Failure | undefined {
  const place = unit.root.main;
  if (timedOut)
    return new Failure('code', 'timeout', `The program did not finish in ${timeoutSeconds} s and was stopped.`, place);
  if (signal !== undefined) return new Failure('code', 'crash', `The program was ended by ${signal}.`, place);
  return exitCode === 0
    ? undefined
    : new Failure('code', 'exit-status', `The program exited with status ${exitCode}.`, place);
}

/** A kernel's time is that of the launch shape that it spent the longest in. */
function reportKernels(run: Run, groups: LaunchGroup[], unit: Unit, { timingMethod }: Backend): void {
  for (const name of new Set(groups.map(({ kernel }) => kernel))) {
    const own = groups.filter(({ kernel }) => kernel === name);
    const { time } = own.reduce((a, b) => (b.totalNs > a.totalNs ? b : a));
    const launches = own.reduce((sum, group) => sum + group.time.samples, 0);
    run.emit({
      type: 'kernel',
      kernel: {
        ...reportedName(run, name, findKernel(unit, name)?.place),
        launches,
        time: { ...time, method: timingMethod },
      },
    });
  }
}

export async function runProgram(run: Run, unit: Unit, options: ProgramOptions): Promise<void> {
  const backend = await run.backend();
  const build = await backend.builder.buildProgram({ unit, settings: run.settings, signal: run.signal });
  reportBuild(run, build);
  const executable = build.product;
  if (executable === undefined) return;

  const timeoutSeconds = run.settings.timeoutSeconds ?? defaultTimeoutSeconds.program;
  const request = {
    executable,
    timeoutSeconds,
    arguments: options.arguments,
    folder: options.folder ?? path.dirname(unit.file),
    environment: backend.programEnvironment,
  };
  const result = await run.session.runner(run.settings).runProgram(request, options.console, run.signal);
  run.signal.throwIfAborted();
  const { exitCode, stdout, stderr, wallNs, trace } = result;
  run.emit({ type: 'program', program: { exitCode, stdout, stderr, wallNs } });
  reportKernels(run, trace.groups, unit, backend);
  for (const error of trace.errors) run.fail(await explainError(error, executable, unit, backend));
  const failure = explainEnd(result, timeoutSeconds, unit);
  if (failure) run.fail(failure);
}
