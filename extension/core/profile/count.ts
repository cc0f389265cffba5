// Runs a plan or a program once more on the emulator, built to count. That run is never the one that is timed.
import { Failure } from '../base/failure';
import { keepRecent } from '../base/maps';
import { defaultTimeoutSeconds } from '../base/settings';
import { replayOf } from '../check/replay';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { consoleWithInput } from '../programs/consoles';
import { prepareProgram, type ProgramOptions } from '../programs/run-program';
import type { ProgramResult } from '../protocol/calls';
import { reachOf } from '../source/reach';
import { findHostFunction, mentions, type Unit } from '../source/unit';
import type { PlannedSubject } from '../subjects/subject';
import { isError } from '../toolchain/builder';
import { hashOf } from '../toolchain/cache';
import { locate, type CountedKernel } from './sites';
import { summarise, type Counted } from './summary';

/** The counts of recent plans, and of points of the history. A save's baseline is mostly the version that the last save counted. */
export type CountMemory = Map<string, Counted>;

export function rememberCounts(memory: CountMemory, key: string, counted: Counted): void {
  keepRecent(memory, key, counted, 256);
}

export type Countable = Pick<PlannedSubject, 'backend' | 'plan' | 'module'>;
export type ProgramInput = Omit<ProgramOptions, 'console'> & { input: string };

/** By kernel. `problem` says why they are only of a part of its run. */
export interface CountedProgram {
  kernels: CountedKernel[];
  problem?: string;
}

export const uncountable = (why: string): Failure => new Failure('machine', 'not-profiled', why);

function whyUnfinished({ timedOut, trace, stderr, exitCode }: ProgramResult, seconds: number): string | undefined {
  if (timedOut)
    return `Counting did not finish in ${seconds} s. Give it a smaller size, or raise the time-out. The emulator cannot count blocks that wait for each other.`;
  const fault = trace.errors.find((error) => error.type === 'fault')?.message;
  return (
    fault ?? (exitCode === 0 ? undefined : `It ended with status ${exitCode}. ${stderr.trim().slice(-300)}`.trim())
  );
}

export function requireFinished(result: ProgramResult, seconds: number): ProgramResult {
  const why = whyUnfinished(result, seconds);
  if (why !== undefined) throw result.timedOut ? new Failure('machine', 'timeout', why) : uncountable(why);
  return result;
}

/** What is left out of a host function's counts. */
export function librariesCalledBy({ plan, module: { unit } }: Countable): string[] {
  const caller = plan.call && findHostFunction(unit, plan.call.name);
  const called = [...(caller ? reachOf(caller, unit).names : [])];
  return called.some((name) => /^(cu(blas|rand)[A-Z]|Device[A-Z]|thrust$)/.test(name)) ? ["libraries' kernels"] : [];
}

/** The plan must be for the emulator. A count that `isQuick` samples fewer blocks, and gives up sooner. */
export async function countPlan(run: Run, planned: Countable, memory: CountMemory, isQuick: boolean): Promise<Counted> {
  const { plan, module, backend } = planned;
  const timeoutSeconds =
    run.settings.timeoutSeconds ?? (isQuick ? defaultTimeoutSeconds.kernel : defaultTimeoutSeconds.traced);
  const console = { onOutput: () => undefined };
  const replay = await replayOf(run, planned, { console, timeoutSeconds, builder: backend.countedBuilder });
  const isFromFile = plan.buffers.some(({ fill }) => fill.kind === 'file');
  const key = hashOf(JSON.stringify([replay.executable, module.unit.file, plan, isQuick]));
  const known = isFromFile ? undefined : memory.get(key);
  if (known) return known;

  const maySkip = plan.launches.length === 1 && !mentions(module.unit, /\b(__threadfence|atomic(CAS|Exch))/);
  const result = await replay.start({
    environment: {
      ...(maySkip && { GLIDER_PROFILE_SKIPS_BLOCKS: '1' }),
      ...(isQuick && { GLIDER_PROFILE_IS_QUICK: '1' }),
    },
  });
  requireFinished(result, timeoutSeconds);
  if (result.trace.counts.length === 0) throw uncountable('It launches no kernel of its own.');
  const counted = summarise(
    await locate(result.trace.counts, replay.executable, replay.unit),
    librariesCalledBy(planned),
  );
  rememberCounts(memory, key, counted);
  return counted;
}

/** A program that ends badly still gives the counts of the launches before that. */
export async function countProgram(
  run: Run,
  { countedBuilder, ...backend }: Backend,
  unit: Unit,
  options: ProgramInput,
): Promise<CountedProgram> {
  const program =
    countedBuilder &&
    (await prepareProgram(run, backend, unit, {
      ...options,
      console: consoleWithInput(options.input),
      make: (request, libraries) => countedBuilder.buildProgram(request, libraries),
      defaultSeconds: defaultTimeoutSeconds.traced,
    }));
  if (!program)
    throw uncountable(run.report.diagnostics.find(isError)?.message ?? 'It does not build for the emulator.');
  const result = await program.start({});
  return {
    kernels: await locate(result.trace.counts, program.executable, program.unit),
    problem:
      result.timedOut || result.trace.errors.length > 0 || result.signal
        ? whyUnfinished(result, run.settings.timeoutSeconds ?? defaultTimeoutSeconds.traced)
        : undefined,
  };
}
