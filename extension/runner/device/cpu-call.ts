// Calls a plain C++ function on copies of a plan's buffers, and brings back what it wrote.
import { bytesOf, elementsOf, type BufferPlan, type HostCall, type ScalarType } from '../../core/protocol/plan';
import { deviceError, type Pointer } from './addon';
import { columnsOf } from './columns';
import { Buffers, type Device } from './device';

interface Copied {
  plan: BufferPlan;
  pointer: Pointer;
}

/** Spare bytes on each side of a copy, so that an overrun is seen, and does not harm the worker. */
const margin = { bytes: 64 << 10, pattern: 0x5a };

/** Room on the device for the buffer's numbers in another type. */
export function inType(owner: Buffers, plan: BufferPlan, type: ScalarType): Copied {
  const count = plan.elementBytes / (plan.columns[0]?.type.bytes ?? 1);
  const other = { ...plan, elementBytes: count * type.bytes, columns: [{ suffix: '', offset: 0, type, count }] };
  return { plan: other, pointer: owner.allocate(elementsOf(plan) * other.elementBytes, plan.name) };
}

/** Each holds numbers of one type, side by side. */
export function convert(device: Device, from: Copied, to: Copied): void {
  const [source, target] = [from, to].flatMap(({ plan, pointer }) => {
    const columns = plan.columns.slice(0, 1).map((one) => ({ ...one, count: plan.elementBytes / one.type.bytes }));
    return columnsOf(device, { ...plan, columns }, pointer);
  });
  if (source) target?.convertFrom(source);
}

export function callOnCpu(device: Device, call: HostCall, buffers: readonly Copied[]): void {
  using owner = new Buffers(device);
  const copies = buffers.map((own) => {
    const type = call.hostCopies?.widened[own.plan.name];
    const staged = type ? inType(owner, own.plan, type) : own;
    if (type) convert(device, own, staged);
    const whole = new Uint8Array(bytesOf(staged.plan) + 2 * margin.bytes).fill(margin.pattern);
    const host = whole.subarray(margin.bytes, -margin.bytes);
    device.native.read(staged.pointer.buffer, staged.pointer.offset, host);
    return { own, staged, whole, host };
  });
  const given = call.arguments.map((one) => {
    if (one instanceof Uint8Array) return one;
    if (!('buffer' in one)) return one.bytes;
    return { host: copies.find(({ own }) => own.plan.name === one.buffer)?.host ?? new Uint8Array() };
  });
  const module = device.stage.open(call.module);
  device.stage.run(() => {
    device.native.run([{ module, entry: call.entry, name: call.name, arguments: given }], 1);
  });
  for (const { own, staged, whole, host } of copies) {
    const margins = [whole.subarray(0, margin.bytes), whole.subarray(-margin.bytes)];
    if (margins.some((bytes) => bytes.some((byte) => byte !== margin.pattern)))
      throw deviceError('crash', `It wrote outside \`${own.plan.name}\`.`);
    if (!own.plan.writable) continue;
    device.native.write(staged.pointer.buffer, staged.pointer.offset, host);
    if (staged !== own) convert(device, staged, own);
  }
}
