// The report: the one value that the editor, the viewer and the command line all read.
// Its fields are a public contract (docs/cli.md). Add freely; rename and remove nothing.
import type { Diagnostic, Place, TextEdit } from '../base/diagnostic';
import type { Gate } from './gate';
import type { Counters, LineCounts, Profile, Roofline, WorkComparison } from './profile';

export interface DeviceReport {
  kind: 'gpu' | 'cpu' | 'opencl';
  name: string;
  /** Why this device was taken, where the user might have expected another. */
  note?: string;
}

export interface Timing {
  method: 'cupti' | 'events' | 'opencl' | 'emulated' | 'wall';
  medianNs: number;
  minNs: number;
  iqrNs: number;
  samples: number;
  /** Whether the data stayed in the GPU's L2 cache from one sample to the next. */
  fitsInCache?: boolean;
  /** Whether that cache was flushed before each sample. */
  isCacheCold?: boolean;
}

export interface Resources {
  registers: number;
  sharedBytes: number;
  spillBytes: number;
  stackBytes: number;
  /** The architecture that these figures are for, such as sm_90. */
  architecture: string;
}

export interface Shape {
  grid: number[];
  block: number[];
  sharedBytes: number;
}

export interface Occupancy {
  /** Of the warps that a multiprocessor can hold, from 0 to 1. */
  share: number;
  /** On one multiprocessor. */
  warps: number;
  blocks: number;
  limit: 'none' | 'registers' | 'shared memory' | 'block size' | 'block count';
  threadsPerBlock: number;
  /** No launch is known, so `threadsPerBlock` is a common choice. */
  isAssumed?: boolean;
}

export interface Speed {
  verdict: 'faster' | 'slower' | 'same' | 'unclear';
  /** The old time over the new. */
  speedup: number;
}

export interface Comparison extends Speed {
  /** `isLatest`: no other version has been timed since. */
  baseline: { id: string; at: string; isPinned: boolean; isLatest?: boolean; medianNs: number; commit?: string };
  isNewShape?: boolean;
  /** The baseline differs in nothing that runs, so it was not timed again. */
  isSameCode?: boolean;
}

export interface OutputReport {
  /** `correct` and `wrong` are against a reference kernel; `same`, `changed` and `varies` against the accepted output. */
  verdict: 'first' | 'same' | 'changed' | 'varies' | 'nan' | 'correct' | 'wrong' | 'inconclusive';
  reference?: string;
  /** Why it is `inconclusive`, in a few words. A diagnostic has the rest, and the cure. */
  reason?: string;
  /** For `changed`: the version of the sources that gave this output. */
  version?: string;
  largestError?: number;
  tolerance?: number;
}

export type Arithmetic = 'FP32' | 'FP64' | 'FP16' | `${'FP16' | 'BF16' | 'TF32' | 'FP64' | 'FP8' | 'INT8'} tensor`;

export interface Rates {
  bytesPerSecond?: number;
  flopsPerSecond?: number;
  /** Of this GPU's measured peaks, from 0 to 1. */
  copyShare?: number;
  computeShare?: number;
  computePeak?: Arithmetic;
  /** Whether one of them is more than the hardware can do. */
  isImpossible?: boolean;
  /** Those that Profile counted, for want of `bytes=` or `flops=`. */
  counted?: ('bytes' | 'flops')[];
}

/** An output, or one member of its elements. */
export interface BufferReport {
  name: string;
  buffer: string;
  type: string;
  shape: number[];
  /** Over the finite numbers. */
  min: number;
  max: number;
  mean: number;
  nans: number;
  infinities?: number;
  /** How many of its numbers the launch left as they were, where that is known. */
  unwritten?: number;
  /** Whether the result depends on the zeros that it started with. */
  dependsOnStart?: boolean;
  /** Part of it, as a table `width` wide. */
  values?: { origin: [row: number, column: number]; width: number; rows: string[][] };
  /** A byte a cell, in base64: 0 to 254 run from `min` to `max`, and 255 is not finite. */
  map?: { width: number; height: number; min: number; max: number; levels: string };
}

