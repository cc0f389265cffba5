// Which of some candidates a kernel's verdict may rest on.
import { cellAt } from '../model/board';
import type { LifeOptions } from '../model/directive';
import { conway, sameRule, type Rule } from '../model/rule';
import {
  insideRing,
  launchesIn,
  withGenerations,
  withOtherBitOrder,
  withStates,
  withStatesSwapped,
  withThreadsInsideRing,
  withThreadsOnRing,
  type Candidate,
} from './candidate';
import { probeSize } from './characterise';
import type { Hints } from './hints';
import { leastSteppingAgreement, Prober, type Attempt } from './prober';

/**
 * A fault under a guess is held against the guess, so a call that steps the board without one comes before any that
 * faults. One that stepped it before an edit comes first among its like.
 */
export const ranks = { proven: 4, familiar: 3, clean: 2, familiarWithFault: 1 };
/** How many more are tried once a candidate is nearly right. */
const mostRivals = 8;

export function stepsBoard({ isClean, behaviour }: Attempt): boolean {
  return isClean && behaviour.looksLikeLife && behaviour.coversBoard && behaviour.agreement > leastSteppingAgreement;
}

/** It skips the first row and no column, and then skips or overruns the last. Its program may fill those rows. */
function mayHaveHaloRows({ probe: { unwritten, strayWrite } }: Attempt): boolean {
  const skips = (x: number, y: number): boolean => cellAt(unwritten, x, y) === 1;
  return skips(1, 0) && !skips(0, 1) && (strayWrite !== undefined || skips(1, unwritten.height - 1));
}

/** A guessed ring is dead, or other kernels fill it. One that the kernel brings to life is kept in a way that Glider has not guessed. */
function refutesRing(candidate: Candidate, { probe }: Attempt): boolean {
  const [text = ''] = candidate.variants;
  return probe.hasLiveRing && text.includes('pad=') && launchesIn(candidate) === 1;
}

/** Above 0 if the kernel's verdict may rest on it. */
function rankOf(candidate: Candidate, attempt: Attempt, speaksOfLife: boolean): number {
  if (refutesRing(candidate, attempt)) return 0;
  const { leastAgreement, mayFault, isProgramsOwn } = candidate;
  const { looksLikeLife, coversBoard, rule, agreement } = attempt.behaviour;
  const isConway = sameRule(rule, conway);
  // With alive and dead swapped, Conway's rule looks like one in which nothing gives birth.
  if (!looksLikeLife || !(coversBoard || isProgramsOwn) || (rule.birth & 1 && leastAgreement > 0)) return 0;
  if (attempt.isPerfect && (speaksOfLife || isConway)) return ranks.proven;
  const isLikely = agreement >= leastAgreement && (speaksOfLife || (isConway && agreement > leastSteppingAgreement));
  if (!isLikely || mayHaveHaloRows(attempt) || (!attempt.isClean && (mayFault || !isConway))) return 0;
  return stepsBoard(attempt) ? ranks.clean - 1 + agreement : agreement * (attempt.isClean ? 1 : 0.95);
}

export interface Found {
  candidate: Candidate;
  attempt: Attempt;
  rank: number;
}

const optionsOf = ({ variants: [text = ''] }: Candidate): string | undefined => text.split('\n')[0];

/** What Conway's rule looks like with alive and dead swapped. */
const inverseOfConway: Rule = { birth: 0b110011111, survival: 0b111011111 };

/** The candidate or, if the attempt shows that it misreads the board, a better one. */
function correctedBy({ behaviour }: Attempt, candidate: Candidate, written: LifeOptions): Candidate {
  if (sameRule(behaviour.rule, inverseOfConway) && !(written.rule ?? written.alive ?? written.dead))
    return withStatesSwapped(candidate);
  return behaviour.clearsBorder && !written.pad && !written.edges ? insideRing(candidate) : candidate;
}

