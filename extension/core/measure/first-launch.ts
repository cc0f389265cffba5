// A subject's first launch: what it wrote, and what it left alone.
import { plural } from '../base/format';
import type { Backend } from '../device/backend';
import { explainArithmetic } from '../device/faults';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import type { ColumnOutput, ParamsOf } from '../protocol/calls';
import { isReal, markOf, memoryOf, type BufferPlan, type LaunchPlan } from '../protocol/plan';
import type { BufferReport } from '../report/report';
import type { PlannedSubject } from '../subjects/subject';

export interface Launched {
  /** It restores nothing that the launch left as it was: that fills the cache with lines to write back. */
  plan: LaunchPlan;
  /** Many kernels take their inputs as pointers that are not const. Those are not among these. */
  outputs: ColumnOutput[];
}

export async function firstLaunch(
  run: Run,
  backend: Backend,
  plan: LaunchPlan,
  options: Omit<ParamsOf<'readOutputs'>, 'plan'> = {},
): Promise<Launched> {
  const read = await run.call(backend, 'readOutputs', { plan, ...options });
  for (const caveat of options.prints ? read.caveats : []) run.diagnose(explainArithmetic(caveat));
  const outputs = read.outputs.filter(({ rank, isChanged }) => isChanged || plan.buffers[rank]?.fill.kind === 'zeros');
  const buffers = plan.buffers.map((one, at) => ({
    ...one,
    needsRestoring: one.needsRestoring && outputs.some(({ rank }) => rank === at),
  }));
  return { plan: { ...plan, buffers }, outputs };
}

/** Whether its zeros can be swapped for a mark. Those of a counter or a lock cannot, nor bytes that may be pointers. */
export function canPrime({ writable, fill, columns, isAccumulated }: BufferPlan): boolean {
  return (
    writable &&
    fill.kind === 'zeros' &&
    columns.every(({ type }) => isReal(type) || (type.kind !== 'other' && !isAccumulated))
  );
}

/** Launches again with a mark in place of the outputs' zeros. What keeps its mark was not written. */
export async function traceWrites(
  run: Run,
  { backend, plan: asPlanned }: PlannedSubject,
  launched: Launched,
): Promise<Launched> {
  const { plan, outputs } = launched;
  const isOutput = (rank: number): boolean =>
    asPlanned.buffers[rank]?.needsRestoring === false || outputs.some((one) => one.rank === rank && one.isChanged);
  const primed = plan.buffers.flatMap((buffer, rank) => (canPrime(buffer) && isOutput(rank) ? rank : []));
  if (primed.length === 0) return launched;
  const again = await run.call(backend, 'readOutputs', { plan, draw: { primed } }).catch((error: unknown) => {
    throwIfInterrupted(error);
    if (error instanceof FaultError) return undefined;
    throw error;
  });
  const traced = outputs.map((output) => {
    const { rank, type, report, sum, sumOfSizes } = output;
    const marked = again?.outputs.find((one) => one.rank === rank && one.report.name === report.name);
    if (!marked || !primed.includes(rank) || type.kind === 'bool') return output;
    // A number may equal the mark by chance, in both launches. One that was not written adds to neither sum.
    const shift = marked.sum + output.likeMarks * markOf(type) - sum;
    const isRead = asPlanned.buffers[rank]?.needsRestoring === true;
    // Sums of reals may come out in another order each time.
    const noise = isReal(type) ? 1e-4 * sumOfSizes : 0;
    if (isRead && Math.abs(shift) > noise) return { ...output, report: { ...report, dependsOnStart: true } };
    const unwritten = marked.marks - output.likeMarks;
    return unwritten > 0 ? { ...output, report: { ...report, unwritten } } : output;
  });
  if (!plan.call || !again) return { plan, outputs: traced };
  // A host function's text does not show that it only assigns to an output, but this does.
  const isOverwritten = (rank: number): boolean =>
    primed.includes(rank) &&
    traced.every((one) => one.rank !== rank || (one.type.kind !== 'bool' && !one.report.dependsOnStart));
  const buffers = plan.buffers.map((one, rank) => (isOverwritten(rank) ? { ...one, needsRestoring: false } : one));
  return { plan: { ...plan, buffers }, outputs: traced };
}

export function buffersOf({ outputs }: Launched): BufferReport[] {
  return outputs.map(({ report }) => report);
}

/** Those that are compared. */
export function comparedOf({ plan, outputs }: Launched, subject: PlannedSubject): ColumnOutput[] {
  return outputs.filter(({ rank }) => subject.outputs.includes(memoryOf(plan)[rank]?.name ?? ''));
}

/** The first output that holds NaN, in a sentence. A program's memory may hold any, so there only a difference counts. */
export function nanAmong(launched: Launched, subject: PlannedSubject): string | undefined {
  if (subject.recorded) return undefined;
  const bad = comparedOf(launched, subject).find(({ nans }) => nans > 0)?.report;
  return bad && `${bad.name} holds ${plural(bad.nans, 'NaN')}.`;
}