/** One call of a host function. Its `time` is what the device spent, and this is the rest. */
export interface CallReport {
  /** Until the device had finished. */
  wallNs: number;
  /** Of the median call. Absent where the device cannot be traced, or did nothing. */
  timeline?: Timeline;
}

/** The subject beside its reference. */
export interface ReferenceSpeed {
  time: Timing;
  /** The reference's time over the subject's. */
  share: number;
}

/** The launches of one instance of a kernel with one shape, in a program. Launches are numbered from 1. */
export interface CapturedGroup extends Shape {
  kernel: string;
  count: number;
  medianNs: number;
  first: number;
  slowest: number;
  slowestNs: number;
}

export interface CaptureReport {
  id: string;
  file: string;
  /** With its template arguments. */
  kernel: string;
  /** On the disk. */
  bytes: number;
  /** Why it cannot be read. It then has no `origin`. */
  problem?: string;
  origin?: {
    /** In ISO 8601. */
    at: string;
    command: string;
    device: string;
    isEmulated: boolean;
    /** Which of the kernel's `launches` it is, and how long that took in the program. */
    launch: number;
    launches: number;
    durationNs: number;
    /** The kinds of memory that it used besides the device's own. */
    otherMemory: ('managed' | 'pinned')[];
    /** The costliest are first. */
    groups: CapturedGroup[];
  };
}

export interface KernelReport extends Partial<Resources> {
  name: string;
  /** From 2 up, where a kernel has several directives. Each has an entry. */
  directive?: number;
  file?: string;
  line?: number;
  launch?: Shape;
  occupancy?: Occupancy;
  launches?: number;
  totalNs?: number;
  time?: Timing;
  /** In a program, if it was launched in several shapes: the costliest few. `time` is that of the first. */
  shapes?: (Shape & { time: Timing })[];
  call?: CallReport;
  /** If it is the replay of one. */
  capture?: CaptureReport;
  output?: OutputReport;
  referenceSpeed?: ReferenceSpeed;
  buffers?: BufferReport[];
  rates?: Rates;
  /** Under Profile: its lines that use memory or have a finding. */
  lines?: LineCounts[];
  profile?: Profile;
  roofline?: Roofline;
  counters?: Counters;
  /** Its name in the file's history. */
  series?: string;
  comparison?: Comparison;
  /** Why there is no comparison, though there is a history. */
  notCompared?: string;
  /** Whether its launch rests on guesses that the user has yet to confirm. */
  isGuessed?: boolean;
  /** Why a save did not run it. */
  skipped?: string;
  /** The code of the diagnostic that ended this kernel's run. */
  failure?: string;
}

export interface Lane {
  name: string;
  kind: 'kernel' | 'toDevice' | 'toHost' | 'onDevice' | 'fill';
  count: number;
  busyNs: number;
  bytes?: number;
  /** Where there are many, a span stands for all that start close together. */
  spans: { startNs: number; endNs: number; count: number; busyNs: number }[];
}

export interface Timeline {
  /** From the start of the first kernel or copy to the end of the last. */
  durationNs: number;
  /** Of the time in kernels and copies, that in copies between the host and the device. */
  transferShare: number;
  lanes: Lane[];
}

export interface ProgramReport {
  /** 128 plus the signal's number if one ended it, as in a shell. */
  exitCode: number;
  stdout: string;
  stderr: string;
  wallNs: number;
}

/** What went into a build, whether it was set or found. */
export interface BuildReport {
  compiler?: 'nvcc' | 'nvrtc';
  includeFolders: string[];
  /** Those of them that Glider found by itself. */
  guessedFolders?: string[];
  defines: string[];
  compilerFlags: string[];
  /** If only what the subjects need was built. It `isConfirmed` once the whole file has been built too. */
  slice?: { leftOut: string[]; isConfirmed: boolean };
  companions?: string[];
  libraries?: string[];
}

export interface TunedSetting {
  values: Record<string, string>;
  outcome: 'timed' | 'failed' | 'output-changed';
  time?: Timing;
  registers?: number;
  /** Where times are emulated. */
  profile?: Profile;
  reason?: string;
  /** Its rank in `otherProblems`, if it is not the present problem. */
  otherProblem?: number;
}

