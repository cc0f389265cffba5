// A file's kernels, built for a device, with all that their table says about them.
import path from 'node:path';
import type { Diagnostic } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { bufferKernelNames, type BufferTools, type Entry } from '../protocol/plan';
import type { KernelReport } from '../report/report';
import type { Value } from '../source/evaluate';
import type { KernelOutline } from '../source/outline';
import { hasWord } from '../source/syntax';
import { baseName, noOptions, readUnit, type Unit } from '../source/unit';
import { explained, type Build, type Builder, type BuildRequest } from '../toolchain/builder';
import {
  isInTable,
  readMember,
  readSignature,
  readValue,
  readVariable,
  symbolOf,
  tableFile,
  type MemberType,
  type ParameterType,
  type TableRow,
} from '../toolchain/table';
import type { Backend } from './backend';
import { occupancyOf } from './occupancy';
import type { Run } from './run';

export interface ModuleKernel extends Entry {
  parameters: ParameterType[];
  /** Why it cannot be launched on this device. */
  refusal?: Diagnostic;
}

export interface ModuleVariable extends Entry {
  /** Of a pointer to it. */
  type: ParameterType;
}

export interface Module {
  unit: Unit;
  backend: Backend;
  path: string;
  /** What was compiled, which may be a slice of the unit. With its table, it can be built again. */
  request: Pick<BuildRequest, 'unit' | 'library'>;
  rows: TableRow[];
  /** By the text of their rows. A library has host functions here. */
  kernels: Map<string, ModuleKernel>;
  values: Map<string, Value>;
  members: Map<string, MemberType>;
  /** None, on a device that cannot reach them. */
  variables: Map<string, ModuleVariable>;
  tools: BufferTools;
  /** Why the compiler refused the rows that are missing. */
  refusals: Map<string, string>;
}

export interface TabledBuild extends Build {
  request: Module['request'];
  rows: TableRow[];
  refusals: Map<string, string>;
}

/** A kernel's or a host function's declaration, if that can tell it from its namesakes. It cannot from those of its own kind. */
function soleDeclaration({ kind, text }: TableRow, { kernels, outlines }: Unit): KernelOutline | undefined {
  const defined = outlines.flatMap(({ hostFunctions }) => hostFunctions.filter(({ body }) => body.length > 0));
  const peers = kind === 'kernel' ? kernels : kind === 'function' ? defined : [];
  const [only, ...others] = peers.filter(({ name }) => name === baseName(text));
  return others.length === 0 ? only : undefined;
}

function hasNamesake({ kind, text }: TableRow, { outlines }: Unit): boolean {
  return outlines.some(({ functions }) =>
    functions.some(
      ({ name, head, isMember }) =>
        name === baseName(text) && !isMember && hasWord(head, '__global__') === (kind === 'function'),
    ),
  );
}

/** Rows are guesses: a kernel may be overloaded or under an #if, and a name misspelt. Bad ones are dropped. */
export async function buildWithTable(
  builder: Builder,
  request: BuildRequest,
  wanted: readonly TableRow[],
): Promise<TabledBuild> {
  const { unit, library } = request;
  let rows = wanted
    .filter((row, index) => wanted.findIndex(({ kind, text }) => kind === row.kind && text === row.text) === index)
    .map((row): TableRow => (hasNamesake(row, unit) ? { ...row, declaration: soleDeclaration(row, unit) } : row));
  const refusals = new Map<string, string>();
  const respelt = new Set<string>();
  for (;;) {
    const build = await explained(request, builder.buildModule(request, rows));
    const errors = build.diagnostics.filter(({ severity }) => severity === 'error');
    if (!errors.some(isInTable)) {
      return {
        ...build,
        diagnostics: build.diagnostics.filter((one) => !isInTable(one)),
        rows,
        refusals,
        request: { unit, library },
      };
    }
    if (rows.length === 0) return { ...build, rows, refusals, request: { unit, library } };
    // An unclosed brace in the file shows up in the table too. Without the table, it is blamed on the file.
    const blamed = (row: number): string | undefined =>
      errors.find(({ file, line }) => file === tableFile && line === row + 1)?.message;
    const isRowToBlame = errors.every(isInTable) && rows.some((_, row) => blamed(row) !== undefined);

    // A kernel can be named with its declaration or without. A namesake may be in a system header, as `norm` is.
    const others = rows.map((one, row): TableRow => {
      const reason = isRowToBlame && !respelt.has(one.text) ? blamed(row) : undefined;
      const declaration = !one.declaration && reason?.includes('overload') ? soleDeclaration(one, unit) : undefined;
      if (reason === undefined || declaration === one.declaration) return one;
      respelt.add(one.text);
      return { ...one, declaration };
    });
    if (others.some((one, row) => one !== rows[row])) {
      rows = others;
      continue;
    }
    for (const [row, { text }] of rows.entries()) {
      const reason = isRowToBlame ? blamed(row) : errors[0]?.message;
      if (reason !== undefined) refusals.set(text, reason);
    }
    rows = rows.filter(({ text }) => !refusals.has(text));
  }
}

