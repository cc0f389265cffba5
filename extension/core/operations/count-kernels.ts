// Adds Profile's counts to the kernels of a run. Whatever goes wrong here, they keep their times and verdicts.
import { defaultTimeoutSeconds } from '../base/settings';
import { asFailure } from '../device/faults';
import type { Run } from '../device/run';
import type { FileHistory } from '../history/file-history';
import { launchPlanOf } from '../life/verdict/check-step';
import type { Judgement } from '../life/verdict/judge';
import { judgeAll } from '../life/verdict/judge-all';
import { chooseLifeKernels } from '../life/verdict/life-kernels';
import { lifeSeriesOf } from '../life/verdict/time-kernel';
import { compareWork } from '../measure/speed';
import { countPlan, countProgram, rememberCounts, uncountable } from '../profile/count';
import { pointOf, ratesAndRoofline } from '../profile/roofline';
import { summarise, type Counted } from '../profile/summary';
import type { ProgramOptions } from '../programs/run-program';
import type { Profile } from '../report/profile';
import type { KernelReport } from '../report/report';
import type { Session } from '../session/session';
import { findKernel, namesKernel, type Unit } from '../source/unit';
import { reportedName } from '../subjects/reported-name';
import type { PlannedSubject, Subject } from '../subjects/subject';
import { isError } from '../toolchain/builder';
import { prepareSubjects } from './catalogue';

/** `unasked`: only where times are emulated, and with no advice. The counts then stand in for a GPU's times. */
export type Counting = 'asked' | 'unasked';

/** Of a counted run against a plain one, on all cores and with vector instructions. */
const mostSlowdown = 300;

/** What a run has found to launch. */
interface Launchable {
  subjects: Subject[];
  judgements: Judgement[];
}

function report(run: Run, { name, directive }: KernelReport, counted: Counted, counting: Counting): void {
  run.emit({ type: 'kernel', kernel: { name, directive, ...counted } });
  for (const { code, file, line, mark, advice } of counting === 'asked' ? counted.profile.findings : [])
    run.diagnose({ severity: 'info', code, message: `${mark}. ${advice}`, file, line });
}

/** For a program or a Life kernel, whose baseline is not built again: against the counts that this session took of it. */
function againstRemembered(
  { counts }: Session,
  history: FileHistory,
  { series, comparison }: KernelReport,
  counted: Counted,
): Counted {
  const before = comparison && !comparison.isSameCode ? counts.get(comparison.baseline.id) : undefined;
  const own = history.points.findLast((point) => point.series === series);
  if (own) rememberCounts(counts, own.id, counted);
  return withComparison(counted, before);
}

function withComparison(counted: Counted, before: Counted | undefined): Counted {
  return {
    ...counted,
    profile: { ...counted.profile, comparison: before && compareWork(counted.profile, before.profile) },
  };
}

async function whyNot(run: Run, error: unknown): Promise<string> {
  run.signal.throwIfAborted();
  return (await asFailure(run, error)).message;
}

function warn(run: Run, what: string, why: string, { file, line }: Partial<KernelReport> = {}): void {
  const message = `${what} Profile counts on the emulator. ${why}`;
  run.diagnose({ severity: 'warning', code: 'not-profiled', message, file, line });
}

/**
 * For counting what took `emulatedNs` on the emulator, if it ran there. One block runs at a time, so blocks that wait
 * for each other never end, and that should not take minutes to find.
 */
function countingRun(run: Run, emulatedNs?: number): Run {
  const { kernel, traced } = defaultTimeoutSeconds;
  const fitting = Math.min(traced, Math.ceil(kernel + (mostSlowdown * (emulatedNs ?? Infinity)) / 1e9));
  return run.aside({ device: { kind: 'cpu' }, timeoutSeconds: run.settings.timeoutSeconds ?? fitting });
}

async function onEmulator(emulated: Run, session: Session, unit: Unit, only?: string): Promise<Launchable> {
  const prepared = await prepareSubjects(emulated, session, unit, { mustRun: true, only, buildsWhole: 'never' });
  if (!prepared) throw uncountable(emulated.report.diagnostics.find(isError)?.message ?? 'It does not build there.');
  const isSubject = prepared.subjects.some(({ name }) => only !== undefined && namesKernel(only, name));
  const life = isSubject ? [] : chooseLifeKernels(prepared, only);
  return { subjects: prepared.subjects, judgements: await judgeAll(emulated, prepared, life, session.bindings) };
}

interface CountOptions {
  counting: Counting;
  history: FileHistory;
  only?: string;
  /** What the run itself launched, if that was on the emulator. */
  own?: Launchable;
  /** What the run timed, by series. */
  plans: Map<string, PlannedSubject>;
}

