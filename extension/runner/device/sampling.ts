import type { Budget, Samples } from '../../core/protocol/calls';
import { muted, recordings, type Sample } from './addon';
import type { Device } from './device';

/** A held stream can queue only so much work. */
const mostSamplesInBatch = 32;
const leastRounds = 5;

/**
 * Warms up, then takes rounds of one sample from each source until the budget of wall time is spent. Every other
 * round runs backwards, so that neither a drifting clock nor coming second favours any of them.
 */
export function takeSamples(
  device: Device,
  sources: (() => Sample)[],
  budget: Budget,
  timeoutSeconds: number,
): Samples {
  return muted(() => {
    const startMs = performance.now();
    // The first launch loads the kernel, which would also deadlock a held stream.
    for (const { prepare, timed } of sources.map((next) => next())) device.native.run([...prepare, ...timed], 1);
    const warmUpMs = performance.now() - startMs;
    const sample = (): number[][] | undefined =>
      sampleWarm((turns) => device.native.time(turns), sources, budget, timeoutSeconds, warmUpMs);
    const nanoseconds = device.native.useTimestamps(budget.timestampLibrary ?? '', recordings.kernels)
      ? sample()
      : undefined;
    device.native.useTimestamps('', recordings.kernels);
    return nanoseconds ? { nanoseconds, byTimestamps: true } : { nanoseconds: sample() ?? [], byTimestamps: false };
  });
}

/** Nothing, if the device's clock gives none. */
export function sampleWarm(
  time: (turns: Sample[]) => number[],
  sources: (() => Sample)[],
  budget: Budget,
  timeoutSeconds: number,
  warmUpMs: number,
): number[][] | undefined {
  const startMs = performance.now() - warmUpMs;
  const takers = sources.map((next) => ({ next, samples: new Array<number>() }));
  let [rounds, roundMs] = [0, warmUpMs];
  do {
    const batchStartMs = performance.now();
    const fitting = Math.floor((startMs + budget.milliseconds - batchStartMs) / roundMs);
    const count = Math.max(
      1,
      Math.min(fitting, Math.floor(mostSamplesInBatch / sources.length), budget.mostSamples - rounds),
    );
    const turns = Array.from({ length: count }, (_, round) =>
      (rounds + round) % 2 ? takers.toReversed() : takers,
    ).flat();
    const batch = time(turns.map(({ next }) => next()));
    if (batch.length === 0) return undefined;
    for (const [at, ns] of batch.entries()) turns[at]?.samples.push(ns);
    rounds += count;
    roundMs = (performance.now() - batchStartMs) / count;
    // A slow kernel gets a few samples beyond the budget, if they cannot bring it near the time-out.
    const limitMs = rounds < leastRounds ? Math.max(budget.milliseconds, timeoutSeconds * 100) : budget.milliseconds;
    if (performance.now() - startMs + roundMs > limitMs) break;
  } while (rounds < budget.mostSamples);
  return takers.map(({ samples }) => samples);
}
