// Tries the versions of a source that a subject's lists stand for, and finds the fastest that gives the same output.
import os from 'node:os';
import { Failure } from '../base/failure';
import { ensure } from '../base/maps';
import type { Backend } from '../device/backend';
import { asFailure } from '../device/faults';
import type { Run } from '../device/run';
import { bytesOf, totalBytes } from '../protocol/plan';
import { describeValues } from '../report/format';
import type { Profile } from '../report/profile';
import type { TunedSetting, Tuning } from '../report/report';
import { editedUnit } from '../source/edits';
import { adoptionOf, type Combination } from '../source/lists';
import type { Unit } from '../source/unit';
import type { Choices, Work } from '../subjects/subject';
import { compareWork } from './speed';
import { measure, type TimedPlan, type Timer } from './timer';

export const defaultTuneSeconds = 60;

const quickly = { milliseconds: 30, mostSamples: 30 };

export interface Proven<Plan> {
  plan: Plan;
  registers?: number;
  /** The same for settings that do the same work. Only those are ranked against each other. */
  problem: string;
  work?: Work;
  /** Where times are emulated. Counts then rank the settings, if each has whole ones. */
  profile?: Profile;
}

export interface Tunable<Plan extends TimedPlan = TimedPlan> {
  series: string;
  name: string;
  choices: Choices;
  timer: Timer<Plan>;
  /** Builds one version, perhaps ahead of its turn. What it returns runs that, and throws unless the output is right. */
  build(run: Run, version: Unit): Promise<() => Promise<Proven<Plan>>>;
}

interface Tried extends Partial<Proven<TimedPlan>> {
  setting: Combination;
  result: TunedSetting;
}

/** Says what a version of the source would do to the other kernels that use these lists, if it would harm one. */
function objectorFor(
  run: Run,
  { choices }: Tunable,
  others: readonly Tunable[],
): (version: Unit) => Promise<string | undefined> {
  const sharing = others.filter(
    (other) => other.choices !== choices && other.choices.lists.some((list) => choices.lists.includes(list)),
  );
  const prove = (other: Tunable, version: Unit): Promise<Proven<TimedPlan> | Failure> =>
    other
      .build(run.aside(), version)
      .then((launch) => launch())
      .catch((error: unknown) => asFailure(run, error));
  const present = new Map<Tunable, ReturnType<typeof prove>>();
  return async (version) => {
    for (const other of sharing) {
      const before = await ensure(present, other, () => prove(other, choices.source));
      const after = before instanceof Failure ? undefined : await prove(other, version);
      if (after instanceof Failure) return `${other.name} uses the same list, and would go wrong: ${after.message}`;
      if (after && !(before instanceof Failure) && after.problem !== before.problem)
        return `${other.name} uses the same list, and would work on another problem.`;
    }
    return undefined;
  };
}

/** From the fastest setting of each problem. Nothing, unless their buffers differ in size. */
function sizesOf(leaders: readonly Tried[]): Tuning['sizes'] {
  const unit = leaders.every(({ work }) => work?.flops !== undefined) ? 'FLOP' : 'B';
  const points = leaders.flatMap(({ plan, work, result: { values, time } }) => {
    const bytes = totalBytes(plan?.buffers ?? []);
    const amount = (unit === 'FLOP' ? work?.flops : work?.bytes) ?? bytes;
    return time ? { values, bytes, time, rate: (amount * 1e9) / Math.max(1, time.medianNs) } : [];
  });
  const distinct = points.filter((one, at) => points.findIndex(({ bytes }) => bytes === one.bytes) === at);
  return distinct.length > 1 ? { unit, points: distinct.sort((a, b) => a.bytes - b.bytes) } : undefined;
}

