// Runs and times the kernels that have a directive or a Life binding.
import { Failure } from '../base/failure';
import { formatDuration, listWords } from '../base/format';
import type { Settings } from '../base/settings';
import { failureOf } from '../device/faults';
import type { Run } from '../device/run';
import { FaultError } from '../device/runner';
import type { Judgement } from '../life/verdict/judge';
import { isFailedGuess, judgeAll, overlookedAmong, reportJudgement } from '../life/verdict/judge-all';
import { chooseLifeKernels } from '../life/verdict/life-kernels';
import { lifeSeriesOf, timeLifeKernel } from '../life/verdict/time-kernel';
import { inputsOf, shapeOf, timeSubject, type TimingOptions } from '../measure/time-subject';
import type { KernelReport } from '../report/report';
import type { Session } from '../session/session';
import { draftDirective, likeliestSubject } from '../source/draft';
import type { KernelOutline } from '../source/outline';
import { findHostFunction, findKernel, findRoutine, namesKernel, type Unit } from '../source/unit';
import { reportedName } from '../subjects/reported-name';
import { instanceOf } from '../subjects/rows';
import type { PlannedSubject, Subject } from '../subjects/subject';
import { hasSubjects, prepareSubjects } from './catalogue';
import { countKernels, type Counting } from './count-kernels';
import { readCountersOfKernels } from './read-counters';

/** The least that checking and comparing take. */
const launchesInSave = 10;

export interface KernelRunOptions extends TimingOptions {
  /** A kernel whose last run took longer than this is skipped. */
  mostSeconds?: number;
  /** Run only this kernel. */
  kernel?: string;
  /** Run them all, but this one must be among them. */
  insistOn?: string;
  /** On a save, a file with nothing to run is no error. */
  isAsked: boolean;
  /** Whether the caller will have the whole file built afterwards, if only a slice is built now. */
  defersWhole?: boolean;
  /** Whether Profile's counts follow the times. */
  counting?: Counting;
  /** Whether Nsight Compute's follow too. */
  wantsCounters?: boolean;
  /** Called for each Life kernel as soon as it has a verdict. */
  onJudged?: (judgement: Judgement, settings: Settings) => void;
}

/** Where Glider guessed a launch, a failure of it is first held against the guess. */
function blamingGuesses(failure: Failure, { name, guesses }: Subject): Failure {
  const [first] = guesses;
  if (
    !first ||
    !['out-of-bounds', 'timeout', 'invalid-launch', 'division-by-zero', 'crash', 'cuda-error'].includes(failure.code)
  )
    return failure;
  const { file, line } = failure.place ?? {};
  // Its advice, the last sentence, blames the kernel.
  const what = failure.message.replace(/ (The kernel goes out of bounds|Look for a loop)[^]*$/, '');
  return new Failure(
    'code',
    'unconfirmed-guess',
    `${name} failed with what Glider guessed, so check that first: ${listWords(
      guesses.map(({ text }) => text),
      'and',
    )}. ${what}`,
    { file: first.place.file, line: first.place.line },
    file && line ? [{ file, line, message: 'It failed here.' }] : undefined,
  );
}

/** One kernel's failure is reported, and the others still run. */
async function guarded(
  run: Run,
  unit: Unit,
  entry: KernelReport,
  work: () => Promise<void>,
  subject?: Subject,
): Promise<void> {
  const place = findRoutine(unit, entry.name)?.place;
  try {
    await work();
  } catch (error) {
    const cause = error instanceof FaultError ? await failureOf(error.fault, run, { unit, place }) : error;
    if (!(cause instanceof Failure)) throw error;
    const failure = subject ? blamingGuesses(cause, subject) : cause;
    run.fail(failure);
    if (place ?? entry.file) run.emit({ type: 'kernel', kernel: { ...entry, failure: failure.code } });
  }
}

function cannotCall(kernel: KernelOutline, unit: Unit, guess?: Judgement): Failure {
  const message =
    `Glider does not know how to call ${kernel.name}: it has no directive${unit.kernels.includes(kernel) ? ', and was not recognised as a Life kernel' : ''}. ` +
    `Say how to ${unit.kernels.includes(kernel) ? 'launch' : 'call'} it, in comments above it:\n${draftDirective(kernel, unit).join('\n')}`;
  return new Failure('code', 'unbound', message, kernel.place, guess?.failure?.related);
}

