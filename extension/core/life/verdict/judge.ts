// Binds and verifies one kernel, and comes to a verdict.
import { Failure } from '../../base/failure';
import { listWords, plural } from '../../base/format';
import { failureOf, provesWrong } from '../../device/faults';
import { builtInKernels, type Module } from '../../device/module';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import { findBinding, type Bindings, type FailedSearch, type Search } from '../binder/binder';
import { formatBinding, type Binding, type LifeModule, type Step } from '../binder/binding';
import { characterise } from '../binder/characterise';
import { draftBinding } from '../binder/draft';
import { hintsOf } from '../binder/hints';
import type { Size } from '../model/board';
import type { LifeReport } from '../model/report';
import { formatRule } from '../model/rule';
import { describeClaims } from '../model/sizes';
import { boardKernelNames } from '../model/stepper-plan';
import { checkStep, mayRace } from './check-step';
import type { LifeKernel } from './life-kernels';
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

function unbound(subject: LifeKernel, tried: string[]): Failure {
  const all = tried.join('\n');
  const ways = [
    [/\bboard\b/, 'plain cells'],
    [/alive=/, 'other values for alive and dead'],
    [/pad=/, 'a ring of ghost cells'],
    [/cells=bits/, 'packed bits'],
    [/width=/, 'sizes from macros'],
    [/scratch/, 'a step of two kernels'],
  ] as const;
  const attempt =
    tried.length === 0
      ? "By itself it finds only kernels that take up to three buffers, with the board's size in up to three whole numbers or in constants."
      : `It tried ${plural(tried.length, 'launch', 'launches')} with ${listWords(
          ways.flatMap(([sign, words]) => (sign.test(all) ? words : [])),
          'and',
        )}, such as ${spellStep(tried[0])}, and none stepped a board.`;
  const draft = subject.step
    ? ''
    : ` Say how to call it, in comments above it:\n${draftBinding(subject.kernel).join('\n')}`;
  const message = `Glider could not work out how to call ${subject.name} as a Life kernel. ${attempt}${draft}`;
  return new Failure('code', 'unbound', message, subject.place);
}

/** A candidate's launches, on one line. */
function spellStep(step = ''): string {
  return step.split('\n').slice(1).join(' then ');
}

/** With `known`, the kernel is not bound again. */
async function judgeOn(
  run: Run,
  bindings: Bindings,
  built: LifeModule,
  subject: LifeKernel,
  known?: Binding,
): Promise<Judgement> {
  const explain = (fault: Fault): Promise<Failure> =>
    failureOf(fault, run, { unit: built.module.unit, place: subject.place });
  const judgement = { subject, built, isSafe: false };
  let binding = known;
  try {
    const search: Search = known
      ? { binding: known }
      : subject.step
        ? { binding: await characterise(run, built, subject.step) }
        : await findBinding(run, built, subject.kernel, subject.written, bindings);
    if (!search.binding) {
      const { message, place } = unbound(subject, search.tried);
      // A fault under any other call says more of the call than of the kernel.
      const cause =
        search.fault?.step === search.tried[0] && search.fault ? await explain(search.fault.fault) : undefined;
      const related = cause && [
        { ...subject.place, ...cause.place, message: `Called as ${spellStep(search.fault?.step)}: ${cause.message}` },
      ];
      return {
        ...judgement,
        life: { verdict: 'unbound' },
        search,
        failure: new Failure('code', 'unbound', message, place, related),
      };
    }
    binding = search.binding;
    const wrong = await verify(run, built, binding);
    if ('timedSize' in wrong)
      return { ...judgement, ...wrong, binding, isSafe: true, life: describe(binding, 'correct') };
    return {
      ...{ ...judgement, binding, isSafe: true },
      life: { ...describe(binding, 'wrong'), firstMismatch: wrong.mismatch },
      failure: new Failure('code', 'wrong-cell', wrong.message, subject.place),
    };
  } catch (error) {
    if (error instanceof Failure) return { ...judgement, failure: error };
    if (!(error instanceof FaultError)) throw error;
    const isWrong = provesWrong(error.fault) && (binding ?? subject.step) !== undefined;
    const life = isWrong ? (binding ? describe(binding, 'wrong') : ({ verdict: 'wrong' } as const)) : undefined;
    return { ...judgement, binding, life, failure: await explain(error.fault) };
  }
}

