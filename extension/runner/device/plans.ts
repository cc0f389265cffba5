// Carries out launch plans.
import type { Budget, Samples, WorkerMethods } from '../../core/protocol/calls';
import { bytesOf, memoryOf, routinesOf, totalBytes, type LaunchPlan } from '../../core/protocol/plan';
import type { DeviceCommand } from './addon';
import { Buffers, type Device } from './device';
import { fillBuffer } from './fill';
import { PlacedPlan, pointersByName } from './placed-plan';
import { RestoredMemory } from './restored-memory';
import { sampleCalls } from './sample-calls';
import { takeSamples } from './sampling';

export function runPlan(device: Device, plan: LaunchPlan, read: string[]): Uint8Array[] {
  device.requireRoom(PlacedPlan.bytesFor(plan), 'The buffers need');
  using owner = new Buffers(device);
  const placed = new PlacedPlan(device, owner, plan);
  placed.launch();
  return read.flatMap((name) =>
    placed.memory.filter((one) => one.plan.name === name).map((one) => device.read(one.pointer, bytesOf(one.plan))),
  );
}

export function probePlan(
  device: Device,
  { plan, counts, bytes, readBytes }: Parameters<WorkerMethods['probePlan']>[0],
): Uint8Array {
  const buffer = device.native.variable(device.module(counts.module), counts.entry, bytes);
  try {
    device.native.fill(buffer, 0);
    runPlan(device, plan, []);
    return device.read({ buffer, offset: 0 }, readBytes);
  } finally {
    device.native.free(buffer);
  }
}

/** Gives the variables their contents, and returns the copies that do so again for those that a launch changes. */
function loadVariables(
  device: Device,
  buffers: Buffers,
  { variables = [] }: LaunchPlan,
  restored?: RestoredMemory,
): DeviceCommand[] {
  return variables.flatMap((variable) => {
    const contents = restored?.partFor(variable) ?? buffers.addVariable(variable);
    const copy = { from: contents.buffer, to: device.variable(variable).live };
    device.native.run([copy], 1);
    return variable.needsRestoring ? copy : [];
  });
}

/** A launch that pushes everything else out of the cache. */
function flushOf(device: Device, buffers: Buffers, plan: LaunchPlan | undefined): DeviceCommand[] {
  const tools = plan && memoryOf(plan)[0]?.tools;
  if (!plan?.flushBytes || !tools) return [];
  const [threads, bytesOfThread] = [256, 16];
  const blocks = Math.ceil(plan.flushBytes / (threads * bytesOfThread));
  const zeros = buffers.allocate(blocks * threads * bytesOfThread, 'what flushes the cache');
  device.native.fill(zeros.buffer, 0);
  const { module, entry } = tools.kernels.read_through;
  return [
    {
      module: device.module(module),
      entry,
      grid: [blocks, 1, 1],
      block: [threads, 1, 1],
      sharedBytes: 0,
      arguments: [zeros],
    },
  ];
}

/** The plans share their buffers, because where a buffer lies in memory can change a kernel's time. */
export function timePlans(device: Device, plans: LaunchPlan[], budget: Budget, timeoutSeconds: number): Samples {
  const shared = (plans[0]?.buffers ?? []).map((buffer, rank) => ({
    ...buffer,
    needsRestoring: plans.some(({ buffers }) => buffers[rank]?.needsRestoring),
  }));
  device.requireRoom(
    totalBytes([...shared, ...shared.filter(({ needsRestoring }) => needsRestoring)]),
    'The buffers, with a copy of each that the kernel may change, need',
  );
  using buffers = new Buffers(device);
  const hasCalls = plans.some(({ call }) => call);
  const restored = plans[0] && RestoredMemory.of(device, buffers, plans[0]);
  restored?.movePointers();
  const pointers = shared.map((buffer) => {
    if (!hasCalls) return restored?.partFor(buffer) ?? buffers.add(buffer);
    const slot = device.stage.slot(buffer);
    fillBuffer(device, buffer, slot);
    return slot;
  });
  // Each sample starts from the same contents, or a sort would be timed on sorted data.
  const prepare = shared.flatMap((buffer, rank) => {
    const { buffer: to, offset = 0 } = pointers[rank] ?? {};
    if (!buffer.needsRestoring || to === undefined) return [];
    const from = buffers.allocate(bytesOf(buffer) + 2 * offset, `a copy of ${buffer.name}`).buffer;
    device.native.run([{ from: to, to: from }], 1);
    return { from, to };
  });
  const flush = flushOf(device, buffers, plans[0]);
  const samples = plans
    .map((plan) => device.stage.bind(plan, pointers))
    .map((plan) => ({
      prepare: [...prepare, ...loadVariables(device, buffers, plan, restored), ...flush],
      timed: device.operations(restored?.moved(plan.launches) ?? routinesOf(plan), pointersByName(plan, pointers)),
    }));
  if (hasCalls) return sampleCalls(device, plans, samples, budget, timeoutSeconds);
  return takeSamples(
    device,
    samples.map((sample) => () => sample),
    budget,
    timeoutSeconds,
  );
}
