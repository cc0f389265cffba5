// Puts probes into PTX: a call before each access and each run of instructions, in the blocks that are sampled.
import { Failure } from '../../base/failure';
import { ensure } from '../../base/maps';
import type { ProbedRoutine, ProbeSite, ProbeTable } from '../../protocol/counts';
import { Addresses, sharedAlignments } from './addresses';
import { accessesOf, workOf, type Access, type Address } from './instructions';
import { bitsOf, dataBytes, dataName, mostRecords } from './layout';
import { routinesIn, withoutLines, withoutNotes, type Instruction, type OwnFile, type Routine } from './routines';

export interface Probes {
  /** The PTX of native/profile/probes.cu. */
  functions: string;
  /** One block of so many is counted. A power of two. */
  stride: number;
  /** For a kernel that states no limit of its own. The calls must not keep its launch from fitting. */
  mostRegisters: number;
}

/** What the compiler calls by itself, for a division or a sine. */
const isBuiltIn = /^__(internal|cuda|nv)/;

function callOf(name: string, record: number, ...more: (string | number)[]): string {
  return `@%glider_counts call glider_probe_${name}, (${['%glider_data', record, '%glider_weight', ...more].join(', ')});\n`;
}

function calleeOf({ parts, operands }: Instruction): string | undefined {
  return parts[0] === 'call' ? operands.find((operand) => !operand.startsWith('(')) : undefined;
}

function typeOf(register: string, { registers }: Routine): string | undefined {
  return registers.get(register) ?? registers.get(register.replace(/\d+$/, ''));
}

function moveTo(register: string, { base, offset }: Address, routine: Routine): string {
  return `${typeOf(base, routine)?.endsWith('32') ? 'cvt.u64.u32' : 'mov.u64'} ${register}, ${base};
    add.s64 ${register}, ${register}, ${offset};\n`;
}

/** Leaves it in %glider_a. A copy's fourth operand is how many bytes to read, whether to read none, or a cache's policy. */
function takesPart(guard: string | undefined, read: string | undefined, routine: Routine): string {
  const keep = (predicate: string, when: boolean): string =>
    ` selp.u32 %glider_a, ${predicate.startsWith('!') === when ? '0, %glider_a' : '%glider_a, 0'}, ${predicate.replace('!', '')};`;
  const type = read === undefined ? undefined : typeOf(read.replace('!', ''), routine);
  const isSize = read !== undefined && !/pred|64/.test(type ?? '');
  const ignores = read !== undefined && type === 'pred' ? keep(read, false) : '';
  return `mov.u32 %glider_a, ${isSize ? read : 1};${ignores}${guard === undefined ? '' : keep(guard, true)}`;
}

/** Leaves it in %glider_address, and the other end of a copy in %glider_other. */
function addressOf(access: Access, routine: Routine): string {
  const { piece, copy } = access;
  const start = moveTo('%glider_address', access, routine) + (copy ? moveTo('%glider_other', copy.other, routine) : '');
  if (!piece) return start;
  const [down, across] = piece.isTransposed ? ['%glider_b', '%glider_a'] : ['%glider_a', '%glider_b'];
  return `${start}mov.u32 %glider_b, %laneid; shr.u32 %glider_a, %glider_b, 2;
    and.b32 %glider_b, %glider_b, 3; shl.b32 %glider_b, %glider_b, 1;
    add.u32 ${down}, ${down}, ${piece.row}; add.u32 ${across}, ${across}, ${piece.column};
    mad.lo.u32 %glider_a, ${down}, ${piece.stride}, ${across};
    mad.wide.u32 %glider_address, %glider_a, ${piece.elementBytes}, %glider_address;\n`;
}

/** The maths library uses no memory but local arrays and tables of its own. */
function isOwnAccess(site: ProbeSite): boolean {
  return (site.kind === 'shared' || site.kind === 'global') && !isBuiltIn.test(site.root ?? '');
}

class Instrumenter {
  readonly insertions: [at: number, text: string][] = [];
  records = 0;
  private ownRecord = 0;

  constructor(
    private readonly probes: Probes,
    private readonly data: string,
    private readonly shared: ReadonlyMap<string, number>,
    /** Functions that have a body, and no probes. */
    private readonly foreign: ReadonlySet<string>,
  ) {}

  probe(routine: Routine, rank: number): ProbedRoutine {
    const { symbol, isKernel, head, bodyAt, runs } = routine;
    const launchRecord = isKernel ? this.records++ : undefined;
    if (isKernel && !/\.(maxn|reqn)(tid|reg)\b/.test(head))
      this.insertions.push([bodyAt, `.maxnreg ${this.probes.mostRegisters}\n`]);
    this.insertions.push([
      bodyAt + 1,
      `.reg .pred %glider_counts; .reg .b32 %glider_weight, %glider_a, %glider_b; .reg .b64 %glider_data, %glider_address, %glider_other;
      cvta.global.u64 %glider_data, ${this.data};
      call (%glider_weight), glider_probe_weight, (${this.probes.stride});
      setp.ne.u32 %glider_counts, %glider_weight, 0;
      ${launchRecord === undefined ? '' : callOf('launch', launchRecord).replace(/^\S+/, '')}`,
    ]);
    const addresses = new Addresses(routine, this.shared);
    let branch: string | undefined;
    this.ownRecord = this.records;
    const sites = runs.flatMap((run) => {
      const record = this.records++;
      const accesses = this.probeAccesses(run, routine, addresses, rank);
      const found = [...this.probeRun(run, record, accesses.some(isOwnAccess) ? undefined : branch), ...accesses];
      branch = run.at(-1)?.guard === undefined ? branch : run.at(-1)?.origin;
      return found;
    });
    const calls = [...new Set(runs.flat().flatMap((one) => calleeOf(one) ?? []))];
    return { symbol, launchRecord, calls, sites };
  }

