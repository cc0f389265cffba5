import type { Timing } from '../report';
import type { Backend } from '../run/backend';
import type { Budget } from '../run/protocol';
import { summarise } from './statistics';

export const samplingBudget: Budget = { milliseconds: 100, mostSamples: 200 };

/** `workingBytes` is all that the kernel reads and writes. */
export function timingOf(samplesNs: number[], { timingMethod, info }: Backend, workingBytes: number): Timing {
  return {
    ...summarise(samplesNs, timingMethod),
    ...(info.cacheBytes > 0 && { fitsInCache: workingBytes <= info.cacheBytes }),
  };
}
