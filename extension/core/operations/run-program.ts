// Builds and runs a whole program as it is.
import path from 'node:path';
import { Failure } from '../failure';
import type { Timing } from '../report';
import { reportBuild } from '../run/module';
import type { ProgramResult } from '../run/protocol';
import type { Run } from '../run/run';
import type { ProgramConsole } from '../run/runner';
import type { LaunchGroup } from '../run/trace';
import { explainTraceError } from '../run/trace-errors';
import { defaultTimeoutSeconds } from '../settings';
import { findKernel, type Unit } from '../source/unit';
import { reportedName } from './reported-name';

export interface ProgramOptions {
  arguments: string[];
  /** Its working folder. By default, the file's. */
  folder?: string;
  console: ProgramConsole;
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

const mostShapes = 10;

function reportKernels(run: Run, groups: LaunchGroup[], unit: Unit, method: Timing['method']): void {
  for (const name of new Set(groups.map(({ kernel }) => kernel))) {
    const own = groups.filter(({ kernel }) => kernel === name).sort((a, b) => b.totalNs - a.totalNs);
    const shapes = own
      .slice(0, mostShapes)
      .map(({ grid, block, sharedBytes, time }) => ({ grid, block, sharedBytes, time: { ...time, method } }));
    const launches = own.reduce((sum, { time }) => sum + time.samples, 0);
    const entry = reportedName(run, name, findKernel(unit, name)?.place);
    run.emit({
      type: 'kernel',
      kernel: { ...entry, launches, time: shapes[0]?.time, ...(shapes.length > 1 && { shapes }) },
    });
  }
}

export async function runProgram(run: Run, unit: Unit, options: ProgramOptions): Promise<void> {
  const backend = await run.backend();
  const [build, tracer] = await Promise.all([
    backend.builder.buildProgram({ unit, settings: run.settings, signal: run.signal }),
    backend.traceLibrary?.(),
  ]);
  reportBuild(run, build);
  const executable = build.product;
  if (executable === undefined) return;

  const timeoutSeconds = run.settings.timeoutSeconds ?? defaultTimeoutSeconds.program;
  const request = {
    executable,
    timeoutSeconds,
    arguments: options.arguments,
    folder: options.folder ?? path.dirname(unit.file),
    environment: {
      ...backend.programEnvironment,
      ...(tracer?.path !== undefined && { CUDA_INJECTION64_PATH: tracer.path }),
    },
  };
  const result = await run.session.runner(run.settings).runProgram(request, options.console, run.signal);
  run.signal.throwIfAborted();
  const { exitCode, stdout, stderr, wallNs, trace } = result;
  run.emit({ type: 'program', program: { exitCode, stdout, stderr, wallNs } });
  reportKernels(run, trace.groups, unit, tracer ? 'cupti' : backend.timingMethod);
  const untraced =
    tracer && 'missing' in tracer ? tracer.missing : trace.untraced && `CUPTI did not start (${trace.untraced})`;
  if (untraced) {
    const message = `The program ran, but its kernels were not timed and its CUDA calls were not checked, because ${untraced}.`;
    run.diagnose({ severity: 'warning', code: 'no-cupti', message, ...unit.root.main });
  }
  for (const error of trace.errors) run.fail(await explainTraceError(error, executable, unit, backend));
  const failure = explainEnd(result, timeoutSeconds, unit);
  if (failure) run.fail(failure);
}