/** The untried candidates that an attempt at one points to. */
async function suggestedBy(
  attempt: Attempt,
  candidate: Candidate,
  prober: Prober,
  hints: Hints,
  written: LifeOptions,
): Promise<Candidate[]> {
  const generations =
    hints.uses('__syncthreads') || hints.uses('sync') ? await prober.generationsOf(attempt) : undefined;
  // It skips the first row, and overruns the last.
  const startsInside =
    attempt.behaviour.looksLikeLife && !attempt.isClean && cellAt(attempt.probe.unwritten, 1, 0) === 1;
  return [
    ...((written.alive ?? written.dead) ? [] : withStates(candidate, attempt.values)),
    ...(stepsBoard(attempt) ? withOtherBitOrder(candidate) : []),
    ...(startsInside && !written.pad ? withThreadsInsideRing(candidate) : []),
    ...(attempt.isClean && attempt.behaviour.looksLikeLife ? withThreadsOnRing(candidate) : []),
    ...withGenerations(candidate, generations),
  ].filter(({ variants: [text = ''] }) => !prober.tried.includes(text));
}

/** Of one round of candidates. That which has the `remembered` step goes first. */
export async function bestOf(
  prober: Prober,
  guesses: Candidate[],
  remembered: string,
  hints: Hints,
  written: LifeOptions,
): Promise<Found | undefined> {
  const familiar = familiarAmong(guesses, remembered);
  const candidates = familiar
    ? [
        { ...familiar, variants: [...new Set([remembered, ...familiar.variants])] },
        ...guesses.filter((one) => one !== familiar),
      ]
    : [...guesses];
  let best: Found | undefined;
  let last = Infinity;
  /** What the best attempt points to is tried even once the faults are spent, since it may refute the blame. */
  let cures: Candidate[] = [];
  prober.faults = 0;
  for (const [at, given] of candidates.entries()) {
    if (at > last || (prober.hasGivenUp && !cures.includes(given))) break;
    const { faults } = prober;
    const first = await prober.attempt(given.variants[0] ?? '', probeSize);
    const candidate = first ? correctedBy(first, given, written) : given;
    const attempt = candidate === given ? first : await prober.attempt(candidate.variants[0] ?? '', probeSize);
    // Faults are few, so those that are left go to other ideas of the board first.
    if (prober.faults > faults && !attempt?.behaviour.looksLikeLife) {
      const isAlike = (one: Candidate): number => Number(optionsOf(one) === optionsOf(given));
      candidates.push(...candidates.splice(at + 1).sort((a, b) => isAlike(a) - isAlike(b)));
    }
    if (!attempt) continue;
    prober.consider(candidate, attempt);
    const suggested = await suggestedBy(attempt, candidate, prober, hints, written);
    candidates.splice(at + 1, 0, ...suggested);
    const ofFamiliar = familiar && at === 0 ? ranks[attempt.isClean ? 'familiar' : 'familiarWithFault'] : 0;
    const rank = Math.max(rankOf(candidate, attempt, hints.speaksOfLife), ofFamiliar);
    if (rank > (best?.rank ?? 0)) [best, cures] = [{ candidate, attempt, rank }, suggested];
    if (rank === ranks.proven) break;
    if (rank > 0 && attempt.behaviour.agreement > leastSteppingAgreement) last = Math.min(last, at + mostRivals);
  }
  return best;
}

/** A probe two short of whole blocks gives the ring its threads by chance, and so cannot show that it needs them. */
export async function withEnoughThreads(prober: Prober, found: Found): Promise<Found> {
  const [wider] = found.attempt.probe.before.width === probeSize.width ? [] : withThreadsOnRing(found.candidate);
  if (!wider) return found;
  const agreementOf = async ({ variants: [text = ''] }: Candidate): Promise<number> => {
    const attempt = await prober.attempt(`multiple=1 ${text}`, probeSize);
    return attempt?.isClean ? attempt.behaviour.agreement : 0;
  };
  const own = await agreementOf(found.candidate);
  return own > 0 && own < 1 && (await agreementOf(wider)) > own ? { ...found, candidate: wider } : found;
}

export function familiarAmong(guesses: Candidate[], remembered: string): Candidate | undefined {
  const [, count, further] = /^generations=(\d+)( result=board)?/.exec(remembered) ?? [];
  const values = /^alive=(\S+) dead=(\S+)/.exec(remembered)?.slice(1) ?? [];
  return [...guesses, ...guesses.map(insideRing)]
    .flatMap((one) => [
      one,
      ...withStates(one, values),
      withStatesSwapped(one),
      ...withOtherBitOrder(one),
      ...withThreadsInsideRing(one),
      ...withThreadsOnRing(one),
      ...withGenerations(one, count === undefined ? undefined : Number(count) - (further ? 1 : 0)),
    ])
    .find(({ variants }) => variants.includes(remembered));
}
