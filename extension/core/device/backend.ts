// A back end is a builder and a device. Core asks it what it can do, never what kind it is.
import type { ToolResult } from '../base/processes';
import type { DeviceChoice } from '../base/settings';
import type { CompileRequest, DeviceAddress, DeviceInfo } from '../protocol/calls';
import type { Entry, LaunchShape } from '../protocol/plan';
import type { Arithmetic, DebugBuild, DeviceReport, Timing } from '../report/report';
import type { Builder } from '../toolchain/builder';
import type { BuildCache } from '../toolchain/cache';
import type { Toolkit } from '../toolchain/discover';

/** `missing` says why there is none. */
export type TraceLibrary = { path: string } | { path?: undefined; missing: string };

export interface Backend {
  /** The setting that names exactly this device. */
  choice: DeviceChoice;
  report: DeviceReport;
  info: DeviceInfo;
  builder: Builder;
  /** For Glider's own kernels, which need no second opinion. */
  plainBuilder: Builder;
  /** Builds code whose every access is traced. Absent where the device has a checker of its own. */
  checkedBuilder?: Builder;
  /** Builds code that counts its own requests. Only the emulator has one. */
  countedBuilder?: Builder;
  /** Whether its builder heeds `probeStride`. Where it does not, or that fails, Profile counts on the emulator. */
  takesProbes?: boolean;
  /** For PTX and SASS. Absent with no toolkit. */
  cuda?: { toolkit: Toolkit; builder: Builder; architecture: number };
  /** What made the code that is timed, such as "CUDA 13.0". */
  compilerName: string;
  address(): Promise<DeviceAddress>;
  /** What a whole program needs in its environment to run on this device. */
  programEnvironment: Record<string, string>;
  /** What debugs a program for this device, and what the program then needs besides. Absent where there are no programs. */
  debugging?: Pick<DebugBuild, 'debugger' | 'environment'>;
  /** How times are taken where there is no trace library. */
  timingMethod: Timing['method'];
  /** For the device's own timestamps. Absent if its runtime traces programs by itself. */
  traceLibrary?(): Promise<TraceLibrary>;
  /** What a kernel computes with, if that is not plain floats or doubles. `unmeasured`: a unit with no known peak. */
  arithmeticOf?(kernel: Entry): Promise<Arithmetic | 'unmeasured' | undefined>;
  /** Whether its buffers have addresses that can be stored in memory, as a capture's may be. */
  replaysCaptures: boolean;
  /** Whether an access just outside a buffer faults, and a fault comes with its line. */
  pinpointsFaults: boolean;
  /** Whether a stray access could do harm here, so that a launch which is only a guess is first tried on the emulator. */
  needsRehearsal: boolean;
  /** Whether Glider's own kernels run on the device itself, at its full speed. It then has peaks to measure. */
  runsOwnKernels: boolean;
  /** False if its times say nothing of any device, and must be labelled as emulated. */
  hasRealTimes: boolean;
  /** Whether a build in the background would disturb its times. */
  sharesHostCores: boolean;
  /** Whose limits a launch must keep, as in "this GPU allows 1024". */
  limitsOwner: string;
  /** What the doctor should say that it lacks, though it works. */
  shortcoming?: string;
  /** How many threads keep it busy. */
  busyThreads: number;
  /** A launch shape in which a kernel goes through a buffer quickly. */
  bufferShape: LaunchShape;
}

export interface BuildTools {
  cache: BuildCache;
  /** Where native/ was installed. */
  nativeFolder: string;
  /** Nothing, if the library does not load or crashes. */
  compileWithNvrtc: (request: CompileRequest, signal: AbortSignal) => Promise<ToolResult | undefined>;
}
