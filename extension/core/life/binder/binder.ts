// Finds how to call a Life kernel that has no launch directive, by trying candidates on a small board.
import { Failure, ignoreFailure } from '../../base/failure';
import { glimpse, type Glimpse } from '../../captures/glimpse';
import { programOf } from '../../programs/run-program';
import { codeOf } from '../../source/reach';
import { joinUnits, type Unit } from '../../source/unit';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import { assignmentFromText, launchFromText } from '../../source/directives';
import type { KernelOutline } from '../../source/outline';
import { hashOf } from '../../toolchain/cache';
import type { Size } from '../model/board';
import { lifeOptionsFromText, type LifeOptions } from '../model/directive';
import { conway, sameRule } from '../model/rule';
import { nearestSize } from '../model/sizes';
import type { Probe } from '../model/trial';
import { readBehaviour, type Behaviour } from './behaviour';
import { planStep, type Binding, type LifeModule, type Step } from './binding';
import { couldBeLife, Guesser, insideRing, type Candidate } from './candidates';
import { cautiousClaims, characterise, probeGuardBytes, probeSize, probeStep } from './characterise';
import { hintsOf, type Hints } from './hints';
import { repeatedStep } from './repeated';
import type { BindingMemory } from './memory';

export interface FailedSearch {
  binding?: undefined;
  /** As `Candidate.variants`. */
  tried: string[];
  hasFaulted?: boolean;
  /**
   * That which came nearest, or else the first. It `isAttested` if the file's names and launch speak for it. A fault
   * under any other call says more of the call than of the kernel.
   */
  likeliest?: { step: Step; isAttested: boolean; fault?: Fault };
}

export type Bindings = BindingMemory<FailedSearch>;

export type Search = { binding: Binding } | FailedSearch;

interface Attempt {
  probe: Probe;
  behaviour: Behaviour;
  isClean: boolean;
  isPerfect: boolean;
}

/** Each fault costs a GPU its context. The emulator loses only its worker, and can carry the search on. */
const mostFaults = { blind: 2, pinpointed: 6 };
/** How many more are tried once a candidate is nearly right. */
const mostRivals = 8;
const oblong: Size = { width: 192, height: 96 };

class Binder {
  readonly tried: string[] = [];
  /** The first that a candidate met, with that candidate. */
  fault?: { fault: Fault; step: string };
  /** The attested call that came nearest to stepping the board. */
  nearest?: { text: string; agreement: number };
  /** In this round of candidates. */
  faults = 0;

  constructor(
    private readonly run: Run,
    private readonly built: LifeModule,
    private readonly kernel: KernelOutline,
    private readonly written: Omit<Step, 'launches'>,
  ) {}

  get hasGivenUp(): boolean {
    return this.faults >= mostFaults[this.built.module.backend.pinpointsFaults ? 'pinpointed' : 'blind'];
  }

  stepOf(text: string): Step {
    const { written, kernel } = this;
    const [optionText = '', ...lines] = text.split('\n');
    const assignments = lines.flatMap((line) =>
      line.startsWith('set ') ? assignmentFromText(line.slice(4), kernel.place) : [],
    );
    const launches = lines.filter((line) => !line.startsWith('set '));
    const { options, optionTexts } = lifeOptionsFromText(optionText, kernel.place);
    return {
      ...written,
      options: { ...options, ...written.options },
      optionTexts: new Map([...optionTexts, ...written.optionTexts]),
      launches: launches.map((launch) => ({ ...launchFromText(launch, kernel.place, written.lets), assignments })),
    };
  }

  async attempt(text: string, size: Size): Promise<Attempt | undefined> {
    try {
      const step = this.stepOf(text);
      const plan = planStep(
        step,
        this.built,
        nearestSize(size, cautiousClaims(step, this.built.module)),
        probeGuardBytes,
      );
      this.tried.push(text);
      const probe = await probeStep(this.run, this.built, plan, step.options.rule);
      if (probe.fault) this.noteFault(probe.fault, text);
      const behaviour = readBehaviour([probe], step.options);
      const isClean = !probe.fault && probe.strayWrite === undefined;
      return { probe, behaviour, isClean, isPerfect: isClean && behaviour.agreement === 1 };
    } catch (error) {
      // Such as a size that its parameter cannot hold. A mistake in the written options still counts.
      if (error instanceof Failure && (error.place === this.kernel.place || this.written.place === this.kernel.place))
        return undefined;
      if (!(error instanceof FaultError)) throw error;
      if (error.fault.kind !== 'launch') this.noteFault(error.fault, text);
      return undefined;
    }
  }

