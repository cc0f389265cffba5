// What can be known of a routine's addresses without running it: their alignment, what they point into, and
// whether lanes share them.
import { ensure } from '../../base/maps';
import type { Access } from './instructions';
import type { Form } from './layout';
import type { Instruction, Routine } from './routines';

const widestBytes = 16;

const alignmentOfNumber = (value: number): number => Math.min(widestBytes, value & -value || widestBytes);

const namesIn = (operands: string[]): string[] => operands.join().match(/(?<![\w-])[%A-Za-z_$][\w$]*/g) ?? [];

function written({ parts, operands: [first = ''] }: Instruction): string[] {
  return /^(bra|bar|barrier)$/.test(parts[0] ?? '') || first.startsWith('[') ? [] : namesIn([first]);
}

function readBy(one: Instruction): string[] {
  return namesIn(one.operands.slice(Number(written(one).length > 0)));
}

export class Addresses {
  private readonly definitions = new Map<string, Instruction[]>();
  private readonly alignments = new Map<string, number>();
  private readonly instructions: Instruction[];
  /** Only an atomic asks for it. */
  private read?: Set<string>;

  /** `shared` has the alignment that each array of shared memory has once they are laid out. */
  constructor(
    { runs }: Routine,
    private readonly shared: ReadonlyMap<string, number>,
  ) {
    this.instructions = runs.flat();
    for (const one of this.instructions)
      for (const name of written(one)) ensure(this.definitions, name, () => []).push(one);
    // All start as aligned, so that a counter which a loop keeps aligned stays so.
    for (let isSettled = false; !isSettled;) {
      isSettled = true;
      for (const [name, all] of this.definitions) {
        const alignment = Math.min(...all.map((one) => this.alignmentFrom(one)));
        isSettled &&= alignment >= this.alignmentOf(name);
        this.alignments.set(name, Math.min(alignment, this.alignmentOf(name)));
      }
    }
  }

  private alignmentOf(operand = ''): number {
    if (/^-?\d/.test(operand)) return alignmentOfNumber(Number(operand));
    return this.definitions.has(operand)
      ? (this.alignments.get(operand) ?? widestBytes)
      : (this.shared.get(operand) ?? 1);
  }

  private alignmentFrom({ parts, operands: [, ...sources] }: Instruction): number {
    const [a = 1, b = 1, c = 1] = sources.map((source) => this.alignmentOf(source));
    const name = parts.join('.');
    if (/^(mov|cvta|neg)\.|^cvt\.[su]\d+\.[su]\d+$/.test(name)) return a;
    if (/^(add|sub|or|xor|selp)\./.test(name)) return Math.min(a, b);
    if (name.startsWith('and.')) return Math.max(a, b);
    if (name.startsWith('shl.')) return a * 2 ** (Number(sources[1]) || 0);
    if (/^mul\.(lo|wide)/.test(name)) return a * b;
    return /^mad\.(lo|wide)/.test(name) ? Math.min(a * b, c) : 1;
  }

  /** The parameter or the variable, by its symbol, if it can be only one. */
  rootOf(base: string): string | undefined {
    const [seen, roots] = [new Set([base]), new Set<string>()];
    for (const name of seen) {
      const all = this.definitions.get(name);
      if (!all && /^[A-Za-z_]/.test(name)) roots.add(name);
      for (const { parts, operands } of all ?? []) {
        const verb = parts.join('.');
        const parameter = /^ld\.param.*64$/.test(verb) && /^\[(\w+_param_\d+)\]$/.exec(operands[1] ?? '')?.[1];
        if (parameter) roots.add(parameter);
        const sources = /^(mov|cvta?|add|selp)\./.test(verb)
          ? [1, 2]
          : verb.startsWith('sub.')
            ? [1]
            : verb.startsWith('mad.')
              ? [3]
              : [];
        for (const rank of sources) seen.add(operands[rank] ?? '');
      }
    }
    return roots.size === 1 ? [...roots][0] : undefined;
  }

  /** Whether it comes from the thread's index. */
  private varies(operand: string): boolean {
    const seen = new Set([operand]);
    for (const name of seen) for (const source of this.definitions.get(name)?.flatMap(readBy) ?? []) seen.add(source);
    return seen.has('%tid') || seen.has('%laneid');
  }

