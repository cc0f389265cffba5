// Carries out launch plans.
import { bytesOf, type LaunchPlan } from '../core/run/plan';
import type { Budget, Samples } from '../core/run/protocol';
import { Buffers, type Device } from './device';
import { takeSamples } from './sampling';

export function runPlan(device: Device, plan: LaunchPlan, read: string[]): Uint8Array[] {
  device.requireRoom(
    plan.buffers.reduce((sum, buffer) => sum + bytesOf(buffer), 0),
    'The buffers need',
  );
  using buffers = new Buffers(device);
  const added = plan.buffers.map((buffer) => ({ buffer, pointer: buffers.add(buffer) }));
  device.native.run(device.operations(plan.launches, buffers.pointers), 1);
  return read.flatMap((name) =>
    added
      .filter(({ buffer }) => buffer.name === name)
      .map(({ buffer, pointer }) => buffers.read(pointer, bytesOf(buffer))),
  );
}

export function timePlan(device: Device, plan: LaunchPlan, budget: Budget, timeoutSeconds: number): Samples {
  const bytes = plan.buffers.reduce((sum, buffer) => sum + bytesOf(buffer) * (buffer.writable ? 2 : 1), 0);
  device.requireRoom(bytes, 'The buffers, with a copy of each that the kernel may change, need');
  using buffers = new Buffers(device);
  // Each sample starts from the same contents, or a sort would be timed on sorted data.
  const prepare = plan.buffers.flatMap((buffer) => {
    const to = buffers.add(buffer).buffer;
    if (!buffer.writable) return [];
    const from = buffers.allocate(bytesOf(buffer), `a copy of ${buffer.name}`).buffer;
    device.native.run([{ from: to, to: from }], 1);
    return { from, to };
  });
  const timed = device.operations(plan.launches, buffers.pointers);
  return takeSamples(device, () => ({ prepare, timed }), budget, timeoutSeconds);
}
