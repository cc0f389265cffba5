// Glider's kernel times beside those of Nsight Compute, for the same launches.
import { messageOf } from '../core/base/failure';
import { formatDuration } from '../core/base/format';
import { ensure } from '../core/base/maps';
import { median } from '../core/measure/statistics';
import { runFileKernels } from '../core/operations/run';
import { rowsOf } from '../core/profile/nsight';
import type { Operation } from '../core/session/session';
import { withoutSignature } from '../core/toolchain/symbols';
import { findTool } from '../core/toolchain/toolkit-parts';
import { benchFailure, Scratch } from './scratch';

const ncuFlags = [
  '--clock-control',
  'none',
  '--cache-control',
  'none',
  '--metrics',
  'gpu__time_duration.sum',
  '--print-units',
  'base',
  '--csv',
];

/** The durations of each kernel's launches, from ncu's CSV. */
export function parseNcuTimes(output: string): Map<string, number[]> {
  const rows = rowsOf(output);
  const [name, value] = [rows[0]?.indexOf('Kernel Name') ?? -1, rows[0]?.indexOf('Metric Value') ?? -1];
  const times = new Map<string, number[]>();
  for (const row of rows.slice(1))
    ensure(times, withoutSignature(row[name] ?? ''), () => []).push(Number(row[value]?.replaceAll(',', '')));
  return times;
}

/** Its kernels are launched twice a call, and its program makes five calls. */
async function timeHostFunction(scratch: Scratch, ncu: string): Promise<void> {
  const text = (await scratch.source('launcher.cu')).replace('EDIT', '-1');
  const executable = await scratch.plainBuild(
    await scratch.write('whole.cu', text + (await scratch.source('launcher_main.cuh'))),
  );
  const times = [
    ...parseNcuTimes(await scratch.tool(ncu, [...ncuFlags, executable, '2', '3', '4', '5'])).values(),
  ].flat();
  const baseline = median(times.flatMap((ns, at) => (at % 2 === 0 ? ns + (times[at + 1] ?? 0) : [])));
  const { kernels = [] } = await scratch.perform(
    runFileKernels(await scratch.write('launcher.cu', text), { isAsked: true }),
  );
  const value = kernels.find(({ call }) => call)?.time?.medianNs;
  if (value === undefined || !(baseline > 0))
    throw benchFailure('The host function was not timed by both Glider and ncu.');
  scratch.report({
    ...{
      name: 'Time of a host function',
      unit: 'ns',
      value,
      baseline: { name: "ncu's sum for its kernels", value: baseline },
    },
    target: { text: 'within 5%', met: Math.abs(value - baseline) <= 0.05 * baseline },
  });
}

export const benchAccuracy: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const unmeasured = (why: string): void => {
      run.diagnose({
        severity: 'warning',
        code: 'bench',
        message: `Kernel times were not held against ncu's, because ${why}`,
      });
    };
    const ncu = await findTool(scratch.requireGpu().toolkit, 'ncu');
    const file = await scratch.write('durations.cu', await scratch.source('durations.cu'));
    const executable = await scratch.plainBuild(file);
    // Many systems let only root read the GPU's counters.
    const output =
      ncu === undefined
        ? new Error('ncu is not installed.')
        : await scratch.tool(ncu, [...ncuFlags, executable]).catch((error: unknown) => error);
    if (typeof output !== 'string') {
      unmeasured(messageOf(output));
      return;
    }
    const theirs = parseNcuTimes(output);
    const [alone, inProgram] = [
      await scratch.perform(runFileKernels(file, { isAsked: true })),
      await scratch.runProgram(file),
    ];
    for (const { name, time } of (alone.kernels ?? []).toSorted(
      (a, b) => (a.time?.medianNs ?? 0) - (b.time?.medianNs ?? 0),
    )) {
      const traced = inProgram.kernels?.find((kernel) => kernel.name === name)?.time;
      const baseline = median(theirs.get(name) ?? []);
      if (!time || !traced || !(baseline > 0)) throw benchFailure(`${name} was not timed by both Glider and ncu.`);
      const isNear = (ns: number): boolean => Math.abs(ns - baseline) <= Math.max(0.05 * baseline, 1000);
      scratch.report({
        ...{
          name: `Kernel time, ${name}`,
          unit: 'ns',
          value: time.medianNs,
          baseline: { name: 'ncu', value: baseline },
        },
        note: `${formatDuration(traced.medianNs)} in a whole program`,
        target: { text: 'both within 5% or 1 µs', met: isNear(time.medianNs) && isNear(traced.medianNs) },
      });
    }
    if (ncu !== undefined) await timeHostFunction(scratch, ncu);
  });
