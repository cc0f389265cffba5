// The table that is compiled with a file's kernels (native/table/glider_table.h): writing it and reading it.
import type { ScalarType } from '../run/plan';
import type { Value } from '../source/evaluate';

/** A kernel, with any template arguments, or a constant expression. */
export interface TableRow {
  kind: 'kernel' | 'value';
  text: string;
}

export interface ParameterType extends ScalarType {
  /** For a pointer, `kind` and `bytes` describe what it points at. */
  isPointer: boolean;
  pointsAtConst: boolean;
}

/** Compilers blame this file, at the row's number plus one, for a row that does not compile. */
export const tableFile = 'glider-table';

/** Whether a place is in the table or its header, and not in the user's code. */
export function isInTable(place: { file?: string } | undefined): boolean {
  return place?.file === tableFile || place?.file === 'glider_table.h';
}

const mostParameters = 32;
const kinds = ['other', 'signed', 'unsigned', 'float', 'bool'] as const;

function quoted(file: string): string {
  return `"${file.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\n')}"`;
}

/** The text keeps its file name and line numbers, wherever it is compiled. */
export function asFile(file: string, text: string): string {
  return `#line 1 ${quoted(file)}\n${text}\n\n`;
}

export function tableSource(rows: readonly TableRow[]): string {
  const lines = rows.map(({ kind, text }, row) =>
    kind === 'kernel' ? `GLIDER_TABLE_KERNEL(${row}, ${text})` : `GLIDER_TABLE_VALUE(${row}, (${text}))`,
  );
  return asFile(tableFile, lines.join('\n'));
}

export function symbolOf({ kind }: TableRow, row: number): { name: string; bytes: number } {
  return { name: `glider_row_${row}`, bytes: kind === 'kernel' ? 8 + 8 * mostParameters : 24 };
}

export function entrySymbolOf(row: number): string {
  return `glider_entry_${row}`;
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function readSignature(bytes: Uint8Array): ParameterType[] {
  const view = viewOf(bytes);
  return Array.from({ length: view.getUint32(0, true) }, (_, index) => {
    const field = (rank: number): number => view.getUint16(8 + 8 * index + 2 * rank, true);
    return {
      bytes: field(0),
      kind: kinds[field(1)] ?? 'other',
      isPointer: field(2) !== 0,
      pointsAtConst: field(3) !== 0,
    };
  });
}

export function readValue(bytes: Uint8Array): Value {
  const view = viewOf(bytes);
  return view.getUint8(16) === 0 ? view.getFloat64(0, true) : view.getBigInt64(8, true);
}
