// Cuts a capture's memory into buffers. The program shows only allocations and pointers into them, so a buffer runs
// from one pointer to the next, and has that pointer's name and type.
import { ensure } from '../base/maps';
import type { Module } from '../device/module';
import {
  isReal,
  type BufferPlan,
  type CapturedMemory,
  type Column,
  type Span,
  type VariablePlan,
} from '../protocol/plan';
import type { LaunchDirective } from '../source/launch-directive';
import { planVariable } from '../subjects/plan-launch';
import { kernelOf, Planner } from '../subjects/planner';
import { slotsOf, variableSlotsOf, type Slot } from '../subjects/rows';
import { readInnermost, type ParameterType } from '../toolchain/table';
import type { Capture, Region } from './format';
import { variablesIn } from './staleness';

/** What a pointer points at. */
interface Target {
  name: string;
  type: ParameterType;
  slot: Pick<Slot, 'members' | 'innermost' | 'isOnlyAssigned'>;
}

type Located = Region & Span;

/** An output that is followed by this much that stayed as it was may end there, as a tensor does in its pool. */
const leastRestBytes = 4096;

function bytesNamed(name: string): Target {
  return {
    name,
    type: { kind: 'other', bytes: 1, count: 1, isPointer: false, pointsAtConst: false },
    slot: { members: [] },
  };
}

const sizeOf = ({ isPointer, bytes, count }: ParameterType): number => (isPointer ? 8 : bytes * count);

class Cutter {
  private readonly regions: Located[] = [];
  /** By region, and then by offset in it. */
  private readonly targets = new Map<Located, Map<number, Target[]>>();
  private readonly variableTargets = new Map<string, Target>();
  private readonly names = new Set<string>();

  constructor(
    private readonly capture: Capture,
    private readonly launch: LaunchDirective,
    private readonly module: Module,
  ) {
    let offset = 0;
    for (const region of capture.regions) {
      this.regions.push({ ...region, offset });
      offset += region.bytes;
    }
  }

  cut(): { buffers: BufferPlan[]; variables: VariablePlan[]; blocks: CapturedMemory['blocks'] } {
    const variables = this.variables();
    this.followArguments();
    const given = [...this.targets.keys()];
    const stored = this.regions.filter((one) => !one.variable && !this.targets.has(one));
    const inOrder = [...given, ...stored.sort((a, b) => a.pointedFrom - b.pointedFrom)];
    const parts = new Map(inOrder.map((region) => [region, this.partsOf(region)]));
    const blocks: CapturedMemory['blocks'] = [];
    for (const region of this.regions) {
      const [{ address, offset, bytes, variable }, last] = [region, blocks.at(-1)];
      if (variable) blocks.push({ offset, bytes, name: variable });
      else if (this.capture.isLoose && last && (last.address ?? 0) + last.bytes === address) last.bytes += bytes;
      else blocks.push({ offset, bytes, address, name: parts.get(region)?.[0]?.name ?? '' });
    }
    return { buffers: [...parts.values()].flat(), variables, blocks };
  }

  private variables(): VariablePlan[] {
    const { capture, launch, module } = this;
    return variableSlotsOf(launch, module.unit, variablesIn(capture)).flatMap((slot) => {
      const [plan, type] = [planVariable(slot, launch, module), module.variables.get(slot.row)?.type];
      if (type) this.variableTargets.set(slot.name, { name: slot.name, type: { ...type, isPointer: false }, slot });
      const region = this.regions.find(({ variable }) => variable === slot.name);
      if (!plan || !region || slot.value || region.bytes !== plan.elementBytes * (type?.count ?? 1)) return plan ?? [];
      return { ...plan, fill: this.fillOf(region, 0, plan), writable: plan.needsRestoring };
    });
  }

  private followArguments(): void {
    const { capture, launch, module } = this;
    const slots = slotsOf(launch, module.unit);
    for (const [rank, type] of kernelOf(launch, module).parameters.entries()) {
      const [bytes, slot] = [Buffer.from(capture.arguments[rank] ?? '', 'base64'), slots[rank]];
      for (let at = 0; slot && at + 8 <= bytes.length; at += 8) {
        const address = Number(bytes.readBigUInt64LE(at));
        const region = this.regionAt(address, false);
        if (!region) continue;
        const cuts = ensure(this.targets, region, () => new Map());
        ensure(cuts, address - region.address, () => []).push(this.pointerIn({ name: slot.name, type, slot }, at));
      }
    }
  }

  private regionAt(address: number, mayBeVariable: boolean): Located | undefined {
    return this.regions.find(
      (one) => (mayBeVariable || !one.variable) && address >= one.address && address < one.address + one.bytes,
    );
  }

  /** The target of the pointer that lies at `offset` in a value. */
  private pointerIn({ name, type, slot }: Target, offset: number): Target {
    if (type.isPointer) return { name, type: { ...type, isPointer: false }, slot };
    const element = type.count > 1 ? `${name}[${Math.floor(offset / type.bytes)}]` : name;
    const innermost = this.module.values.get(slot.innermost ?? '');
    if (type.pointsAtPointers && innermost !== undefined)
      return { name: element, type: { ...bytesNamed('').type, ...readInnermost(innermost) }, slot: { members: [] } };
    for (const member of slot.members) {
      const found = this.module.members.get(member.row);
      const inner = (offset % type.bytes) - (found?.offset ?? 0);
      if (found && inner >= 0 && inner < sizeOf(found))
        return this.pointerIn({ name: `${element}.${member.name}`, type: found, slot: member }, inner);
    }
    return bytesNamed(element);
  }

