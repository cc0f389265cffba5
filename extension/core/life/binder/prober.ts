// Tries candidates on a soup, and keeps count of the faults that they meet.
import { Failure } from '../../base/failure';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import type { ScalarType } from '../../protocol/plan';
import { decodeScalar } from '../../protocol/scalars';
import { assignmentFromText, launchFromText } from '../../source/directives';
import type { KernelOutline } from '../../source/outline';
import type { Size } from '../model/board';
import { lifeOptionsFromText } from '../model/directive';
import { nearestSize } from '../model/sizes';
import { poisonByte } from '../model/stepper-plan';
import type { Probe } from '../model/trial';
import { readBehaviour, type Behaviour } from './behaviour';
import { planStep, type LifeModule, type Step } from './binding';
import type { Candidate } from './candidate';
import { cautiousClaims, probeGuardBytes, probeStep } from './characterise';
import { usesOf } from './step-uses';

export interface Attempt {
  probe: Probe;
  behaviour: Behaviour;
  /** The values that it wrote, as a directive spells them. */
  values: string[];
  isClean: boolean;
  isPerfect: boolean;
}

/** Each fault costs a GPU its context. The emulator loses only its worker, and can carry the search on. */
const mostFaults = { blind: 2, pinpointed: 6 };
export const leastSteppingAgreement = 0.9;
const oblong: Size = { width: 192, height: 96 };

function valuesIn({ sample }: Probe, type: ScalarType): string[] {
  const [poison, found] = [decodeScalar(new Uint8Array(8).fill(poisonByte), 0, type), new Set<bigint | number>()];
  for (let at = 0; at < sample.length; at += type.bytes) found.add(decodeScalar(sample, at, type));
  return [...found]
    .flatMap((value) => (value === poison || !Number.isFinite(Number(value)) ? [] : String(value)))
    .sort();
}

export class Prober {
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
    const guessed = lines.flatMap((line) =>
      line.startsWith('set ') ? assignmentFromText(line.slice(4), kernel.place) : [],
    );
    const assignments = [...guessed, ...written.assignments];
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
      const values = valuesIn(probe, {
        kind: usesOf('board', step, this.built.module)[0]?.type.kind ?? 'other',
        bytes: plan.layout.unitBytes,
      });
      return { probe, behaviour, values, isClean, isPerfect: isClean && behaviour.agreement === 1 };
    } catch (error) {
      // Such as a size that its parameter cannot hold. A mistake in the written options still counts.
      if (error instanceof Failure && (error.place === this.kernel.place || this.written.place === this.kernel.place))
        return undefined;
      if (!(error instanceof FaultError)) throw error;
      if (error.fault.kind !== 'launch') this.noteFault(error.fault, text);
      return undefined;
    }
  }

  /** How many generations the step seems to take, if that is several and it was thought to take one. */
  async generationsOf({ probe: { before, after, leadUps }, isClean, behaviour }: Attempt): Promise<number | undefined> {
    if (!isClean || leadUps || behaviour.agreement > leastSteppingAgreement || this.written.options.generations)
      return undefined;
    const count = await this.run.call(this.built.module.backend, 'generationsBetween', { before, after });
    return count !== null && count > 1 ? count : undefined;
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
  async bestVariant({ variants }: Candidate): Promise<string> {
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
