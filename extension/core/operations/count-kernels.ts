// Adds Profile's counts to the kernels of a run. Whatever goes wrong here, they keep their times and verdicts.
import type { Run } from '../device/run';
import type { FileHistory } from '../history/file-history';
import { launchPlanOf } from '../life/verdict/check-step';
import type { Judgement } from '../life/verdict/judge';
import { judgeAll } from '../life/verdict/judge-all';
import { chooseLifeKernels } from '../life/verdict/life-kernels';
import { lifeSeriesOf } from '../life/verdict/time-kernel';
import { compareWork } from '../measure/speed';
import {
  countPlan,
  countProgram,
  rememberCounts,
  uncountable,
  type Countable,
  type ProgramInput,
} from '../profile/count';
import { countEitherWay, countingRun, whyNot } from '../profile/either-way';
import { probePlan, probeProgram } from '../profile/probe';
import { pointOf, ratesAndRoofline } from '../profile/roofline';
import { sum } from '../profile/sites';
import { summarise, type Counted } from '../profile/summary';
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

function warn(run: Run, message: string, { file, line }: Partial<KernelReport> = {}): void {
  run.diagnose({ severity: 'warning', code: 'not-profiled', message, file, line });
}

async function onEmulator(emulated: Run, session: Session, unit: Unit, only?: string): Promise<Launchable> {
  const prepared = await prepareSubjects(emulated, session, unit, { mustRun: true, only, buildsWhole: 'never' });
  if (!prepared) throw uncountable(emulated.report.diagnostics.find(isError)?.message ?? 'It does not build there.');
  const isSubject = prepared.subjects.some(({ name }) => only !== undefined && namesKernel(only, name));
  const life = isSubject ? [] : chooseLifeKernels(prepared, only);
  return { subjects: prepared.subjects, judgements: await judgeAll(emulated, prepared, life, session.bindings) };
}

/** A Life kernel's launch on the board that it was timed on. */
export function lifeLaunchOf({ series, life }: KernelReport, judgements: Judgement[]): Countable | undefined {
  const { width = 0, height = 0 } = life ?? {};
  const { binding, built } = judgements.find(({ subject }) => lifeSeriesOf(subject) === series) ?? {};
  const plan = binding && built && launchPlanOf(binding, built, { width, height });
  return plan && { backend: built.module.backend, module: built.module, plan };
}

interface CountOptions {
  counting: Counting;
  history: FileHistory;
  only?: string;
  /** What the run itself launched. */
  own: Launchable;
  /** What the run timed, by series. */
  plans: Map<string, PlannedSubject>;
}

/** One way to count: on the GPU, or on the emulator. */
interface Counter {
  /** On its device. */
  run: Run;
  launchable(): Promise<Launchable>;
  /** `ns` is how long it took on the run's own device. */
  count(planned: Countable, ns?: number): Promise<Counted>;
}

export async function countKernels(
  run: Run,
  session: Session,
  unit: Unit,
  { counting, history, only, own, plans }: CountOptions,
): Promise<void> {
  const { countedBuilder, takesProbes } = await run.backend();
  const emulated = run.aside({ device: { kind: 'cpu' } });
  let twins = countedBuilder && Promise.resolve(own);
  const emulator: Counter = {
    run: emulated,
    launchable: () => (twins ??= onEmulator(emulated, session, unit, only)),
    count: (planned, ns) =>
      counting === 'unasked'
        ? countPlan(emulated, planned, session.counts, true)
        : countPlan(countingRun(run, 'emulator', countedBuilder && ns), planned, session.counts, false),
  };
  const probes: Counter = {
    run: run.aside(),
    launchable: () => Promise.resolve(own),
    count: (planned, ns = 0) => probePlan(countingRun(run, 'probes', ns), planned, ns),
  };

  const countSubject = async (by: Counter, subject: Subject, { comparison, time }: KernelReport): Promise<Counted> => {
    const timed = own.subjects.includes(subject) ? plans.get(subject.series) : undefined;
    const planned = timed ?? (await subject.plan(by.run));
    const counted = await by.count(planned, time?.medianNs);
    const latest = pointOf(history, subject.series, planned.source);
    const point = comparison?.isSameCode ? undefined : history.points.find(({ id }) => id === comparison?.baseline.id);
    const countBaseline = async (): Promise<Counted | undefined> => {
      const known = point && session.counts.get(point.id);
      if (known?.profile.countedBy === 'probes') return known;
      const older = point && (await history.unitOf(point, unit));
      const rival = older && (await subject.planIn(by.run, older));
      const before = rival && (await by.count(rival, comparison?.baseline.medianNs));
      if (point && before) rememberCounts(session.counts, point.id, before);
      return before;
    };
    if (latest) rememberCounts(session.counts, latest.id, counted);
    const before = await countBaseline().catch((error: unknown) => whyNot(run, error));
    return withComparison(counted, typeof before === 'object' ? before : undefined);
  };
  const count = async (by: Counter, kernel: KernelReport): Promise<Counted> => {
    const { subjects, judgements } = await by.launchable();
    const subject = subjects.find(({ series }) => series === kernel.series);
    if (subject) return countSubject(by, subject, kernel);
    const planned = lifeLaunchOf(kernel, judgements);
    if (!planned) throw uncountable('It cannot be launched by itself.');
    return againstRemembered(
      session,
      history,
      kernel,
      await by.count(planned, by === probes ? kernel.time?.medianNs : undefined),
    );
  };

  for (const kernel of run.report.kernels ?? []) {
    if (!kernel.time || (counting === 'unasked' && (kernel.life ?? kernel.failure))) continue;
    const counted = await countEitherWay(run, kernel, {
      probes: takesProbes ? () => count(probes, kernel) : undefined,
      emulator: () => count(emulator, kernel),
    });
    if (typeof counted === 'string') {
      if (counting === 'asked') warn(run, `${kernel.name} has no counts. ${counted}`, kernel);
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
  options: ProgramInput & { kernel?: string },
): Promise<void> {
  const { program } = run.report;
  if (!program) return;
  const backend = await run.backend();
  const gpuNs = sum(run.report.kernels ?? [], ({ totalNs = 0 }) => totalNs);
  const outcome = await countEitherWay(run, unit.root.main ?? {}, {
    probes: backend.takesProbes
      ? () => probeProgram(countingRun(run, 'probes', gpuNs, program.wallNs), backend, unit, options, gpuNs)
      : undefined,
    async emulator() {
      const emulated = countingRun(run, 'emulator', backend.countedBuilder && program.wallNs);
      return countProgram(emulated, await emulated.backend(), unit, options);
    },
  });
  const { kernels, problem } = typeof outcome === 'string' ? { kernels: [], problem: outcome } : outcome;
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
    warn(run, `The program has ${kernels.length > 0 ? 'only some' : 'no'} counts. ${problem}`, unit.root.main);
  else if (kernels.length === 0)
    warn(run, 'The program has no counts. It launched no kernel of its own.', unit.root.main);
}
