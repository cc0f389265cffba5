// The kernels and functions of a PTX module, as runs of instructions with their lines.
import type { Place } from '../../base/diagnostic';

export interface Instruction {
  /** Where it starts in the module's text. */
  at: number;
  /** Its predicate, such as "!%p1". */
  guard?: string;
  /** Such as ["ld", "global", "f32"]. */
  parts: string[];
  operands: string[];
  /** The innermost place in the user's files. */
  place?: Place;
  /** The line and column that it comes from, unless that is in a library's function. */
  origin?: string;
}

export interface Routine {
  symbol: string;
  isKernel: boolean;
  /** What stands before its body. */
  head: string;
  /** Of its opening brace. */
  bodyAt: number;
  /** Basic blocks. */
  runs: Instruction[][];
  /** The types of its registers, by name. Those that are numbered have one entry, such as "%rd". */
  registers: Map<string, string>;
}

/** The name of a `.file`, if it is the user's. */
export type OwnFile = (id: string) => string | undefined;

/** All that probes do without. */
export function withoutNotes(ptx: string): string {
  return ptx.replace(/^\s*\.file\b.*|\/\/.*|\/\*[^]*?\*\/|^\s*\.section\b[^}]*\}/gm, '');
}

export function withoutLines(ptx: string): string {
  return ptx.replace(/^\s*\.loc\s.*/gm, '');
}

function operandsOf(text: string): string[] {
  return Array.from(text.matchAll(/\{[^}]*\}|\[[^\]]*\]|\([^)]*\)|[^,\s][^,]*/g), ([one]) => one.trim());
}

function readBody(ptx: string, bodyAt: number, ownFile: OwnFile): Pick<Routine, 'runs' | 'registers'> {
  const [runs, registers] = [[[]] as Instruction[][], new Map<string, string>()];
  const callers = new Map<string, Place | undefined>();
  let where: Pick<Instruction, 'place' | 'origin'> = {};
  const statement = /(\s*)(\.loc\s.*|[{}]|[\w$%]+\s*:(?!:)(?!\s*\.(?:call|branch))|[^;]*;)/y;
  statement.lastIndex = bodyAt;
  for (let depth = 0, found; (found = statement.exec(ptx));) {
    const [, space = '', text = ''] = found;
    depth += text === '{' ? 1 : text === '}' ? -1 : 0;
    if (depth === 0) break;
    const [, spot, file = '', line, caller] =
      /^\.loc\s+((\d+)\s+(\d+)\s+\d+)(?:.*inlined_at\s+(\d+ \d+ \d+))?/.exec(text) ?? [];
    const [, type = '', names] = /^\.reg\s*\.([a-z]+\d*)\S*\s+([^;]*)/.exec(text) ?? [];
    const [, guard, name, rest = ''] = /^(?:@(!?[%\w$]+)\s+)?([a-z][\w.:]*)((?:[\s[{(%][^;]*)?);$/.exec(text) ?? [];
    if (spot !== undefined) {
      // Line 0 is code that the compiler has merged from several.
      const own = line === '0' ? undefined : ownFile(file);
      const place = own === undefined ? (callers.get(caller ?? '') ?? where.place) : { file: own, line: Number(line) };
      callers.set(spot.replace(/\s+/g, ' '), place);
      where = { place, origin: own === undefined ? undefined : spot };
    } else if (names !== undefined) {
      for (const one of names.split(',')) registers.set(one.replace(/<.*/, '').trim(), type);
    } else if (name !== undefined && !/^\w+\s*:\s/.test(text)) {
      const parts = name.split('.');
      runs.at(-1)?.push({ at: found.index + space.length, guard, parts, operands: operandsOf(rest), ...where });
      if (/^(bra|brx|ret|exit|trap)$/.test(parts[0] ?? '')) runs.push([]);
    } else if (text.endsWith(':')) runs.push([]);
  }
  return { runs: runs.filter((run) => run.length > 0), registers };
}

/** The text must be without notes. */
export function routinesIn(ptx: string, ownFile: OwnFile): Routine[] {
  return Array.from(
    ptx.matchAll(/\.(entry|func)\s+(?:\([^)]*\)\s*)?([^\s(]+)[^;{]*\{/g),
    ({ 0: head, 1: kind, 2: symbol = '', index }) => {
      const bodyAt = index + head.length - 1;
      return { symbol, isKernel: kind === 'entry', head, bodyAt, ...readBody(ptx, bodyAt, ownFile) };
    },
  );
}
