// Holds a launch's output against a reference's, or against another version's. docs/verdicts.md has the steps.
import { Failure } from '../base/failure';
import { isFolder } from '../base/files';
import { formatCount, plural } from '../base/format';
import { ensure, keepRecent } from '../base/maps';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import type { BufferPair, Difference } from '../protocol/calls';
import { drawOfOther, isShortReal, memoryOf, type Draw, type LaunchPlan } from '../protocol/plan';
import { precisionOf } from '../protocol/tolerances';
import type { OutputReport } from '../report/report';
import { contentsOf, pairBuffers } from '../subjects/pair-buffers';
import type { PlannedSubject } from '../subjects/subject';
import { doubtOfGrid } from './borrowed-grid';
import { differsExactly, differsWithSigns, isFloat, isLongSum, signedDrawsOf, slightlyUpdated } from './draws';
import { canPrime, firstLaunch, type Launched } from './first-launch';
import { doubtOfBlandness, doubtOfUnset, isTelling, type Doubt, type Seen } from './telling';

export interface OutputCheck extends Pick<OutputReport, 'largestError' | 'tolerance'> {
  /** How the outputs differ, in a sentence. Absent if they agree. */
  mismatch?: string;
  doubt?: Doubt;
}

function explain({ buffer, suffix, first, wrong, numbers, largestError, tolerance }: Difference): string {
  const cell = `${buffer}${first?.index.map((at) => `[${at}]`).join('') ?? ''}${suffix}`;
  const error =
    largestError > 0 && tolerance > 0
      ? ` The largest relative error is ${largestError.toPrecision(2)}, and the tolerance is ${tolerance}.`
      : '';
  return `${cell} is ${first?.actual ?? ''} and not ${first?.expected ?? ''}; ${formatCount(wrong)} of ${plural(numbers, 'value')} ${wrong === 1 ? 'differs' : 'differ'}.${error}`;
}

const isSameColumn = (a: Difference, b: Difference): boolean => a.buffer === b.buffer && a.suffix === b.suffix;
const seenIn = (differences: Difference[]): Seen[] => differences.map((one) => ({ ...one, ...one.expected }));
const narrowIt = 'If the kernel is not meant for negative numbers, say so with a range, as in random(n, min=0).';

/** The most that the order of a float's sum is taken to explain. Sixteen million terms, one by one, lose about 2%. */
const mostReorderingError = 0.05;

/** The draws that an expected launch has failed on. Each such failure costs a worker, so it is not tried again. */
const unfitDraws = new WeakMap<Backend, Map<string, true>>();

class OutputComparison {
  /** The expected outputs, in every draw on which the two agreed. */
  private readonly seen: Seen[] = [];
  private drawSeconds = 0;

  constructor(
    private readonly run: Run,
    private readonly subject: PlannedSubject,
    private readonly expected: LaunchPlan,
    private readonly pairs: BufferPair[],
  ) {}

  async check(isSameCode: boolean): Promise<OutputCheck> {
    const { subject, run } = this;
    const startMs = performance.now();
    const own = await this.compare();
    // Other inputs may send a loop on for ever, and should not cost the whole time-out.
    const isSlow = this.expected.keptIn !== undefined && (await isFolder(this.expected.keptIn));
    this.drawSeconds = Math.min(2 * run.timeoutSeconds, isSlow ? Infinity : 2 + (performance.now() - startMs) / 50);
    const [wrong] = await this.withoutReordering(own.filter((one) => one.wrong > 0));
    const worst = wrong ?? own.toSorted((a, b) => b.largestError - a.largestError)[0];
    const errors = { largestError: worst?.largestError, tolerance: worst?.tolerance };
    if (wrong && this.expected.answers && own.every((one) => one.wrong === 0 || this.mayBeReordered(one))) {
      const message = `${explain(wrong)} The order of a long sum could explain that, and so could a missing term. Give tolerance=${this.expected.captured ? ' in a (captured) directive' : ', or a reference that can take other inputs'}.`;
      return { ...errors, doubt: { reason: 'a long sum differs slightly', message, isDifference: true } };
    }
    if (wrong) return { ...errors, mismatch: explain(wrong) };

    this.seen.push(...seenIn(own));
    const second = isSameCode && isTelling(subject, this.seen) ? {} : await this.lookAgain(own);
    if (second.mismatch !== undefined) return { ...errors, ...second };
    const blandness = isTelling(subject, this.seen) ? undefined : doubtOfBlandness(subject, seenIn(own));
    return { ...errors, doubt: second.doubt ?? doubtOfUnset(subject) ?? blandness };
  }

