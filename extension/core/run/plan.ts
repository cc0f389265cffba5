// Plans are plain data. Core makes them, and a worker carries them out on any device.
import type { Board, Size, World } from '../life/board';

export type Dim3 = [x: number, y: number, z: number];

export interface ScalarType {
  kind: 'signed' | 'unsigned' | 'float' | 'bool' | 'other';
  bytes: number;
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

/** The bytes of a value, or the name of a buffer. */
export type Argument = Uint8Array | { buffer: string };

export interface Launch extends Entry, LaunchShape {
  arguments: Argument[];
}

export type Fill =
  | { kind: 'zeros' }
  | { kind: 'constant'; value: number }
  | { kind: 'counting' }
  | { kind: 'random'; seed: number; min: number; max: number };

export interface BufferPlan {
  name: string;
  type: ScalarType;
  /** Outermost first. */
  shape: number[];
  fill: Fill;
  /** False if the kernel takes it as a pointer to const. */
  writable: boolean;
}

export interface LaunchPlan {
  buffers: BufferPlan[];
  launches: Launch[];
}

export function bytesOf({ type, shape }: BufferPlan): number {
  return shape.reduce((product, side) => product * side, type.bytes);
}

/** How a kernel keeps its board. native/life/cells.h explains each field. */
export interface Layout extends Size {
  unitBytes: number;
  packed: boolean;
  interleave: number;
  msbFirst: boolean;
  pad: number;
  columnMajor: boolean;
  alive: Uint8Array;
  dead: Uint8Array;
}

export function layoutBytes({ width, height, unitBytes, packed, pad }: Layout): number {
  return (Math.ceil(width / (packed ? 8 * unitBytes : 1)) + 2 * pad) * (height + 2 * pad) * unitBytes;
}

export const boardKernelNames = ['store_board', 'poison_board', 'cut_bits', 'cut_density', 'count_population'] as const;

/** The kernels of native/life/board.cu, built for one device. */
export type BoardKernels = Record<(typeof boardKernelNames)[number], Entry>;

/** Launches that take the buffers "board" and "next" some generations on. */
export interface Stride {
  generations: number;
  launches: Launch[];
}

export interface DeviceStepperPlan {
  kind: 'device';
  layout: Layout;
  boardKernels: BoardKernels;
  /** Longest first. */
  strides: Stride[];
  /** Where a stride leaves the new generation. */
  result: 'next' | 'board';
  /** The kernel's own names for the two, for messages. */
  labels: { board: string; next: string };
  buffers: BufferPlan[];
  /** Poisoned space on each side of both boards. */
  guardBytes: number;
}

export type StepperPlan = DeviceStepperPlan | { kind: 'host'; engine: 'reference' | 'sliced'; world: World };

export type Start = { soup: number } | { board: Board };

/** A value as the bytes of a C type. */
export function encodeScalar(value: bigint | number, { kind, bytes }: ScalarType): Uint8Array {
  const view = new DataView(new ArrayBuffer(8));
  if (kind === 'float' && bytes === 4) view.setFloat32(0, Number(value), true);
  else if (kind === 'float') view.setFloat64(0, Number(value), true);
  else if (kind === 'bool') view.setUint8(0, Number(value) === 0 ? 0 : 1);
  else view.setBigUint64(0, BigInt.asUintN(64, BigInt(value)), true);
  return new Uint8Array(view.buffer.slice(0, bytes));
}

export function encodeInts(...values: number[]): Uint8Array {
  return new Uint8Array(Int32Array.from(values).buffer);
}

/** A `life::World` of native/life/word_step.h. */
export function encodeWorld({ width, height, edges, rule }: World): Uint8Array {
  return encodeInts(width, height, ['torus', 'dead', 'frozen'].indexOf(edges), rule.birth, rule.survival);
}

/** A `life::Layout` of native/life/cells.h. */
export function encodeLayout(layout: Layout): Uint8Array {
  const { width, height, unitBytes, packed, interleave, msbFirst, pad, columnMajor } = layout;
  const bytes = new Uint8Array(48);
  bytes.set(encodeInts(...[width, height, unitBytes, packed, interleave, msbFirst, pad, columnMajor].map(Number)));
  bytes.set(layout.alive, 32);
  bytes.set(layout.dead, 40);
  return bytes;
}
