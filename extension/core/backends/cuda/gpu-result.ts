// Reads what nvcc or NVRTC made of a file: its messages, its kernels and their resources.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { ToolResult } from '../../base/processes';
import type { KernelReport } from '../../report/report';
import { baseName, filesOf, type Unit } from '../../source/unit';
import type { BuildResult } from '../../toolchain/builder';
import { messagesOf, settle } from '../../toolchain/diagnostics';
import type { Toolkit } from '../../toolchain/discover';
import type { CompilerMessage } from '../../toolchain/messages';
import { demangle } from '../../toolchain/symbols';
import { parseResources, Ptx } from './ptx';

export const cubinName = 'module.cubin';
/** A module with host code. The addon knows one by this name. */
export const libraryName = 'module.so';
/** The module for a GPU that cannot run the cubin, which is then kept beside it. */
export const loadablePtxName = 'module.ptx';
/** Kept beside each module. Its `.file` lines have the real names. */
export const ptxName = 'source.ptx';

/** ptxas cannot read a double quote in the name of a file. */
export function lineInfoFlags(unit: Unit): string[] {
  return filesOf(unit).some((file) => file.includes('"')) ? [] : ['-lineinfo'];
}

export function readPtx(folder: string): Promise<string> {
  return readFile(path.join(folder, ptxName), 'utf8').catch(() => '');
}

export async function readGpuResult(
  unit: Unit,
  { nvcc }: Toolkit,
  { ok, output }: ToolResult,
  ptxText: string,
): Promise<BuildResult> {
  const ptx = new Ptx(ptxText);
  const places = ptx.kernelPlaces();
  const tidy = (place?: { file: string; line: number }): Partial<KernelReport> =>
    place ? { file: path.normalize(place.file), line: place.line } : {};
  const messages = messagesOf('nvcc', { ok, output }, unit).map((message): CompilerMessage => {
    const { symbol, ptxLine } = message;
    return { ...message, ...tidy(ptxLine === undefined ? places.get(symbol ?? '') : ptx.placeOfLine(ptxLine)) };
  });
  const resources = [...parseResources(output)];
  const names = await demangle(
    resources.map(([symbol]) => symbol),
    [path.dirname(nvcc)],
  );
  const kernels = resources.map(([symbol, figures], index) => ({
    name: names[index] ?? symbol,
    ...tidy(places.get(symbol) ?? unit.kernels.find(({ name }) => name === baseName(names[index] ?? ''))?.place),
    ...figures,
  }));
  return { diagnostics: await settle(messages, unit), kernels: ok ? kernels : [], entries: ptx.tableEntries() };
}
