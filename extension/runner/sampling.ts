import type { Budget, Samples } from '../core/run/protocol';
import { addon, type Sample } from './addon';
import type { Device } from './device';

/** A held stream can queue only so much work. */
const mostSamplesInBatch = 32;
const leastSamples = 5;

/** Warms up, then takes samples until the budget of wall time is spent. */
export function takeSamples(device: Device, next: () => Sample, budget: Budget, timeoutSeconds: number): Samples {
  const startMs = performance.now();
  // The first launch loads the kernel, which would also deadlock a held stream.
  const { prepare, timed } = next();
  device.native.run([...prepare, ...timed], 1);
  const warmUpMs = performance.now() - startMs;
  const sample = (): number[] => sampleWarm(device, next, budget, timeoutSeconds, warmUpMs);
  addon.muteOutput(true);
  try {
    const nanoseconds = device.native.useTimestamps(budget.timestampLibrary ?? '') ? sample() : [];
    device.native.useTimestamps('');
    return nanoseconds.length > 0
      ? { nanoseconds, byTimestamps: true }
      : { nanoseconds: sample(), byTimestamps: false };
  } finally {
    addon.muteOutput(false);
  }
}

/** Returns none if the device's clock gives none. */
function sampleWarm(
  device: Device,
  next: () => Sample,
  budget: Budget,
  timeoutSeconds: number,
  warmUpMs: number,
): number[] {
  const startMs = performance.now() - warmUpMs;
  let sampleMs = warmUpMs;
  const samples: number[] = [];
  do {
    const batchStartMs = performance.now();
    const fitting = Math.floor((startMs + budget.milliseconds - batchStartMs) / sampleMs);
    const count = Math.max(1, Math.min(fitting, mostSamplesInBatch, budget.mostSamples - samples.length));
    const batch = device.native.time(Array.from({ length: count }, next));
    if (batch.length === 0) return [];
    samples.push(...batch);
    sampleMs = (performance.now() - batchStartMs) / count;
    // A slow kernel gets a few samples beyond the budget, if they cannot bring it near the time-out.
    const limitMs =
      samples.length < leastSamples ? Math.max(budget.milliseconds, timeoutSeconds * 200) : budget.milliseconds;
    if (performance.now() - startMs + sampleMs > limitMs) break;
  } while (samples.length < budget.mostSamples);
  return samples;
}
