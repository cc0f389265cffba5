// Binds and verifies one kernel, and comes to a verdict.
import { Failure } from '../../base/failure';
import { failureOf, provesWrong } from '../../device/faults';
import { builtInKernels, type Module } from '../../device/module';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import { findBinding, type Bindings, type FailedSearch, type Search } from '../binder/binder';
import { formatBinding, spellStep, type Binding, type LifeModule, type Step } from '../binder/binding';
import { characterise } from '../binder/characterise';
import { hintsOf, type Hints } from '../binder/hints';
import type { Size } from '../model/board';
import type { LifeReport } from '../model/report';
import { formatRule } from '../model/rule';
import { describeClaims } from '../model/sizes';
import { boardKernelNames } from '../model/stepper-plan';
import { checkStep, mayRace } from './check-step';
import type { LifeKernel } from './life-kernels';
import { unbound } from './unbound';
import { verify } from './verify';

export interface Judgement {
  subject: LifeKernel;
  built: LifeModule;
  /** Absent when the run ended before it could tell, as on a time-out. */
  life?: LifeReport;
  failure?: Failure;
  binding?: Binding;
  /** Whether it ran to its end within its buffers, rightly or not. Only then may it step a user's board. */
  isSafe: boolean;
  /** For a correct kernel: the board on which it is to be timed, and has been verified. */
  timedSize?: Size;
  /** For one that is correct at a single size: how the same guess failed at another. */
  onOtherSize?: Failure;
  /** For an unbound one. */
  search?: FailedSearch;
}

export async function lifeModuleOf(run: Run, module: Module): Promise<LifeModule> {
  return { module, boardKernels: await builtInKernels(run, module.backend, 'life/board.cu', boardKernelNames) };
}

function describe(binding: Binding, verdict: 'correct' | 'wrong'): LifeReport {
  return {
    verdict,
    rule: formatRule(binding.rule),
    edges: binding.edges,
    sizes: describeClaims(binding.claims),
    binding: formatBinding(binding),
  };
}

const isMeantAsLife = (hints: Hints): boolean => hints.statesRule || (hints.isLikelyLife && hints.comparesWithThree);

function amended(
  failure: Failure,
  { message = failure.message, related = failure.related }: Partial<Failure>,
): Failure {
  return new Failure(failure.blame, failure.code, message, failure.place, related);
}

export class Judge {
  constructor(
    private readonly run: Run,
    private readonly bindings: Bindings,
    private readonly subject: LifeKernel,
    /** The same file there, if it can run it. */
    private readonly onEmulator: () => Promise<LifeModule | undefined>,
  ) {}

  async judge(built: LifeModule): Promise<Judgement> {
    const judgement = await this.withCheck(await this.judgeCells(built));
    const { failure, life, binding, search } = judgement;
    const step = binding ?? search?.likeliest?.step;
    if (life?.verdict !== 'wrong' || !failure || !step || this.subject.step) return judgement;
    return {
      ...judgement,
      failure: amended(failure, { message: `${failure.message}\nGlider called it as ${spellStep(step)}.` }),
    };
  }

  private explain(fault: Fault, { module }: LifeModule): Promise<Failure> {
    return failureOf(fault, this.run, { unit: module.unit, place: this.subject.place });
  }

  /** With what happened under a call that is only a guess. */
  private noting(failure: Failure, step: Step, cause: Failure): Failure {
    const message = `Called as ${spellStep(step)}: ${cause.message}`;
    return amended(failure, { related: [{ ...this.subject.place, ...cause.place, message }] });
  }

  private search(built: LifeModule): Promise<Search> {
    const { run, subject } = this;
    if (subject.step) return characterise(run, built, subject.step).then((binding) => ({ binding }));
    return findBinding(run, built, subject.kernel, subject.written, this.bindings);
  }

  /** With `known`, the kernel is not bound again. */
  private async judgeOn(built: LifeModule, known?: Binding): Promise<Judgement> {
    let find = (): Promise<Search> => (known ? Promise.resolve({ binding: known }) : this.search(built));
    for (let wider: Failure | undefined; ;) {
      const { narrow, ...judgement } = await this.judgeUnder(built, find);
      if (!narrow || judgement.life?.verdict !== 'wrong')
        return { ...judgement, onOtherSize: judgement.binding?.claims.fixed && wider };
      [find, wider] = [narrow, judgement.failure];
    }
  }