export async function countKernels(
  run: Run,
  session: Session,
  unit: Unit,
  { counting, history, only, own, plans }: CountOptions,
): Promise<void> {
  const emulated = run.aside({ device: { kind: 'cpu' } });
  const countOne = (planned: Parameters<typeof countPlan>[1], emulatedNs?: number): Promise<Counted> =>
    counting === 'unasked'
      ? countPlan(emulated, planned, session.counts, true)
      : countPlan(countingRun(run, own && emulatedNs), planned, session.counts, false);
  let launchable = own && Promise.resolve(own);

  const countSubject = async (subject: Subject, { comparison, time }: KernelReport): Promise<Counted> => {
    const planned = (own && plans.get(subject.series)) ?? (await subject.plan(emulated));
    const counted = await countOne(planned, time?.medianNs);
    const latest = pointOf(history, subject.series, planned.source);
    if (latest) rememberCounts(session.counts, latest.id, counted);
    const point = comparison?.isSameCode ? undefined : history.points.find(({ id }) => id === comparison?.baseline.id);
    const countBaseline = async (): Promise<Counted | undefined> => {
      const older = point && (await history.unitOf(point, unit));
      const rival = older && (await subject.planIn(emulated, older));
      const before = rival && (await countOne(rival, comparison?.baseline.medianNs));
      if (point && before) rememberCounts(session.counts, point.id, before);
      return before;
    };
    const before = await countBaseline().catch((error: unknown) => whyNot(run, error));
    return withComparison(counted, typeof before === 'object' ? before : undefined);
  };
  const count = async (kernel: KernelReport): Promise<Counted> => {
    const { subjects, judgements } = await (launchable ??= onEmulator(emulated, session, unit, only));
    const subject = subjects.find(({ series }) => series === kernel.series);
    if (subject) return countSubject(subject, kernel);
    const { width = 0, height = 0 } = kernel.life ?? {};
    const { binding, built } = judgements.find((one) => lifeSeriesOf(one.subject) === kernel.series) ?? {};
    const plan = binding && built && launchPlanOf(binding, built, { width, height });
    if (!plan) throw uncountable('It cannot be launched there by itself.');
    return againstRemembered(
      session,
      history,
      kernel,
      await countOne({ backend: built.module.backend, module: built.module, plan }),
    );
  };

  for (const kernel of run.report.kernels ?? []) {
    if (!kernel.time || (counting === 'unasked' && (kernel.life ?? kernel.failure))) continue;
    const counted = await count(kernel).catch((error: unknown) => whyNot(run, error));
    if (typeof counted === 'string') {
      if (counting === 'asked') warn(run, `${kernel.name} has no counts.`, counted, kernel);
      continue;
    }
    const planned = counting === 'asked' ? plans.get(kernel.series ?? '') : undefined;
    const more = planned && (await ratesAndRoofline(run, planned, { ...kernel, ...counted }, history, session.counts));
    report(run, kernel, { ...counted, ...more }, counting);
  }
}

/** For Tune. Nothing, where the device's own times can be trusted or there are no counts. */
export async function countIfEmulated(
  run: Run,
  { counts }: Session,
  planned: PlannedSubject,
): Promise<Profile | undefined> {
  if (planned.backend.hasRealTimes) return undefined;
  const counted = await countPlan(run, planned, counts, true).catch((error: unknown) => whyNot(run, error));
  return typeof counted === 'object' ? counted.profile : undefined;
}

/** The program has run, and now runs again with the same input. */
export async function countProgramKernels(
  run: Run,
  session: Session,
  unit: Unit,
  options: Omit<ProgramOptions, 'console'> & { input: string; kernel?: string },
): Promise<void> {
  const { program, device } = run.report;
  if (!program) return;
  const emulated = countingRun(run, device?.kind === 'cpu' ? program.wallNs : undefined);
  const { kernels, problem } = await countProgram(emulated, await emulated.backend(), unit, options).catch(
    async (error: unknown) => ({ kernels: [], problem: await whyNot(run, error) }),
  );
  const { history } = await session.baselinesOf(run, unit.file);
  for (const kernel of kernels) {
    // A library's kernel has no line of the user's.
    if (kernel.sites.length === 0 && kernel.kernel.includes('::')) continue;
    if (options.kernel !== undefined && !namesKernel(options.kernel, kernel.kernel)) continue;
    const named = reportedName(run, kernel.kernel, findKernel(unit, kernel.kernel)?.place);
    const entry = run.report.kernels?.find(({ name }) => name === named.name) ?? named;
    const counted = summarise([kernel], problem === undefined ? [] : ['what came after the program stopped']);
    report(run, entry, againstRemembered(session, history, entry, counted), 'asked');
  }
  if (problem !== undefined)
    warn(run, `The program has ${kernels.length > 0 ? 'only some' : 'no'} counts.`, problem, unit.root.main);
  else if (kernels.length === 0)
    warn(run, 'The program has no counts.', 'It launched no kernel of its own.', unit.root.main);
}
