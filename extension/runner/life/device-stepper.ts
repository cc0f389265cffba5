// A board that lives on a device and is stepped by kernels: the user's, or the built-in engine's.
import { formatSize, plural } from '../../core/base/format';
import { wordsPerRow, type Board } from '../../core/life/model/board';
import { frameBytes, type FrameWindow } from '../../core/life/model/frame';
import { bytesAt, suggestSize } from '../../core/life/model/largest-board';
import type { Patch } from '../../core/life/model/patch';
import {
  boardNames,
  rowsOf,
  encodeLayout,
  layoutBytes,
  poisonByte,
  stepperBytes,
  type BoardKernels,
  type DeviceStepperPlan,
  type Start,
  type Stride,
} from '../../core/life/model/stepper-plan';
import { encodeInts } from '../../core/protocol/plan';
import { encodeScalar } from '../../core/protocol/scalars';
import type { DeviceCommand, Pointer, Sample } from '../device/addon';
import { Buffers, type Device } from '../device/device';
import { allocateBoard, type DeviceBoard } from './device-board';
import type { Stepper } from './stepper';

/** As `life::Plane` in native/life/cells.h. */
const planes = { alive: 0, neither: 1, unwritten: 2 };
/** For frames, and because the driver rounds allocations up. */
const headroomBytes = 64 * 2 ** 20;
const blockThreads = 256;
/** About as many threads as a large GPU runs at once. */
const mostCountingThreads = 2 ** 18;

export class DeviceStepper implements Stepper {
  private readonly buffers: Buffers;
  private board: DeviceBoard;
  private next: DeviceBoard;
  /** Those that give variables other contents than a board's. */
  private readonly settings: DeviceCommand[];
  /** Where frames and counts land. It grows as needed, so that playing allocates nothing. */
  private landing?: { pointer: Pointer; bytes: number; owner: Buffers };

  constructor(
    private readonly device: Device,
    private readonly plan: DeviceStepperPlan,
  ) {
    const { layout, labels, variables = [], workBytes = {} } = plan;
    device.requireRoom(stepperBytes(plan), `A ${formatSize(layout)} board needs`, (freeBytes) =>
      suggestSize(layout, (size) => bytesAt(plan, size) + headroomBytes <= freeBytes),
    );
    this.buffers = new Buffers(device);
    this.board = allocateBoard(device, this.buffers, plan, labels.board);
    this.next = allocateBoard(device, this.buffers, plan, labels.next);
    this.settings = variables.flatMap((one) =>
      one.board ? [] : { from: this.buffers.addVariable(one).buffer, to: device.variable(one).live },
    );
    for (const buffer of plan.buffers) this.buffers.add(buffer);
    for (const [name, bytes] of Object.entries(workBytes).filter(([, some]) => some > 0)) {
      const pointer = this.buffers.allocate(bytes, name);
      device.native.fill(pointer.buffer, 0);
      this.buffers.pointers.set(name, pointer);
    }
  }

  /** Both buffers get the board, because a kernel with a frozen border never writes it. */
  load(start?: Start): void {
    using staging = new Buffers(this.device);
    const bits = start && 'board' in start ? this.stage(staging, start.board) : new Uint8Array(8);
    const seed = encodeScalar(start && 'soup' in start ? start.soup : 0, { kind: 'unsigned', bytes: 8 });
    for (const { cells } of [this.board, this.next]) {
      if (start) this.onBoard('store_board', cells, this.units, [bits, seed]);
      else this.onBoard('clear_board', cells, this.units, []);
    }
  }

  patch({ x, y, marked, alive }: Patch): void {
    using staging = new Buffers(this.device);
    const numbers = [x, y, marked.width, marked.height, Number(alive)].map((value) => encodeInts(value));
    const more = [this.stage(staging, marked), ...numbers];
    for (const { cells } of [this.board, this.next])
      this.onBoard('patch_board', cells, marked.width * marked.height, more);
  }

  step(generations: number): void {
    let left = generations;
    for (const stride of this.plan.strides) {
      const count = Math.floor(left / stride.generations);
      left -= count * stride.generations;
      // After two strides the buffers are back in their places, so the pair can be repeated natively.
      const take = (): DeviceCommand[] => {
        const { prepare, timed, finish } = this.takeStride(stride);
        return [...prepare, ...timed, ...finish];
      };
      if (count >= 2) this.device.native.run([...take(), ...take()], Math.floor(count / 2));
      if (count % 2 === 1) this.device.native.run(take(), 1);
    }
    if (left > 0) throw new Error(`This stepper cannot go ${plural(generations, 'generation')} on.`);
  }

  /** The launches of one stride, with the copies to and from variables. The stepper counts them as done, so the caller must run them. */
  takeStride({ launches }: Stride): Sample & { finish: DeviceCommand[] } {
    const boards = { board: this.board, next: this.next };
    const pointers = new Map(this.buffers.pointers);
    const [prepare, finish]: [DeviceCommand[], DeviceCommand[]] = [[...this.settings, ...this.refill()], []];
    for (const name of boardNames) {
      const { cells, rows, copyable } = boards[name];
      pointers.set(name, cells);
      if (rows) pointers.set(rowsOf(name), rows);
      for (const variable of this.plan.variables?.filter(({ board }) => board?.name === name) ?? []) {
        const { live } = this.device.variable(variable);
        const own = copyable(variable.board?.isPointer ? 'address' : 'cells');
        prepare.push({ from: own, to: live });
        if (!variable.board?.isPointer) finish.push({ from: live, to: own });
      }
    }
    if (this.plan.result === 'next') [this.board, this.next] = [this.next, this.board];
    return { prepare, timed: this.device.operations(launches, pointers), finish };
  }