/**
 * A GPU says only that some address was bad, and reads just outside a buffer without a word. So a kernel
 * that fails there is run on the emulator too, which names the line and the thread.
 */
async function judgeCells(
  run: Run,
  bindings: Bindings,
  built: LifeModule,
  subject: LifeKernel,
  onEmulator: () => Promise<LifeModule | undefined>,
): Promise<Judgement> {
  const stage = built.module.backend.needsRehearsal ? await onEmulator() : undefined;
  if (stage) {
    const rehearsal = await judgeOn(run, bindings, stage, subject);
    return rehearsal.isSafe ? judgeOn(run, bindings, built, subject, rehearsal.binding) : rehearsal;
  }
  const first = await judgeOn(run, bindings, built, subject);
  const code = first.failure?.code;
  const faultedUnbound = first.search?.fault !== undefined;
  const isWorthIt = code === 'out-of-bounds' || code === 'wrong-cell' || faultedUnbound;
  const emulated = isWorthIt && !built.module.backend.pinpointsFaults ? await onEmulator() : undefined;
  if (!emulated) return first;

  const second = await judgeOn(run, bindings, emulated, subject, first.binding);
  const onDevice =
    faultedUnbound && second.binding ? await judgeOn(run, bindings, built, subject, second.binding) : first;
  const { failure } = second;
  if (failure?.code !== 'out-of-bounds' || !second.life) return onDevice;
  const explained = new Failure(
    'code',
    failure.code,
    `${failure.message} (It failed on the GPU, and the emulator found the place.)`,
    failure.place,
  );
  return { ...onDevice, life: second.life, failure: explained, isSafe: false };
}

const spellLaunches = ({ launches }: Step): string => launches.map(({ text }) => text).join(' then ');

/** A race makes a kernel wrong whatever its cells were. Under a call that is only a guess, other findings are noted. */
async function withCheck(
  run: Run,
  judgement: Judgement,
  onEmulator: () => Promise<LifeModule | undefined>,
): Promise<Judgement> {
  const { subject, built, binding, search: { likeliest } = {}, life, failure } = judgement;
  const step = binding ?? likeliest?.step;
  const isWorthIt = binding
    ? judgement.isSafe && mayRace(binding, built)
    : !subject.step && hintsOf(subject.kernel, built.module.unit).statesRule;
  const emulated = !step || !isWorthIt ? undefined : built.module.backend.checkedBuilder ? built : await onEmulator();
  if (!step || !emulated) return judgement;
  const findings = await checkStep(run, emulated, step);
  const race = findings.find(({ code }) => code === 'race');
  if (race && (binding ?? likeliest?.isAttested)) {
    const cells = binding ? ` ${failure?.message ?? 'Its cells came out right here, and may not on another run.'}` : '';
    const wrong = new Failure('code', race.code, race.message + cells, race.place, race.related);
    return { ...judgement, life: { ...life, verdict: 'wrong' }, failure: wrong, timedSize: undefined };
  }
  const [first] = findings;
  if (binding || !failure || !first) return judgement;
  const related = [{ ...subject.place, ...first.place, message: `Called as ${spellLaunches(step)}: ${first.message}` }];
  return { ...judgement, failure: new Failure(failure.blame, failure.code, failure.message, failure.place, related) };
}

export async function judge(
  run: Run,
  bindings: Bindings,
  built: LifeModule,
  subject: LifeKernel,
  onEmulator: () => Promise<LifeModule | undefined>,
): Promise<Judgement> {
  const judgement = await withCheck(run, await judgeCells(run, bindings, built, subject, onEmulator), onEmulator);
  const { failure, life, binding, search } = judgement;
  const step = binding ?? search?.likeliest?.step;
  if (life?.verdict !== 'wrong' || !failure || !step || subject.step) return judgement;
  const { blame, code, message, place, related } = failure;
  return {
    ...judgement,
    failure: new Failure(blame, code, `${message}\nGlider called it as ${spellLaunches(step)}.`, place, related),
  };
}
