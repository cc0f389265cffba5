// `glider profile --counters`: adds Nsight Compute's stalls and hit rates. If there are none to be had, the rest stands.
import { defaultTimeoutSeconds } from '../base/settings';
import { replayOf } from '../check/replay';
import type { Run } from '../device/run';
import type { Judgement } from '../life/verdict/judge';
import type { Countable, ProgramInput } from '../profile/count';
import { whyNot } from '../profile/either-way';
import { countersOf, findNsight, noCounters, runNsight } from '../profile/nsight';
import { consoleWithInput } from '../programs/consoles';
import { prepareProgram } from '../programs/run-program';
import { findKernel, namesKernel, type Unit } from '../source/unit';
import { reportedName } from '../subjects/reported-name';
import { lifeLaunchOf } from './count-kernels';

/** The first failure is mostly the machine's, and would be the same for the other kernels. */
async function withNsight(run: Run, work: (ncu: string, timeoutSeconds: number) => Promise<void>): Promise<void> {
  try {
    await work(await findNsight(await run.backend()), run.settings.timeoutSeconds ?? defaultTimeoutSeconds.traced);
  } catch (error) {
    const message = `There are no stalls or hit rates. ${await whyNot(run, error)} Profile's own counts need no counters.`;
    run.diagnose({ severity: 'warning', code: 'no-counters', message });
  }
}

export function readCountersOfKernels(run: Run, plans: Map<string, Countable>, judgements: Judgement[]): Promise<void> {
  return withNsight(run, async (ncu, timeoutSeconds) => {
    for (const kernel of run.report.kernels ?? []) {
      const planned = kernel.time && (plans.get(kernel.series ?? '') ?? lifeLaunchOf(kernel, judgements));
      if (!planned) continue;
      const replay = await replayOf(run, planned, { console: { onOutput: () => undefined }, timeoutSeconds });
      const counters = countersOf(await runNsight(run, ncu, replay));
      run.emit({ type: 'kernel', kernel: { name: kernel.name, directive: kernel.directive, counters } });
    }
  });
}

export function readCountersOfProgram(
  run: Run,
  unit: Unit,
  options: ProgramInput & { kernel?: string },
): Promise<void> {
  return withNsight(run, async (ncu, defaultSeconds) => {
    const backend = await run.backend();
    const program = await prepareProgram(run.aside(), backend, unit, {
      ...{ ...options, console: consoleWithInput(options.input), defaultSeconds },
      make: (request, libraries) => backend.builder.buildProgram(request, libraries),
    });
    if (!program) throw noCounters('The program does not build.');
    for (const launch of await runNsight(run, ncu, program)) {
      const { kernel } = launch;
      if (options.kernel !== undefined && !namesKernel(options.kernel, kernel)) continue;
      const named = reportedName(run, kernel, findKernel(program.unit, kernel)?.place);
      run.emit({ type: 'kernel', kernel: { ...named, counters: countersOf([launch]) } });
    }
  });
}
