// Runs Nsight Compute over a program or a replay, and reads its report.
import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../base/failure';
import { isFile } from '../base/files';
import { ensure } from '../base/maps';
import { runTool } from '../base/processes';
import type { Checked } from '../check/checkers';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { bufferKernelNames } from '../protocol/plan';
import type { Counters } from '../report/profile';
import { hasSource, type Unit } from '../source/unit';
import { withoutSignature } from '../toolchain/symbols';
import { findTool } from '../toolchain/toolkit-parts';
import { sum } from './sites';

/** One launch. `cells` are by the names of Nsight Compute's columns. */
export interface NsightLaunch {
  kernel: string;
  metrics: Record<string, string>;
  /** Those that have a line of the user's, or follow one that has. */
  instructions: { file: string; line: number; cells: Record<string, string> }[];
}

const metricNames = {
  l1: 'l1tex__t_sector_hit_rate.pct',
  l2: 'lts__t_sector_hit_rate.pct',
  ns: 'gpu__time_duration.sum',
};
/** A line with less of the samples is not listed. */
const leastShare = 0.03;

export const noCounters = (why: string): Failure => new Failure('machine', 'no-counters', why);

const howToAllow =
  'This system lets only administrators read the GPU\'s counters. On Linux, put "options nvidia NVreg_RestrictProfilingToAdminUsers=0" in a file in /etc/modprobe.d and restart, or in a container add the capability SYS_ADMIN. On Windows, allow it under Developer in the NVIDIA Control Panel.';

export async function findNsight({ cuda, takesProbes }: Backend): Promise<string> {
  if (!takesProbes || !cuda) throw noCounters('Only an NVIDIA GPU has them, through CUDA.');
  const ncu = await findTool(cuda.toolkit, 'ncu');
  if (ncu === undefined) throw noCounters('Nsight Compute (ncu) is neither in this toolkit nor on the PATH.');
  return ncu;
}

/** It quotes every cell. */
export function rowsOf(csv: string): string[][] {
  return csv.split(/\r?\n/).flatMap((line) => (line.startsWith('"') ? [line.slice(1, -1).split('","')] : []));
}

/** From the right, since a line of source may hold anything. */
function cellsOf(names: string[], row: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name, at) => [name, row[row.length - names.length + at] ?? '']));
}

export const numberIn = (cell = ''): number => Number(cell.replaceAll(',', '')) || 0;

/** `source` lists each launch's instructions under every line that they come from, file by file. */
export function parseNsight(raw: string, source: string, unit: Unit): NsightLaunch[] {
  const byKernel = new Map<string, Map<bigint, Partial<NsightLaunch['instructions'][number]>>>();
  let [file, kernel, line, names] = ['', '', 0, [] as string[]];
  for (const row of rowsOf(source)) {
    const [first = '', second = '', address = ''] = row;
    if (/^File (Path|Name)$/.test(first)) file = path.normalize(second);
    else if (/^(Function|Kernel) Name$/.test(first)) kernel = withoutSignature(second);
    else if (first === 'Line No') names = row;
    else if (first !== '') line = Number(first);
    else if (/^0x[\da-f]+$/.test(address)) {
      const known = ensure(
        ensure(byKernel, kernel, () => new Map()),
        BigInt(address),
        () => ({ cells: cellsOf(names, row) }),
      );
      if (hasSource(unit, file)) Object.assign(known, { file, line });
    }
  }
  const [heading = [], , ...launches] = rowsOf(raw);
  return launches.map((row) => {
    const metrics = cellsOf(heading, row);
    const name = withoutSignature(metrics['Kernel Name'] ?? '');
    const inOrder = [...(byKernel.get(name) ?? [])].sort(([a], [b]) => Number(a - b));
    let place: { file?: string; line?: number } = {};
    const instructions = inOrder.flatMap(([, { cells = {}, ...own }]) => {
      place = { ...place, ...own };
      return place.file === undefined ? [] : { file: place.file, line: place.line ?? 0, cells };
    });
    return { kernel: name, metrics, instructions };
  });
}

/**
 * Its first error or else its last warning, since it always starts by warning of the caches and clocks. A program that
 * failed says why itself.
 */
