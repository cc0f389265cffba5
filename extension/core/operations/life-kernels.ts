// Judging and timing the Life kernels of a prepared file.
import { Failure } from '../failure';
import { listWords } from '../format';
import { planStep, type Binding } from '../life/binding';
import { nearestSize, sameSize, square } from '../life/claims';
import { benchFor, judge, type Judgement } from '../life/judge';
import { conway, formatRule, sameRule } from '../life/rule';
import { guessedSubject, subjectsOf, type Subject } from '../life/subjects';
import { layoutBytes } from '../run/plan';
import type { Run } from '../run/run';
import { findKernel, namesKernel, type Unit } from '../source/unit';
import { samplingBudget, timingOf } from '../timing/measure';
import { median } from '../timing/statistics';
import { emulatorTwin, type Prepared } from './prepare';
import { reportedName } from './reported-name';

/** A kernel that would take longer than this for a generation is timed on the small board. */
const mostGenerationNs = 200e6;
const smallSide = 256;

export function noSuchKernel(name: string, unit: Unit): Failure {
  const known = unit.kernels.map((kernel) => kernel.name);
  return new Failure(
    'input',
    'bad-argument',
    `${unit.file} has no kernel named ${name}.${known.length > 0 ? ` It has ${listWords(known, 'and')}.` : ''}`,
  );
}

/** The file's Life subjects, or the one that `wanted` names, whatever its signature. */
export function chooseSubjects({ module, directives }: Prepared, wanted?: string): Subject[] {
  const subjects = subjectsOf(module, directives);
  if (wanted === undefined) return subjects;
  const named = subjects.filter(({ name }) => namesKernel(wanted, name));
  if (named.length > 0) return named;
  const kernel = findKernel(module.unit, wanted);
  if (!kernel) throw noSuchKernel(wanted, module.unit);
  return [guessedSubject(kernel)];
}

/** A guess that came to nothing. It is no news unless the user asked about that kernel. */
export function isFailedGuess({ subject, life }: Judgement): boolean {
  return life?.verdict === 'unbound' && !subject.step && !subject.isAsked;
}

export async function judgeAll(run: Run, prepared: Prepared, subjects: Subject[]): Promise<Judgement[]> {
  if (subjects.length === 0) return [];
  const bench = await benchFor(run, prepared.module);
  const twin = emulatorTwin(run, prepared);
  const judgements: Judgement[] = [];
  for (const subject of subjects) judgements.push(await judge(run, bench, subject, twin));
  return judgements;
}

export function reportJudgement(run: Run, { subject, life, failure, binding }: Judgement): void {
  if (failure) run.fail(failure);
  else if (binding && !binding.options.rule && !sameRule(binding.rule, conway)) {
    const rule = formatRule(binding.rule);
    const message = `${subject.name} follows ${rule}, which is not Conway's rule (B3/S23). If you mean that, write "// glider: life rule=${rule}" above it.`;
    run.diagnose({ severity: 'warning', code: 'not-conway', message, ...subject.place });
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

export async function timeLifeKernel(run: Run, { subject, bench, life }: Judgement, binding: Binding): Promise<void> {
  const { backend } = bench.module;
  const [small, large] = [
    nearestSize(square(smallSide), binding.claims),
    nearestSize(square(backend.timingSide), binding.claims),
  ];
  const glimpse = sameSize(small, large)
    ? undefined
    : await run.call(backend, 'timeStepper', {
        plan: planStep(binding, bench, small),
        budget: { milliseconds: 0, mostSamples: 1 },
      });
  const size =
    (median(glimpse?.nanoseconds ?? [0]) * large.width * large.height) / (small.width * small.height) > mostGenerationNs
      ? small
      : large;
  const plan = planStep(binding, bench, size);
  const time = timingOf(
    await run.call(backend, 'timeStepper', { plan, budget: await samplingBudget(backend) }),
    backend,
    2 * layoutBytes(plan.layout),
  );
  const rate = { ...size, cellsPerSecond: (size.width * size.height * 1e9) / time.medianNs, method: time.method };
  run.emit({
    type: 'kernel',
    kernel: { ...reportedName(run, subject.name, subject.place), time, life: life && { ...life, ...rate } },
  });
}
