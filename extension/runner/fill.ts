// The first contents of a plan's buffers. They depend on nothing but the plan, so every device gets the same.
import { bytesOf, type BufferPlan, type Fill, type ScalarType } from '../core/run/plan';

const chunkBytes = 8 << 20;

/** A number from 0 up to but not including 1, with 24 bits so that a float holds it exactly. */
function uniform(seed: number, index: number): number {
  let hash = Math.imul(index ^ Math.imul(seed, 0x9e3779b9), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  hash = Math.imul(hash ^ (hash >>> 13), 0x27d4eb2f);
  return ((hash ^ (hash >>> 16)) >>> 8) / 2 ** 24;
}

function valueSource(fill: Exclude<Fill, { kind: 'zeros' }>, { kind }: ScalarType): (index: number) => number {
  if (fill.kind === 'constant') return () => fill.value;
  if (fill.kind === 'counting') return (index) => (kind === 'bool' ? index % 2 : index);
  const { seed, min, max } = fill;
  if (kind === 'float') return (index) => min + (max - min) * uniform(seed, index);
  return (index) => min + Math.floor((max - min + 1) * uniform(seed, index));
}

function encode({ kind, bytes }: ScalarType, count: number, valueAt: (index: number) => number): ArrayBuffer {
  if (kind !== 'float' && bytes === 8)
    return BigInt64Array.from({ length: count }, (_, index) => BigInt(valueAt(index))).buffer;
  const integers = bytes === 1 ? Uint8Array : bytes === 2 ? Uint16Array : Uint32Array;
  const values = new (kind !== 'float' ? integers : bytes === 4 ? Float32Array : Float64Array)(count);
  for (let index = 0; index < count; index++) values[index] = valueAt(index);
  return values.buffer;
}

export function* fillChunks(plan: BufferPlan): Generator<{ offset: number; bytes: Uint8Array }> {
  const { fill, type } = plan;
  if (fill.kind === 'zeros') return;
  const valueAt = valueSource(fill, type);
  for (let offset = 0; offset < bytesOf(plan); offset += chunkBytes) {
    const count = Math.min(chunkBytes, bytesOf(plan) - offset) / type.bytes;
    yield { offset, bytes: new Uint8Array(encode(type, count, (index) => valueAt(offset / type.bytes + index))) };
  }
}
