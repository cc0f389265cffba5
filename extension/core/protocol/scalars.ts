// Numbers as the bytes of C's types, and back.
import { isReal, isShortReal, type ScalarType } from './plan';

/** `top` is the first pattern that is no finite number. An e4m3 has no infinity, and stays at its largest number. */
function formatOf({ kind, bytes }: ScalarType): { fraction: number; bias: number; sign: number; top: number } {
  const fraction = { bfloat: 7, e4m3: 3, e5m2: 2 }[kind as string] ?? 10;
  const bias = 2 ** (8 * bytes - 2 - fraction) - 1;
  return { fraction, bias, sign: 2 ** (8 * bytes - 1), top: kind === 'e4m3' ? 0x7f : (2 * bias + 1) << fraction };
}

function encodeShortReal(value: number, type: ScalarType): number {
  const { fraction, bias, sign, top } = formatOf(type);
  if (Number.isNaN(value)) return sign - 1;
  const most = type.kind === 'e4m3' ? top - 1 : top;
  const exponent = Math.max(1 - bias, Math.floor(Math.log2(Math.abs(value))));
  const scaled = Math.abs(value) * 2 ** (fraction - exponent);
  const rounded = scaled % 2 === 0.5 ? Math.floor(scaled) : Math.round(scaled);
  const bits = exponent > bias + 1 ? most : Math.min(most, ((exponent + bias - 1) << fraction) + rounded);
  return (value < 0 ? sign : 0) | bits;
}

function decodeShortReal(bits: number, type: ScalarType): number {
  const { fraction, bias, sign, top } = formatOf(type);
  const magnitude = bits % sign;
  const [exponent, rest] = [magnitude >> fraction, (bits % 2 ** fraction) / 2 ** fraction];
  const finite = exponent === 0 ? rest * 2 ** (1 - bias) : (1 + rest) * 2 ** (exponent - bias);
  const size = magnitude < top ? finite : rest > 0 ? NaN : Infinity;
  return bits & sign ? -size : size;
}

export function encodeScalar(value: bigint | number, type: ScalarType): Uint8Array {
  const { kind, bytes } = type;
  const view = new DataView(new ArrayBuffer(8));
  if (kind === 'bool') view.setUint8(0, Number(value) === 0 ? 0 : 1);
  else if (!isReal(type)) view.setBigUint64(0, BigInt.asUintN(64, BigInt(value)), true);
  else if (isShortReal(type)) view.setUint16(0, encodeShortReal(Number(value), type), true);
  else if (bytes === 4) view.setFloat32(0, Number(value), true);
  else view.setFloat64(0, Number(value), true);
  return new Uint8Array(view.buffer.slice(0, bytes));
}

export function decodeScalar(content: Uint8Array, offset: number, type: ScalarType): bigint | number {
  const { kind, bytes } = type;
  const padded = new Uint8Array(8);
  padded.set(content.subarray(offset, offset + bytes));
  const view = new DataView(padded.buffer);
  if (kind === 'signed') return BigInt.asIntN(8 * bytes, view.getBigUint64(0, true));
  if (!isReal(type)) return view.getBigUint64(0, true);
  if (isShortReal(type)) return decodeShortReal(view.getUint16(0, true), type);
  return bytes === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
}

/** With the digits that its type has, and no more. */
export function formatScalar(value: bigint | number, { bytes }: ScalarType): string {
  return typeof value === 'bigint'
    ? String(value)
    : String(Number(value.toPrecision(bytes <= 2 ? 4 : bytes === 4 ? 7 : 15)));
}

export function rangeOf({ kind, bytes }: ScalarType): [least: bigint, most: bigint] {
  const bits = BigInt(8 * bytes);
  if (kind === 'bool') return [0n, 1n];
  return kind === 'signed' ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n] : [0n, (1n << bits) - 1n];
}

/** As NumPy names it. */
export function nameOfType({ kind, bytes }: ScalarType): string {
  if (kind === 'e4m3' || kind === 'e5m2') return `float8_${kind}`;
  const names = { signed: 'int', unsigned: 'uint', float: 'float', bfloat: 'bfloat' };
  return kind === 'other' ? 'bytes' : kind === 'bool' ? kind : `${names[kind]}${8 * bytes}`;
}
