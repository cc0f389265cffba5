// The native launcher (native/launcher), as TypeScript sees it.
import { createRequire } from 'node:module';
import type { Board } from '../core/life/board';
import type { ToolResult } from '../core/processes';
import type { LaunchShape } from '../core/run/plan';
import type { CompileRequest, DeviceAddress, FaultKind, GpuSurvey, OpenclSurvey } from '../core/run/protocol';

export type Handle = number;

export interface Pointer {
  buffer: Handle;
  offset: number;
}

export type Operation =
  (LaunchShape & { module: Handle; entry: string; arguments: (Uint8Array | Pointer)[] }) | { from: Handle; to: Handle };

export interface Sample {
  prepare: Operation[];
  timed: Operation[];
}

export interface NativeDevice {
  freeBytes(): number;
  setDeadline(seconds: number): void;
  load(path: string): Handle;
  unload(module: Handle): void;
  readSymbol(module: Handle, name: string, into: Uint8Array): void;
  allocate(bytes: number, label: string): Handle;
  free(buffer: Handle): void;
  address(buffer: Handle): bigint;
  write(buffer: Handle, offset: number, bytes: Uint8Array): void;
  read(buffer: Handle, offset: number, into: Uint8Array): void;
  fill(buffer: Handle, byte: number): void;
  run(operations: Operation[], repeats: number): void;
  time(samples: Sample[]): number[];
  compile(source: string, binaryPath: string): ToolResult;
  useTimestamps(library: string): boolean;
}

/** A stepper returns whether it left the result in the spare. */
type Stepping<Cells> = [board: Cells, spare: Cells, world: Uint8Array, generations: number, threads: number];

interface Addon {
  Device: new (address: DeviceAddress) => NativeDevice;
  surveyOpencl(): OpenclSurvey;
  surveyGpus(): GpuSurvey;
  compile(request: CompileRequest): ToolResult;
  exitWithParent(): void;
  flushOutput(): void;
  muteOutput(isMuted: boolean): void;
  stepReference(...stepping: Stepping<Uint32Array>): boolean;
  stepBytes(...stepping: Stepping<Uint8Array>): boolean;
  stepSliced(...stepping: [...Stepping<Uint32Array>, vectorPath: string]): boolean;
  vectorPaths(): [fastest: string, ...others: string[]];
  convertCells(board: Board, bytes: Uint8Array, toBytes: boolean): void;
  fillSoup(board: Board, seed: number): void;
  population(board: Board): number;
  cutDensity(board: Board, left: number, top: number, columns: number, rows: number, side: number): Uint8Array;
}

/** What the addon throws for a fault. */
export interface DeviceError extends Error {
  kind: FaultKind;
  binary?: string;
  address?: number;
  otherAddress?: number;
}

export function deviceError(kind: FaultKind, message: string): DeviceError {
  return Object.assign(new Error(message), { kind });
}

export function isDeviceError(error: unknown): error is DeviceError {
  return error instanceof Error && 'kind' in error;
}

export const addon = createRequire(__filename)('./launcher.node') as Addon;

/** What kernels print during `work` is thrown away. */
export function muted<T>(work: () => T): T {
  addon.muteOutput(true);
  try {
    return work();
  } finally {
    addon.muteOutput(false);
  }
}