  /** Marks the cells that the next stride must write, so that any it leaves out will show. */
  poisonOutput(keepBorder: boolean): void {
    if (this.plan.result === 'next')
      this.onBoard('poison_board', this.next.cells, this.units, [encodeInts(Number(keepBorder))]);
  }

  /** Describes a write into a guard zone, if there was one. */
  strayWrite(): string | undefined {
    const { guardBytes, layout } = this.plan;
    const untouched = Buffer.alloc(guardBytes, poisonByte);
    for (const { buffer } of [this.board.cells, this.next.cells]) {
      const touches = (offset: number): boolean => !untouched.equals(this.device.read({ buffer, offset }, guardBytes));
      if (touches(0)) return 'The kernel writes before the start of its board.';
      if (touches(guardBytes + layoutBytes(layout))) return 'The kernel writes past the end of its board.';
    }
    return undefined;
  }

  sample(): Uint8Array {
    const [{ buffer, offset }, { unitBytes }] = [this.board.cells, this.plan.layout];
    const count = Math.min(1024, this.units >> 1);
    return this.device.read({ buffer, offset: offset + ((this.units - count) >> 1) * unitBytes }, count * unitBytes);
  }

  /** As far as its first row and the start of its first column show. */
  hasLiveRing(): boolean {
    const { width, height, pad, packed, columnMajor, unitBytes, alive } = this.plan.layout;
    if (pad === 0 || packed) return false;
    const pitch = (columnMajor ? height : width) + 2 * pad;
    const count = Math.min(this.units, 64 * pitch);
    const bytes = Buffer.from(this.device.read(this.board.cells, count * unitBytes));
    const isAlive = (at: number): boolean => bytes.subarray(at * unitBytes, (at + 1) * unitBytes).equals(alive);
    for (let at = 0; at < count; at += at < pitch ? 1 : pitch) if (isAlive(at)) return true;
    return false;
  }

  read(plane: keyof typeof planes = 'alive'): Board {
    const { width, height } = this.plan.layout;
    const words = new Uint32Array(wordsPerRow(width) * height);
    const columns = wordsPerRow(width);
    // In bands, so that reading a large board needs little more of the device's memory.
    const band = Math.max(1, Math.floor(2 ** 22 / columns));
    for (let top = 0; top < height; top += band) {
      const bytes = this.frame({ left: 0, top, columns, rows: Math.min(band, height - top), side: 1 }, plane);
      words.set(new Uint32Array(bytes.buffer), top * columns);
    }
    return { width, height, words };
  }

  frame(window: FrameWindow, plane: keyof typeof planes = 'alive'): Uint8Array {
    const { left, top, columns, rows, side } = window;
    const out = this.landingFor(frameBytes(window));
    const numbers = [left, top, columns, rows, side === 1 ? planes[plane] : side].map((value) => encodeInts(value));
    this.onBoard(side === 1 ? 'cut_bits' : 'cut_density', this.board.cells, columns * rows, [out, ...numbers]);
    return this.device.read(out, frameBytes(window));
  }

  population(): number {
    const { width, height } = this.plan.layout;
    const squares = (side: number): number => Math.ceil(width / side) * Math.ceil(height / side);
    let side = 16;
    while (squares(side) > mostCountingThreads) side *= 2;
    const bytes = 8 * blockThreads;
    const totals = this.landingFor(bytes);
    this.device.native.write(totals.buffer, 0, new Uint8Array(bytes));
    this.onBoard('count_population', this.board.cells, squares(side), [totals, encodeInts(side)]);
    return Number(new BigUint64Array(this.device.read(totals, bytes).buffer).reduce((sum, part) => sum + part));
  }

  [Symbol.dispose](): void {
    this.landing?.owner[Symbol.dispose]();
    this.buffers[Symbol.dispose]();
  }

  private refill(): DeviceCommand[] {
    const { board, next, plan } = this;
    if (plan.refill === 'copy') return [{ from: board.copyable('cells'), to: next.copyable('cells') }];
    return plan.refill ? [this.commandOn('clear_board', next.cells, this.units, [])] : [];
  }

  private get units(): number {
    return layoutBytes(this.plan.layout) / this.plan.layout.unitBytes;
  }

  private stage(staging: Buffers, { words: { buffer, byteOffset, byteLength } }: Board): Pointer {
    const bits = staging.allocate(byteLength, 'the pattern');
    this.device.native.write(bits.buffer, 0, new Uint8Array(buffer, byteOffset, byteLength));
    return bits;
  }

  private landingFor(bytes: number): Pointer {
    if (this.landing && this.landing.bytes >= bytes) return this.landing.pointer;
    this.landing?.owner[Symbol.dispose]();
    const owner = new Buffers(this.device);
    this.landing = { owner, bytes, pointer: owner.allocate(bytes, 'the frame') };
    return this.landing.pointer;
  }

  private commandOn(
    name: keyof BoardKernels,
    cells: Pointer,
    threads: number,
    more: (Uint8Array | Pointer)[],
  ): DeviceCommand {
    const { module, entry } = this.plan.boardKernels[name];
    const blocks = Math.min(4096, Math.max(1, Math.ceil(threads / blockThreads)));
    return {
      ...{
        module: this.device.module(module),
        entry,
        grid: [blocks, 1, 1],
        block: [blockThreads, 1, 1],
        sharedBytes: 0,
      },
      arguments: [cells, encodeLayout(this.plan.layout), ...more],
    };
  }

  private onBoard(...command: Parameters<DeviceStepper['commandOn']>): void {
    this.device.native.run([this.commandOn(...command)], 1);
  }
}
