// The table that is compiled with a file's kernels (native/table/glider_table.h): writing it and reading it.
import type { ScalarType } from '../protocol/plan';
import type { Value } from '../source/evaluate';
import type { KernelOutline } from '../source/outline';
import { hashOf } from './cache';

/** A kernel or a host function with any template arguments, a constant expression, a member of a struct, or a device's variable. */
export interface TableRow {
  kind: 'kernel' | 'function' | 'value' | 'member' | 'variable';
  text: string;
  /** For a kernel that shares its name with other functions. Its parameters tell it from them. */
  declaration?: KernelOutline;
}

export interface ParameterType extends ScalarType {
  /** For a pointer, `kind` and `bytes` describe what it points at. */
  isPointer: boolean;
  pointsAtConst: boolean;
  pointsAtPointers?: boolean;
  /** The length of an array, or of one that is pointed at. Otherwise 1. */
  count: number;
}

export interface MemberType extends ParameterType {
  offset: number;
}

/** Compilers blame this file, at the row's number plus one, for a row that does not compile. */
export const tableFile = 'glider-table';

/** Whether a place is in the table or its header, and not in the user's code. */
export function isInTable(place: { file?: string } | undefined): boolean {
  return [tableFile, 'glider_table.h', 'glider_host.h'].includes(place?.file ?? '');
}

const mostParameters = 64;
/** In the order of `Kind` in the table's header. */
export const scalarKinds = ['other', 'signed', 'unsigned', 'float', 'bool', 'bfloat', 'e4m3', 'e5m2'] as const;
/** The kind after those. */
const pointerKind = scalarKinds.length;
const typeBytes = 20;
const signatureBytes = 8 + typeBytes * mostParameters;
const rowBytes = { kernel: signatureBytes, function: signatureBytes, value: 24, member: 28, variable: typeBytes };

export function quoted(file: string): string {
  return `"${file.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\n')}"`;
}

/** The text keeps its file name and line numbers, wherever it is compiled. */
export function asFile(file: string, content: Buffer | string): Buffer {
  return Buffer.concat([`#line 1 ${quoted(file)}\n`, content, '\n\n'].map((part) => Buffer.from(part)));
}

/** What later rows call the type of a pointer to the kernel whose row has this text. */
export function kernelTypeOf(text: string): string {
  return `glider_kernel_${hashOf(text)}`;
}

function routineLine({ kind, text, declaration }: TableRow, row: number): string {
  const entry = (pointer: string): string =>
    `GLIDER_TABLE_${kind.toUpperCase()}(${row}, ${kernelTypeOf(text)}, ${pointer})`;
  if (!declaration) return entry(`&${text}`);
  const { name, parameters, templateParameters } = declaration;
  const types = parameters.map((parameter) => parameter.text.replace(/__grid_constant__|=.*/gs, ''));
  const head = templateParameters ? `template <${templateParameters.map((one) => one.text).join(', ')}> ` : '';
  // The names of its types are looked up from its own namespace.
  const scopes = name.split('::').slice(0, -1);
  const alias = scopes.reduceRight(
    (inner, scope) => `namespace ${scope} { ${inner} }`,
    `${head}using glider_overload_${row} = void (*)(${types.join(', ')});`,
  );
  const type = [...scopes, `glider_overload_${row}`].join('::') + (/<.*/s.exec(text)?.[0] ?? '');
  const pointer =
    kind === 'kernel' ? `static_cast<${type}>(&${text})` : `glider_table::Overload<${type}>::of(&${text})`;
  return `${alias} ${entry(pointer)}`;
}

export function tableSource(rows: readonly TableRow[]): Buffer {
  const lines = rows.map((one, row) => {
    if (one.kind === 'kernel' || one.kind === 'function') return routineLine(one, row);
    if (one.kind === 'value') return `GLIDER_TABLE_VALUE(${row}, (${one.text}))`;
    if (one.kind === 'variable') return `GLIDER_TABLE_VARIABLE(${row}, ${one.text})`;
    return `GLIDER_TABLE_MEMBER(${row}, ${one.text.replace(/^(.*)::(.*)$/s, '$2, $1')})`;
  });
  return asFile(tableFile, lines.join('\n'));
}

export function symbolOf({ kind }: TableRow, row: number): { name: string; bytes: number } {
  return { name: `glider_row_${row}`, bytes: rowBytes[kind] };
}

/** For a shared library, whose rows export their entries by these names. */
export function exportedEntries(rows: readonly TableRow[]): Record<string, string> {
  return Object.fromEntries(
    rows.flatMap(({ kind }, row) => (kind === 'value' || kind === 'member' ? [] : [[row, `glider_entry_${row}`]])),
  );
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function readType(view: DataView, offset: number): ParameterType {
  const field = (rank: number): number => view.getUint32(offset + 4 * rank, true);
  return {
    bytes: field(0),
    kind: scalarKinds[field(1)] ?? 'other',
    isPointer: field(2) !== 0,
    pointsAtConst: field(3) !== 0,
    count: field(4),
    ...(field(1) === pointerKind && { pointsAtPointers: true }),
  };
}

export function readSignature(bytes: Uint8Array): ParameterType[] {
  const view = viewOf(bytes);
  return Array.from({ length: view.getUint32(0, true) }, (_, index) => readType(view, 8 + typeBytes * index));
}

/** The type of a pointer to it. */
export function readVariable(bytes: Uint8Array): ParameterType {
  return readType(viewOf(bytes), 0);
}

/** The value of `glider_table::Innermost`. */
export function readInnermost(value: Value): ScalarType {
  return { kind: scalarKinds[Number(value) % 16] ?? 'other', bytes: Math.floor(Number(value) / 16) };
}

export function readMember(bytes: Uint8Array): MemberType {
  return { ...readType(viewOf(bytes), 0), offset: viewOf(bytes).getUint32(24, true) };
}

export function readValue(bytes: Uint8Array): Value {
  const view = viewOf(bytes);
  return view.getUint8(16) === 0 ? view.getFloat64(0, true) : view.getBigInt64(8, true);
}
