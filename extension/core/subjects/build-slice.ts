// Builds only what a table's rows need of a unit. A slice is a guess, so its failure is first held against the slice.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { readPtx } from '../backends/cuda/gpu-result';
import { Ptx } from '../backends/cuda/ptx';
import type { Diagnostic } from '../base/diagnostic';
import { isFolder } from '../base/files';
import type { Backend } from '../device/backend';
import { buildWithTable, type TabledBuild } from '../device/module';
import type { Run } from '../device/run';
import { guessLibraries } from '../project/libraries';
import { requestFor } from '../project/project';
import { withPytorch } from '../project/pytorch';
import { isHeavyHeader, isPytorchHeader, type Side } from '../source/foreign-headers';
import { tokenize } from '../source/lexer';
import { sliceOf, type Slice } from '../source/slice';
import type { Unit } from '../source/unit';
import { errorsOf, isError, type Builder } from '../toolchain/builder';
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
}

export interface PartBuild extends TabledBuild {
  /** Absent if the whole unit was built. */
  slice?: Slice;
}

const mostMissingHeaders = 6;

/** Its being there says that a slice of this file once meant something else than the whole. */
function unslicedMark({ cache }: Run, { file, foreignIncludes }: Unit): string {
  return cache.folderFor(['unsliced', file, foreignIncludes]);
}

function slicePart({ unit, side, rows, isBroad }: Part, missing?: string[]): Slice | undefined {
  return sliceOf(unit, { side, isBroad, missing, wanted: tokenize(rows.map(({ text }) => text).join(' , ')) });
}

async function buildAs(run: Run, builder: Builder, { side, unit, rows }: Part, slice?: Slice): Promise<PartBuild> {
  const built = await withPytorch(run, slice?.unit ?? unit);
  const links = [...new Set([...run.settings.libraries, ...guessLibraries([built])])];
  const others = side === 'host' ? [] : built.kernels.filter(({ templateParameters }) => !templateParameters);
  const build = await buildWithTable(
    builder,
    { ...requestFor(run, unit), unit: built, library: side === 'host' ? { links } : undefined },
    [...others.map(({ name }): TableRow => ({ kind: 'kernel', text: name })), ...rows],
  );
  return { ...build, slice: slice?.unit === unit ? undefined : slice };
}

function missingIn(build: TabledBuild): Diagnostic | undefined {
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
  const message = `${missingHeaderOf(error) ?? ''} was not found, so Glider built only the code that does without it.`;
  return { ...error, severity: 'warning', code: 'missing-header', message };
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

/** The whole unit's kernels, by the authority on mistakes. Nothing, if the part is the whole already. */
export async function buildWhole(run: Run, backend: Backend, part: Part): Promise<TabledBuild | undefined> {
  const isSliced =
    (slicePart(part)?.unit ?? part.unit) !== part.unit && !(await isFolder(unslicedMark(run, part.unit)));
  return isSliced ? buildAs(run, backend.cuda?.builder ?? backend.builder, part) : undefined;
}

export interface Confirmation {
  isConfirmed: boolean;
  /** Whether a slice has other code than the whole. The file is then sliced no more. */
  differs: boolean;
  /** What the compiler says of the rest of the file. */
  diagnostics: Diagnostic[];
}

async function ptxOf({ product, firstPart = product }: Pick<TabledBuild, 'product' | 'firstPart'>): Promise<Ptx> {
  return new Ptx(firstPart === undefined ? '' : await readPtx(path.dirname(firstPart)));
}

/** Holds the slices that were built against the whole. */
export async function confirm(
  run: Run,
  { cuda, builder }: Backend,
  unit: Unit,
  whole: TabledBuild,
  slices: readonly PartBuild[],
): Promise<Confirmation> {
  const lack = missingIn(whole);
  if (lack) {
    const message = `${missingHeaderOf(lack) ?? ''} was not found, so Glider has compiled only what the kernels and the directives need.`;
    return {
      isConfirmed: false,
      differs: false,
      diagnostics: [{ ...lack, severity: 'info', code: 'missing-header', message }],
    };
  }
  const diagnostics = whole.diagnostics.filter((one) => one.code === 'compile' || !isError(one));
  if (whole.product === undefined || !cuda) return { isConfirmed: false, differs: false, diagnostics };
  const expected = await ptxOf(whole);
  for (const slice of slices) {
    // The emulator's builder has had the toolkit check the same, so that is in the cache.
    const request = { ...requestFor(run, unit), unit: slice.request.unit };
    const rows = slice.request.library ? [] : slice.rows;
    const own = builder === cuda.builder ? slice : await cuda.builder.buildModule(request, rows);
    if ((await ptxOf(own)).firstDifference(expected) === undefined) continue;
    await mkdir(unslicedMark(run, unit), { recursive: true });
    return { isConfirmed: false, differs: true, diagnostics };
  }
  return { isConfirmed: true, differs: false, diagnostics };
}
