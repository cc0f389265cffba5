import { spawnSync } from 'node:child_process';
import { findThrust } from '../../extension/core/toolchain/toolkit-parts';
import { findToolkits, type Lab } from '../support/lab';

const hasProgram = (name: string) => spawnSync(name, ['--version']).error === undefined;

/** What a case may need besides its device, and whether this machine has it. */
const needs = {
  bgolly: () => hasProgram('bgolly'),
  // On a GPU it is the toolkit's cuda-gdb.
  gdb: (lab: Lab) => lab.device === 'gpu' || hasProgram('gdb'),
  OpenCL: async ({ session, settings }: Lab) => (await session.devices.surveyOpencl(settings)).devices.length > 0,
  nvcc: async () => (await findToolkits()).length > 0,
  async Thrust() {
    const [toolkit] = await findToolkits();
    return toolkit !== undefined && (await findThrust(toolkit)) !== undefined;
  },
};

type Need = keyof typeof needs;

export type Case = ((lab: Lab) => Promise<void>) & { needs?: Need };

/** Behaviour that every back end must have, by its description. */
export type Cases = Record<string, Case>;

/** The same cases, which are skipped on a machine that lacks this. */
export function needing(need: Need, cases: Cases): Cases {
  for (const one of Object.values(cases)) one.needs = need;
  return cases;
}

/** Why the case cannot run here, if it cannot. */
export async function reasonToSkip({ needs: need }: Case, lab: Lab) {
  return need === undefined || (await needs[need](lab)) ? undefined : `needs ${need}`;
}
