// A host function may remember its first arguments, as one that makes tensor maps does. So it is always given the same
// addresses, and for others it is loaded afresh.
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ensure } from '../../core/base/maps';
import { bytesOf, type BufferPlan, type LaunchPlan } from '../../core/protocol/plan';
import { asHostCode, type Handle, type Pointer } from './addon';
import type { Device } from './device';

/** A library as it is loaded once, with the buffers that each of its functions has had. */
interface Instance {
  file: string;
  given: Map<string, string>;
}

/** Beyond these the worker is replaced, which is the only way to take back what libraries hold. */
const mostInstances = 64;
const mostLeakedShare = 1 / 4;
const mostIdleShare = 1 / 4;

export class CallStage {
  /** The library that each copy was made of. */
  readonly originals = new Map<string, string>();
  /** Least recently used first. */
  private readonly slots = new Map<string, { buffer: Handle; bytes: number }>();
  private readonly instances = new Map<string, Instance[]>();
  private leakedBytes = 0;

  constructor(private readonly device: Device) {}

  get isWornOut(): boolean {
    const loaded = this.instances.size + this.originals.size;
    return (
      loaded > mostInstances ||
      (this.leakedBytes > 0 && this.leakedBytes > mostLeakedShare * this.device.native.freeBytes())
    );
  }

  /** Memory for the buffer, with room for its guards. It holds whatever was left there. */
  slot(plan: BufferPlan): Pointer {
    const { guardBytes } = plan.tools;
    const bytes = bytesOf(plan) + 2 * guardBytes;
    const key = `${bytes} ${plan.isOnHost ? 'host' : 'device'} ${plan.name}`;
    const slot = this.slots.get(key) ?? {
      bytes,
      buffer: this.device.native.allocateArgument(bytes, `\`${plan.name}\``, plan.isOnHost ?? false),
    };
    this.slots.delete(key);
    this.slots.set(key, slot);
    return { buffer: slot.buffer, offset: guardBytes };
  }

  /** Call between pieces of work. */
  trim(): void {
    let bytes = [...this.slots.values()].reduce((sum, slot) => sum + slot.bytes, 0);
    for (const [key, slot] of this.slots) {
      if (bytes <= mostIdleShare * this.device.native.freeBytes()) break;
      this.device.native.free(slot.buffer);
      this.slots.delete(key);
      bytes -= slot.bytes;
    }
  }

  open(library: string): Handle {
    ensure(this.instances, library, () => [{ file: library, given: new Map() }]);
    return this.device.library(library);
  }

  /** The plan, in an instance of its library whose function has had no other buffers than these. */
  bind(plan: LaunchPlan, pointers: readonly Pointer[]): LaunchPlan {
    const { call } = plan;
    if (!call) return plan;
    this.open(call.module);
    const instances = this.instances.get(call.module) ?? [];
    const buffers = pointers.map(({ buffer }) => buffer).join();
    const instance =
      instances.find(({ given }) => (given.get(call.entry) ?? buffers) === buffers) ?? this.copy(call.module);
    if (!instances.includes(instance)) instances.push(instance);
    instance.given.set(call.entry, buffers);
    const module = instance.file;
    return { ...plan, call: { ...call, module }, variables: plan.variables?.map((one) => ({ ...one, module })) };
  }

  /** Runs host functions, and returns how much of the device's memory they kept. */
  run(work: () => void): number {
    const { native } = this.device;
    const before = native.freeBytes();
    asHostCode(work);
    const kept = Math.max(0, before - native.freeBytes());
    this.leakedBytes += kept;
    return kept;
  }

  private copy(library: string): Instance {
    const folder = mkdtempSync(path.join(os.tmpdir(), 'glider-'));
    const file = path.join(folder, path.basename(library));
    try {
      copyFileSync(library, file);
      this.device.library(file);
    } finally {
      // Windows keeps a library's file for as long as it is loaded.
      if (process.platform !== 'win32') rmSync(folder, { recursive: true, force: true });
    }
    this.originals.set(file, library);
    return { file, given: new Map() };
  }
}