/** The fastest setting for one size of the problem. */
export interface SizePoint {
  values: Record<string, string>;
  /** Of its buffers. */
  bytes: number;
  time: Timing;
  /** Its `flops=` or `bytes=` a second, or else the bytes of its buffers. */
  rate: number;
}

export interface Tuning {
  series: string;
  /** In the order tried. */
  settings: TunedSetting[];
  /** Combinations that a `where` rules out, and those that there has been no time for. */
  excluded: number;
  untried: number;
  /** The values to use, once Tune has ended. */
  best?: Record<string, string>;
  /** The fastest setting against the present one, measured afresh. */
  playOff?: Speed;
  /** If counts ranked the settings, and not times: the lightest against the present one. */
  byCounts?: WorkComparison;
  /** These put `best` into the source. */
  edits?: TextEdit[];
  /** What the edits change, each in words. */
  changes?: string[];
  /** Whether a faster setting was passed over, since it would harm another kernel. */
  isHeldBack?: boolean;
  /** The fastest setting for each other size or problem that the lists describe. */
  otherProblems?: { best: Record<string, string> }[];
  /** If the lists give the buffers several sizes. The smallest is first. */
  sizes?: { unit: 'B' | 'FLOP'; points: SizePoint[] };
  /** The verdict on the present setting's output, which all that follows rests on. */
  output?: OutputReport;
}

export interface Listing {
  kind: 'ptx' | 'sass';
  architecture: string;
  text: string;
  /** The lines of `text`, from `first` to `last`, that come from a line of the source. */
  spans: (Place & { first: number; last: number })[];
}

export interface HistoryPoint {
  id: string;
  /** In ISO 8601. */
  at: string;
  device: string;
  compiler: string;
  /** Points are comparable only if this is the same. */
  inputs: string;
  inputsText: string;
  time: Timing;
  isAutomatic: boolean;
}

export interface Series {
  name: string;
  points: HistoryPoint[];
  pinned?: string;
}

export interface Benchmark {
  name: string;
  unit: string;
  value: number;
  baseline?: { name: string; value: number };
  target?: { text: string; met: boolean };
  note?: string;
}

export interface DoctorCheck {
  name: string;
  /** `absent` is no fault: many machines have no GPU. */
  status: 'ok' | 'limited' | 'absent' | 'failed';
  detail: string;
}

/** A program that is built for a debugger. */
export interface DebugBuild {
  /** `host` is any debugger for C++. */
  debugger: 'cuda-gdb' | 'host';
  /** The toolkit's cuda-gdb, if it has one. */
  debuggerPath?: string;
  program: string;
  environment: Record<string, string>;
}

export interface DeviceList {
  gpus: { name: string; memoryBytes: number; computeCapability: number }[];
  /** Absent if there is a GPU. */
  whyNoGpu?: string;
  opencl: { name: string; memoryBytes: number }[];
}

export interface Report {
  version: 1;
  ok: boolean;
  exitStatus: 0 | 1 | 2 | 3;
  device?: DeviceReport;
  diagnostics: Diagnostic[];
  /** The file and the local headers that it includes. */
  sources?: string[];
  build?: BuildReport;
  program?: ProgramReport;
  timeline?: Timeline;
  /** Under Check. The program's time then says nothing about a plain run. */
  checkedBy?: 'emulator' | 'compute-sanitizer';
  /** The subjects that Check ran, if it ran no program. */
  checked?: string[];
  /** Why a save did not run the program. */
  skipped?: string;
  /** Under --baseline or --fail-on. */
  gate?: Gate;
  tunings?: Tuning[];
  listing?: Listing;
  debug?: DebugBuild;
  history?: Series[];
  /** The one that was just made, or those that are stored. */
  captures?: CaptureReport[];
  kernels?: KernelReport[];

  benchmarks?: Benchmark[];
  checks?: DoctorCheck[];
  devices?: DeviceList;
  /** The one that the device's builds use. */
  toolkit?: { nvcc: string; top: string };
  /** The sources of one point of the history, by file. */
  pastSources?: { at: string; texts: Record<string, string> };
}