  private compare(
    draw?: Draw,
    tolerance = this.subject.tolerance,
    plan = this.subject.plan,
    pairs = this.pairs,
  ): Promise<Difference[]> {
    const { run, subject, expected } = this;
    if (!pairs.some(({ isCompared }) => isCompared)) return Promise.resolve([]);
    const seconds = draw ? this.drawSeconds : 2 * run.timeoutSeconds;
    return run.call(subject.backend, 'comparePlans', { plan, expected, pairs, tolerance, draw }, seconds);
  }

  /** Nothing, if the expected launch cannot take the draw. The subject's own fault comes back as a value. */
  private async tryDraw(draw: Draw, tolerance?: number): Promise<Difference[] | FaultError | undefined> {
    const { backend, source, entry } = this.subject;
    const unfit = ensure(unfitDraws, backend, () => new Map());
    const key = JSON.stringify([source.file, entry.name, this.expected.buffers.map(contentsOf), draw]);
    if (unfit.has(key) || this.expected.answers || this.expected.captured) return undefined;
    try {
      return await this.compare(draw, tolerance);
    } catch (error) {
      throwIfInterrupted(error);
      if (!(error instanceof FaultError)) throw error;
      if (error.fault.isSubjects) return error;
      if (error.fault.kind !== 'memory') keepRecent(unfit, key, true, 200);
      return undefined;
    }
  }

  private isLongFloatSum(one: Difference): boolean {
    return this.subject.tolerance === undefined && isFloat(one) && isLongSum(this.expected, one);
  }

  private mayBeReordered(one: Difference): boolean {
    return this.isLongFloatSum(one) && one.wild === 0 && one.largestError <= mostReorderingError;
  }

  /** Leaves out the long sums that agree once their terms are such that no order rounds them. */
  private async withoutReordering(differing: Difference[], draw: Draw = {}): Promise<Difference[]> {
    if (differing.length === 0 || !differing.every((one) => this.mayBeReordered(one))) return differing;
    const exact = await this.tryDraw({ ...draw, isCoarse: true }, 1e-6);
    if (!Array.isArray(exact)) return differing;
    return differing.filter(
      (one) => !exact.some((twin) => isSameColumn(one, twin) && twin.wrong === 0 && twin.expected.sumOfSizes > 0),
    );
  }

  /** The first difference in a draw that is neither rounding nor the expected launch's own whim. */
  private async differenceIn(draw: Draw, own: Difference[]): Promise<Difference | FaultError | 'unfit' | undefined> {
    const found = await this.tryDraw(draw);
    if (!Array.isArray(found)) return found ?? 'unfit';
    const isTight = (one: Difference): boolean =>
      (draw.signs === undefined && draw.cleared === undefined) ||
      (this.subject.tolerance === undefined && isShortReal(one.type)) ||
      (this.isLongFloatSum(one) && own.some((twin) => isSameColumn(one, twin)));
    const [first] = await this.withoutReordering(
      found.filter((one) => differsWithSigns(one, isTight(one))),
      draw,
    );
    if (!first) this.seen.push(...seenIn(found));
    return first && (await this.varies(draw)) ? 'unfit' : first;
  }

  /** Whether the expected launch differs from itself. */
  async varies(draw?: Draw): Promise<boolean> {
    const pairs = this.pairs.map((pair) => ({ ...pair, own: pair.other }));
    const differences = await this.compare(draw && drawOfOther(draw, this.pairs), undefined, this.expected, pairs);
    return differences.some(({ wrong }) => wrong > 0);
  }

