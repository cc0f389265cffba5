// Folds a program's trace into a summary here, so that a million launches never reach the editor.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { traceRecord, type LaunchGroup, type TraceError, type TraceRecord, type TraceSummary } from '../core/run/trace';
import { summarise } from '../core/timing/statistics';
import { withoutSignature } from '../core/toolchain/symbols';

const mostErrors = 20;

function parse(line: string): TraceRecord | undefined {
  try {
    return traceRecord.parse(JSON.parse(line));
  } catch {
    // A program that is killed may leave half a line.
    return undefined;
  }
}

export async function summariseTrace(file: string): Promise<TraceSummary> {
  const groups = new Map<string, Omit<LaunchGroup, 'time' | 'totalNs'> & { durationsNs: number[] }>();
  const errors = new Map<string, TraceError>();
  let untraced: string | undefined;
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const record = parse(line);
    if (!record || record.type === 'copy') continue;
    if (record.type === 'untraced') untraced = record.reason;
    else if (record.type === 'kernel') {
      const { kernel, grid, block, sharedBytes, durationNs } = record;
      const key = [kernel, grid, block, sharedBytes].join();
      const group = groups.get(key) ?? { kernel, grid, block, sharedBytes, durationsNs: [] };
      groups.set(key, group);
      group.durationsNs.push(durationNs);
    } else if (errors.size < mostErrors && !errors.has(record.frames.join())) errors.set(record.frames.join(), record);
  }
  return {
    groups: Array.from(groups.values(), ({ durationsNs, ...group }) => ({
      ...group,
      kernel: withoutSignature(group.kernel),
      time: summarise(durationsNs, 'wall'),
      totalNs: durationsNs.reduce((sum, ns) => sum + ns, 0),
    })),
    errors: [...errors.values()],
    untraced,
  };
}
