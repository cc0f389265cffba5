// Judges the Life kernels of a prepared file, and reports the verdicts.
import { Failure } from '../../base/failure';
import type { Backend } from '../../device/backend';
import { bufferTools, loadModule } from '../../device/module';
import type { Run } from '../../device/run';
import { throwIfInterrupted } from '../../device/runner';
import { partsOf } from '../../subjects/build-parts';
import { buildPart } from '../../subjects/build-slice';
import type { Prepared } from '../../subjects/prepare';
import { reportedName } from '../../subjects/reported-name';
import type { Bindings } from '../binder/binder';
import { spellStep, type LifeModule } from '../binder/binding';
import { hintsOf } from '../binder/hints';
import { conway, formatRule, sameRule } from '../model/rule';
import { Judge, lifeModuleOf, type Judgement } from './judge';
import type { LifeKernel } from './life-kernels';

/** The same file on the emulator, built when first asked for. Nothing, if the emulator cannot run it. */
function emulatorTwin(
  run: Run,
  { module: { unit, backend: real }, directives, dialects }: Prepared,
): () => Promise<LifeModule | undefined> {
  let twin: Promise<LifeModule | undefined> | undefined;
  const make = async (emulator: Backend): Promise<LifeModule | undefined> => {
    // What is bound there must launch here.
    const limits = { ...emulator.info.limits, threadsPerBlock: real.info.limits.threadsPerBlock };
    const backend = { ...emulator, info: { ...emulator.info, limits } };
    const [build, tools] = await Promise.all([
      buildPart(run, backend.plainBuilder, partsOf(unit, { directives, dialects }).kernels),
      bufferTools(run, backend),
    ]);
    const module = await loadModule(run, backend, unit, build, tools);
    return module && lifeModuleOf(run, module);
  };
  return () =>
    (twin ??= run
      .aside({ device: { kind: 'cpu' } })
      .backend()
      .then(make)
      .catch((error: unknown) => {
        throwIfInterrupted(error);
        if (error instanceof Failure) return undefined;
        throw error;
      }));
}

/** A guess that came to nothing. It is no news unless the user asked about that kernel. */
export function isFailedGuess({ subject, life }: Judgement): boolean {
  return life?.verdict === 'unbound' && !subject.step && !subject.isAsked;
}

/** The failed guesses that are Life kernels by their text, and no part of another kernel's step. */
export function overlookedAmong(judgements: readonly Judgement[]): Judgement[] {
  const inSteps = judgements.flatMap(({ binding }) => binding?.launches.map(({ kernel }) => kernel) ?? []);
  return judgements.filter((judgement) => {
    const { subject, built } = judgement;
    return (
      isFailedGuess(judgement) &&
      !subject.step &&
      !inSteps.includes(subject.name) &&
      hintsOf(subject.kernel, built.module.unit).statesRule
    );
  });
}

export async function judgeAll(
  run: Run,
  prepared: Prepared,
  subjects: LifeKernel[],
  bindings: Bindings,
): Promise<Judgement[]> {
  if (subjects.length === 0) return [];
  const built = await lifeModuleOf(run, prepared.module);
  const twin = emulatorTwin(run, prepared);
  const judgements: Judgement[] = [];
  for (const subject of subjects) judgements.push(await new Judge(run, bindings, subject, twin).judge(built));
  return judgements;
}

export function reportJudgement(run: Run, { subject, life, failure, binding, onOtherSize }: Judgement): void {
  if (failure) run.fail(failure);
  else if (binding && !binding.options.rule && !sameRule(binding.rule, conway)) {
    const rule = formatRule(binding.rule);
    const message = `${subject.name} follows ${rule}, which is not Conway's rule (B3/S23). If you mean that, write "// glider: life rule=${rule}" above it.`;
    run.diagnose({ severity: 'warning', code: 'not-conway', message, ...subject.place });
  }
  if (!failure && binding?.refutedBlock) {
    const message = `${subject.name} is right when called as ${spellStep(binding)}. This file gives it blocks of ${binding.refutedBlock.join('×')} threads, and with those Glider could not make it step a board.`;
    run.diagnose({ severity: 'warning', code: 'other-launch', message, ...subject.place });
  }
  if (!failure && binding && onOtherSize) {
    const message = `${subject.name} is shown right at only one size. It failed at another when called as ${spellStep(binding)}, which is partly a guess. If that call is right, so is this: ${onOtherSize.message}`;
    run.diagnose({ severity: 'warning', code: 'other-size', message, ...subject.place });
  }
  run.emit({
    type: 'kernel',
    kernel: {
      ...reportedName(run, subject.name, subject.place),
      ...(life && { life }),
      ...(failure && { failure: failure.code }),
    },
  });
}