  private async judgeUnder(
    built: LifeModule,
    find: () => Promise<Search>,
  ): Promise<Judgement & { narrow?: typeof find }> {
    const { run, subject } = this;
    let judgement: Judgement & { narrow?: typeof find } = { subject, built, isSafe: false };
    try {
      const search = await find();
      if (!search.binding) {
        const [{ likeliest }, plain] = [search, unbound(subject, search, built.module.unit)];
        const failure = likeliest?.fault
          ? this.noting(plain, likeliest.step, await this.explain(likeliest.fault, built))
          : plain;
        return { ...judgement, life: { verdict: 'unbound' }, search, failure };
      }
      const { binding } = search;
      judgement = { ...judgement, ...search };
      const wrong = await verify(run, built, binding);
      if ('timedSize' in wrong) return { ...judgement, ...wrong, isSafe: true, life: describe(binding, 'correct') };
      return {
        ...{ ...judgement, isSafe: true },
        life: { ...describe(binding, 'wrong'), firstMismatch: wrong.mismatch },
        failure: new Failure('code', 'wrong-cell', wrong.message, subject.place),
      };
    } catch (error) {
      if (error instanceof Failure) return { ...judgement, binding: undefined, failure: error };
      if (!(error instanceof FaultError)) throw error;
      const { binding } = judgement;
      const isWrong = provesWrong(error.fault) && (binding ?? subject.step) !== undefined;
      const life = isWrong ? (binding ? describe(binding, 'wrong') : ({ verdict: 'wrong' } as const)) : undefined;
      return { ...judgement, life, failure: await this.explain(error.fault, built) };
    }
  }

  /**
   * A GPU says only that some address was bad, and reads just outside a buffer without a word. So a kernel
   * that fails there is run on the emulator too, which names the line and the thread.
   */
  private async judgeCells(built: LifeModule): Promise<Judgement> {
    const stage = built.module.backend.needsRehearsal ? await this.onEmulator() : undefined;
    if (stage) {
      const rehearsal = await this.judgeOn(stage);
      return rehearsal.isSafe ? this.judgeOn(built, rehearsal.binding) : rehearsal;
    }
    const first = await this.judgeOn(built);
    const code = first.failure?.code;
    const faultedUnbound = first.search?.hasFaulted ?? false;
    const isWorthIt = code === 'out-of-bounds' || code === 'wrong-cell' || faultedUnbound;
    const emulated = isWorthIt && !built.module.backend.pinpointsFaults ? await this.onEmulator() : undefined;
    if (!emulated) return first;

    const { failure, life, binding } = await this.judgeOn(emulated, first.binding);
    const onDevice = faultedUnbound && binding ? await this.judgeOn(built, binding) : first;
    if (failure?.code !== 'out-of-bounds' || !life) return onDevice;
    const message = `${failure.message} (It failed on the GPU, and the emulator found the place.)`;
    return { ...onDevice, life, failure: amended(failure, { message }), isSafe: false };
  }

  /** A race makes a kernel wrong whatever its cells were. Under a call that is only a guess, other findings are noted. */
  private async withCheck(judgement: Judgement): Promise<Judgement> {
    const { subject, built, binding, search: { likeliest } = {}, life, failure } = judgement;
    const step = binding ?? likeliest?.step;
    const isWorthIt = binding
      ? judgement.isSafe && mayRace(binding, built)
      : !subject.step && isMeantAsLife(hintsOf(subject.kernel, built.module.unit));
    const emulated =
      !step || !isWorthIt ? undefined : built.module.backend.checkedBuilder ? built : await this.onEmulator();
    if (!step || !emulated) return judgement;
    const findings = await checkStep(this.run, emulated, step);
    const race = findings.find(({ code }) => code === 'race');
    if (race && (binding ?? likeliest?.isAttested)) {
      const cells = binding
        ? ` ${failure?.message ?? 'Its cells came out right here, and may not on another run.'}`
        : '';
      const wrong = amended(race, { message: race.message + cells });
      return { ...judgement, life: { ...life, verdict: 'wrong' }, failure: wrong, timedSize: undefined };
    }
    const [first] = findings;
    return binding || !failure || !first ? judgement : { ...judgement, failure: this.noting(failure, step, first) };
  }
}
