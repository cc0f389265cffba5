// What a whole program did on its device. native/trace/record.h writes the records.
import * as z from 'zod';
import type { Timing } from '../report';
import type { LaunchShape } from './plan';

const dim3 = z.tuple([z.number(), z.number(), z.number()]);
const launch = { kernel: z.string(), grid: dim3, block: dim3, sharedBytes: z.number() };
const span = { startNs: z.number(), durationNs: z.number(), stream: z.number() };
/** Addresses in the program, innermost call first. */
const frames = z.array(z.number());

export const traceRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('kernel'), ...launch, ...span }),
  z.object({
    type: z.literal('copy'),
    direction: z.enum(['toDevice', 'toHost', 'onDevice']),
    bytes: z.number(),
    ...span,
  }),
  z.object({ type: z.literal('failedCall'), call: z.string(), error: z.number(), detail: z.string(), frames }),
  z.object({ type: z.literal('failedLaunch'), ...launch, error: z.number(), detail: z.string(), frames }),
  /** A GPU's fault, which shows only at a later call. `suspects` are the kernels in flight, joined by "|". */
  z.object({
    type: z.literal('lateFault'),
    suspects: z.string(),
    call: z.string(),
    error: z.number(),
    detail: z.string(),
    frames,
  }),
  z.object({ type: z.literal('untraced'), reason: z.string() }),
  z.object({
    type: z.literal('fault'),
    kernel: z.string(),
    kind: z.enum(['address', 'arithmetic', 'stack', 'deadlock', 'crash', 'unsupported', 'memory']),
    message: z.string(),
    frames,
  }),
]);

export type TraceRecord = z.infer<typeof traceRecord>;
export type TraceError = Extract<TraceRecord, { frames: number[] }>;

/** The launches of one kernel with one shape. */
export interface LaunchGroup extends LaunchShape {
  kernel: string;
  time: Omit<Timing, 'method'>;
  totalNs: number;
}

/** Its size does not grow with the number of launches. */
export interface TraceSummary {
  groups: LaunchGroup[];
  errors: TraceError[];
  /** Why CUPTI did not start in the program, if it did not. */
  untraced?: string;
}
