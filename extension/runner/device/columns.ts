// The kernels of native/buffers/buffers.cu, as calls on one column of a buffer.
import type { Difference, Summary } from '../../core/protocol/calls';
import {
  elementsOf,
  encodeInts,
  isReal,
  markOf,
  type BufferPlan,
  type BufferTools,
  type Column,
} from '../../core/protocol/plan';
import { decodeScalar, encodeScalar, formatScalar } from '../../core/protocol/scalars';
import { precisionOf, typicalSizeOf } from '../../core/protocol/tolerances';
import { scalarKinds } from '../../core/toolchain/table';
import type { Pointer } from './addon';
import type { Device } from './device';

export type Totals = Omit<Summary, 'isChanged' | 'shift'> & { checksum: number };

const sampleSize = 1024;

const double = (value: number): Uint8Array => encodeScalar(value, { kind: 'float', bytes: 8 });
const long = (value: number): Uint8Array => encodeScalar(value, { kind: 'unsigned', bytes: 8 });

export class DeviceColumn {
  readonly numbers: number;
  /** The buffer's, and then the length of an array in each element. */
  readonly shape: number[];

  constructor(
    private readonly device: Device,
    readonly buffer: BufferPlan,
    readonly column: Column,
    private readonly pointer: Pointer,
    private readonly isPrimed = false,
  ) {
    this.numbers = elementsOf(buffer) * column.count;
    this.shape = column.count > 1 ? [...buffer.shape, column.count] : buffer.shape;
  }

  get name(): string {
    return this.buffer.name + this.column.suffix;
  }

  /** With no seed, number i is `least + span * i`. */
  fill(least: number, span: number, seed?: number): void {
    this.launch('fill_column', [
      this.pointer,
      this.encoded(),
      double(least),
      double(span),
      encodeInts(Number(seed !== undefined)),
      encodeInts(seed ?? 0),
    ]);
  }

  fillNormal(mean: number, deviation: number, seed: number): void {
    this.launch('fill_normal', [this.pointer, this.encoded(), double(mean), double(deviation), encodeInts(seed)]);
  }

  convertFrom(source: DeviceColumn): void {
    this.launch('convert_column', [this.pointer, this.encoded(), source.pointer, source.encoded()]);
  }

  writeEnds(first: number, last: number): void {
    for (const [index, value] of [
      [0, first],
      [this.numbers - 1, last],
    ] as const)
      this.device.native.write(
        this.pointer.buffer,
        this.pointer.offset + this.offsetOf(index),
        encodeScalar(value, this.column.type),
      );
  }

  round(step: number): void {
    this.launch('round_column', [this.pointer, this.encoded(), double(step)]);
  }

  sumUp(): Totals {
    const isPrimed = !Number.isNaN(this.mark);
    const given = [this.pointer, this.encoded(), double(markOf(this.column.type)), encodeInts(Number(isPrimed))];
    const partials = this.gather('sum_up_column', given, 8 * this.threads);
    const total = {
      finite: 0,
      least: Infinity,
      most: -Infinity,
      sum: 0,
      sumOfSizes: 0,
      nans: 0,
      marks: 0,
      likeMarks: 0,
      checksum: 0,
    };
    for (let at = 0; at < partials.length; at += 8) {
      if (partials[at] !== 0) {
        total.finite += partials[at] ?? 0;
        total.least = Math.min(total.least, partials[at + 1] ?? 0);
        total.most = Math.max(total.most, partials[at + 2] ?? 0);
        total.sum += partials[at + 3] ?? 0;
        total.sumOfSizes += partials[at + 4] ?? 0;
      }
      total.nans += partials[at + 5] ?? 0;
      total[isPrimed ? 'marks' : 'likeMarks'] += partials[at + 6] ?? 0;
      total.checksum += partials[at + 7] ?? 0;
    }
    return total.finite === 0 ? { ...total, least: 0, most: 0 } : total;
  }

