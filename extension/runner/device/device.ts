// A worker's device, with the modules that it has loaded and the buffers of each piece of work.
import { formatBytes } from '../../core/base/format';
import { ensure } from '../../core/base/maps';
import {
  bytesOf,
  type Argument,
  type BufferPlan,
  type Draw,
  type HostCall,
  type Launch,
  type VariablePlan,
} from '../../core/protocol/plan';
import { asHostCode, deviceError, type DeviceCommand, type Handle, type NativeDevice, type Pointer } from './addon';
import { CallStage } from './call-stage';
import { fillBuffer, fillVariable } from './fill';
import { LoadedFile } from './loaded-file';

const mostModules = 16;

/** A variable's own memory, and a copy of what it held before any launch. */
interface Variable {
  live: Handle;
  initial: Handle;
}

interface LoadedModule {
  handle: Handle;
  file: LoadedFile;
  variables: Map<string, Variable>;
  /** A library is never unloaded: it may have left threads and handlers behind. */
  isLibrary: boolean;
}

export class Device {
  /** Least recently used first. */
  private readonly modules = new Map<string, LoadedModule>();
  private readonly runtime?: LoadedFile;
  readonly stage = new CallStage(this);

  constructor(
    readonly native: NativeDevice,
    runtimePath?: string,
  ) {
    if (runtimePath) this.runtime = new LoadedFile(runtimePath);
  }

  get isSpoilt(): boolean {
    return (
      this.stage.isWornOut ||
      this.runtime?.isWhole === false ||
      [...this.modules.values()].some(({ file }) => !file.isWhole)
    );
  }

  module(path: string): Handle {
    return this.load(path).handle;
  }

  /** Loading one runs the constructors of the user's variables. */
  library(path: string): Handle {
    const loaded = this.modules.has(path) ? this.load(path) : asHostCode(() => this.load(path));
    loaded.isLibrary = true;
    return loaded.handle;
  }

  private load(path: string): LoadedModule {
    const loaded = this.modules.get(path) ?? {
      isLibrary: false,
      handle: this.native.load(path),
      file: new LoadedFile(path),
      variables: new Map<string, Variable>(),
    };
    this.modules.delete(path);
    this.modules.set(path, loaded);
    return loaded;
  }

  variable(plan: VariablePlan): Variable {
    const { handle, variables } = this.load(plan.module);
    return ensure(variables, plan.entry, () => {
      const live = this.native.variable(handle, plan.entry, bytesOf(plan));
      const initial = this.native.allocate(bytesOf(plan), `a copy of ${plan.name}`);
      this.native.run([{ from: live, to: initial }], 1);
      return { live, initial };
    });
  }

  /** Call between pieces of work, when no operation holds a module's handle. */
  trimModules(): void {
    this.stage.trim();
    for (const [path, { handle, file, variables }] of [...this.modules]
      .filter(([, one]) => !one.isLibrary)
      .slice(0, -mostModules)) {
      for (const { live, initial } of variables.values()) for (const one of [live, initial]) this.native.free(one);
      this.native.unload(handle);
      file.close();
      this.modules.delete(path);
    }
  }

  /** Refuses before anything is allocated. */
  requireRoom(bytes: number, what: string, advise: (freeBytes: number) => string = () => ''): void {
    const free = this.native.freeBytes();
    if (bytes > free) {
      const message = `${what} ${formatBytes(bytes)}, and the device has ${formatBytes(free)} free.${advise(free)}`;
      throw deviceError('memory', message);
    }
  }

  operations(launches: (Launch | HostCall)[], pointers: ReadonlyMap<string, Pointer>): DeviceCommand[] {
    const pointerTo = (name: string): Pointer => {
      const pointer = pointers.get(name);
      if (!pointer) throw new Error(`The plan has no buffer named ${name}.`);
      return pointer;
    };
    const resolve = (argument: Argument): Uint8Array | Pointer => {
      if (argument instanceof Uint8Array) return argument;
      if ('buffer' in argument) return pointerTo(argument.buffer);
      const bytes = new Uint8Array(argument.bytes);
      for (const { offset, buffer: name } of argument.pointers) {
        const pointer = pointerTo(name);
        new DataView(bytes.buffer).setBigUint64(
          offset,
          this.native.address(pointer.buffer) + BigInt(pointer.offset),
          true,
        );
      }
      return bytes;
    };
    return launches.map((launch) => ({
      ...launch,
      module: this.module(launch.module),
      arguments: launch.arguments.map(resolve),
    }));
  }

  read({ buffer, offset }: Pointer, bytes: number): Uint8Array {
    const content = new Uint8Array(bytes);
    if (bytes > 0) this.native.read(buffer, offset, content);
    return content;
  }
}

/** Buffers that are freed together. */
export class Buffers implements Disposable {
  readonly pointers = new Map<string, Pointer>();
  private readonly handles: Handle[] = [];

  constructor(private readonly device: Device) {}

  allocate(bytes: number, name: string): Pointer {
    const buffer = this.device.native.allocate(bytes, `\`${name}\``);
    this.handles.push(buffer);
    return { buffer, offset: 0 };
  }

  part({ buffer: whole, offset }: Pointer, bytes: number): Pointer {
    const buffer = this.device.native.part(whole, offset, bytes);
    this.handles.unshift(buffer);
    return { buffer, offset: 0 };
  }

  add(plan: BufferPlan): Pointer {
    const pointer = this.allocate(bytesOf(plan), plan.name);
    fillBuffer(this.device, plan, pointer);
    this.pointers.set(plan.name, pointer);
    return pointer;
  }

  /** A stand-in for the variable, with its first contents. */
  addVariable(plan: VariablePlan, draw?: Draw): Pointer {
    const pointer = this.allocate(bytesOf(plan), plan.name);
    fillVariable(this.device, plan, pointer, draw);
    return pointer;
  }

  [Symbol.dispose](): void {
    for (const handle of this.handles.splice(0)) this.device.native.free(handle);
  }
}
