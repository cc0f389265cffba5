// How Tune tells whether a setting of a subject is right, and which problem it solves.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import type { LaunchPlan } from '../protocol/plan';
import type { Profile } from '../report/profile';
import { pairBuffers } from '../subjects/pair-buffers';
import type { PlannedSubject, Subject } from '../subjects/subject';
import { checkAgainstReference, checkOutput, type OutputCheck } from './check-output';
import type { Baselines } from './compare-timings';
import { firstLaunch, nanAmong, traceWrites } from './first-launch';
import { inputsOf } from './time-subject';
import { launchTimer } from './timer';
import type { Proven, Tunable } from './tune';

function differenceIn(check: OutputCheck | undefined): string | undefined {
  return check?.mismatch ?? (check?.doubt?.isDifference ? check.doubt.message : undefined);
}

export function tunableOf(
  run: Run,
  subject: Subject,
  baselines: Baselines,
  count: (planned: PlannedSubject) => Promise<Profile | undefined>,
): Tunable<LaunchPlan> | undefined {
  const [{ series, name }, choices] = [subject, subject.choices()];
  /** The first setting of each problem that ran. It sets the output for the others. */
  const leaders: { plan: LaunchPlan; inputs: string }[] = [];
  /** If the first setting leaves this doubt about its reference too, the doubt is no reason to drop another. */
  let commonDoubt: string | undefined;

  const prove = async (planned: PlannedSubject): Promise<Proven<LaunchPlan>> => {
    const first = await firstLaunch(run, planned.backend, planned.plan);
    const launched = planned.reference?.borrowedAxes ? await traceWrites(run, planned, first) : first;
    const { plan } = launched;
    const check = await checkAgainstReference(run, planned, launched);
    if (leaders.length === 0) commonDoubt = check?.doubt?.reason;
    const isCommon = check?.mismatch === undefined && check?.doubt?.reason === commonDoubt;
    const fault = (isCommon ? undefined : differenceIn(check)) ?? nanAmong(launched, planned);
    if (fault !== undefined) throw new Failure('code', 'output-changed', fault);

    const { inputs } = await inputsOf(baselines, plan);
    const proven = (rank: number): Proven<LaunchPlan> => ({
      plan,
      registers: planned.entry.registers,
      problem: String(rank),
      work: planned.work(),
    });
    let change: string | undefined;
    for (const [rank, leader] of leaders.entries()) {
      if (typeof pairBuffers(planned, leader.plan) === 'string') continue;
      const against = await checkOutput(run, planned, leader.plan, check !== undefined && !check.doubt);
      change = differenceIn(against);
      // Outputs that tell nothing cannot show that other arguments ask for the same work.
      if (change === undefined && (!against.doubt || inputs === leader.inputs)) return proven(rank);
    }
    // A setting that matches its reference, with another output than the first had, was set another task.
    if (change !== undefined && (!check || check.doubt)) throw new Failure('code', 'output-changed', change);
    return proven(leaders.push({ plan, inputs }) - 1);
  };
  const build: Tunable<LaunchPlan>['build'] = async (builder, version) => {
    const planned = (await subject.planIn(builder, version)) ?? (await subject.plan(builder));
    return async () => ({ ...(await prove(planned)), profile: await count(planned) });
  };
  return choices && { series, name, choices, timer: launchTimer, build };
}