  /** `first` is the index of the first wrong number. */
  compare(
    expected: DeviceColumn,
    tolerance: number,
    nansAgree: boolean,
  ): Pick<Difference, 'wrong' | 'wild' | 'largestError' | 'drift'> & { first: number } {
    const { type } = this.column;
    const typicalSize = isReal(type) ? expected.typicalSize() : 0;
    const size = Math.max(typicalSize, precisionOf(type).leastSize);
    const criteria = [size, typicalSize > 0 ? size : 1, tolerance, expected.mark, Number(nansAgree)];
    const given = [this.pointer, expected.pointer, this.encoded(), Buffer.concat(criteria.map(double))];
    const partials = this.gather('compare_column', given, 5 * this.threads);
    const total = { wrong: 0, first: Infinity, largestError: 0, drift: 0, wild: 0 };
    for (let at = 0; at < partials.length; at += 5) {
      if (partials[at] !== 0) total.first = Math.min(total.first, partials[at + 1] ?? 0);
      total.wrong += partials[at] ?? 0;
      total.largestError = Math.max(total.largestError, partials[at + 2] ?? 0);
      total.drift += (partials[at + 3] ?? 0) / this.numbers;
      total.wild += partials[at + 4] ?? 0;
    }
    return total;
  }

  private typicalSize(): number {
    const count = Math.min(sampleSize, this.numbers);
    const sample = this.gather('sample_column', [this.pointer, this.encoded(), long(count)], count);
    return typicalSizeOf(sample.filter((value) => value !== this.mark));
  }

  /** A bool has no value to spare. */
  private get mark(): number {
    return this.isPrimed && this.column.type.kind !== 'bool' ? markOf(this.column.type) : NaN;
  }

  /** The means of patches of a table `width` numbers wide. */
  map(width: number, mapWidth: number, mapHeight: number): Float64Array {
    return this.gather(
      'map_column',
      [this.pointer, this.encoded(), long(width), encodeInts(mapWidth), encodeInts(mapHeight)],
      mapWidth * mapHeight,
    );
  }

  /** `length` numbers from `first` on, as text. */
  read(first: number, length: number): string[] {
    const { type } = this.column;
    const start = this.offsetOf(first);
    const bytes = this.device.read(
      { ...this.pointer, offset: this.pointer.offset + start },
      this.offsetOf(first + length - 1) + type.bytes - start,
    );
    return Array.from({ length }, (_, at) =>
      formatScalar(decodeScalar(bytes, this.offsetOf(first + at) - start, type), type),
    );
  }

  private offsetOf(index: number): number {
    const { count, offset, type } = this.column;
    return Math.floor(index / count) * this.buffer.elementBytes + offset + (index % count) * type.bytes;
  }

  /** A small buffer gets few blocks, and so leaves few partial results. */
  private get blocks(): number {
    const { grid, block } = this.buffer.tools;
    return Math.min(grid[0], Math.ceil(this.numbers / (16 * block[0])));
  }

  private get threads(): number {
    return this.blocks * this.buffer.tools.block[0];
  }

  private encoded(): Uint8Array {
    const { offset, count, type } = this.column;
    return Buffer.concat([
      long(this.numbers),
      long(this.buffer.elementBytes),
      encodeInts(offset, count, scalarKinds.indexOf(type.kind), type.bytes),
    ]);
  }

  private launch(kernel: keyof BufferTools['kernels'], given: (Uint8Array | Pointer)[]): void {
    const { kernels, block } = this.buffer.tools;
    const { module, entry } = kernels[kernel];
    this.device.native.run(
      [
        {
          grid: [this.blocks, 1, 1],
          block,
          sharedBytes: 0,
          module: this.device.module(module),
          entry,
          arguments: given,
        },
      ],
      1,
    );
  }

  /** Launches a kernel whose last parameter is room for its results. */
  private gather(kernel: keyof BufferTools['kernels'], given: (Uint8Array | Pointer)[], doubles: number): Float64Array {
    const results = { buffer: this.device.native.allocate(8 * doubles, 'results'), offset: 0 };
    try {
      this.launch(kernel, [...given, results]);
      return new Float64Array(this.device.read(results, 8 * doubles).buffer);
    } finally {
      this.device.native.free(results.buffer);
    }
  }
}

export function columnsOf(device: Device, buffer: BufferPlan, pointer: Pointer, isPrimed = false): DeviceColumn[] {
  return buffer.columns.map((column) => new DeviceColumn(device, buffer, column, pointer, isPrimed));
}
