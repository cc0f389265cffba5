// A plan with its memory on the device, filled for one launch that is then looked at.
import {
  bytesOf,
  elementsOf,
  memoryOf,
  routinesOf,
  type Answer,
  type BufferPlan,
  type Draw,
  type Fill,
  type HostCall,
  type Launch,
  type LaunchPlan,
} from '../../core/protocol/plan';
import type { DeviceCommand, Handle, Pointer } from './addon';
import { columnsOf, type DeviceColumn } from './columns';
import { callOnCpu, convert, inType } from './cpu-call';
import type { Buffers, Device } from './device';
import { fillBuffer } from './fill';
import { checkGuards, layGuards } from './guards';
import { RestoredMemory } from './restored-memory';

export interface Placing {
  draw?: Draw;
  /** An input that another plan has placed already. */
  borrow?: (rank: number) => Placed | undefined;
  /** More elements after a buffer's own, and what they hold. The buffer then has no guards. */
  padding?: (buffer: BufferPlan) => { elements: number; value: number };
}

export interface Placed {
  plan: BufferPlan;
  pointer: Pointer;
  columns: DeviceColumn[];
  padding: DeviceColumn[];
  checkGuards?: () => void;
}

export function pointersByName({ buffers }: LaunchPlan, pointers: Pointer[]): Map<string, Pointer> {
  return new Map(buffers.flatMap(({ name }, rank) => (pointers[rank] ? [[name, pointers[rank]]] : [])));
}

function reversed({ from, to }: { from: Handle; to: Handle }): DeviceCommand {
  return { from: to, to: from };
}

export class PlacedPlan {
  /** In the order of `memoryOf`. A variable has a stand-in here, since two plans may share a module. */
  readonly memory: Placed[];
  private readonly restored?: RestoredMemory;

  /** The memory is freed with `owner`. */
  constructor(
    private readonly device: Device,
    private readonly owner: Buffers,
    private readonly plan: LaunchPlan,
    placing: Placing = {},
  ) {
    this.restored = RestoredMemory.of(device, owner, plan);
    const at = (one: BufferPlan, pointer: Pointer): Placed => ({
      plan: one,
      pointer,
      columns: columnsOf(device, one, pointer),
      padding: [],
    });
    const buffers = plan.buffers.map((buffer, rank) => {
      const part = this.restored?.partFor(buffer);
      return part ? at(buffer, part) : (placing.borrow?.(rank) ?? this.place(buffer, rank, placing));
    });
    const variables = (plan.variables ?? []).map((variable) =>
      at(variable, this.restored?.partFor(variable) ?? owner.addVariable(variable, placing.draw)),
    );
    this.memory = [...buffers, ...variables];
  }

  static bytesFor(plan: LaunchPlan): number {
    return memoryOf(plan).reduce((sum, one) => sum + bytesOf(one) + 2 * one.tools.guardBytes, 0);
  }

  private place(plan: BufferPlan, rank: number, { draw, padding }: Placing): Placed {
    const { device } = this;
    const { elements = 0, value = 0 } = padding?.(plan) ?? {};
    const { guardBytes } = plan.tools;
    const bytes = (elementsOf(plan) + elements) * plan.elementBytes + 2 * guardBytes;
    const pointer = { ...this.owner.allocate(bytes, plan.name), offset: guardBytes };
    const isPrimed = draw?.primed?.includes(rank);
    const fill: Fill = draw?.cleared?.includes(rank) ? { kind: 'zeros' } : plan.fill;
    fillBuffer(device, { ...plan, fill }, pointer, draw, isPrimed);
    const placed = { plan, pointer, columns: columnsOf(device, plan, pointer, isPrimed), padding: [] };
    if (padding) {
      const after = columnsOf(
        device,
        { ...plan, shape: [elements] },
        { ...pointer, offset: guardBytes + bytesOf(plan) },
      );
      for (const column of after) column.fill(value, 0);
      return { ...placed, padding: after };
    }
    layGuards(device, plan, pointer, rank);
    return {
      ...placed,
      checkGuards: () => {
        checkGuards(device, plan, pointer, rank);
      },
    };
  }

  launch(launches: Launch[] = this.plan.launches): void {
    const { device, plan, memory } = this;
    const buffers = memory.slice(0, plan.buffers.length);
    if (this.restored)
      this.restored.launch(launches, (moved) => {
        this.run(plan, moved, []);
      });
    else if (plan.answers) for (const answer of plan.answers) this.load(answer);
    else if (plan.call?.hostCopies) callOnCpu(device, plan.call, buffers);
    else if (!plan.call)
      this.run(
        plan,
        launches,
        buffers.map(({ pointer }) => pointer),
      );
    else {
      const slots = plan.buffers.map((buffer) => device.stage.slot(buffer));
      const copies = buffers.map(({ pointer }, rank) => ({ from: pointer.buffer, to: slots[rank]?.buffer ?? 0 }));
      const bound = device.stage.bind(plan, slots);
      device.native.run(copies, 1);
      device.stage.run(() => {
        this.run(bound, routinesOf(bound), slots);
      });
      device.native.run(copies.filter((_, rank) => plan.buffers[rank]?.writable).map(reversed), 1);
    }
    for (const one of memory) one.checkGuards?.();
  }

  private run(plan: LaunchPlan, routines: (Launch | HostCall)[], pointers: Pointer[]): void {
    const { device, memory } = this;
    const loads = (plan.variables ?? []).flatMap((variable, at) => {
      const standIn = memory[plan.buffers.length + at]?.pointer;
      return standIn ? { from: standIn.buffer, to: device.variable(variable).live } : [];
    });
    device.native.run(
      [...loads, ...device.operations(routines, pointersByName(plan, pointers)), ...loads.map(reversed)],
      1,
    );
  }

  private load({ buffer, file, offset, type }: Answer): void {
    const target = this.memory.find(({ plan }) => plan.name === buffer);
    if (!target) return;
    const isSame = target.plan.columns.every((one) => one.type.kind === type.kind && one.type.bytes === type.bytes);
    const source = isSame ? target : inType(this.owner, target.plan, type);
    fillBuffer(this.device, { ...source.plan, fill: { kind: 'file', file, offset } }, source.pointer);
    if (!isSame) convert(this.device, source, target);
  }
}
