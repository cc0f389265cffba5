// `glider bench`: the built-in benchmarks, each beside a baseline from the same run.
import { benchAccuracy } from '../bench/accuracy';
import { benchBinding } from '../bench/binding';
import { benchEmulator } from '../bench/emulator';
import { benchFrames } from '../bench/frames';
import { benchLife } from '../bench/life';
import { benchMemory } from '../bench/memory';
import { benchPatterns } from '../bench/patterns';
import { benchSaves } from '../bench/saves';
import { benchVerdicts } from '../bench/verdicts';
import type { Operation } from '../session';
import { engineBackend } from './step-life';

const groups = {
  saves: benchSaves,
  accuracy: benchAccuracy,
  verdicts: benchVerdicts,
  memory: benchMemory,
  life: benchLife,
  binding: benchBinding,
  frames: benchFrames,
  patterns: benchPatterns,
  emulator: benchEmulator,
};

export type BenchGroup = keyof typeof groups;
export const benchGroups = Object.keys(groups) as BenchGroup[];

/** By default all of them on a GPU, and elsewhere those that need none. */
export function bench(only?: BenchGroup[]): Operation {
  return async (run) => {
    const hasGpu = async (): Promise<boolean> => (await engineBackend(run)) !== undefined;
    for (const group of only ?? ((await hasGpu()) ? benchGroups : (['life', 'binding', 'emulator'] as const)))
      await groups[group](run);
  };
}