/** `all` are the file's tunables. `output` is the verdict on the present setting. */
export async function tune(
  run: Run,
  backend: Backend,
  tunable: Tunable,
  { all, deadlineMs, output }: { all: readonly Tunable[]; deadlineMs: number; output: Tuning['output'] },
): Promise<void> {
  const { series, name, choices, timer } = tunable;
  const { source } = choices;
  const { settings, excluded } = choices.list();
  const tried: Tried[] = [];
  /** The present one first. */
  const problems: string[] = [];
  const report = (ending: Partial<Tuning> = {}): void => {
    const tuning = {
      series,
      settings: tried.map(({ result }) => result),
      excluded,
      output,
      untried: settings.length - tried.length,
    };
    run.emit({ type: 'tuning', tuning: { ...tuning, ...ending } });
  };
  const ahead = backend.sharesHostCores ? 0 : Math.min(8, os.availableParallelism() - 1);
  const ending = new AbortController();
  const builder = run.aside({}, ending.signal);
  const builds = new Map<Combination, ReturnType<Tunable['build']>>();
  const buildOf = (setting: Combination): ReturnType<Tunable['build']> =>
    ensure(builds, setting, async () => tunable.build(builder, await editedUnit(source, setting.edits)));

  report();
  try {
    for (const [at, setting] of settings.entries()) {
      if (at > 0 && performance.now() > deadlineMs) break;
      for (const next of settings.slice(at, at + 1 + ahead)) buildOf(next).catch(() => undefined);
      try {
        const { plan, registers, problem, work, profile } = await (await buildOf(setting))();
        const { time } = await measure(run, backend, timer, plan, undefined, quickly);
        if (!problems.includes(problem)) problems.push(problem);
        const otherProblem = problem === problems[0] ? undefined : problems.indexOf(problem) - 1;
        tried.push({
          setting,
          plan,
          problem,
          work,
          result: { values: setting.values, outcome: 'timed', time, registers, otherProblem, profile },
        });
      } catch (error) {
        const failure = await asFailure(run, error);
        const outcome = failure.code === 'output-changed' ? 'output-changed' : 'failed';
        tried.push({ setting, result: { values: setting.values, outcome, reason: failure.message } });
      }
      builds.delete(setting);
      report();
    }
  } finally {
    ending.abort();
  }

  const isCounted = tried.every(({ plan, result }) => !plan || result.profile?.work !== undefined);
  const costOf = ({ result }: Tried): number => (isCounted ? result.profile?.work : result.time?.medianNs) ?? 0;
  const [ranked = [], ...otherRankings] = problems.map((problem) =>
    tried.filter((one) => one.problem === problem).sort((a, b) => costOf(a) - costOf(b)),
  );
  const present = ranked.find(({ setting }) => setting.edits.length === 0);
  const objectionTo = objectorFor(run, tunable, all);
  let [fastest, objection]: [Tried?, string?] = [];
  for (const one of ranked) {
    const harm = one === present ? undefined : await objectionTo(await editedUnit(source, one.setting.edits));
    objection ??= harm && `Tune passed over ${describeValues(one.setting.values)}, the fastest for ${name}. ${harm}`;
    if (harm !== undefined) continue;
    fastest = one;
    break;
  }
  if (objection !== undefined)
    run.diagnose({
      severity: 'warning',
      code: 'tune-shared',
      message: `${objection} To tune them apart, give each a "let" of its own.`,
      ...choices.place,
    });
  if (!fastest?.plan) {
    const why = objection ?? tried[0]?.result.reason ?? 'The "where" conditions rule them all out.';
    run.fail(new Failure('code', 'tune', `No setting of ${name} works. ${why}`, choices.place));
    return;
  }
  // The least of many noisy times flatters its setting, so it must beat the present one again.
  const layoutOf = ({ buffers }: TimedPlan): string => buffers.map(bytesOf).join();
  const rival =
    present?.plan && present !== fastest && layoutOf(present.plan) === layoutOf(fastest.plan)
      ? present.plan
      : undefined;
  const against = rival && (await measure(run, backend, timer, fastest.plan, rival)).against;
  const [lightest, own] = [fastest.result.profile, present?.result.profile];
  const byCounts = isCounted && lightest ? compareWork(lightest, own ?? lightest) : undefined;
  const isNoBetter = byCounts ? byCounts.verdict !== 'less' : against && against.verdict !== 'faster';
  const { setting: best } = present && isNoBetter ? present : fastest;
  report({
    best: best.values,
    playOff: against && { verdict: against.verdict, speedup: against.speedup },
    byCounts,
    ...adoptionOf(best, choices.lists, source),
    ...(objection !== undefined && { isHeldBack: true }),
    ...(otherRankings.length > 0 && {
      otherProblems: otherRankings.flatMap(([first]) => (first ? { best: first.setting.values } : [])),
      sizes: sizesOf([ranked, ...otherRankings].flatMap((ranking) => ranking.slice(0, 1))),
    }),
  });
}
