// Plans are plain data. Core makes them, and a worker carries them out on any device.

export type Dim3 = [x: number, y: number, z: number];

export interface ScalarType {
  /** A `float` of two bytes is a half. */
  kind: 'signed' | 'unsigned' | 'float' | 'bfloat' | 'e4m3' | 'e5m2' | 'bool' | 'other';
  bytes: number;
}

export function isReal({ kind }: ScalarType): boolean {
  return kind === 'float' || kind === 'bfloat' || kind === 'e4m3' || kind === 'e5m2';
}

/** A half, a bfloat16 or an fp8. */
export function isShortReal(type: ScalarType): boolean {
  return isReal(type) && type.bytes <= 2;
}

/** A kernel in a built module. */
export interface Entry {
  module: string;
  entry: string;
}

export interface LaunchShape {
  grid: Dim3;
  block: Dim3;
  sharedBytes: number;
}

/** A struct, with the buffers whose addresses go into it. */
export interface StructArgument {
  bytes: Uint8Array;
  pointers: { offset: number; buffer: string }[];
}

/** The bytes of a value, the name of a buffer, or a struct. */
export type Argument = Uint8Array | { buffer: string } | StructArgument;

export interface Launch extends Entry, LaunchShape {
  arguments: Argument[];
  /** Whether all its blocks must run at once, since they wait for each other. */
  isCooperative?: boolean;
  /** The blocks of a cluster, if the launch gives them. */
  cluster?: Dim3;
}

/** A host function in a built library. */
export interface HostCall extends Entry {
  name: string;
  arguments: Argument[];
  /** Whether its kernels may run side by side, as on several streams. */
  mayOverlap?: boolean;
  /** For a plain C++ function, which gets copies of the buffers. Those that it takes in a wider type are named. */
  hostCopies?: { widened: Record<string, ScalarType> };
}

/** What a buffer should hold after a launch, as numbers of `type` in a file. */
export interface Answer {
  buffer: string;
  file: string;
  offset: number;
  type: ScalarType;
}

export type Fill =
  | { kind: 'zeros' }
  | { kind: 'constant'; value: number }
  | { kind: 'counting' }
  | { kind: 'random'; seed: number; min?: number; max?: number }
  | { kind: 'normal'; seed: number; mean: number; deviation: number }
  | { kind: 'file'; file: string; offset: number }
  /** A part of the plan's `captured` memory. */
  | { kind: 'captured'; id: string; offset: number; holdsPointers: boolean }
  | { kind: 'bytes'; bytes: Uint8Array }
  /** What a variable's definition gives it. */
  | { kind: 'initial' };

/** Other first contents than the plan's own, for a second look at two launches. */
export interface Draw {
  /** For each `random` whose range was left to Glider. */
  signs?: 'both' | 'negative';
  /** With `signs`: unsigned numbers fill their type, and the extremes of each input lie at its two ends. */
  isWide?: boolean;
  /** Whether those two leave integers alone, since they are indices or counts. */
  sparesIntegers?: boolean;
  /** Reals are rounded to zero or to one power of two, so that their sums are exact in any order. */
  isCoarse?: boolean;
  /** The ranks of buffers of zeros that get a mark instead, which shows what a launch writes and reads of them. */
  primed?: number[];
  /** The ranks of buffers that start from zero instead, so that a small update is all that they then hold. */
  cleared?: number[];
}

/** The same draw, for the other plan of some pairs of buffers. */
export function drawOfOther(draw: Draw, pairs: readonly { own: number; other: number }[]): Draw {
  const others = (ranks: number[] = []): number[] =>
    pairs.flatMap(({ own, other }) => (ranks.includes(own) ? other : []));
  return { ...draw, primed: others(draw.primed), cleared: others(draw.cleared) };
}

/** Numbers that lie at one place in every element of a buffer: the element itself, or a member of it. */
export interface Column {
  /** Empty, or such as ".position.x". */
  suffix: string;
  offset: number;
  /** `other` stands for the bytes of a type that Glider cannot see into. */
  type: ScalarType;
  count: number;
}

