import type { Budget } from '../core/run/protocol';
import type { Sample } from './addon';
import type { Device } from './device';

/** A held stream can queue only so much work. */
const mostSamplesInBatch = 32;
const leastSamples = 5;

/** Warms up, then takes samples until the budget of wall time is spent. Returns nanoseconds for each. */
export function takeSamples(device: Device, next: () => Sample, budget: Budget, timeoutSeconds: number): number[] {
  const startMs = performance.now();
  // The first launch loads the kernel, which would also deadlock a held stream.
  const { prepare, timed } = next();
  device.native.run([...prepare, ...timed], 1);
  let sampleMs = performance.now() - startMs;

  const samples: number[] = [];
  do {
    const batchStartMs = performance.now();
    const fitting = Math.floor((startMs + budget.milliseconds - batchStartMs) / sampleMs);
    const count = Math.max(1, Math.min(fitting, mostSamplesInBatch, budget.mostSamples - samples.length));
    samples.push(...device.native.time(Array.from({ length: count }, next)));
    sampleMs = (performance.now() - batchStartMs) / count;
    // A slow kernel gets a few samples beyond the budget, if they cannot bring it near the time-out.
    const limitMs =
      samples.length < leastSamples ? Math.max(budget.milliseconds, timeoutSeconds * 200) : budget.milliseconds;
    if (performance.now() - startMs + sampleMs > limitMs) break;
  } while (samples.length < budget.mostSamples);
  return samples;
}