  consider(candidate: Candidate, { isClean, behaviour: { agreement, coversBoard, looksLikeLife } }: Attempt): void {
    if (
      isClean &&
      coversBoard &&
      looksLikeLife &&
      candidate.leastAgreement <= 1 &&
      agreement > (this.nearest?.agreement ?? 0)
    )
      this.nearest = { text: candidate.variants[0] ?? '', agreement };
  }

  private noteFault(fault: Fault, step: string): void {
    // These would end every other candidate in the same way.
    if (['timeout', 'killed', 'released', 'driver', 'memory', 'unsupported'].includes(fault.kind))
      throw new FaultError(fault);
    this.fault ??= { fault, step };
    this.faults++;
  }

  /** The variant that does best on a board that is not square. */
  async bestVariant({ variants, areSidesDoubtful }: Candidate): Promise<string> {
    let best: { text?: string; agreement: number } = { agreement: leastSteppingAgreement };
    let covering: string | undefined;
    for (const text of variants.length > 1 ? variants : []) {
      const attempt = await this.attempt(text, oblong);
      if (attempt?.isPerfect) return text;
      if (attempt?.behaviour.coversBoard) covering ??= text;
      // Another must do clearly better than one that is nearly right.
      if (attempt?.isClean && attempt.behaviour.agreement > best.agreement)
        best = { text, agreement: attempt.behaviour.agreement + 0.02 };
    }
    // Nothing has shown that it takes two sides.
    if (areSidesDoubtful && best.text === undefined && !this.written.options.shape)
      return `shape=square ${variants[0] ?? ''}`;
    return best.text ?? covering ?? variants[0] ?? '';
  }
}

/**
 * A fault under a guess is held against the guess, so a call that steps the board without one comes before any that
 * faults. One that stepped it before an edit comes first among its like.
 */
const ranks = { proven: 4, familiar: 3, clean: 2, familiarWithFault: 1 };
const leastSteppingAgreement = 0.9;

function stepsBoard({ isClean, behaviour }: Attempt): boolean {
  return isClean && behaviour.looksLikeLife && behaviour.coversBoard && behaviour.agreement > leastSteppingAgreement;
}

/** Above 0 if the kernel's verdict may rest on it. */
function rankOf(
  { leastAgreement, mayFault, isProgramsOwn }: Candidate,
  attempt: Attempt,
  speaksOfLife: boolean,
): number {
  const { looksLikeLife, coversBoard, rule, agreement } = attempt.behaviour;
  const isConway = sameRule(rule, conway);
  // With alive and dead swapped, Conway's rule looks like one in which nothing gives birth.
  if (!looksLikeLife || !(coversBoard || isProgramsOwn) || (rule.birth & 1 && leastAgreement > 0)) return 0;
  if (attempt.isPerfect && (speaksOfLife || isConway)) return ranks.proven;
  const isLikely = agreement >= leastAgreement && (speaksOfLife || (isConway && agreement > leastSteppingAgreement));
  if (!isLikely || (!attempt.isClean && (mayFault || !isConway))) return 0;
  return stepsBoard(attempt) ? ranks.clean - 1 + agreement : agreement * (attempt.isClean ? 1 : 0.95);
}

interface Found {
  candidate: Candidate;
  attempt: Attempt;
  rank: number;
}

const optionsOf = ({ variants: [text = ''] }: Candidate): string | undefined => text.split('\n')[0];

/** Of one round of candidates. That which has the `remembered` step goes first. */
async function bestOf(
  binder: Binder,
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
  let last = candidates.length;
  binder.faults = 0;
  for (const [at, given] of candidates.entries()) {
    if (at > last || binder.hasGivenUp) break;
    const { faults } = binder;
    const first = await binder.attempt(given.variants[0] ?? '', probeSize);
    const hasRing = first?.behaviour.clearsBorder && !written.pad && !written.edges;
    const candidate = hasRing ? insideRing(given) : given;
    const attempt = candidate === given ? first : await binder.attempt(candidate.variants[0] ?? '', probeSize);
    // Faults are few, so those that are left go to other ideas of the board first.
    if (binder.faults > faults && !attempt?.behaviour.looksLikeLife) {
      const isAlike = (one: Candidate): number => Number(optionsOf(one) === optionsOf(given));
      candidates.push(...candidates.splice(at + 1).sort((a, b) => isAlike(a) - isAlike(b)));
    }
    if (!attempt) continue;
    binder.consider(candidate, attempt);
    const ofFamiliar = familiar && at === 0 ? ranks[attempt.isClean ? 'familiar' : 'familiarWithFault'] : 0;
    const rank = Math.max(rankOf(candidate, attempt, hints.speaksOfLife), ofFamiliar);
    if (rank > (best?.rank ?? 0)) best = { candidate, attempt, rank };
    if (rank === ranks.proven) break;
    if (rank > 0 && attempt.behaviour.agreement > leastSteppingAgreement) last = Math.min(last, at + mostRivals);
  }
  return best;
}