  /** What ptxas makes of an atomic. */
  mannerOf(atomic: Instruction, { base, bytes }: Access): Pick<Form, 'merges' | 'increments' | 'retries'> {
    const [name, value = ''] = [atomic.parts.join('.'), atomic.operands.at(-1)];
    const read = (this.read ??= new Set(this.instructions.flatMap(readBy)));
    const isDropped = !written(atomic).some((result) => read.has(result));
    const [isSum, isWord] = [/\.add\.[su]\d+$/.test(name), /\.[bsu]32$/.test(name)];
    const mayMerge = isWord
      ? isSum || (isDropped && /\.(min|max|and|or|xor)\./.test(name))
      : isSum && !this.varies(value);
    return {
      merges: mayMerge && !this.varies(base),
      increments: isSum && bytes === 4 && isDropped && value === '1',
      retries: !isWord && !/\.(exch|cas)\./.test(name),
    };
  }

  /**
   * ptxas joins neighbouring accesses of shared memory if it can tell their alignment, and a conflict between their
   * halves is then no real one. The first of each group takes the place of all.
   */
  joinNeighbours(run: Instruction[], accesses: Map<Instruction, Access[]>): void {
    let open = new Map<string, Map<number, Instruction>>();
    const close = (isMeant: (base: string) => boolean): void => {
      for (const [key, group] of open) if (isMeant(key)) this.join(group, accesses);
      open = new Map([...open].filter(([key]) => !isMeant(key)));
    };
    for (const one of run) {
      const [access] = accesses.get(one) ?? [];
      if (access && one.guard === undefined && /^(ld|st)\.shared(\.v2)?\.[bsuf](32|64)$/.test(one.parts.join('.'))) {
        // It lets an access pass another only if they cannot meet.
        const root = this.rootOf(access.base);
        const mayMeet = (base = ''): boolean => [undefined, root ?? this.rootOf(base)].includes(this.rootOf(base));
        close(
          (key) =>
            !key.endsWith(`${access.use} ${access.bytes}`) && !key.includes(access.use) && mayMeet(key.split(' ')[0]),
        );
        ensure(open, `${access.base} ${access.use} ${access.bytes}`, () => new Map()).set(access.offset, one);
      } else if (/^(bar|barrier|membar|fence|call|atom|red)$/.test(one.parts[0] ?? '')) close(() => true);
      const names = written(one);
      if (names.length > 0 && open.size > 0) close((key) => names.includes(key.split(' ')[0] ?? ''));
    }
    close(() => true);
  }

  /** They differ only in their offsets. */
  private join(group: Map<number, Instruction>, accesses: Map<Instruction, Access[]>): void {
    for (const width of [widestBytes, widestBytes / 2])
      for (const [offset, first] of group) {
        const [access] = accesses.get(first) ?? [];
        if (!access || access.bytes >= width || this.alignmentOf(access.base) < width) continue;
        const start = Math.floor(offset / width) * width;
        const members = [...group].filter(([other]) => other >= start && other < start + width);
        // A load may fetch a word that nobody wants.
        if (members.length * access.bytes < (access.use === 'load' ? 0.75 : 1) * width) continue;
        for (const [other, member] of members) {
          accesses.set(member, member === first ? [{ ...access, offset: start, bytes: width }] : []);
          group.delete(other);
        }
      }
  }
}

/** A kernel's arrays lie one after another, and those that are sized at the launch on a boundary of their own. */
export function sharedAlignments(ptx: string): Map<string, number> {
  let [offset, end] = [0, 0];
  return new Map(
    Array.from(ptx.matchAll(/\.shared\s+\.align\s+(\d+)\s+\.[a-z](\d+)\s+([\w$]+)(?:\[(\d*)\])?/g), (found) => {
      const [text, least, bits, name = '', count = '1'] = found;
      if (ptx.slice(end, found.index).includes('.entry')) offset = 0;
      const start = Math.ceil(offset / Number(least)) * Number(least);
      [offset, end] = [start + (Number(bits) / 8) * Number(count), found.index + text.length];
      return [name, count === '' ? widestBytes : alignmentOfNumber(start)];
    }),
  );
}