export const bufferKernelNames = [
  'fill_column',
  'fill_normal',
  'convert_column',
  'round_column',
  'sum_up_column',
  'sample_column',
  'compare_column',
  'map_column',
  'read_through',
] as const;

/** The kernels of native/buffers/buffers.cu, built for one device, and the launch shape that suits it. */
export interface BufferTools extends LaunchShape {
  kernels: Record<(typeof bufferKernelNames)[number], Entry>;
  /** Watched on each side of a buffer. None, where the device itself faults there. */
  guardBytes: number;
}

export interface BufferPlan {
  name: string;
  elementBytes: number;
  columns: Column[];
  /** Outermost first. */
  shape: number[];
  fill: Fill;
  /** False if the kernel takes it as a pointer to const. */
  writable: boolean;
  /** Whether a launch leaves it so that the next one could take another time. */
  needsRestoring: boolean;
  /** Whether atomics may update it, so that its first contents are meant: a sum, a counter or a lock. */
  isAccumulated?: boolean;
  /** Whether a host function gets it in the host's memory. */
  isOnHost?: boolean;
  tools: BufferTools;
}

/** A `__device__` or `__constant__` variable. It gets these contents before each launch. */
export interface VariablePlan extends BufferPlan, Entry {
  /** How many elements `fill` is for, if it leaves the rest zero. */
  filledElements?: number;
}

/** Bytes in a capture's file of first contents. */
export interface Span {
  offset: number;
  bytes: number;
}

/** What a program's memory held. Its pointers, and those in the launch's arguments, are the program's own. */
export interface CapturedMemory {
  file: string;
  /** Each gets one allocation, which the plan's buffers are parts of. A variable has no `address`. */
  blocks: (Span & { address?: number; name: string })[];
  /** For a plan of `answers`: what the program's launch changed. The file has the new bytes, one span after another. */
  after?: { file: string; changes: Span[] };
}

export interface LaunchPlan {
  buffers: BufferPlan[];
  /** None, if it has a `call` or `answers` instead. */
  launches: Launch[];
  call?: HostCall;
  answers?: Answer[];
  captured?: CapturedMemory;
  /** For a reference: the folder in which its outputs are kept, if it is slow. */
  keptIn?: string;
  variables?: VariablePlan[];
  /** How much to read before each timed sample, for a cold cache. */
  flushBytes?: number;
}

/** Ranks count in this list. */
export function memoryOf({ buffers, variables = [] }: LaunchPlan): BufferPlan[] {
  return [...buffers, ...variables];
}

/** The user's code that it runs. */
export function routinesOf({ launches, call }: LaunchPlan): (Launch | HostCall)[] {
  return call ? [call] : launches;
}

export function elementsOf({ shape }: BufferPlan): number {
  return shape.reduce((product, side) => product * side, 1);
}

export function bytesOf(buffer: BufferPlan): number {
  return elementsOf(buffer) * buffer.elementBytes;
}

export function totalBytes(buffers: readonly BufferPlan[]): number {
  return buffers.reduce((sum, buffer) => sum + bytesOf(buffer), 0);
}

export function encodeInts(...values: number[]): Uint8Array {
  return new Uint8Array(Int32Array.from(values).buffer);
}

/** Whether a draw with other signs changes the column. */
export function isRangeOpen(fill: Fill, type: ScalarType): boolean {
  const isOpen = fill.kind === 'random' && fill.min === undefined && fill.max === undefined;
  return isOpen && (isReal(type) || type.kind === 'signed' || type.kind === 'unsigned');
}

/** What a primed output holds: a number that every type has exactly, and that no rounding hides in a sum. */
export function markOf(type: ScalarType): number {
  return isReal(type) ? (type.bytes === 1 ? 96 : 1008) : type.kind === 'bool' ? 1 : 93;
}
