import type { Cases } from './case';
import { faultCases } from './fault-cases';
import { kernelCases } from './kernel-cases';
import { lifeCases } from './life-cases';
import { programCases } from './program-cases';

/** One suite for every back end: vitest runs it here, and gpu-main.ts on a machine with only Node. */
export const deviceCases = Object.entries({
  ...kernelCases,
  ...lifeCases,
  ...programCases,
  ...faultCases,
} satisfies Cases);