  /** In order. A region that no argument points into is named after the stored pointer that led to it. */
  private cutsOf(region: Located, depth = 0): [number, Target[]][] {
    const given = this.targets.get(region) ?? new Map([[0, [this.storedTarget(region, depth)]]]);
    this.targets.set(region, given);
    return [...given].sort(([a], [b]) => a - b);
  }

  private storedTarget({ pointedFrom, holdsPointers }: Located, depth: number): Target {
    const holder = depth < 4 ? this.regionAt(pointedFrom, true) : undefined;
    if (!holder) return bytesNamed('memory');
    const offset = pointedFrom - holder.address;
    const variable = this.variableTargets.get(holder.variable);
    const [start = 0, [outer] = []] = variable
      ? []
      : (this.cutsOf(holder, depth + 1).findLast(([at]) => at <= offset) ?? []);
    const bytes = outer ? sizeOf(outer.type) : 1;
    const found = variable
      ? this.pointerIn(variable, offset)
      : outer && bytes > 1
        ? this.pointerIn(
            { ...outer, name: `${outer.name}[${Math.floor((offset - start) / bytes)}]` },
            (offset - start) % bytes,
          )
        : bytesNamed('memory');
    // Behind a table of pointers there may be another table.
    return holdsPointers && found.slot.members.length === 0 ? bytesNamed(found.name) : found;
  }

  private partsOf(region: Located): BufferPlan[] {
    const cuts = this.cutsOf(region);
    const [[firstOffset, [first]] = [0, []]] = cuts;
    const isEven = first && firstOffset % sizeOf(first.type) === 0;
    const name = isEven ? `(${first.name} - ${firstOffset / sizeOf(first.type)})` : `before ${first?.name ?? ''}`;
    const before = this.part(region, 0, firstOffset, [isEven ? { ...first, name } : bytesNamed(name)]);
    const pointed = cuts.flatMap(([start, aliases], rank) => {
      const targets = aliases.toSorted((a, b) => Number(a.type.pointsAtConst) - Number(b.type.pointsAtConst));
      const [target = bytesNamed('')] = targets;
      const [end, size] = [cuts[rank + 1]?.[0] ?? region.bytes, sizeOf(target.type)];
      const whole = start + Math.floor((end - start) / size) * size;
      const count = Math.ceil(((this.lastChange(region, start, whole) ?? whole) - start) / size);
      const used = whole - start - count * size >= leastRestBytes ? start + count * size : whole;
      return [
        ...this.part(region, start, used, targets),
        ...this.part(region, used, whole, [{ ...target, name: `(${target.name} + ${count})` }]),
        ...this.part(region, whole, end, [bytesNamed(`after ${target.name}`)]),
      ];
    });
    return [...before, ...pointed];
  }

  /** Where the program's last change between two offsets in a region ends. */
  private lastChange({ offset: base }: Located, start: number, end: number): number | undefined {
    const last = this.capture.changes.findLast(
      ({ offset, bytes }) => offset < base + end && offset + bytes > base + start,
    );
    return last && Math.min(end, last.offset + last.bytes - base);
  }

  private part(region: Located, start: number, end: number, targets: Target[]): BufferPlan[] {
    const [target] = targets;
    if (!target || end <= start) return [];
    const { type, slot } = target;
    const pointers = slot.members.flatMap(({ name, row }): Column[] => {
      const found = this.module.members.get(row);
      const isCompared = found?.isPointer && region.holdsPointers && type.count === 1;
      return isCompared
        ? [{ suffix: `.${name}`, offset: found.offset, type: { kind: 'unsigned', bytes: 8 }, count: 1 }]
        : [];
    });
    const element = {
      elementBytes: sizeOf(type),
      columns: [...new Planner(this.module).columnsOf(type, slot), ...pointers],
    };
    const writable = !type.pointsAtConst || this.lastChange(region, start, end) !== undefined;
    const name = this.names.has(target.name) ? `${target.name} ${this.names.size + 1}` : target.name;
    this.names.add(name);
    return [
      {
        ...{ name, ...element, shape: [(end - start) / element.elementBytes], writable, tools: this.module.tools },
        fill: this.fillOf(region, start, element),
        needsRestoring: writable && !targets.every((one) => one.slot.isOnlyAssigned),
      },
    ];
  }

  /** Two small numbers side by side can look like an address. */
  private fillOf(
    region: Located,
    start: number,
    { elementBytes, columns }: Pick<BufferPlan, 'elementBytes' | 'columns'>,
  ): BufferPlan['fill'] {
    const numbers = columns.filter(
      ({ type }) => isReal(type) || (type.kind !== 'other' && type.bytes > 1 && type.bytes < 8),
    );
    const hasRoom = numbers.reduce((sum, { type, count }) => sum + type.bytes * count, 0) < elementBytes;
    const { id, isLoose } = this.capture;
    return {
      kind: 'captured',
      id,
      offset: region.offset + start,
      holdsPointers: region.holdsPointers && (hasRoom || isLoose),
    };
  }
}

export function buffersOfCapture(capture: Capture, launch: LaunchDirective, module: Module): ReturnType<Cutter['cut']> {
  return new Cutter(capture, launch, module).cut();
}
