// The verdicts that are no errors, and that a gate or an agent must still not take for success.
import type { KernelReport } from './report';

export const gateVerdicts = ['slower', 'changed', 'nan', 'inconclusive'] as const;
export type GateVerdict = (typeof gateVerdicts)[number];

export interface Gate {
  /** As it was given. */
  baseline?: string;
  failOn: GateVerdict[];
}

export interface Objection {
  verdict: GateVerdict;
  why: string;
}

/** An emulated time says nothing of a GPU, so there the counts decide. */
function objectionToSpeed({ time, comparison, profile, notCompared }: KernelReport): Objection | undefined {
  if (notCompared?.startsWith('the baseline')) return { verdict: 'inconclusive', why: notCompared };
  if (!comparison || comparison.isSameCode) return undefined;
  if (time?.method !== 'emulated')
    return comparison.verdict === 'slower'
      ? { verdict: 'slower', why: `it takes ${(1 / comparison.speedup).toPrecision(3)}× as long` }
      : undefined;
  return profile?.comparison?.verdict === 'more'
    ? { verdict: 'slower', why: 'its counts show more work for a GPU' }
    : undefined;
}

export function objectionsTo(kernel: KernelReport): Objection[] {
  const { output } = kernel;
  const objections: Partial<Record<string, Objection>> = {
    changed: { verdict: 'changed', why: 'its output changed' },
    nan: { verdict: 'nan', why: 'its output has NaN' },
    inconclusive: { verdict: 'inconclusive', why: output?.reason ?? '' },
    varies: { verdict: 'inconclusive', why: 'its output varies from one launch to the next' },
  };
  const all = [objections[output?.verdict ?? ''], objectionToSpeed(kernel)].filter((one) => one !== undefined);
  return all.filter((one, at) => at === 0 || one.verdict !== all[0]?.verdict);
}
