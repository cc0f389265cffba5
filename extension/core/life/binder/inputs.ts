// All that a kernel must be given, as one flat list: its parameters, the members of those that are structs, and
// the variables that it reaches.
import type { Glimpse } from '../../captures/glimpse';
import type { Module } from '../../device/module';
import { decodeScalar } from '../../protocol/scalars';
import { launchFromText } from '../../source/directives';
import type { Value } from '../../source/evaluate';
import type { LaunchDirective } from '../../source/launch-directive';
import type { KernelOutline } from '../../source/outline';
import { lastName, reachOf } from '../../source/reach';
import { isOnlyRead } from '../../source/uses';
import { instanceOf, slotsOf, variableSlotsOf, type Slot } from '../../subjects/rows';
import type { ParameterType } from '../../toolchain/table';
import { boardNames, rowsOf } from '../model/stepper-plan';
import type { Hints } from './hints';
import { innermostTypeOf } from './step-uses';

/** What the file's program gave an input. */
export interface Seen {
  /** The first few. A number has one. */
  values: Value[];
  /** Of a buffer, up to the end of its allocation. */
  elements: number;
}

/** `kind` and `bytes` are those of the number, or of a buffer's elements. */
export interface Input extends ParameterType {
  name: string;
  /** Whether it has many elements. A pointer to one number does not. */
  isBuffer: boolean;
  isVariable: boolean;
  /** Of a variable. */
  isInitialised: boolean;
  /** Its place among the arguments, if it is a whole one. */
  index?: number;
  /** Of a variable that is an array. */
  elements?: number;
  seen?: Seen;
}

export type Given = ReadonlyMap<Input, string | undefined>;

type Part = Input | Part[];

const mostSeenValues = 4096;
const numberInMemoryName = /^(d_|dev_?)?(\w*size|width|height|dim\w*|[nmwh]|cols|columns)(_d|_dev)?$/i;

/** One whose rows of the table say all about the kernel's inputs. */
export function launchOfAnything({ instance, kernel }: Hints): LaunchDirective {
  return launchFromText(`${instance}<<<1, 1>>>(captured)`, kernel.place, []);
}

function valuesIn(bytes: Buffer, type: ParameterType): Value[] {
  const length = Math.min(mostSeenValues, Math.floor(bytes.length / type.bytes));
  return Array.from({ length }, (_, at) => decodeScalar(bytes, at * type.bytes, type));
}

export class Inputs {
  readonly all: Input[] = [];
  readonly kernel: KernelOutline;
  private readonly instance: string;
  private readonly arguments: Part[];
  private readonly variables: [name: string, part: Part][];

  constructor(
    private readonly hints: Hints,
    private readonly module: Module,
    private readonly glimpse?: Glimpse,
  ) {
    [this.kernel, this.instance] = [hints.kernel, hints.instance];
    const launch = launchOfAnything(hints);
    const types = module.kernels.get(instanceOf(launch, module.unit))?.parameters ?? [];
    this.arguments = slotsOf(launch, module.unit).flatMap((slot, index) => {
      const type = types[index];
      return type ? [this.partOf(slot, type, { index, isVariable: false }, glimpse?.arguments[index])] : [];
    });
    this.variables = variableSlotsOf(launch, module.unit).flatMap((slot): [string, Part][] => {
      const type = module.variables.get(slot.row)?.type;
      if (!type || type.pointsAtConst) return [];
      const head = glimpse?.regions.find(({ variable }) => variable === slot.name)?.head;
      const own = type.pointsAtPointers
        ? { ...innermostTypeOf(type, slot, module), pointsAtPointers: false }
        : { ...type, isPointer: false };
      return [[slot.name, this.partOf(slot, own, { isVariable: true }, head)]];
    });
  }

  get buffers(): Input[] {
    return this.all.filter(({ isBuffer }) => isBuffer);
  }

