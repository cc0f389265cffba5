// What core, the supervisor and the workers say to each other.
import { NotificationType, RequestType } from 'vscode-jsonrpc/node';
import type { ToolResult } from '../base/processes';
import type { BufferReport, CallReport, ProgramReport } from '../report/report';
import type { Dim3, Draw, Entry, LaunchPlan, ScalarType } from './plan';
import type { ArithmeticCaveat, TraceSummary } from './trace';

export type DeviceAddress =
  | { kind: 'gpu'; index: number }
  | { kind: 'emulator'; runtime: string }
  /** With the emulator's runtime, for Glider's own kernels. */
  | { kind: 'opencl'; index: number; runtime: string }
  /** For work that needs no device. */
  | { kind: 'host' }
  /** A worker of its own for NVRTC, so that a build never waits for a kernel. */
  | { kind: 'compiler' };

export interface DeviceLimits {
  threadsPerBlock: number;
  block: Dim3;
  grid: Dim3;
  sharedBytes: number;
}

export interface DeviceInfo {
  name: string;
  memoryBytes: number;
  processors: number;
  /** 90 for sm_90. */
  computeCapability: number;
  cacheBytes: number;
  /** Whether the system stops a kernel after a few seconds, as it does on a GPU with a display. */
  hasWatchdog: boolean;
  limits: DeviceLimits;
  /** What one multiprocessor holds at once. The driver reserves some shared memory for each block. */
  processor: { threads: number; blocks: number; registers: number; sharedBytes: number; reservedSharedBytes: number };
}

export interface GpuSurvey {
  status: 'ready' | 'noDriver' | 'noDevice' | 'brokenDriver';
  detail: string;
  /** 13000 for CUDA 13.0. */
  driverVersion: number;
  gpus: DeviceInfo[];
  /** CUDA_VISIBLE_DEVICES where the GPUs are, which a scheduler may have set. */
  visibleDevices?: string;
}

export interface OpenclSurvey {
  /** What went wrong, or empty. */
  detail: string;
  devices: (DeviceInfo & { driver: string; isCpu: boolean })[];
}

export type FaultKind =
  | 'address'
  | 'arithmetic'
  | 'stack'
  | 'deadlock'
  | 'crash'
  | 'timeout'
  | 'launch'
  /** In a host function, a call of CUDA's failed. */
  | 'cuda'
  /** A host function ended its process, or threw. */
  | 'exit'
  | 'unsupported'
  | 'memory'
  | 'driver'
  /** The worker or the supervisor died of something other than the kernel. */
  | 'killed'
  /** What the call is about was in a worker that is gone. */
  | 'lost'
  /** There is no job to run in. */
  | 'released';

export interface Fault {
  kind: FaultKind;
  message: string;
  /** The instruction to blame, where the device knows it. In a deadlock, the other threads wait at `otherAddress`. */
  site?: { binary: string; address: number; otherAddress?: number };
  /** In a comparison: the expected launch ended well, and the other one failed. */
  isSubjects?: boolean;
  /** Whether the worker was lost inside a host function. */
  isInHostCode?: boolean;
}

export interface Budget {
  milliseconds: number;
  mostSamples: number;
  /** native/trace, built for the device. Without it, or if it fails, the device's plain clock is used. */
  timestampLibrary?: string;
}

export interface Samples {
  /** For each plan. They took turns, so samples of one rank were taken at nearly the same time. */
  nanoseconds: number[][];
  byTimestamps: boolean;
  /** If the first plan calls a host function. */
  call?: CallReport;
}

/** Two buffers or variables that stand for each other, by their ranks in two plans. */
export interface BufferPair {
  own: number;
  other: number;
  isCompared: boolean;
}

/** One column, after a launch. */
export interface Summary {
  /** How many numbers are finite, and no mark. The next four are over those. */
  finite: number;
  least: number;
  most: number;
  sum: number;
  sumOfSizes: number;
  nans: number;
  /** How many still hold what they were primed with. */
  marks: number;
  /** How many equal the mark, though they were not primed. */
  likeMarks: number;
  isChanged: boolean;
  /** By how much the launch moved the sum. */
  shift: number;
}

export interface ColumnOutput extends Summary {
  rank: number;
  type: ScalarType;
  report: BufferReport;
}

/** How one column of an output differs from what was expected. */
export interface Difference {
  buffer: string;
  suffix: string;
  type: ScalarType;
  tolerance: number;
  largestError: number;
  /** The mean error, with its sign. */
  drift: number;
  numbers: number;
  wrong: number;
  /** Those of the wrong numbers whose error has no size: integers, infinities and NaN. */
  wild: number;
  first?: { index: number[]; expected: string; actual: string };
  expected: Summary;
}

