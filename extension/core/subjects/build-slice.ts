// Builds only what a table's rows need of a unit. A slice is a guess, so its failure is first held against the slice.
import type { Diagnostic } from '../base/diagnostic';
import { isFolder } from '../base/files';
import { ensure } from '../base/maps';
import { buildWithTable, type TabledBuild } from '../device/module';
import type { Run } from '../device/run';
import { guessLibraries } from '../project/libraries';
import { requestFor } from '../project/project';
import { withPytorch } from '../project/pytorch';
import { isHeavyHeader, isPytorchHeader, type Side } from '../source/foreign-headers';
import { tokenize } from '../source/lexer';
import { sliceOf, type Slice } from '../source/slice';
import type { Unit } from '../source/unit';
import { errorsOf, type Builder } from '../toolchain/builder';
import { missingHeaderOf } from '../toolchain/messages';
import type { TableRow } from '../toolchain/table';

/** A module of kernels or, on the host's side, a library. */
export interface Part {
  side: Side;
  unit: Unit;
  /** What the directives ask for. */
  rows: TableRow[];
  /** Whether the unit's other kernels are built too, where they cost little. */
  isBroad: boolean;
  isOnlyListed?: boolean;
}

export interface PartBuild extends TabledBuild {
  /** Absent if the whole unit was built. */
  slice?: Slice;
}

const mostMissingHeaders = 6;

/** Its being there says that a slice of this file once meant something else than the whole. */
export function unslicedMark({ cache }: Run, { file, foreignIncludes }: Unit): string {
  return cache.folderFor(['unsliced', file, foreignIncludes]);
}

const plainSlices = new WeakMap<Part, Slice | undefined>();

function slicePart(part: Part, missing: string[] = []): Slice | undefined {
  const { unit, side, rows, isBroad } = part;
  const cut = (): Slice | undefined =>
    sliceOf(unit, { side, isBroad, missing, wanted: tokenize(rows.map(({ text }) => text).join(' , ')) });
  return missing.length > 0 ? cut() : ensure(plainSlices, part, cut);
}

export async function buildAs(
  run: Run,
  builder: Builder,
  { side, unit, rows, isOnlyListed }: Part,
  slice?: Slice,
): Promise<PartBuild> {
  const built = await withPytorch(run, slice?.unit ?? unit);
  const links = [...new Set([...run.settings.libraries, ...guessLibraries([built])])];
  const others = side === 'host' ? [] : built.kernels.filter(({ templateParameters }) => !templateParameters);
  const build = await buildWithTable(
    builder,
    { ...requestFor(run, unit), unit: built, isOnlyListed, library: side === 'host' ? { links } : undefined },
    [...others.map(({ name }): TableRow => ({ kind: 'kernel', text: name })), ...rows],
  );
  return { ...build, slice: slice?.unit === unit ? undefined : slice };
}

export function missingIn(build: TabledBuild): Diagnostic | undefined {
  return errorsOf(build).find((error) => missingHeaderOf(error) !== undefined);
}

/** No header would mend these: a slip of syntax, or a name that is nearly one of the file's. */
function hasPlainMistake(build: TabledBuild): boolean {
  const [first] = errorsOf(build);
  return first !== undefined && (first.replacement !== undefined || /^(expected|missing closing)/.test(first.message));
}

/** Leaves out each header that turns out to be missing, in case only other code needs it. */
async function buildWithout(run: Run, builder: Builder, part: Part, lacked: Diagnostic[]): Promise<PartBuild> {
  for (;;) {
    const missing = lacked.flatMap((one) => missingHeaderOf(one) ?? []);
    const slice = slicePart(part, missing);
    const build = await buildAs(run, builder, part, slice);
    const error = missingIn(build);
    const name = (error && missingHeaderOf(error)) ?? '';
    const canLeaveOut = slice?.unit.foreignIncludes.includes(name) && !missing.includes(name);
    if (!error || !canLeaveOut || lacked.length >= mostMissingHeaders) return build;
    lacked.push(error);
  }
}

function doneWithout(error: Diagnostic): Diagnostic {
  const advice = error.message.replace(/.*/, '');
  const message = `${missingHeaderOf(error) ?? ''} was not found, so Glider built only the code that does without it.${advice}`;
  return { ...error, severity: 'warning', code: 'missing-header', message };
}

/** Whether `buildPart` will start with less than the whole. */
export async function isSliced(run: Run, part: Part): Promise<boolean> {
  return (slicePart(part)?.unit ?? part.unit) !== part.unit && !(await isFolder(unslicedMark(run, part.unit)));
}

export async function buildPart(run: Run, builder: Builder, part: Part): Promise<PartBuild> {
  if (await isFolder(unslicedMark(run, part.unit))) return buildAs(run, builder, part);
  const lacked: Diagnostic[] = [];
  const noting = (build: PartBuild, others: Diagnostic[] = []): PartBuild => ({
    ...build,
    diagnostics: [...lacked.map(doneWithout), ...build.diagnostics, ...others],
  });
  const first = await buildWithout(run, builder, part, lacked);
  if (first.product !== undefined || !first.slice) return noting(first);
  // nvcc takes the slice, so the fault is not the slice's.
  if (first.compiler && errorsOf(first).every(({ code }) => code === 'unsupported')) return noting(first);
  if (hasPlainMistake(first) && lacked.length === 0 && first.slice.leftOut.some(isHeavyHeader)) return first;

  const whole = await buildAs(run, builder, part);
  const lack = missingIn(whole);
  if (!lack) return whole;
  // The whole file cannot be built here, so the slice's errors are all that there is to go by.
  const narrow =
    part.isBroad && part.rows.length > 0
      ? await buildWithout(run, builder, { ...part, isBroad: false }, lacked)
      : first;
  if (narrow.product !== undefined && lacked.length > 0) return noting(narrow);
  if (lacked.length > 0 && !errorsOf(first).every(({ replacement }) => replacement !== undefined)) return whole;
  return noting(first, hasPlainMistake(first) || lacked.length > 0 ? [] : [doneWithout(lack)]);
}

/** Only the whole has the instances of templates that host code launches, so a slice is the last resort. */
export async function buildListed(run: Run, builder: Builder, part: Part): Promise<TabledBuild> {
  const whole = part.unit.foreignIncludes.some(isPytorchHeader) ? undefined : await buildAs(run, builder, part);
  return whole && !missingIn(whole) ? whole : buildPart(run, builder, part);
}