  /** `branch` is the origin of the last branch before it, if that may be a library's. */
  private probeRun(run: Instruction[], record: number, branch: string | undefined): ProbeSite[] {
    this.insertions.push([run[0]?.at ?? 0, callOf('code', record)]);
    const sites = new Map<string, Extract<ProbeSite, { kind: 'code' }>>();
    const unknown = new Set<string>();
    for (const one of run) {
      const accesses = this.foreign.has(calleeOf(one) ?? '') ? "libraries' functions" : accessesOf(one);
      if (typeof accesses === 'string') unknown.add(accesses);
      const { place, origin } = one;
      if (!place) continue;
      // A function such as sinf has the column of its call, for its branches and for all between them.
      if (origin !== undefined && origin !== branch) this.ownRecord = record;
      const { ownRecord } = this;
      const site = ensure(sites, JSON.stringify([place, ownRecord]), () => ({
        ...{ kind: 'code' as const, record, ...place, ownRecord },
        ...{ flops: 0, instructions: 0, tensorFlops: 0, barriers: 0 },
      }));
      const work = workOf(one);
      for (const name of ['flops', 'instructions', 'tensorFlops', 'barriers'] as const) site[name] += work[name];
    }
    return [
      ...[...sites.values()].filter(({ instructions }) => instructions > 0),
      ...[...unknown].map((name): ProbeSite => ({ kind: 'unknown', record, name })),
    ];
  }

  private probeAccesses(run: Instruction[], routine: Routine, addresses: Addresses, rank: number): ProbeSite[] {
    const accesses = new Map<Instruction, Access[]>();
    for (const one of run) {
      const found = accessesOf(one);
      if (typeof found === 'string') continue;
      accesses.set(
        one,
        found.map((access) => (access.use === 'atomic' ? { ...access, ...addresses.mannerOf(one, access) } : access)),
      );
    }
    addresses.joinNeighbours(run, accesses);
    return [...accesses].flatMap(([{ at, guard, place }, all]) =>
      all.flatMap((access): ProbeSite[] => {
        const { space, use, bytes, base, piece, rows, copy } = access;
        const [record, kinds] = [
          this.records,
          space === 'generic' ? (['global', 'shared', 'local'] as const) : [space],
        ];
        this.records += kinds.length;
        const given = [bitsOf(access, rank), '%glider_address', '%glider_a'];
        const call = copy ? callOf('copy', record, ...given, '%glider_other') : callOf('access', record, ...given);
        this.insertions.push([at, `${addressOf(access, routine)}${takesPart(guard, copy?.read, routine)}\n${call}`]);
        const described = { use, bytes, root: addresses.rootOf(base), isMatrix: (piece ?? rows) !== undefined };
        return kinds.map((kind, more) =>
          place
            ? { kind, record: record + more, ...place, ...described }
            : { kind: 'unknown', record: record + more, name: 'accesses whose line is unknown' },
        );
      }),
    );
  }
}

/** Only code with a line of the user's gets probes. They count into the module's variable for that, or a new one. */
export function instrument(source: string, ownFile: OwnFile, probes: Probes): { ptx: string; table: ProbeTable } {
  const ptx = withoutNotes(source);
  const [, declared] = new RegExp(`\\.global\\b[^;=]*\\s(\\S*${dataName}\\w*)\\[`).exec(ptx) ?? [];
  const all = routinesIn(ptx, ownFile);
  const own = all.filter(({ runs }) => runs.some((run) => run.some(({ place }) => place)));
  const foreign = all.flatMap((one) => (own.includes(one) || isBuiltIn.test(one.symbol) ? [] : one.symbol));
  const instrumenter = new Instrumenter(probes, declared ?? dataName, sharedAlignments(ptx), new Set(foreign));
  const routines = own.map((routine, rank) => instrumenter.probe(routine, rank));
  const { insertions, records } = instrumenter;
  if (records > mostRecords)
    throw new Failure(
      'machine',
      'not-profiled',
      `Its code has ${records} places to count, and probes take ${mostRecords}.`,
    );

  const afterHeading = (text: string): number =>
    (/\.address_size\s+\d+/.exec(text)?.index ?? 0) + '.address_size 64'.length;
  const functions = withoutNotes(probes.functions);
  const variable = declared === undefined ? `\n.visible .global .align 8 .b8 ${dataName}[${dataBytes}];` : '';
  insertions.push([afterHeading(ptx), variable + functions.slice(afterHeading(functions)).replaceAll('.visible', '')]);
  insertions.sort((a, b) => a[0] - b[0]);
  const pieces = insertions.map(([at, text], rank) => ptx.slice(insertions[rank - 1]?.[0] ?? 0, at) + text);
  return { ptx: withoutLines(pieces.join('') + ptx.slice(insertions.at(-1)?.[0])), table: { records, routines } };
}
