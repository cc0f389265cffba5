// Times a kernel, alone or in turn with a rival.
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import type { Budget, Samples } from '../protocol/calls';
import { routinesOf, totalBytes, type BufferPlan, type Entry, type LaunchPlan } from '../protocol/plan';
import type { CallReport, Speed, Timing } from '../report/report';
import { judgePairs, leastCpuSamples } from './speed';
import { summarise } from './statistics';

export interface TimedPlan {
  buffers: BufferPlan[];
  flushBytes?: number;
}

/** How plans of one kind are timed. */
export interface Timer<Plan extends TimedPlan> {
  sample(run: Run, backend: Backend, plans: Plan[], budget: Budget, timeoutSeconds: number): Promise<Samples>;
  /** What it goes through in each sample. */
  workingBytes(plan: Plan): number;
  /** The kernels that it launches, besides those that fill its buffers. */
  kernels(plan: Plan): Entry[];
}

export const launchTimer: Timer<LaunchPlan> = {
  sample: (run, backend, plans, budget, seconds) => run.call(backend, 'timePlans', { plans, budget }, seconds),
  workingBytes: ({ buffers }) => totalBytes(buffers),
  kernels: routinesOf,
};

export interface Measurement {
  time: Timing;
  call?: CallReport;
  /** Against the rival. */
  against?: Speed & { time: Timing };
}

/** A verdict that is unclear gets more samples, up to this many times as many, if that takes little time or a vast change awaits them. */
const mostAttempts = 3;
const mostRetryMs = 600;

export async function measure<Plan extends TimedPlan>(
  run: Run,
  backend: Backend,
  timer: Timer<Plan>,
  plan: Plan,
  rival?: Plan,
  limits: Partial<Budget> & { attempts?: number } = {},
): Promise<Measurement> {
  const timestampLibrary = (await backend.traceLibrary?.())?.path;
  const budget = { milliseconds: 100, mostSamples: 200, timestampLibrary, ...limits };
  const [own, others]: [number[], number[]] = [[], []];
  const plans = rival ? [plan, rival] : [plan];
  // Each plan is launched at least twice, and each launch may take the time-out.
  const seconds = 2 * plans.length * run.timeoutSeconds;
  const startMs = performance.now();
  const leastSamples = backend.hasRealTimes ? 1 : leastCpuSamples;
  for (let attempt = 1; ; attempt++) {
    const { nanoseconds, byTimestamps, call } = await timer.sample(run, backend, plans, budget, seconds);
    own.push(...(nanoseconds[0] ?? []));
    others.push(...(nanoseconds[1] ?? []));
    const method = byTimestamps ? 'cupti' : backend.timingMethod;
    const against = rival && { ...judgePairs(own, others, leastSamples), time: summarise(others, method) };
    const isWorthMore =
      performance.now() - startMs < mostRetryMs ||
      (own.length < leastSamples && judgePairs(own, others).verdict !== 'unclear');
    if (against?.verdict === 'unclear' && attempt < (limits.attempts ?? mostAttempts) && isWorthMore) continue;
    const time = summarise(own, method);

    if (plan.flushBytes) return { time: { ...time, fitsInCache: false, isCacheCold: true }, call, against };
    const { cacheBytes } = backend.info;
    return {
      time: cacheBytes > 0 ? { ...time, fitsInCache: timer.workingBytes(plan) <= cacheBytes } : time,
      call,
      against,
    };
  }
}
