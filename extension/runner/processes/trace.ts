// Folds a program's trace into a summary here, so that a million launches never reach the editor.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { ensure } from '../../core/base/maps';
import { summarise } from '../../core/measure/statistics';
import type { KernelCounts, PlaceCounts, ProbedCounts } from '../../core/protocol/counts';
import {
  traceRecord,
  type LaunchGroup,
  type TraceCaveat,
  type TracedKernel,
  type TraceError,
  type TraceFinding,
  type TraceRecord,
  type TraceStop,
  type TraceSummary,
} from '../../core/protocol/trace';
import { withoutSignature } from '../../core/toolchain/symbols';
import { Tracks } from '../device/timeline';

const mostErrors = 20;
const mostShapes = 10;
const mostKernels = 1000;

type Shapes = Map<string, Omit<LaunchGroup, 'time'> & { durationsNs: number[]; totalNs: number }>;

function parse(line: string): TraceRecord | undefined {
  try {
    return traceRecord.parse(JSON.parse(line));
  } catch {
    // A program that is killed may leave half a line.
    return undefined;
  }
}

function summariseKernel([name, shapes]: [string, Shapes]): TracedKernel {
  const all = [...shapes.values()];
  const costliest = all.toSorted((a, b) => b.totalNs - a.totalNs).slice(0, mostShapes);
  return {
    name,
    launches: all.reduce((sum, { durationsNs }) => sum + durationsNs.length, 0),
    totalNs: all.reduce((sum, { totalNs }) => sum + totalNs, 0),
    shapes: costliest.map(({ grid, block, sharedBytes, numbers, durationsNs: own }) => ({
      grid,
      block,
      sharedBytes,
      ...(numbers && { numbers }),
      time: summarise(own, 'wall'),
    })),
  };
}

export async function summariseTrace(file: string): Promise<TraceSummary> {
  const names = new Map<string, string>();
  const kernels = new Map<string, Shapes>();
  const tracks = new Tracks();
  const errors = new Map<string, TraceError>();
  const findings: TraceFinding[] = [];
  const counts = new Map<string, KernelCounts>();
  const places: PlaceCounts[] = [];
  const probed: ProbedCounts[] = [];
  const caveats: TraceCaveat[] = [];
  let stop: TraceStop | undefined;
  let untraced: string | undefined;
  let dropped = 0;
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const record = parse(line);
    if (!record) continue;
    if (record.type === 'untraced') untraced = record.reason;
    else if (record.type === 'dropped') dropped += record.count;
    else if (record.type === 'finding') findings.push(record);
    else if (record.type === 'count') places.push(record);
    else if (record.type === 'probed') probed.push(record);
    else if (record.type === 'counted')
      counts.set(record.kernel, { ...record, kernel: withoutSignature(record.kernel), places: places.splice(0) });
    else if (record.type === 'caveat' || record.type === 'hostArgument' || record.type === 'hazard')
      caveats.push(record);
    else if (record.type === 'stopped') stop = record;
    else if (record.type === 'copy') tracks.addCopy(record);
    else if (record.type === 'kernel') {
      const { kernel, grid, block, sharedBytes, durationNs, launch } = record;
      const name = ensure(names, kernel, () => withoutSignature(kernel));
      const shapes = ensure(kernels, name, (): Shapes => new Map());
      const shape = ensure(shapes, [grid, block, sharedBytes].join(), () => ({
        grid,
        block,
        sharedBytes,
        durationsNs: [],
        totalNs: 0,
      }));
      shape.durationsNs.push(durationNs);
      shape.totalNs += durationNs;
      if (launch !== undefined && durationNs > (shape.numbers?.slowestNs ?? -1))
        shape.numbers = { first: shape.numbers?.first ?? launch, slowest: launch, slowestNs: durationNs };
      tracks.addKernel(name, record);
    } else if (errors.size < mostErrors && !errors.has(record.frames.join())) errors.set(record.frames.join(), record);
  }
  return {
    kernels: Array.from(kernels, summariseKernel)
      .sort((a, b) => b.totalNs - a.totalNs)
      .slice(0, mostKernels),
    timeline: tracks.timeline(),
    errors: [...errors.values()],
    findings,
    counts: [...counts.values()],
    probed,
    caveats,
    stop,
    untraced,
    dropped,
  };
}
