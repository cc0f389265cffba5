// Builds code with Profile's probes in its PTX. Such a build is never timed.
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { ToolResult } from '../../base/processes';
import { hasSource, mentions, type Unit } from '../../source/unit';
import { instrument, type Probes } from '../probes/instrument';
import { dataBytes, recordBytes } from '../probes/layout';
import { Ptx } from './ptx';

/** Beside a probed module. */
export const probeTableName = 'probes.json';
export const probedPtxName = 'probed.ptx';
export const sizeDefine = `GLIDER_PROBE_BYTES=${dataBytes}`;

export type Nvcc = (words: string[]) => Promise<ToolResult>;

/** 64 let any block start. All blocks of a cooperative launch must fit at once, and with 32 they do. */
export function mostRegistersFor(unit: Unit): number {
  return mentions(unit, /Cooperative(Kernel)?\b|\bthis_grid\b/) ? 32 : 64;
}

/** Writes the probed PTX and its table into the folder. Returns how many bytes of counts it will have. */
export async function writeProbed(folder: string, ptx: string, unit: Unit, probes: Probes): Promise<number> {
  const own = [...new Ptx(ptx).files].map(([id, file]) => [id, path.normalize(file)] as const);
  const files = new Map(own.filter(([, file]) => hasSource(unit, file)));
  const probed = instrument(ptx, (id) => files.get(id), probes);
  await writeFile(path.join(folder, probedPtxName), probed.ptx);
  await writeFile(path.join(folder, probeTableName), JSON.stringify(probed.table));
  return probed.table.records * recordBytes;
}

/**
 * For a file with host code. nvcc first makes plain C++ of it, which holds the device's code as data. That is exchanged
 * for the probed code, and the rest compiled as it is.
 */
export async function compileProbed(
  folder: string,
  nvcc: Nvcc,
  words: { toHostCode: string[]; architecture: string[]; toProduct: string[] },
  probe: () => Promise<number>,
): Promise<ToolResult> {
  const hostFile = path.join(folder, 'host.cpp');
  const first = await nvcc(['-cuda', '-o', 'host.cpp', `-D${sizeDefine}`, ...words.toHostCode]);
  if (!first.ok) return first;
  const usedBytes = await probe();
  const second = await nvcc(['-fatbin', '-o', 'probed.fatbin', probedPtxName, ...words.architecture]);
  if (!second.ok) return second;
  const data = [
    ...['.incbin "probed.fatbin"', '.section .rodata', '.balign 4', `glider_probe_used_bytes: .long ${usedBytes}`],
    ...[`glider_probe_table: .incbin "${probeTableName}"`, '.byte 0'],
  ].map((line) => `${JSON.stringify(`${line}\n`)}\n`);
  const text = await readFile(hostFile, 'latin1');
  await writeFile(hostFile, text.replace(/(?<=^"fatbinData:\\n"\n)("\.quad .*\n)+/m, data.join('')), 'latin1');
  const third = await nvcc(['host.cpp', ...words.toProduct]);
  return third.ok ? first : third;
}