export async function runKernels(
  run: Run,
  session: Session,
  unit: Unit,
  {
    kernel,
    insistOn = kernel,
    isAsked,
    onJudged,
    defersWhole,
    counting,
    wantsCounters,
    mostSeconds = Infinity,
    ...timing
  }: KernelRunOptions,
): Promise<void> {
  const { bindings } = session;
  const [prepared, baselines] = await Promise.all([
    prepareSubjects(run, session, unit, {
      mustRun: isAsked,
      only: kernel,
      buildsWhole: defersWhole && (await hasSubjects(run, session, unit)) ? 'never' : undefined,
    }),
    session.baselinesOf(run, unit.file),
  ]);
  if (!prepared) return;
  const subjects = prepared.subjects.filter(({ name }) => kernel === undefined || namesKernel(kernel, name));
  const isHostFunction = !findKernel(unit, kernel ?? '') && findHostFunction(unit, kernel ?? '') !== undefined;
  const judgements = await judgeAll(
    run,
    prepared,
    kernel !== undefined && (subjects.length > 0 || isHostFunction) ? [] : chooseLifeKernels(prepared, kernel),
    bindings,
  );
  const found = judgements.filter((judgement) => !isFailedGuess(judgement));

  const steps = found.flatMap(({ subject }) => subject.step?.launches ?? []);
  const running = [
    ...found.map(({ subject }) => subject.name),
    ...subjects.map(({ name }) => name),
    ...steps.map((launch) => instanceOf(launch, unit)),
  ];
  if (isAsked && !running.some((name) => insistOn === undefined || namesKernel(insistOn, name))) {
    const idle = findRoutine(unit, insistOn ?? '') ?? likeliestSubject(unit);
    if (!idle)
      throw new Failure(
        'code',
        'unbound',
        'There is nothing to run: the file has no kernel (no __global__ function).',
        { file: unit.file },
      );
    run.fail(
      cannotCall(
        idle,
        unit,
        judgements.find(({ subject }) => subject.name === idle.name),
      ),
    );
    run.emit({ type: 'kernel', kernel: { ...reportedName(run, idle.name, idle.place), failure: 'unbound' } });
  }
  for (const { failure } of found.length > 0 ? overlookedAmong(judgements) : [])
    if (failure) run.diagnose({ ...failure.diagnostic, severity: 'warning' });
  for (const judgement of judgements) {
    if (found.includes(judgement)) reportJudgement(run, judgement);
    if (!run.signal.aborted) onJudged?.(judgement, run.settings);
  }

  /** What is known of a kernel's time holds for these inputs only. */
  const unlessTooSlow = async (entry: KernelReport, inputs: string, work: () => Promise<void>): Promise<void> => {
    const key = JSON.stringify([unit.file, entry.series, run.report.device?.name, inputs]);
    const lastSeconds = session.runSeconds.get(key) ?? 0;
    if (lastSeconds > mostSeconds) {
      run.emit({ type: 'kernel', kernel: { ...entry, skipped: tooSlowForSaves(lastSeconds) } });
      return;
    }
    await work();
    const { time } = run.report.kernels?.find(({ series }) => series === entry.series) ?? {};
    session.runSeconds.set(key, (launchesInSave * (time?.medianNs ?? 0)) / 1e9);
  };
  for (const judgement of found) {
    const { subject, binding, failure } = judgement;
    const entry = { ...reportedName(run, subject.name, subject.place), series: lifeSeriesOf(subject) };
    if (binding && !failure)
      await guarded(run, unit, entry, () =>
        unlessTooSlow(entry, '', () => timeLifeKernel(run, prepared, baselines, bindings, judgement, binding, timing)),
      );
  }
  const plans = new Map<string, PlannedSubject>();
  for (const subject of subjects) {
    const entry = { ...subject.entry, series: subject.series };
    for (const { text, place } of subject.guesses) {
      const message = `Glider guessed ${text}. Correct that if need be, and confirm it by taking this mark away.`;
      run.diagnose({ severity: 'info', code: 'guess', message, replacement: '', ...place });
    }
    const work = async (): Promise<void> => {
      const planned = await subject.plan(run);
      plans.set(subject.series, planned);
      const inputs = JSON.stringify([(await inputsOf(baselines, planned.plan)).inputs, shapeOf(planned.plan)]);
      await unlessTooSlow(entry, inputs, () => timeSubject(run, subject, planned, baselines, timing));
    };
    await guarded(run, prepared.module.unit, entry, work, subject);
  }
  const own = { subjects, judgements };
  if (counting === 'asked' || (counting && prepared.module.backend.countedBuilder))
    await countKernels(run, session, unit, { counting, history: baselines.history, only: kernel, own, plans });
  if (wantsCounters) await readCountersOfKernels(run, plans, found);
}

export function tooSlowForSaves(seconds: number): string {
  return `too slow for saves (about ${formatDuration(seconds * 1e9)}); press Run`;
}
