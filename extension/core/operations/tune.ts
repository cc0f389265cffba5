// `glider tune`: tries the combinations of a directive's lists, and finds the fastest that gives the same output.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import { lifeTunables } from '../life/verdict/time-kernel';
import type { Baselines } from '../measure/compare-timings';
import { checkSubject } from '../measure/time-subject';
import { tunableOf } from '../measure/tunable-subject';
import { defaultTuneSeconds, tune, type Tunable } from '../measure/tune';
import type { OutputReport } from '../report/report';
import type { Operation } from '../session/session';
import { findRoutine, namesKernel } from '../source/unit';
import { noSuchKernel, readSource } from '../subjects/prepare';
import type { Subject } from '../subjects/subject';
import { prepareSubjects } from './catalogue';
import { countIfEmulated } from './count-kernels';

export interface TuneOptions {
  kernel?: string;
  /** For all of a file's kernels together. */
  budgetSeconds?: number;
}

/** Nothing, if the present setting does not run or fails its reference. Tune drops it then, and another may do. */
async function presentOutput(run: Run, subject: Subject, baselines: Baselines): Promise<OutputReport | undefined> {
  const aside = run.aside();
  try {
    const { output } = await checkSubject(aside, subject, await subject.plan(aside), baselines, {});
    if (output.verdict === 'wrong') return undefined;
    for (const one of aside.report.diagnostics) if (one.severity === 'warning') run.diagnose(one);
    return output;
  } catch (error) {
    throwIfInterrupted(error);
    if (error instanceof Failure || error instanceof FaultError) return undefined;
    throw error;
  }
}

export function tuneFile(file: string, { kernel, budgetSeconds = defaultTuneSeconds }: TuneOptions = {}): Operation {
  return async (run, session) => {
    const endMs = performance.now() + budgetSeconds * 1000;
    const base = await prepareSubjects(run, session, await readSource(run, file), { mustRun: true });
    if (!base) return;
    const { subjects } = base;
    const baselines = await session.baselinesOf(run, file);
    const all: Tunable[] = [
      ...lifeTunables(run, base, session.bindings),
      ...subjects.flatMap(
        (subject) => tunableOf(run, subject, baselines, (planned) => countIfEmulated(run, session, planned)) ?? [],
      ),
    ];
    const tunables = all.filter(({ name }) => kernel === undefined || namesKernel(kernel, name));
    if (kernel !== undefined && !findRoutine(base.source, kernel)) throw noSuchKernel(kernel, base.source);
    if (tunables.length === 0) {
      const message =
        'There is nothing to tune. Give a name in the launch several values, as in:\n// glider: let block = 256, 128, 512';
      throw new Failure('code', 'tune', message, subjects[0]?.place ?? { file });
    }
    for (const [done, tunable] of tunables.entries()) {
      const shareMs = (endMs - performance.now()) / (tunables.length - done);
      const deadlineMs = performance.now() + shareMs;
      const subject = subjects.find(({ series }) => series === tunable.series);
      const output = subject && (await presentOutput(run, subject, baselines));
      await tune(run, base.module.backend, tunable, { all, deadlineMs, output });
    }
  };
}
