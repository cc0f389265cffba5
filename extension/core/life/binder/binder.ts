// Finds how to call a Life kernel that has no launch directive, by trying candidates on a small board.
import { Failure } from '../../base/failure';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import { launchFromText } from '../../source/directives';
import type { KernelOutline } from '../../source/outline';
import { hashOf } from '../../toolchain/cache';
import type { Size } from '../model/board';
import { lifeOptionsFromText } from '../model/directive';
import { conway, sameRule } from '../model/rule';
import { nearestSize } from '../model/sizes';
import type { Probe } from '../model/trial';
import { readBehaviour, type Behaviour } from './behaviour';
import { planStep, type Binding, type LifeModule, type Step } from './binding';
import { candidatesFor, couldBeLife, insideRing, type Candidate } from './candidates';
import { cautiousClaims, characterise, probeGuardBytes, probeSize, probeStep } from './characterise';
import { hintsOf } from './hints';
import type { BindingMemory } from './memory';

export interface FailedSearch {
  binding?: undefined;
  /** As `Candidate.variants`. */
  tried: string[];
  /** The first that a candidate met, with that candidate. */
  fault?: { fault: Fault; step: string };
  /** The first that was tried. It `isAttested` if the file's names and launch speak for it. */
  likeliest?: { step: Step; isAttested: boolean };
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
  fault?: FailedSearch['fault'];
  private faults = 0;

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
    const [optionText = '', ...launches] = text.split('\n');
    const { options, optionTexts } = lifeOptionsFromText(optionText, kernel.place);
    return {
      ...written,
      options: { ...options, ...written.options },
      optionTexts: new Map([...optionTexts, ...written.optionTexts]),
      launches: launches.map((launch) => launchFromText(launch, kernel.place, written.lets)),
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
      const probe = await probeStep(this.run, this.built, plan);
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

  private noteFault(fault: Fault, step: string): void {
    // These would end every other candidate in the same way.
    if (['timeout', 'killed', 'released', 'driver', 'memory', 'unsupported'].includes(fault.kind))
      throw new FaultError(fault);
    this.fault ??= { fault, step };
    this.faults++;
  }

  /** The variant that does best on a board that is not square. */
  async bestVariant(variants: string[]): Promise<string> {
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
  return isClean && behaviour.looksLikeLife && behaviour.agreement > leastSteppingAgreement;
}

/** Above 0 if the kernel's verdict may rest on it. */
function rankOf({ leastAgreement, mayFault }: Candidate, attempt: Attempt, speaksOfLife: boolean): number {
  const { looksLikeLife, rule, agreement } = attempt.behaviour;
  const isConway = sameRule(rule, conway);
  // With alive and dead swapped, Conway's rule looks like one in which nothing gives birth.
  if (!looksLikeLife || (rule.birth & 1 && leastAgreement > 0)) return 0;
  if (attempt.isPerfect && (speaksOfLife || isConway)) return ranks.proven;
  const isLikely = agreement >= leastAgreement && (speaksOfLife || (isConway && agreement > leastSteppingAgreement));
  if (!isLikely || (!attempt.isClean && (mayFault || !isConway))) return 0;
  return stepsBoard(attempt) ? ranks.clean - 1 + agreement : agreement * (attempt.isClean ? 1 : 0.95);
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
  const parameters = module.kernels.get(kernel.name)?.parameters ?? [];
  const isDeclared = written.place !== kernel.place;
  const hints = hintsOf(kernel, module.unit, isDeclared);
  if (!couldBeLife(parameters, hints)) return { tried: [] };
  const key = JSON.stringify([module.unit.file, kernel.name, kernel.parameters.map(({ text }) => text)]);
  const codeKey = hashOf(JSON.stringify([key, module.path, [...written.optionTexts]]));
  const known = bindings.failureOf(codeKey);
  if (known) return known;

  const remembered = (await bindings.recall(folder, key)) ?? '';
  const guesses = candidatesFor(hints, module, written.options);
  const familiar = [...guesses, ...guesses.map(insideRing)].find(({ variants }) => variants.includes(remembered));
  const candidates = familiar
    ? [
        { ...familiar, variants: [...new Set([remembered, ...familiar.variants])] },
        ...guesses.filter((one) => one !== familiar),
      ]
    : guesses;
  const binder = new Binder(run, built, kernel, written);
  let best: { candidate: Candidate; attempt: Attempt; rank: number } | undefined;
  let last = candidates.length;
  for (const [at, given] of candidates.entries()) {
    if (at > last || binder.hasGivenUp) break;
    const first = await binder.attempt(given.variants[0] ?? '', probeSize);
    const hasRing = first?.behaviour.clearsBorder && !written.options.pad && !written.options.edges;
    const candidate = hasRing ? insideRing(given) : given;
    const attempt = candidate === given ? first : await binder.attempt(candidate.variants[0] ?? '', probeSize);
    if (!attempt) continue;
    const ofFamiliar = familiar && at === 0 ? ranks[attempt.isClean ? 'familiar' : 'familiarWithFault'] : 0;
    const rank = Math.max(rankOf(candidate, attempt, hints.speaksOfLife), ofFamiliar);
    if (rank > (best?.rank ?? 0)) best = { candidate, attempt, rank };
    if (rank === ranks.proven) break;
    if (rank > 0 && attempt.behaviour.agreement > leastSteppingAgreement) last = Math.min(last, at + mostRivals);
  }
  if (!best) {
    const [text] = binder.tried;
    const isAttested = hints.site.isFound && guesses.some((one) => one.variants[0] === text && one.leastAgreement <= 1);
    const likeliest = text === undefined ? undefined : { step: binder.stepOf(text), isAttested };
    const failed = { tried: binder.tried, fault: binder.fault, likeliest };
    bindings.keepFailure(codeKey, failed);
    return failed;
  }
  const { variants } = best.candidate;
  const text = await binder.bestVariant(variants);
  if (stepsBoard(best.attempt)) await bindings.keep(folder, key, text);
  const probe = text === variants[0] ? best.attempt.probe : undefined;
  return { binding: await characterise(run, built, binder.stepOf(text), probe) };
}
