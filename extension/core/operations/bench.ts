// `glider bench`: the built-in benchmarks, each beside a baseline from the same run.
import { benchAccuracy } from '../bench/accuracy';
import { benchBinding } from '../bench/binding';
import { benchCpuLife } from '../bench/cpu-life';
import { benchEmulator } from '../bench/emulator';
import { benchFrames } from '../bench/frames';
import { benchGpuLife } from '../bench/gpu-life';
import { benchMemory } from '../bench/memory';
import { benchOpencl } from '../bench/opencl';
import { benchPatterns } from '../bench/patterns';
import { benchPrefix } from '../bench/prefix';
import { benchSaves } from '../bench/saves';
import { benchVerdicts } from '../bench/verdicts';
import { engineBackend } from '../life/engine';
import { rungNames } from '../life/ladder';
import type { Operation } from '../session';
import { sweepLife } from './sweep';

const benchLife: Operation = async (run) => {
  if (await engineBackend(run)) await benchGpuLife(run);
  await benchCpuLife(run);
};

const groups = {
  saves: benchSaves,
  accuracy: benchAccuracy,
  verdicts: benchVerdicts,
  memory: benchMemory,
  life: benchLife,
  sweep: sweepLife({ rungs: rungNames }),
  binding: benchBinding,
  frames: benchFrames,
  patterns: benchPatterns,
  emulator: benchEmulator,
  opencl: benchOpencl,
  prefix: benchPrefix,
};

export type BenchGroup = keyof typeof groups;
export const benchGroups = Object.keys(groups) as BenchGroup[];

/** By default all but `prefix` on a GPU, and elsewhere those that need none. */
export function bench(only?: BenchGroup[]): Operation {
  return async (run) => {
    const hasGpu = async (): Promise<boolean> => (await engineBackend(run)) !== undefined;
    for (const group of only ??
      ((await hasGpu())
        ? benchGroups.filter((group) => group !== 'prefix')
        : (['life', 'binding', 'emulator'] as const)))
      await groups[group](run);
  };
}
