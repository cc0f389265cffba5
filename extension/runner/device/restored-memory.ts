// A capture's memory on the device. It lies at other addresses than in the program, so its pointers are moved.
import {
  bytesOf,
  memoryOf,
  type BufferPlan,
  type CapturedMemory,
  type Launch,
  type LaunchPlan,
  type Span,
} from '../../core/protocol/plan';
import type { Pointer } from './addon';
import type { Buffers, Device } from './device';
import { chunkBytes, fillFromFile } from './fill';
import { checkGuards, layGuards } from './guards';

interface Block extends Span {
  pointer: Pointer;
  /** The whole of it, as its guards speak of it. */
  plan: BufferPlan;
}

interface Move {
  from: number;
  to: number;
  bytes: number;
}

/** The last of some items in order whose key is at most `value`. */
function lastUpTo<T>(items: readonly T[], value: number, keyOf: (item: T) => number): T | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if (item !== undefined && keyOf(item) <= value) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

/** A pointer just past the end of a block moves with it. `moves` are in the order of `from`. */
function moveWords(bytes: Uint8Array, moves: readonly Move[]): Uint8Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at + 8 <= bytes.length; at += 8) {
    const high = view.getUint32(at + 4, true);
    if (high === 0 || high > 0xffff) continue;
    const word = high * 2 ** 32 + view.getUint32(at, true);
    const move = lastUpTo(moves, word, ({ from }) => from);
    if (move && word <= move.from + move.bytes) view.setBigUint64(at, BigInt(word - move.from + move.to), true);
  }
  return bytes;
}

const inOrder = (moves: Move[]): Move[] => moves.sort((a, b) => a.from - b.from);

export class RestoredMemory {
  private readonly blocks: Block[] = [];
  private readonly moves: Move[] = [];

  static of(device: Device, owner: Buffers, plan: LaunchPlan): RestoredMemory | undefined {
    return plan.captured && new RestoredMemory(device, owner, plan.captured, memoryOf(plan));
  }

  private constructor(
    private readonly device: Device,
    private readonly owner: Buffers,
    private readonly captured: CapturedMemory,
    private readonly parts: BufferPlan[],
  ) {
    const partsOf = new Map<Span | undefined, BufferPlan[]>(captured.blocks.map((block) => [block, []]));
    for (const part of parts)
      if (part.fill.kind === 'captured')
        partsOf.get(lastUpTo(captured.blocks, part.fill.offset, ({ offset }) => offset))?.push(part);
    for (const block of captured.blocks) {
      const { address, name, offset, bytes } = block;
      const own = partsOf.get(block) ?? [];
      const [first] = own;
      if (!first) continue;
      const { guardBytes } = first.tools;
      // Host memory that a program registers may start anywhere.
      const lead = guardBytes + ((address ?? 0) % 16);
      const pointer = { ...owner.allocate(lead + bytes + guardBytes, name), offset: lead };
      const [writable, elementBytes] = [
        own.some((one) => one.writable),
        bytes % first.elementBytes ? 1 : first.elementBytes,
      ];
      const plan = { ...first, name, writable, elementBytes, shape: [bytes / elementBytes] };
      // Of the program's output, only what is compared is needed.
      if (writable || !captured.after) fillFromFile(device, pointer, captured.file, block);
      layGuards(device, plan, pointer, this.blocks.length);
      this.blocks.push({ offset, bytes, pointer, plan });
      if (address !== undefined)
        this.moves.push({ from: address, to: Number(device.native.address(pointer.buffer)) + lead, bytes });
    }
    inOrder(this.moves);
  }

  /** Nothing, for a variable that the capture does not fill. */
  partFor(part: BufferPlan): Pointer | undefined {
    const pointer = part.fill.kind === 'captured' ? this.at(part.fill.offset) : undefined;
    return pointer && this.owner.part(pointer, bytesOf(part));
  }

  moved(launches: Launch[]): Launch[] {
    return launches.map((launch) => ({
      ...launch,
      arguments: launch.arguments.map((one) =>
        one instanceof Uint8Array ? moveWords(new Uint8Array(one), this.moves) : one,
      ),
    }));
  }

  movePointers(parts = this.parts, moves = this.moves): void {
    for (const part of parts) {
      const pointer = part.fill.kind === 'captured' && part.fill.holdsPointers ? this.at(part.fill.offset) : undefined;
      if (!pointer) continue;
      const end = pointer.offset + bytesOf(part);
      const room = new Uint8Array(Math.min(chunkBytes, bytesOf(part)));
      for (let offset = Math.ceil(pointer.offset / 8) * 8; offset < end; offset += chunkBytes) {
        const chunk = room.subarray(0, end - offset);
        this.device.native.read(pointer.buffer, offset, chunk);
        this.device.native.write(pointer.buffer, offset, moveWords(chunk, moves));
      }
    }
  }

  /** Before and after, the memory holds the program's own addresses, so that two launches' outputs can be compared. */
  launch(launches: Launch[], run: (moved: Launch[]) => void): void {
    const { after } = this.captured;
    if (after) {
      let start = 0;
      for (const { offset, bytes } of after.changes) {
        const pointer = this.at(offset);
        if (pointer) fillFromFile(this.device, pointer, after.file, { offset: start, bytes });
        start += bytes;
      }
      return;
    }
    this.movePointers();
    run(this.moved(launches));
    for (const [rank, { plan, pointer }] of this.blocks.entries()) checkGuards(this.device, plan, pointer, rank);
    this.movePointers(this.parts, inOrder(this.moves.map(({ from, to, bytes }) => ({ from: to, to: from, bytes }))));
  }

  /** By its offset in the file. Nothing, for a variable that the plan leaves out. */
  private at(offset: number): Pointer | undefined {
    const block = lastUpTo(this.blocks, offset, (one) => one.offset);
    if (!block || offset >= block.offset + block.bytes) return undefined;
    return { buffer: block.pointer.buffer, offset: block.pointer.offset + offset - block.offset };
  }
}