/** What one more block does to a launch. `overruns`: it reaches past a buffer, so the grid went to the end of that. */
export type GridFinding = 'same' | 'overruns' | 'does more';

export interface CompileRequest {
  library: string;
  source: Uint8Array;
  flags: string[];
  cubinPath: string;
  ptxPath: string;
}

/** A worker's methods. These keep no state, so they lose nothing when it is replaced. A layer above may add its own. */
export interface WorkerMethods {
  surveyGpus: (params: null) => GpuSurvey;
  surveyOpencl: (params: null) => OpenclSurvey;
  /** With the device's own compiler. The output is its log. */
  buildOpencl: (params: { source: Uint8Array; binaryPath: string }) => ToolResult;
  freeBytes: (params: null) => number;
  readSymbols: (params: {
    module: string;
    isLibrary?: boolean;
    symbols: { name: string; bytes: number }[];
  }) => Uint8Array[];
  /** Runs once and returns the buffers named in `read`. */
  runPlan: (params: { plan: LaunchPlan; read: string[] }) => Uint8Array[];
  /** Runs a probed module's plan once, and returns the start of the variable that it counts into. */
  probePlan: (params: { plan: LaunchPlan; counts: Entry; bytes: number; readBytes: number }) => Uint8Array;
  /** Runs once and sums up all that it may write. Of the calls on a plan, only this and `runPlan` can pass on what it prints. */
  readOutputs: (params: {
    plan: LaunchPlan;
    prints?: boolean;
    withPictures?: boolean;
    origin?: [row: number, column: number];
    draw?: Draw;
  }) => { outputs: ColumnOutput[]; caveats: ArithmeticCaveat[] };
  /** With no `tolerance`, each type has its own. In a `draw`, whose ranks are `plan`'s, and in captured memory, NaN agrees with NaN. */
  comparePlans: (params: {
    plan: LaunchPlan;
    expected: LaunchPlan;
    pairs: BufferPair[];
    tolerance?: number;
    draw?: Draw;
  }) => Difference[];
  /** Tries one more block along each of these axes. `outputs` are ranks. */
  widenGrid: (params: { plan: LaunchPlan; axes: number[]; outputs: number[]; tolerance?: number }) => GridFinding;
  /** The plans must have buffers of the same sizes, which they share. */
  timePlans: (params: { plans: LaunchPlan[]; budget: Budget }) => Samples;
  compile: (params: CompileRequest) => ToolResult;
}

export type Method = keyof WorkerMethods;
export type ParamsOf<M extends Method> = Parameters<WorkerMethods[M]>[0];
export type ResultOf<M extends Method> = ReturnType<WorkerMethods[M]>;

export interface Call {
  device: DeviceAddress;
  method: Method;
  params: unknown;
  timeoutSeconds: number;
}

/** With a fault, the worker is finished, though the call may still have a value. */
export interface Reply {
  /** From a worker that did nothing, because a file that it has loaded is damaged. */
  isSpoilt?: boolean;
  /** Why a library did not open during the call, which may have done without it. */
  loaderError?: string;
  value?: unknown;
  fault?: Fault;
}

/** One launch of a plan, in a process of its own. */
export interface Replay {
  device: DeviceAddress;
  plan: LaunchPlan;
}

export interface ProgramRequest {
  id: number;
  /** The program and its arguments. With a `replay`, they are what runs that, and there may be none. */
  command: string[];
  replay?: Replay;
  folder: string;
  environment: Record<string, string>;
  timeoutSeconds: number;
  /** Whether it may be waiting for someone to type, so that only its own computing counts towards the time-out. */
  mayAwaitKeys?: boolean;
}

export interface ProgramResult extends ProgramReport {
  signal?: string;
  timedOut: boolean;
  trace: TraceSummary;
}

export interface Output {
  stream: 'stdout' | 'stderr';
  text: string;
}

/** A supervisor's first line, after `greetingMark`. */
export interface Greeting {
  host: string;
  job?: string;
  /** What it read in the file that it was asked to. */
  cacheId?: string;
}

export const greetingMark = 'glider-supervisor ';

export const callRequest = new RequestType<Call, Reply, void>('call');
export const programRequest = new RequestType<ProgramRequest, ProgramResult, void>('program');
/** Null ends the program's input. */
export const programInput = new NotificationType<{ id: number; text: string | null }>('programInput');
export const programStarted = new NotificationType<{ id: number; pid: number }>('programStarted');
/** From a program with that id, or else from a kernel's printf. */
export const outputNotification = new NotificationType<Output & { id?: number }>('output');