  /** The lines of a step: what is set, and then the launch. A variable that is given nothing keeps its own contents. */
  spell(configuration: string, given: Given): string[] {
    const spell = (part: Part): string | undefined => {
      if (Array.isArray(part)) {
        const members = part.map(spell);
        return members.some(Boolean) ? `{${members.map((text) => text ?? '0').join(', ')}}` : undefined;
      }
      const text = given.get(part);
      if (text === undefined || !part.isPointer) return text;
      if (!part.isBuffer) return `constant(2, value=${text})`;
      return part.pointsAtPointers && boardNames.some((name) => name === text) ? rowsOf(text) : text;
    };
    const set = this.variables.flatMap(([name, part]) =>
      spell(part) === undefined ? [] : `set ${name} = ${spell(part) ?? ''}`,
    );
    return [
      ...set,
      `${this.instance}<<<${configuration}>>>(${this.arguments.map((part) => spell(part) ?? '{}').join(', ')})`,
    ];
  }

  private partOf(slot: Slot, type: ParameterType, where: Pick<Input, 'index' | 'isVariable'>, bytes?: Buffer): Part {
    const { module } = this;
    const { isVariable } = where;
    if (!type.isPointer && type.count === 1 && type.kind === 'other' && slot.members.length > 0)
      return slot.members.map((member) => {
        const found = module.members.get(member.row);
        return found ? this.partOf(member, found, { isVariable }, bytes?.subarray(found.offset)) : [];
      });
    const name = lastName(slot.name);
    const own = innermostTypeOf(type, slot, module);
    const isArray = !type.isPointer && type.count > 1;
    const input: Input = {
      ...{ ...own, ...where, name, elements: isArray ? type.count : undefined },
      isInitialised: isVariable && this.hints.isInitialised(name),
      isBuffer: isArray ? isVariable : type.isPointer && (isVariable || !this.pointsAtOneNumber(name, type)),
      seen:
        bytes?.length && type.isPointer
          ? this.seenAt(Number(bytes.readBigUInt64LE()), own)
          : bytes?.length
            ? { values: valuesIn(bytes.subarray(0, type.bytes * type.count), type), elements: type.count }
            : undefined,
    };
    this.all.push(input);
    return input;
  }

  private pointsAtOneNumber(name: string, { kind, count }: ParameterType): boolean {
    const { kernel, module } = this;
    if ((kind !== 'signed' && kind !== 'unsigned') || count > 1) return false;
    const { body } = kernel;
    const isFirst = (at: number): boolean =>
      body[at - 1]?.text === '*' ||
      /^\[[01]\]$/.test(
        body
          .slice(at + 1, at + 4)
          .map(({ text }) => text)
          .join(''),
      );
    const uses = body.flatMap(({ text }, at) => (text === name ? at : []));
    if (uses.length > 0 && uses.every(isFirst)) return isOnlyRead(name, false, kernel, module.unit);
    return (
      numberInMemoryName.test(name) &&
      !reachOf(kernel, module.unit).tokens.some(
        (token, at, all) => token.text === name && all[at + 1]?.text === '[' && all[at + 2]?.kind !== 'number',
      )
    );
  }

  private seenAt(address: number, type: ParameterType): Seen | undefined {
    const restFrom = (start: number): { head: Buffer; bytes: number } | undefined => {
      const region = this.glimpse?.regions.find((one) => start >= one.address && start < one.address + one.bytes);
      return (
        region && { head: region.head.subarray(start - region.address), bytes: region.address + region.bytes - start }
      );
    };
    const rest = restFrom(address);
    if (!rest || type.bytes === 0) return undefined;
    if (!type.pointsAtPointers)
      return { values: valuesIn(rest.head, type), elements: Math.floor(rest.bytes / type.bytes) };
    const [first = 0, second = 0] = valuesIn(rest.head.subarray(0, 16), { ...type, kind: 'unsigned', bytes: 8 }).map(
      Number,
    );
    const row = restFrom(first);
    const pitch = row && second > first ? Math.min(row.bytes, second - first) : row?.bytes;
    return (
      row && { values: valuesIn(row.head, type), elements: (rest.bytes / 8) * Math.floor((pitch ?? 0) / type.bytes) }
    );
  }
}
