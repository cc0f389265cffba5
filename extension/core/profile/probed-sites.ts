// Reads the records of a GPU's probes as the sites of each kernel that ran.
import { launchFields, recordBytes, recordFields } from '../backends/probes/layout';
import type { ProbedRoutine, ProbeSite, ProbeTable } from '../protocol/counts';
import type { WarpRequest } from '../report/profile';
import { findKernel, type Unit } from '../source/unit';
import { demangle } from '../toolchain/symbols';
import { sum, type CountedKernel, type Site } from './sites';

/** One module's. There are several sets if a program reset its device. */
export interface Probed {
  table: ProbeTable;
  records: Buffer[];
}

type Counts = Record<(typeof recordFields)[number], number>;

const isMaximum = /^(most|worst)/;

function read<Field extends string>(
  { records }: Probed,
  record: number,
  fields: readonly Field[],
): Record<Field, number> {
  const entries = fields.map((field, rank) => {
    const each = records.map((set) => Number(set.readBigUInt64LE(record * recordBytes + 8 * rank)));
    return [field, isMaximum.test(field) ? Math.max(...each) : sum(each, (one) => one)];
  });
  return Object.fromEntries(entries) as Record<Field, number>;
}

function offsetsOf({ records }: Probed, record: number, { worstKey }: Counts): WarpRequest['offsets'] {
  return Array.from({ length: 32 }, (_, lane) => {
    const at = record * recordBytes + 8 * (recordFields.length + lane);
    return records.find((set) => set.readUInt32LE(at + 4) === worstKey)?.readUInt32LE(at) ?? null;
  });
}

/** Of a kernel's parameter, or of a variable, whose symbol ends with it. */
function nameOf(root: string, kernel: string, unit: Unit): string | undefined {
  const [, parameter] = /_param_(\d+)$/.exec(root) ?? [];
  if (parameter !== undefined) return findKernel(unit, kernel)?.parameters[Number(parameter)]?.name;
  const [, length, rest] = /^_Z.*E(\d+)(\w+)$/.exec(root) ?? [];
  return root.startsWith('_') ? rest?.slice(0, Number(length)) : root;
}

function reachOf(kernel: ProbedRoutine, { routines }: ProbeTable): Set<ProbedRoutine> {
  const reached = new Set([kernel]);
  const functions = routines.filter(({ launchRecord }) => launchRecord === undefined);
  for (const { calls } of reached)
    for (const one of functions)
      if (calls.some((callee) => callee === one.symbol || callee.startsWith('%'))) reached.add(one);
  return reached;
}

function siteOf(probed: Probed, site: Exclude<ProbeSite, { kind: 'unknown' }>, counts: Counts, name?: string): Site {
  if (site.kind === 'code') {
    const { runs, idleLanes, mostPickedLanes } = read(probed, site.ownRecord, recordFields);
    const idle = Math.min(counts.idleLanes, (counts.runs * idleLanes) / Math.max(1, runs));
    return { ...counts, ...site, idleLanes: idle, mostPickedLanes, use: 'load', name: '', isOwn: true };
  }
  const { kind, use, bytes, file, line, isMatrix, root = '' } = site;
  const offsets = offsetsOf(probed, site.record, counts);
  return {
    ...{ ...counts, kind, use, file, line, isMatrix, name: root, flops: 0, instructions: 1, isOwn: true },
    worst: kind === 'local' ? undefined : { space: kind, use, ...(name && { name }), bytes, offsets },
  };
}

/** `bufferBytes` is the size of what one launch can reach, if that is known. */
export async function kernelsOf(probed: Probed, unit: Unit, bufferBytes = Infinity): Promise<CountedKernel[]> {
  const launched = probed.table.routines.flatMap((routine) => {
    const totals = routine.launchRecord === undefined ? undefined : read(probed, routine.launchRecord, launchFields);
    return totals?.launches ? { routine, totals, reach: reachOf(routine, probed.table) } : [];
  });
  const names = await demangle(
    launched.map(({ routine }) => routine.symbol),
    [],
  );
  return launched.map(({ routine: own, totals, reach }, rank) => {
    const kernel = names[rank] ?? own.symbol;
    const [sites, uncounted] = [[] as Site[], new Set<string>()];
    const found = { tensorFlops: 0, barriers: 0, mostAtomicsOnOneAddress: 0 };
    for (const routine of reach) {
      const callers = launched.filter((one) => one.reach.has(routine)).length;
      for (const site of routine.sites) {
        const counts = read(probed, site.record, recordFields);
        if (counts.runs === 0) continue;
        if (site.kind === 'unknown') uncounted.add(site.name);
        else if (callers > 1) uncounted.add('functions that are not inlined, and that other kernels call too');
        else if (site.kind === 'code') {
          sites.push(siteOf(probed, site, counts));
          found.tensorFlops += counts.runs * site.tensorFlops;
          found.barriers += (counts.runs * site.barriers * totals.blocks) / totals.warps;
        } else {
          // A function's parameters are not its kernel's.
          const root = routine === own || !site.root?.includes('_param_') ? site.root : undefined;
          sites.push(siteOf(probed, site, counts, root && nameOf(root, kernel, unit)));
          found.mostAtomicsOnOneAddress = Math.max(found.mostAtomicsOnOneAddress, counts.mostOnOneAddress);
        }
      }
    }
    return {
      ...{ ...totals, ...found, kernel, sites, uncounted: [...uncounted] },
      ...{ bufferBytes: bufferBytes * totals.launches, hasArithmetic: true, countedBy: 'probes' },
    };
  });
}