  /** For launches that agree on the directive's own inputs. */
  private async lookAgain(own: Difference[]): Promise<Pick<OutputCheck, 'mismatch' | 'doubt'>> {
    const { plan } = this.subject;
    const primed = this.pairs.flatMap(({ own: rank, other, isCompared }) =>
      isCompared &&
      [plan.buffers[rank], this.expected.buffers[other]].every((one) => one && canPrime(one) && !one.isAccumulated)
        ? rank
        : [],
    );
    const mayReadPrimed = primed.some((rank) => plan.buffers[rank]?.needsRestoring);
    const ranges: Draw[] = [...signedDrawsOf(plan), ...(primed.length > 0 ? [{}] : [])];
    let signed: Draw | undefined;
    for (const range of ranges) {
      // One draw does for both, unless it shows something, or the mark may have been added to what would show.
      const found = await this.differenceIn({ ...range, primed }, own);
      if (found === 'unfit') continue;
      if (range.signs) signed = range;
      const isAloneToo = primed.length > 0 && (found !== undefined || mayReadPrimed);
      const alone = !range.signs ? undefined : isAloneToo ? await this.differenceIn(range, own) : found;
      if (alone && alone !== 'unfit') return this.drawDiffers(range, alone, own);
      if (found) return { doubt: this.startDiffers(found) };
      break;
    }
    // Half the elements have yet to be negative. And a maximum that starts from zero is right until all of them are.
    if (signed) {
      const negative: Draw = { ...signed, signs: 'negative' };
      const found = await this.differenceIn(negative, own);
      if (found && found !== 'unfit') return this.drawDiffers(negative, found, own);
    }
    return {
      doubt: (await this.smallUpdate(own)) ?? (await this.droppedTerms(own)) ?? this.drift(own, signed !== undefined),
    };
  }

  /** Tells a difference that the signs make from one that takes the wider range. */
  private async drawDiffers(
    draw: Draw,
    found: Difference | FaultError,
    own: Difference[],
  ): Promise<Pick<OutputCheck, 'mismatch' | 'doubt'>> {
    const plain = draw.isWide ? await this.differenceIn({ ...draw, isWide: false }, own) : found;
    if (plain && plain !== 'unfit')
      return this.signsDiffer(plain, own, draw.signs === 'both' ? 'both signs' : 'only negative numbers');
    const [verb, what] =
      found instanceof FaultError ? ['fails', `it alone fails. ${found.message}`] : ['differs', explain(found)];
    const message = `On inputs with a wider range, whose extremes are their first and last elements, ${what} Look for a missing clamp, an overflow, or an end that is skipped. If the kernel is not meant for such numbers, say so with a range, as in random(n, min=0).`;
    return { doubt: { reason: `${verb} on wider inputs`, message, isDifference: true } };
  }

  private signsDiffer(
    found: Difference | FaultError,
    own: Difference[],
    inputs: string,
  ): Pick<OutputCheck, 'mismatch' | 'doubt'> {
    const reason = 'differs on negative inputs';
    if (found instanceof FaultError) {
      const message = `On inputs with ${inputs}, it alone fails. ${found.message} ${narrowIt}`;
      return { doubt: { reason: 'fails on negative inputs', message, isDifference: true } };
    }
    const twin = own.find((one) => isSameColumn(one, found));
    if (
      twin &&
      this.subject.tolerance === undefined &&
      found.wild === 0 &&
      twin.largestError > precisionOf(twin.type).rounding
    )
      return {
        mismatch: `${twin.buffer}${twin.suffix} has a relative error of ${twin.largestError.toPrecision(2)}, and that is no rounding: on inputs with ${inputs}, ${explain(found)}`,
      };
    return {
      doubt: { reason, message: `On inputs with ${inputs}, ${explain(found)} ${narrowIt}`, isDifference: true },
    };
  }

  private startDiffers(found: Difference | FaultError): Doubt {
    const name = found instanceof FaultError ? 'an output' : found.buffer;
    return {
      reason: `depends on what ${name} held`,
      message: `The result depends on what ${name} held before the launch. When that is not zeros, ${found instanceof FaultError ? `it fails. ${found.message}` : explain(found)} Have the kernel write every element, and add to none. If its callers do clear it, give constant(n, value=0) in place of zeros(n).`,
      isDifference: true,
    };
  }

  /** An optimizer's step may be less than the tolerance of the numbers that it is added to. */
  private async smallUpdate(own: Difference[]): Promise<Doubt | undefined> {
    const cleared = slightlyUpdated(this.subject.plan, own);
    const found = cleared.length > 0 ? await this.differenceIn({ cleared }, own) : undefined;
    if (found === undefined || found === 'unfit' || found instanceof FaultError) return undefined;
    return {
      reason: `updates ${found.buffer} differently`,
      message: `The update is too small to judge beside what ${found.buffer} holds. When that starts from zero, ${explain(found)} If it is never zero, say so with a range, as in random(n, min=1, max=2).`,
      isDifference: true,
    };
  }

