// What a whole program did on its device. native/trace/record.h writes the records.
import * as z from 'zod';
import type { Timeline, Timing } from '../report/report';
import { kernelCounts, placeCounts, probedCounts, type KernelCounts, type ProbedCounts } from './counts';
import type { LaunchShape } from './plan';

const dim3 = z.tuple([z.number(), z.number(), z.number()]);
const launch = { kernel: z.string(), grid: dim3, block: dim3, sharedBytes: z.number() };
const span = { startNs: z.number(), durationNs: z.number(), stream: z.number() };
/** Addresses in the program, innermost call first. */
const frames = z.array(z.number());

/** An address in the program, the ranks of a block and a thread, and 1 in the last for a write. */
const mark = z.tuple([z.number(), z.number(), z.number(), z.number()]);

export const traceRecord = z.discriminatedUnion('type', [
  /** A capture numbers the launches of its kernel. */
  z.object({ type: z.literal('kernel'), ...launch, ...span, launch: z.number().optional() }),
  z.object({
    type: z.literal('copy'),
    direction: z.enum(['toDevice', 'toHost', 'onDevice', 'fill']),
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
  z.object({ type: z.literal('dropped'), count: z.number() }),
  /** Arithmetic that the emulator's host does differently from a GPU. */
  z.object({ type: z.literal('caveat'), kind: z.enum(['shift', 'conversion']), file: z.string(), line: z.number() }),
  /** A pointer that the emulator's launch of a kernel was given: to the host's heap or stack, or to a global variable. */
  z.object({
    type: z.literal('hostArgument'),
    kernel: z.string(),
    parameter: z.string(),
    memory: z.enum(['host', 'global']),
    launchFrames: frames,
  }),
  /** What a GPU would not do as the emulator did. `work` is a launch or a copy that nothing has waited for. */
  z.object({
    type: z.literal('hazard'),
    kind: z.enum(['lost-printf', 'early-clock', 'early-elapsed', 'early-access', 'memset-value']),
    work: z.string(),
    stream: z.number(),
    detail: z.string(),
    ownFrames: frames,
    workFrames: frames,
  }),
  /** Where the emulator was at the time-out. There is no `kernel` if that was in host code. */
  z.object({ type: z.literal('stopped'), kernel: z.string(), ownFrames: frames }),
  placeCounts,
  kernelCounts,
  probedCounts,
  /** From Check. native/emulator/runtime/check_findings.h writes it. */
  z.object({
    type: z.literal('finding'),
    kind: z.enum([
      ...(['race', 'lost-update', 'same-value', 'lockstep', 'not-arrived', 'stream-race', 'in-flight'] as const),
      ...(['split-barrier', 'missed-barrier', 'outside-mask', 'skipped-call', 'absent-lane'] as const),
      ...(['out-of-bounds', 'index', 'host-index', 'overflow', 'host-overrun', 'misaligned'] as const),
      ...(['unwritten', 'copied-unwritten', 'after-free', 'host-after-free', 'leak'] as const),
      ...([
        'host-pointer',
        'device-pointer',
        'device-variable',
        'freed-twice',
        'wrong-free',
        'widened',
        'dropped-sum',
        'lost-results',
      ] as const),
    ]),
    kernel: z.string(),
    grid: dim3,
    block: dim3,
    own: mark,
    other: mark,
    space: z.enum(['device', 'shared', 'mapped', 'static']),
    /** That of a variable or of a directive's buffer, if it has one. Dynamic shared memory's is "extern". */
    name: z.string(),
    /** In bytes from the start of the buffer. Empty if that is not known. */
    offset: z.string(),
    bytes: z.number(),
    regionBytes: z.number(),
    /** Each kind has its own. */
    detail: z.string(),
    /** Where `kernel` was launched. It may be a copy too. */
    workSite: z.number(),
    /** The launch or the copy that `other` is part of, if that is another, with its site and its stream. */
    otherWork: z.string(),
    otherWorkAt: z.tuple([z.number(), z.number()]),
  }),
  z.object({
    type: z.literal('fault'),
    kernel: z.string(),
    kind: z.enum(['address', 'arithmetic', 'stack', 'deadlock', 'crash', 'unsupported', 'memory']),
    message: z.string(),
    frames,
    /** In a deadlock, where the other threads wait. */
    otherFrames: frames,
  }),
]);

export type TraceRecord = z.infer<typeof traceRecord>;
export type TraceError = Extract<TraceRecord, { frames: number[] }>;

export type TraceCaveat = Extract<TraceRecord, { type: 'caveat' | 'hostArgument' | 'hazard' }>;
export type ArithmeticCaveat = Extract<TraceRecord, { type: 'caveat' }>;
export type TraceStop = Extract<TraceRecord, { type: 'stopped' }>;
export type TraceFinding = Extract<TraceRecord, { type: 'finding' }>;

/** The launches of one kernel with one shape. */
export interface LaunchGroup extends LaunchShape {
  time: Omit<Timing, 'method'>;
  /** Under a capture of this kernel, the numbers of two of them. */
  numbers?: { first: number; slowest: number; slowestNs: number };
}

export interface TracedKernel {
  name: string;
  launches: number;
  totalNs: number;
  /** The costliest few, in that order. */
  shapes: LaunchGroup[];
}

/** Its size does not grow with the number of launches. */
export interface TraceSummary {
  kernels: TracedKernel[];
  timeline?: Timeline;
  errors: TraceError[];
  findings: TraceFinding[];
  counts: KernelCounts[];
  probed: ProbedCounts[];
  caveats: TraceCaveat[];
  stop?: TraceStop;
  /** Why CUPTI did not start in the program, if it did not. */
  untraced?: string;
  /** How many launches and copies CUPTI had no room to record. */
  dropped: number;
}
