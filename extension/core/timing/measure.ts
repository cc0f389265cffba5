import type { Timing } from '../report';
import type { Backend } from '../run/backend';
import type { Budget, Samples } from '../run/protocol';
import { summarise } from './statistics';

export async function samplingBudget(backend: Backend): Promise<Budget> {
  return { milliseconds: 100, mostSamples: 200, timestampLibrary: (await backend.traceLibrary?.())?.path };
}

/** `workingBytes` is all that the kernel reads and writes. */
export function timingOf(
  { nanoseconds, byTimestamps }: Samples,
  { timingMethod, info }: Backend,
  workingBytes: number,
): Timing {
  const time = summarise(nanoseconds, byTimestamps ? 'cupti' : timingMethod);
  return info.cacheBytes > 0 ? { ...time, fitsInCache: workingBytes <= info.cacheBytes } : time;
}
