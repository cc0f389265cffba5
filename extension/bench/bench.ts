// `glider bench`: the built-in benchmarks, each beside a baseline from the same run.
import { engineBackend } from '../core/life/engine/engine';
import { rungNames } from '../core/life/sweep/ladder';
import { sweepLife } from '../core/operations/sweep';
import type { Operation } from '../core/session/session';
import { benchAccuracy } from './accuracy';
import { benchBinding } from './binding';
import { benchCaptures } from './captures';
import { benchCpuLife } from './cpu-life';
import { benchEmulator } from './emulator';
import { benchFrames } from './frames';
import { benchGates } from './gates';
import { benchGpuLife } from './gpu-life';
import { benchMemory } from './memory';
import { benchMutants } from './mutants';
import { benchOpencl } from './opencl';
import { benchPatterns } from './patterns';
import { benchPrefix } from './prefix';
import { benchProfile } from './profile';
import { benchPytorch, benchSaves } from './saves';
import { benchVerdicts } from './verdicts';

const benchLife: Operation = async (run, session) => {
  if (await engineBackend(run)) await benchGpuLife(run, session);
  await benchCpuLife(run, session);
};

const groups = {
  saves: benchSaves,
  pytorch: benchPytorch,
  captures: benchCaptures,
  accuracy: benchAccuracy,
  verdicts: benchVerdicts,
  gates: benchGates,
  profile: benchProfile,
  mutants: benchMutants,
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

/** By default all but `prefix` and `pytorch` on a GPU, and elsewhere those that need none. */
export function bench(only?: BenchGroup[]): Operation {
  return async (run, session) => {
    const hasGpu = async (): Promise<boolean> => (await engineBackend(run)) !== undefined;
    for (const group of only ??
      ((await hasGpu())
        ? benchGroups.filter((group) => group !== 'prefix' && group !== 'pytorch')
        : (['life', 'binding', 'emulator'] as const)))
      await groups[group](run, session);
  };
}