  /** A few terms that are missing from a long sum are less than its rounding, unless it has none. */
  private async droppedTerms(own: Difference[]): Promise<Doubt | undefined> {
    const sums = own.filter((one) => this.isLongFloatSum(one) && one.largestError > 0);
    const exact = sums.length > 0 ? await this.tryDraw({ isCoarse: true }, 0) : undefined;
    const found = Array.isArray(exact)
      ? exact.find((one) => sums.some((sum) => isSameColumn(one, sum)) && differsExactly(one))
      : undefined;
    return (
      found && {
        reason: 'differs on whole numbers',
        message: `With the inputs rounded to whole numbers, which add up exactly in any order, ${explain(found)} Look for terms that are left out or counted twice. If that is meant, give tolerance=.`,
        isDifference: true,
      }
    );
  }

  /** The tolerance of a 16-bit type is wide enough to hide a mistake. Rounding has no direction, though. */
  private drift(own: Difference[], hasSeenSigns: boolean): Doubt | undefined {
    const found = own.find((one) => {
      const { rounding, step } = precisionOf(one.type);
      if (this.subject.tolerance !== undefined || !isShortReal(one.type) || one.largestError <= rounding) return false;
      return (
        (one.numbers >= 32 && Math.abs(one.drift) > step) ||
        (!hasSeenSigns && one.expected.least * one.expected.most > 0 && isLongSum(this.expected, one))
      );
    });
    return (
      found && {
        reason: 'more than rounding',
        message: `${found.buffer}${found.suffix} is within its tolerance, but its relative error, ${Math.abs(found.drift).toPrecision(2)} on average and ${found.largestError.toPrecision(2)} at most, is more than rounding to its type explains. Try inputs with both signs, or give tolerance= if that error is meant.`,
        isDifference: true,
      }
    );
  }
}

/** A variable that only the expected launch touches may be its result, or only its scratch. */
async function doubtOfVariables(run: Run, subject: PlannedSubject, expected: LaunchPlan): Promise<Doubt | undefined> {
  const own = memoryOf(subject.plan).map(({ name }) => name);
  const lone = (expected.variables ?? []).filter(({ name, writable }) => writable && !own.includes(name));
  if (lone.length === 0 || subject.hasChosenOutputs) return undefined;
  const { outputs } = await firstLaunch(run, subject.backend, expected);
  const name = lone.find((one) => outputs.some(({ report }) => report.buffer === one.name))?.name;
  if (name === undefined) return undefined;
  const message = `It never touches ${name}, which the other launch writes. If that is no result, name those that are with outputs=.`;
  return { reason: `does not write ${name}`, message, isDifference: true };
}

/** If the two are the `isSameCode`, other inputs are tried only where the directive's own tell nothing. */
export async function checkOutput(
  run: Run,
  subject: PlannedSubject,
  expected: LaunchPlan,
  isSameCode = false,
): Promise<OutputCheck> {
  const pairs = pairBuffers(subject, expected);
  if (typeof pairs === 'string') return { mismatch: `The outputs cannot be compared, because ${pairs}.` };
  const check = await new OutputComparison(run, subject, expected, pairs).check(isSameCode);
  if (check.mismatch !== undefined || check.doubt?.isDifference) return check;
  return { ...check, doubt: (await doubtOfVariables(run, subject, expected)) ?? check.doubt };
}

/** Whether the expected launch differs from itself. */
export async function outputVaries(run: Run, subject: PlannedSubject, expected: LaunchPlan): Promise<boolean> {
  const pairs = pairBuffers(subject, expected);
  return typeof pairs !== 'string' && new OutputComparison(run, subject, expected, pairs).varies();
}

/** The subject itself has run, so a fault is the reference's. Nothing, if it has none. */
export async function checkAgainstReference(
  run: Run,
  subject: PlannedSubject,
  launched: Launched,
): Promise<OutputCheck | undefined> {
  const { reference } = subject;
  if (!reference) return undefined;
  try {
    const check = await checkOutput(run, subject, reference.plan);
    if (check.mismatch !== undefined || check.doubt?.isDifference) return check;
    return { ...check, doubt: check.doubt ?? (await doubtOfGrid(run, subject, reference, launched)) };
  } catch (error) {
    if (!(error instanceof FaultError) || error.fault.isSubjects) throw error;
    const { blame, code, message, place } = await reference.explain(error.fault, run);
    throw new Failure(
      blame,
      code,
      `The reference ${reference.plan.launches.length > 0 ? 'kernel ' : ''}${reference.name} failed. ${message}`,
      place,
    );
  }
}