export function reportBuild(
  run: Run,
  { diagnostics, kernels }: Pick<Build, 'diagnostics' | 'kernels'>,
  { info }: Backend,
): void {
  for (const diagnostic of diagnostics) run.diagnose(diagnostic);
  const byPlace = (a: KernelReport, b: KernelReport): number =>
    (a.line ?? 0) - (b.line ?? 0) || a.name.localeCompare(b.name);
  for (const kernel of kernels.toSorted(byPlace))
    run.emit({ type: 'kernel', kernel: { ...kernel, occupancy: occupancyOf(kernel, undefined, info) } });
}

/** A run's first call may have to start a worker and wake the GPU, which is not the kernel's time. */
const startSeconds = 30;

/** Loads a build on the device and reads its table. Nothing, if the build failed. */
export async function loadModule(
  run: Run,
  backend: Backend,
  unit: Unit,
  build: TabledBuild,
  tools: BufferTools,
): Promise<Module | undefined> {
  const { product, rows, entries, refusals } = build;
  if (product === undefined) return undefined;
  const module: Module = {
    unit,
    backend,
    path: product,
    request: build.request,
    rows,
    kernels: new Map(),
    values: new Map(),
    members: new Map(),
    variables: new Map(),
    refusals,
    tools,
  };
  const table =
    rows.length === 0
      ? []
      : await run.call(
          backend,
          'readSymbols',
          {
            module: build.tableModule ?? product,
            isLibrary: build.request.library !== undefined,
            symbols: rows.map(symbolOf),
          },
          Math.max(run.timeoutSeconds, startSeconds),
        );
  for (const [row, { kind, text }] of rows.entries()) {
    const refusal = build.refused?.[row];
    const [bytes, entry] = [table[row], refusal ? '' : entries[row]];
    if (bytes && kind === 'value') module.values.set(text, readValue(bytes));
    if (bytes && kind === 'member') module.members.set(text, readMember(bytes));
    if (bytes && entry !== undefined && kind === 'variable')
      module.variables.set(text, { module: product, entry, type: readVariable(bytes) });
    if (bytes && entry !== undefined && (kind === 'kernel' || kind === 'function'))
      module.kernels.set(text, { module: product, entry, parameters: readSignature(bytes), refusal });
  }
  return module;
}

/** Builds one of Glider's own .cu files the way a user's is built, and returns the named kernels. */
export async function builtInKernels<Name extends string>(
  run: Run,
  backend: Backend,
  file: string,
  names: readonly Name[],
): Promise<Record<Name, Entry>> {
  const unit = await readUnit(path.join(run.nativeFolder, file), noOptions);
  const request = { unit, signal: run.signal, companions: () => Promise.resolve([]) };
  const { product, entries, diagnostics } = await backend.plainBuilder.buildModule(
    request,
    names.map((text) => ({ kind: 'kernel', text })),
  );
  if (product === undefined) {
    const cause = diagnostics.find(({ severity }) => severity === 'error')?.message ?? '';
    throw new Failure('machine', 'toolchain', `Glider's own ${file} does not build here: ${cause}`);
  }
  return Object.fromEntries(names.map((name, row) => [name, { module: product, entry: entries[row] }])) as Record<
    Name,
    Entry
  >;
}

export async function bufferTools(run: Run, backend: Backend): Promise<BufferTools> {
  return {
    ...backend.bufferShape,
    guardBytes: backend.pinpointsFaults ? 0 : 64 << 10,
    kernels: await builtInKernels(run, backend, 'buffers/buffers.cu', bufferKernelNames),
  };
}
