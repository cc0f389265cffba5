// Judges an edit: the new kernel and its baseline from the history are run in turn.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import { isSameCode, versionOf, type FileHistory, type Timed } from '../history/file-history';
import type { Point } from '../history/store';
import type { KernelReport, Timing } from '../report/report';
import type { Unit } from '../source/unit';
import type { BuildCache } from '../toolchain/cache';
import type { PlanCache } from './plan-cache';
import { sameCode } from './speed';
import { measure, type TimedPlan, type Timer } from './timer';

/** What a file's edits are judged against. */
export interface Baselines {
  history: FileHistory;
  plans: PlanCache;
  cache: Pick<BuildCache, 'fingerprint'>;
}

/** One kernel of one run, with the means to call an older version of it in the same way. */
export class TimingComparison<Plan extends TimedPlan> {
  constructor(
    private readonly run: Run,
    private readonly baselines: Baselines,
    private readonly unit: Unit,
    private readonly timed: Timed,
    private readonly timer: Timer<Plan>,
    private readonly plan: Plan,
    private readonly planIn: (older: Unit) => Promise<Plan | undefined>,
  ) {
    baselines.plans.keep(unit.file, timed, versionOf(unit), timer, plan);
  }

  /** An older version, built from its stored source with today's toolkit. Nothing, if that fails. */
  async planOf(point: Point): Promise<Plan | undefined> {
    const { unit, timed, timer, baselines } = this;
    // A series has plans of one kind.
    const plan =
      ((await baselines.plans.find(unit.file, timed, point)) as Plan | undefined) ?? (await this.rebuild(point));
    if (plan) baselines.plans.keep(unit.file, timed, point, timer, plan);
    return plan;
  }

  isSameCode(point: Point): boolean {
    return isSameCode(point, this.timed, this.unit);
  }

  private async rebuild(point: Point): Promise<Plan | undefined> {
    try {
      const older = await this.baselines.history.unitOf(point, this.unit);
      return older && (await this.planIn(older));
    } catch (error) {
      throwIfInterrupted(error);
      if (error instanceof Failure || error instanceof FaultError) return undefined;
      throw error;
    }
  }

  /** `objection` says why a rival cannot be compared, if it cannot. */
  async measure(
    objection?: (rival: Plan) => string | undefined,
  ): Promise<Pick<KernelReport, 'comparison' | 'notCompared' | 'series' | 'call'> & { time: Timing; rival?: Plan }> {
    const { run, timer, plan } = this;
    const { history } = this.baselines;
    const { backend, series } = this.timed;
    const alone = async (notCompared?: string): ReturnType<typeof this.measure> => {
      const { time, call } = await measure(run, backend, timer, plan);
      return { series, notCompared, time, call };
    };
    const baseline = history.baselineOf(this.timed);
    if (typeof baseline !== 'object') return alone(baseline);
    if (this.isSameCode(baseline)) {
      const comparison = { ...sameCode, baseline: history.describe(baseline, baseline.time.medianNs) };
      return { ...(await alone()), comparison };
    }
    const rival = await this.planOf(baseline);
    const problem = rival ? objection?.(rival) : 'the baseline no longer builds';
    if (problem !== undefined) return alone(problem);
    try {
      const { time, call, against } = await measure(run, backend, timer, plan, rival);
      const comparison = against && {
        verdict: against.verdict,
        speedup: against.speedup,
        baseline: history.describe(baseline, against.time.medianNs),
      };
      return { series, time, call, comparison, rival };
    } catch (error) {
      throwIfInterrupted(error);
      // If the new kernel is to blame, it fails again by itself.
      if (error instanceof FaultError) return alone('the baseline failed');
      throw error;
    }
  }

  record(time: Timing, marks: Pick<Point, 'isAutomatic' | 'isAccepted'>): Promise<void> {
    return this.baselines.history.record(this.timed, this.unit, time, marks);
  }
}
