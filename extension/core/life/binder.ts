// Finds how to call a Life kernel that has no launch directive, by trying candidates on a small board.
import { Failure } from '../failure';
import type { Fault } from '../run/protocol';
import type { Probe } from '../run/trial';
import type { Run } from '../run/run';
import { FaultError } from '../run/runner';
import { launchFromText } from '../source/directives';
import type { KernelOutline } from '../source/outline';
import { readBehaviour, type Behaviour } from './behaviour';
import { planStep, type Bench, type Binding, type Step } from './binding';
import type { Size } from './board';
import { candidatesFor, couldBeLife, mentionsLife, type Candidate } from './candidates';
import { cautiousClaims, characterise, probeGuardBytes, probeSize, probeStep } from './characterise';
import { nearestSize } from './claims';
import { conway, sameRule } from './rule';

export type Search =
  | { binding: Binding }
  /** `fault` is the first that a candidate met, with that candidate. */
  | { binding?: undefined; tried: string[]; fault?: { fault: Fault; launch: string } };

interface Attempt {
  step: Step;
  probe: Probe;
  behaviour: Behaviour;
  isPerfect: boolean;
}

/** Each fault costs a GPU its context. The emulator loses less, and can carry the search on. */
const mostBlindFaults = 2;
const oblong: Size = { width: 192, height: 96 };

class Binder {
  readonly tried: string[] = [];
  fault?: { fault: Fault; launch: string };
  private faults = 0;

  constructor(
    private readonly run: Run,
    private readonly bench: Bench,
    private readonly kernel: KernelOutline,
    private readonly written: Omit<Step, 'launches'>,
  ) {}

  get hasGivenUp(): boolean {
    return !this.bench.module.backend.pinpointsFaults && this.faults >= mostBlindFaults;
  }

  stepOf(text: string): Step {
    return { ...this.written, launches: [launchFromText(text, this.kernel.place, this.written.lets)] };
  }

  async attempt(text: string, size: Size): Promise<Attempt | undefined> {
    const step = this.stepOf(text);
    try {
      const plan = planStep(
        step,
        this.bench,
        nearestSize(size, cautiousClaims(step, this.bench.module)),
        probeGuardBytes,
      );
      this.tried.push(text);
      const probe = await probeStep(this.run, this.bench, plan);
      if (probe.fault) this.noteFault(probe.fault, text);
      const behaviour = readBehaviour(probe, step.options);
      return {
        step,
        probe,
        behaviour,
        isPerfect: behaviour.agreement === 1 && !probe.fault && probe.strayWrite === undefined,
      };
    } catch (error) {
      // Such as a size that its parameter cannot hold. A mistake in the written options still counts.
      if (error instanceof Failure && error.place === this.kernel.place) return undefined;
      if (!(error instanceof FaultError)) throw error;
      if (error.fault.kind !== 'launch') this.noteFault(error.fault, text);
      return undefined;
    }
  }

  private noteFault(fault: Fault, launch: string): void {
    // These would end every other candidate in the same way.
    if (['timeout', 'killed', 'driver', 'memory', 'unsupported'].includes(fault.kind)) throw new FaultError(fault);
    this.fault ??= { fault, launch };
    this.faults++;
  }

  /** The candidate's variant that does best on a board that is not square. */
  async bestVariant({ variants }: Candidate): Promise<string | undefined> {
    let best = { text: variants[0], agreement: -1 };
    for (const text of variants.length > 1 ? variants : []) {
      const attempt = await this.attempt(text, oblong);
      if (attempt?.isPerfect) return text;
      if (attempt && attempt.behaviour.agreement > best.agreement)
        best = { text, agreement: attempt.behaviour.agreement };
    }
    return best.text;
  }
}

/** `written` holds the options of a life directive that has no launch; without one they are empty. */
export async function findBinding(
  run: Run,
  bench: Bench,
  kernel: KernelOutline,
  written: Omit<Step, 'launches'>,
): Promise<Search> {
  const { unit, kernels } = bench.module;
  const parameters = kernels.get(kernel.name)?.parameters ?? [];
  if (!couldBeLife(parameters)) return { tried: [] };
  const key = JSON.stringify([unit.file, kernel.name, parameters, kernel.parameters]);
  const remembered = run.session.bindings.get(key);
  const candidates = candidatesFor(kernel, parameters, unit);
  const familiar = candidates.find(({ text }) => text === remembered);
  const binder = new Binder(run, bench, kernel, written);
  const speaksOfLife = mentionsLife(kernel, unit) || written.place !== kernel.place;

  let best: { candidate: Candidate; attempt: Attempt; rank: number } | undefined;
  for (const candidate of new Set(familiar ? [familiar, ...candidates] : candidates)) {
    if (binder.hasGivenUp) break;
    const attempt = await binder.attempt(candidate.text, probeSize);
    if (!attempt) continue;
    const { looksLikeLife, rule, agreement } = attempt.behaviour;
    const isProven = looksLikeLife && attempt.isPerfect && (speaksOfLife || sameRule(rule, conway));
    const isLikely =
      looksLikeLife && candidate.isAttested && (speaksOfLife || (sameRule(rule, conway) && agreement > 0.9));
    const rank = isProven ? 3 : candidate === familiar ? 2 : isLikely ? agreement : -1;
    if (rank > (best?.rank ?? 0)) best = { candidate, attempt, rank };
    if (isProven) break;
  }
  if (!best) return { tried: binder.tried, fault: binder.fault };

  run.session.bindings.set(key, best.candidate.text);
  const text = (await binder.bestVariant(best.candidate)) ?? best.candidate.text;
  return { binding: await characterise(run, bench, binder.stepOf(text), best.attempt.probe) };
}
