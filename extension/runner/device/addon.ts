// The native launcher (native/launcher), as TypeScript sees it.
import { writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { messageOf } from '../../core/base/failure';
import type { ToolResult } from '../../core/base/processes';
import type { CompileRequest, DeviceAddress, FaultKind, GpuSurvey, OpenclSurvey } from '../../core/protocol/calls';
import { hostCodeMarks, muteMarks } from '../../core/protocol/mute';
import type { Entry, Launch } from '../../core/protocol/plan';

export type Handle = number;

export interface Pointer {
  buffer: Handle;
  offset: number;
}

/** `host` is memory of the worker's own, whose address is passed. */
export type DeviceArgument = Uint8Array | Pointer | { host: Uint8Array };

/** With no shape, it is a host function. */
type Routine = { module: Handle; entry: string; arguments: DeviceArgument[] } & (
  Omit<Launch, keyof Entry | 'arguments'> | { name: string }
);

export type DeviceCommand = Routine | { from: Handle; to: Handle };

/** As `Recording` in native/launcher/device.h. */
export const recordings = { kernels: 0, allWork: 1, overlappingWork: 2 };

export interface Sample {
  prepare: DeviceCommand[];
  timed: DeviceCommand[];
}

export interface NativeDevice {
  freeBytes(): number;
  setDeadline(seconds: number): void;
  /** Lines of the trace, for arithmetic since the last call that a GPU would do differently. */
  takeCaveats(collectsMore: boolean): string;
  load(path: string): Handle;
  unload(module: Handle): void;
  readSymbol(module: Handle, name: string, into: Uint8Array): void;
  /** A buffer that is the variable's own memory. Free it before its module is unloaded. */
  variable(module: Handle, entry: string, bytes: number): Handle;
  allocate(bytes: number, label: string): Handle;
  allocateArgument(bytes: number, label: string, isOnHost: boolean): Handle;
  /** Free it before the buffer that it is a part of. */
  part(buffer: Handle, offset: number, bytes: number): Handle;
  free(buffer: Handle): void;
  address(buffer: Handle): bigint;
  write(buffer: Handle, offset: number, bytes: Uint8Array): void;
  read(buffer: Handle, offset: number, into: Uint8Array): void;
  fill(buffer: Handle, byte: number): void;
  run(operations: DeviceCommand[], repeats: number): void;
  time(samples: Sample[]): number[];
  trace(sample: Sample): { nanoseconds: number; wallNs: number; lines: string };
  compile(source: Uint8Array, binaryPath: string): ToolResult;
  useTimestamps(library: string, recording: number): boolean;
}

export interface Addon {
  Device: new (address: DeviceAddress) => NativeDevice;
  surveyOpencl(): OpenclSurvey;
  surveyGpus(): GpuSurvey;
  compile(request: CompileRequest): ToolResult;
  exitWithParent(): void;
  flushOutput(): void;
  /** Why a library has failed to open since this was last asked, or nothing. */
  takeLoaderError(): string;
}

/** What the addon throws for a fault. */
export interface DeviceError extends Error {
  kind: FaultKind;
  binary?: string;
  address?: number;
  otherAddress?: number;
  isSubjects?: boolean;
}

export function deviceError(kind: FaultKind, message: string): DeviceError {
  return Object.assign(new Error(message), { kind });
}

export function isDeviceError(error: unknown): error is DeviceError {
  return error instanceof Error && 'kind' in error;
}

function loadAddon(): Addon {
  try {
    return createRequire(__filename)('./launcher.node') as Addon;
  } catch (error) {
    // The supervisor reads a worker's last words, and may find a remedy. A stack would crowd out the cause.
    writeSync(2, muteMarks.from + messageOf(error));
    process.exit(1);
  }
}

export const addon = loadAddon();

let isMarking = false;

/** For a worker, whose supervisor reads the marks and takes them out. */
export function markOutput(): void {
  isMarking = true;
}

function mark(text: string): void {
  addon.flushOutput();
  if (isMarking) writeSync(1, text);
}

function between<T>(opening: string, closing: string, work: () => T): T {
  mark(opening);
  try {
    return work();
  } finally {
    mark(closing);
  }
}

/** What kernels print during `work` is thrown away. Otherwise it would repeat for every timing sample. */
export function muted<T>(work: () => T): T {
  return between(muteMarks.from, muteMarks.until, work);
}

/** If the worker is lost during `work`, the user's host code is to blame. */
export function asHostCode<T>(work: () => T): T {
  return between(hostCodeMarks.entered, hostCodeMarks.left, work);
}

/** A fault during `work` is the subject's, and not that of what it is compared with. */
export function asSubject(work: () => void): void {
  try {
    between(hostCodeMarks.subject, hostCodeMarks.other, work);
  } catch (error) {
    if (isDeviceError(error)) error.isSubjects = true;
    throw error;
  }
}
