// A subject's speed beside that of its reference, with the two run in turn.
import { ensure, keepRecent } from '../base/maps';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import { bytesOf, type LaunchPlan } from '../protocol/plan';
import type { ReferenceSpeed, Timing } from '../report/report';
import type { PlannedSubject } from '../subjects/subject';
import { launchTimer, measure } from './timer';

/** A reference that takes longer is timed once, until it or its inputs change. */
const slowNs = 20e6;
const slowTimes = new WeakMap<Backend, Map<string, Timing>>();

/** `plan` and `time` are the subject's own. Nothing, if the reference is not one that can be timed. */
export async function speedOfReference(
  run: Run,
  { backend, reference }: PlannedSubject,
  plan: LaunchPlan,
  time: Timing,
): Promise<ReferenceSpeed | undefined> {
  if (!reference?.isTimed) return undefined;
  const known = ensure(slowTimes, backend, () => new Map());
  const key = reference.plan.keptIn ?? '';
  const beside = (other: Timing): ReferenceSpeed => ({
    time: other,
    share: other.medianNs / Math.max(1, time.medianNs),
  });
  const remembered = known.get(key);
  if (remembered) return beside(remembered);

  const sharesBuffers = plan.buffers.map(bytesOf).join() === reference.plan.buffers.map(bytesOf).join();
  // Both start from what the subject does, and neither has the cache filled by restoring what no launch changes.
  const buffers = reference.plan.buffers.map((one, rank) => ({
    ...one,
    needsRestoring: sharesBuffers ? (plan.buffers[rank]?.needsRestoring ?? true) : one.needsRestoring,
  }));
  const rival = { ...reference.plan, buffers, flushBytes: plan.flushBytes };
  const limits = { milliseconds: 50, mostSamples: 30, attempts: 1 };
  try {
    const first = sharesBuffers ? plan : rival;
    const { against, time: alone } = await measure(
      run,
      backend,
      launchTimer,
      first,
      sharesBuffers ? rival : undefined,
      limits,
    );
    const speed = against ? { time: against.time, share: against.speedup } : beside(alone);
    if (speed.time.medianNs > slowNs) keepRecent(known, key, speed.time, 200);
    return speed;
  } catch (error) {
    throwIfInterrupted(error);
    if (error instanceof FaultError) return undefined;
    throw error;
  }
}