function familiarAmong(guesses: Candidate[], remembered: string): Candidate | undefined {
  return [...guesses, ...guesses.map(insideRing)].find(({ variants }) => variants.includes(remembered));
}

/** The program is not run again for an edit inside a kernel. */
async function glimpseOf(
  run: Run,
  unit: Unit,
  kernel: KernelOutline,
  bindings: Bindings,
): Promise<Glimpse | undefined> {
  const program = await programOf(run.aside(), unit).catch(ignoreFailure);
  if (!program) return undefined;
  const inBody = new Set(unit.kernels.flatMap(({ body }) => body));
  const texts = joinUnits(unit, [program]).outlines.map(({ tokens }) =>
    tokens.flatMap((token) => (inBody.has(token) ? [] : token.text)),
  );
  return bindings.glimpse(hashOf(JSON.stringify([unit.file, kernel.name, texts, unit.options])), () =>
    glimpse(run, program, unit, kernel),
  );
}

/** `written` holds the options of a life directive that has no launch; without one they are empty. */
export async function findBinding(
  run: Run,
  built: LifeModule,
  kernel: KernelOutline,
  written: Omit<Step, 'launches'>,
  bindings: Bindings,
): Promise<Search> {
  const { module } = built;
  const folder = run.settings.historyFolder;
  const hints = hintsOf(kernel, module.unit, written.place !== kernel.place);
  if (!couldBeLife(hints, module)) return { tried: [] };
  const key = JSON.stringify([module.unit.file, kernel.name, kernel.parameters.map(({ text }) => text)]);
  const codeKey = hashOf(JSON.stringify([key, module.path, codeOf(module.unit), [...written.optionTexts]]));
  const known = bindings.failureOf(codeKey);
  if (known) return known;

  const remembered = (await bindings.recall(folder, key)) ?? '';
  const binder = new Binder(run, built, kernel, written);
  const offered: Candidate[] = [];
  let best: Found | undefined;
  /** A later round must be right in every cell, or else do clearly better: the program's own launch holds for one size. */
  const tryRound = async (guesses: Candidate[]): Promise<void> => {
    const fresh = guesses.filter(({ variants }) => !offered.some((one) => one.variants[0] === variants[0]));
    offered.push(...fresh);
    const found =
      best?.rank === ranks.proven ? undefined : await bestOf(binder, fresh, remembered, hints, written.options);
    if (found && found.rank > (best ? best.rank + 0.1 : 0)) best = found;
  };
  // Building the program costs seconds, and it could add nothing to a guess that is right in every cell.
  const blind = new Guesser(hints, module, written.options);
  const guesses = blind.candidates();
  const asksFirst = blind.needsProgram || (remembered !== '' && !familiarAmong(guesses, remembered));
  if (!asksFirst) await tryRound(guesses);
  const isWorthAsking = best
    ? best.rank < ranks.proven
    : hints.comparesWithThree || (asksFirst && hints.countsNeighbours);
  const seen = isWorthAsking ? await glimpseOf(run, module.unit, kernel, bindings) : undefined;
  const informed = new Guesser(hints, module, written.options, seen);
  if (seen ?? asksFirst) await tryRound(informed.candidates());
  await tryRound(informed.ownCandidates());

  if (!best) {
    const text = binder.nearest?.text ?? binder.tried[0];
    const isAttested = hints.site.isFound && offered.some((one) => one.variants[0] === text && one.leastAgreement <= 1);
    const likeliest =
      text === undefined
        ? undefined
        : {
            step: binder.stepOf(text),
            isAttested,
            fault: binder.fault?.step === text ? binder.fault.fault : undefined,
          };
    const failed = { tried: binder.tried, hasFaulted: binder.fault !== undefined, likeliest };
    bindings.keepFailure(codeKey, failed);
    return failed;
  }
  const { variants } = best.candidate;
  const text = await binder.bestVariant(best.candidate);
  if (stepsBoard(best.attempt)) await bindings.keep(folder, key, text);
  const probe = text === variants[0] ? best.attempt.probe : undefined;
  const step = binder.stepOf(text);
  return { binding: { ...(await characterise(run, built, step, probe)), repeated: repeatedStep(step, hints) } };
}
