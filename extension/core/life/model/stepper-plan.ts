// Plans for stepping a board. Like every plan they are plain data.
import {
  encodeInts,
  totalBytes,
  type BufferPlan,
  type Entry,
  type Launch,
  type VariablePlan,
} from '../../protocol/plan';
import type { Board, Size, World } from './board';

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
  /** Absent: the padding is dead. */
  wall?: Uint8Array;
}

export function layoutBytes({ width, height, unitBytes, packed, interleave, pad }: Layout): number {
  const rowUnits = Math.ceil(width / (packed ? 8 * unitBytes : 1) / interleave) * interleave;
  return (rowUnits + 2 * pad) * (height + 2 * pad) * unitBytes;
}

/** Each byte of `life::kPoison`. */
export const poisonByte = 0xa5;

export const boardKernelNames = [
  'store_board',
  'clear_board',
  'patch_board',
  'poison_board',
  'cut_bits',
  'cut_density',
  'count_population',
] as const;

/** The kernels of native/life/board.cu, built for one device. */
export type BoardKernels = Record<(typeof boardKernelNames)[number], Entry>;

/** Launches that take the buffers "board" and "next" some generations on. */
export interface Stride {
  generations: number;
  launches: Launch[];
}

export const boardNames = ['board', 'next'] as const;
export type BoardName = (typeof boardNames)[number];

/** The buffer that has a pointer to each row of a board, or to each column if those lie together. */
export function rowsOf(name: string): string {
  return `rows(${name})`;
}

/** It gets its contents before each stride. */
export interface StepVariable extends VariablePlan {
  /** An array gets a copy of that board, and is copied back afterwards. A pointer gets its address. */
  board?: { name: BoardName; isPointer: boolean };
}

export interface DeviceStepperPlan {
  kind: 'device';
  layout: Layout;
  boardKernels: BoardKernels;
  /** Longest first. */
  strides: Stride[];
  /** Where a stride leaves the new generation. */
  result: BoardName;
  /** What "next" must hold before each stride, for a kernel that writes only some of its cells. */
  refill?: 'dead' | 'copy';
  /** The kernel's own names for the two, for messages. */
  labels: { board: string; next: string };
  buffers: BufferPlan[];
  variables?: StepVariable[];
  /** Whether anything takes `rowsOf` a board, or its address from memory. */
  hasRowTables?: boolean;
  /** Of further buffers, by name, which start as zeros. */
  workBytes?: Record<string, number>;
  /** Poisoned space on each side of both boards. */
  guardBytes: number;
}

/** All that it allocates on the device. */
export function stepperBytes({ layout, guardBytes, buffers, workBytes = {} }: DeviceStepperPlan): number {
  const work = Object.values(workBytes).reduce((sum, bytes) => sum + bytes, 0);
  return 2 * (layoutBytes(layout) + 2 * guardBytes) + totalBytes(buffers) + work;
}

/** native/life/host.h explains the engines. */
export interface HostStepperPlan {
  kind: 'host';
  engine: 'reference' | 'bytes' | 'sliced';
  world: World;
  /** By default, one for each core. */
  threads?: number;
  /** For `sliced`. By default, the fastest. */
  vectorPath?: string;
}

export type StepperPlan = DeviceStepperPlan | HostStepperPlan;

export type Start = { soup: number } | { board: Board };

/** A `life::Edges` of native/life/world.h. */
export function edgesCode(edges: World['edges']): number {
  return ['torus', 'dead', 'frozen'].indexOf(edges);
}

/** A `life::World`. */
export function encodeWorld({ width, height, edges, rule }: World): Uint8Array {
  return encodeInts(width, height, edgesCode(edges), rule.birth, rule.survival);
}

/** A `life::Layout` of native/life/cells.h. */
export function encodeLayout(layout: Layout): Uint8Array {
  const { width, height, unitBytes, packed, interleave, msbFirst, pad, columnMajor } = layout;
  const bytes = new Uint8Array(56);
  bytes.set(encodeInts(...[width, height, unitBytes, packed, interleave, msbFirst, pad, columnMajor].map(Number)));
  bytes.set(layout.alive, 32);
  bytes.set(layout.dead, 40);
  bytes.set(layout.wall ?? layout.dead, 48);
  return bytes;
}
