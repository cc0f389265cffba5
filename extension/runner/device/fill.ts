// The first contents of a plan's buffers. They depend on nothing but the plan, so every device gets the same.
import { closeSync, openSync, readSync } from 'node:fs';
import { fileProblemOf } from '../../core/base/failure';
import {
  bytesOf,
  isReal,
  markOf,
  isRangeOpen,
  type BufferPlan,
  type Draw,
  type Fill,
  type ScalarType,
  type Span,
  type VariablePlan,
} from '../../core/protocol/plan';
import { randomRange } from '../../core/subjects/buffer-plans';
import { deviceError, type Pointer } from './addon';
import { columnsOf } from './columns';
import type { Device } from './device';

export const chunkBytes = 8 << 20;

function* chunksOf(file: string, start: number, bytes: number): Generator<[offset: number, chunk: Uint8Array]> {
  let handle: number | undefined;
  try {
    handle = openSync(file, 'r');
    const room = new Uint8Array(Math.min(chunkBytes, bytes));
    for (let offset = 0; offset < bytes; offset += chunkBytes) {
      const chunk = room.subarray(0, bytes - offset);
      if (readSync(handle, chunk, 0, chunk.length, start + offset) < chunk.length)
        throw new Error('it has just become shorter');
      yield [offset, chunk];
    }
  } catch (error) {
    throw deviceError('driver', `Cannot read ${file}: ${fileProblemOf(error)}.`);
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

export function fillFromFile(device: Device, pointer: Pointer, file: string, { offset: start, bytes }: Span): void {
  for (const [offset, chunk] of chunksOf(file, start, bytes))
    device.native.write(pointer.buffer, pointer.offset + offset, chunk);
}

/** Fewer numbers than this are coefficients, and not data. */
const leastWithEnds = 16;

/** The ends hold the extremes, and change places between the draws, so a maximum that skips either end shows it. */
function spreadOf(
  fill: Extract<Fill, { kind: 'random' }>,
  type: ScalarType,
  { signs, isWide, sparesIntegers }: Draw,
): { min: number; max: number; ends?: [first: number, last: number] } {
  const [least, most] = randomRange(fill, type);
  if (!signs || !isRangeOpen(fill, type) || (sparesIntegers && !isReal(type))) return { min: least, max: most };
  if (type.kind === 'unsigned') {
    const top = 2 ** Math.min(8 * type.bytes, 52) - 1;
    return isWide ? { min: 1, max: top - 1, ends: signs === 'both' ? [0, top] : [top, 0] } : { min: least, max: most };
  }
  // An integer may be the number of a bin. A 16-bit type has too few digits for the differences of larger numbers.
  const [bulk, far, near] = isReal(type) ? [most, type.bytes <= 2 ? 2 : 8, 2 ** -10] : [most - 1, most, 1];
  const ends: [number, number] = signs === 'both' ? [-far, far] : [-near, -far];
  return { min: -bulk, max: signs === 'both' ? bulk : -2 * near, ends: isWide ? ends : undefined };
}

function fillAsPlanned(device: Device, plan: BufferPlan, pointer: Pointer, draw: Draw, isPrimed: boolean): void {
  const { fill, columns, elementBytes } = plan;
  if (fill.kind === 'file') {
    fillFromFile(device, pointer, fill.file, { offset: fill.offset, bytes: bytesOf(plan) });
    return;
  }
  if (fill.kind === 'bytes') {
    device.native.write(pointer.buffer, pointer.offset, fill.bytes);
    return;
  }
  const hasGaps = columns.reduce((sum, { type, count }) => sum + type.bytes * count, 0) < elementBytes;
  if (fill.kind === 'zeros' || hasGaps) device.native.fill(pointer.buffer, 0);
  for (const [rank, one] of columnsOf(device, plan, pointer).entries()) {
    const { type } = one.column;
    if (isPrimed) one.fill(markOf(type), 0);
    else if (fill.kind === 'constant') one.fill(fill.value, 0);
    else if (fill.kind === 'counting') one.fill(0, 1);
    else if (fill.kind === 'normal') one.fillNormal(fill.mean, fill.deviation, fill.seed + rank * 65537);
    else if (fill.kind === 'random') {
      const { min, max, ends } = spreadOf(fill, type, draw);
      one.fill(min, max - min + (isReal(type) ? 0 : 1), fill.seed + rank * 65537);
      if (ends && !draw.isCoarse && one.numbers >= leastWithEnds) one.writeEnds(...ends);
    }
  }
}

/** It may clear all of the allocation that `pointer` is in. */
export function fillBuffer(
  device: Device,
  plan: BufferPlan,
  pointer: Pointer,
  draw: Draw = {},
  isPrimed = false,
): void {
  fillAsPlanned(device, plan, pointer, draw, isPrimed);
  if (!draw.isCoarse || plan.fill.kind === 'zeros') return;
  for (const one of columnsOf(device, plan, pointer).filter(({ column }) => isReal(column.type))) {
    const { least, most } = one.sumUp();
    const size = Math.max(-least, most);
    if (size > 0) one.round(2 ** Math.round(Math.log2(size)));
  }
}

/** `pointer` is to the whole of a buffer that stands in for the variable. */
export function fillVariable(device: Device, plan: VariablePlan, pointer: Pointer, draw?: Draw): void {
  const { fill, filledElements } = plan;
  if (fill.kind === 'initial') {
    device.native.run([{ from: device.variable(plan).initial, to: pointer.buffer }], 1);
    return;
  }
  device.native.fill(pointer.buffer, 0);
  if (fill.kind === 'bytes') device.native.write(pointer.buffer, 0, fill.bytes);
  else fillBuffer(device, filledElements === undefined ? plan : { ...plan, shape: [filledElements] }, pointer, draw);
}