export function complaintIn(output: string): string {
  const said = (kind: string): string[] =>
    Array.from(output.matchAll(new RegExp(`^==${kind}== (?!Note:)(.*)`, 'gm')), ([, text = '']) => text);
  const [error] = said('ERROR');
  const own = error?.includes('application returned') ? output.replace(/^==.*/gm, '').trim().slice(-300) : '';
  return (own === '' ? error : `${error} ${own}`) ?? said('WARNING').at(-1) ?? output.trim().slice(-300);
}

/** The first launch of each kernel, with the caches and clocks as they are when Glider times it. */
export async function runNsight(
  run: Run,
  ncu: string,
  { start, command, unit }: Checked,
  moreMetrics: string[] = [],
): Promise<NsightLaunch[]> {
  // A launch prefix may run it on another machine, which shares the cache.
  const folder = run.cache.folderFor(['counters', randomUUID()]);
  await mkdir(folder, { recursive: true });
  try {
    const report = path.join(folder, 'report.ncu-rep');
    const flags = [
      ...['--section', 'SourceCounters', '--metrics', [...Object.values(metricNames), ...moreMetrics].join()],
      ...['--clock-control', 'none', '--cache-control', 'none', '--kernel-name-base', 'mangled'],
      ...['--kernel-id', `::regex:^(?!_Z\\d+(${bufferKernelNames.join('|')})).*:1`, '--export', report],
    ];
    const { stdout, stderr, timedOut } = await start({ command: [ncu, ...flags, ...command] });
    if ((stdout + stderr).includes('ERR_NVGPUCTRPERM')) throw noCounters(howToAllow);
    if (timedOut) throw noCounters('Nsight Compute did not finish in time. Raise the time-out.');
    if (!(await isFile(report))) throw noCounters(`Nsight Compute says: ${complaintIn(stdout + stderr)}`);
    const page = async (...words: string[]): Promise<string> =>
      (
        await runTool(ncu, ['--import', report, '--csv', '--print-units', 'base', '--page', ...words], {
          signal: run.signal,
        })
      ).output;
    const [raw, source] = await Promise.all([page('raw'), page('source', '--print-source', 'cuda,sass')]);
    return parseNsight(raw, source, unit);
  } finally {
    await rm(path.dirname(folder), { recursive: true, force: true });
  }
}

export function countersOf(launches: NsightLaunch[]): Counters {
  const nsOf = ({ metrics }: NsightLaunch): number => numberIn(metrics[metricNames.ns]);
  const [slowest] = launches.toSorted((a, b) => nsOf(b) - nsOf(a));
  // It takes the parts of a rate in different runs, so one can come out above the whole.
  const rateOf = (name: string): number | undefined =>
    /\d/.test(slowest?.metrics[name] ?? '') ? Math.min(1, numberIn(slowest?.metrics[name]) / 100) : undefined;
  const lines = new Map<string, { file: string; line: number; reasons: Map<string, number> }>();
  for (const { file, line, cells } of launches.flatMap(({ instructions }) => instructions)) {
    const { reasons } = ensure(lines, `${line} ${file}`, () => ({ file, line, reasons: new Map<string, number>() }));
    for (const [name, cell] of Object.entries(cells))
      if (/^stall_\w+$/.test(name)) reasons.set(name, (reasons.get(name) ?? 0) + numberIn(cell));
  }
  const totalOf = (reasons: Map<string, number>): number => sum([...reasons.values()], (count) => count);
  const samples = sum([...lines.values()], ({ reasons }) => totalOf(reasons));
  const stalls = [...lines.values()].map(({ reasons, ...place }) => {
    const [[commonest] = ['']] = [...reasons].sort((a, b) => b[1] - a[1]);
    return { ...place, share: totalOf(reasons) / samples, reason: commonest.replace('stall_', '') };
  });
  return {
    ...{ l1HitRate: rateOf(metricNames.l1), l2HitRate: rateOf(metricNames.l2), samples },
    stalls: stalls.filter(({ share }) => share >= leastShare).sort((a, b) => b.share - a.share),
  };
}
