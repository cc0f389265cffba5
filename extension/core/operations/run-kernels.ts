// Runs and times the kernels that have a directive or a Life binding.
import { Failure } from '../failure';
import type { Judgement } from '../life/judge';
import type { Place } from '../report';
import { failureOf } from '../run/faults';
import type { Module } from '../run/module';
import { bytesOf } from '../run/plan';
import { instanceOf, planLaunch } from '../run/planner';
import type { Run } from '../run/run';
import { FaultError } from '../run/runner';
import type { LaunchDirective } from '../source/directives';
import type { KernelOutline } from '../source/outline';
import { findKernel, namesKernel, type Unit } from '../source/unit';
import { samplingBudget, timingOf } from '../timing/measure';
import { chooseSubjects, isFailedGuess, judgeAll, reportJudgement, timeLifeKernel } from './life-kernels';
import { prepare } from './prepare';
import { reportedName } from './reported-name';

export interface KernelRunOptions {
  /** Run only this kernel. */
  kernel?: string;
  /** Run them all, but this one must be among them. */
  insistOn?: string;
  /** On a save, a file with nothing to run is no error. */
  isAsked: boolean;
  /** Called for each Life kernel as soon as it has a verdict. */
  onJudged?: (judgement: Judgement) => void;
}

/** One kernel's failure is reported, and the others still run. */
async function guarded(
  run: Run,
  unit: Unit,
  name: string,
  place: Place | undefined,
  work: () => Promise<void>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    const failure = error instanceof FaultError ? await failureOf(error.fault, run, { unit, place }) : error;
    if (!(failure instanceof Failure)) throw error;
    run.fail(failure);
    if (place) run.emit({ type: 'kernel', kernel: { ...reportedName(run, name, place), failure: failure.code } });
  }
}

function timeLaunch(run: Run, module: Module, directive: LaunchDirective): Promise<void> {
  const { unit, backend } = module;
  const [name, place] = [instanceOf(directive, unit), findKernel(unit, directive.kernel)?.place];
  return guarded(run, unit, name, place, async () => {
    const plan = planLaunch(directive, module);
    const samples = await run.call(backend, 'timePlan', { plan, budget: await samplingBudget(backend) });
    const time = timingOf(
      samples,
      backend,
      plan.buffers.reduce((sum, buffer) => sum + bytesOf(buffer), 0),
    );
    run.emit({ type: 'kernel', kernel: { ...reportedName(run, name, place), time } });
  });
}

function cannotCall({ name, place, parameters }: KernelOutline, guess?: Judgement): Failure {
  const values = parameters.map((parameter) => (/[*[]/.test(parameter.text) ? 'random(n)' : parameter.name));
  const message =
    `Glider does not know how to call ${name}: it has no directive, and was not recognised as a Life kernel. ` +
    `Say how to launch it, in a comment above it:\n// glider: ${name}<<<blocks, threads>>>(${values.join(', ')})`;
  return new Failure('code', 'unbound', message, place, guess?.failure?.related);
}

export async function runKernels(
  run: Run,
  unit: Unit,
  { kernel, insistOn = kernel, isAsked, onJudged }: KernelRunOptions,
): Promise<void> {
  const prepared = await prepare(run, unit, { mustRun: isAsked });
  if (!prepared) return;
  const launches = prepared.directives.launches.filter(
    (launch) => kernel === undefined || namesKernel(kernel, instanceOf(launch, unit)),
  );
  const judgements = await judgeAll(
    run,
    prepared,
    kernel !== undefined && launches.length > 0 ? [] : chooseSubjects(prepared, kernel),
  );
  const found = judgements.filter((judgement) => !isFailedGuess(judgement));

  const steps = found.flatMap(({ subject }) => subject.step?.launches ?? []);
  const running = [
    ...found.map(({ subject }) => subject.name),
    ...[...launches, ...steps].map((launch) => instanceOf(launch, unit)),
  ];
  if (isAsked && !running.some((name) => insistOn === undefined || namesKernel(insistOn, name))) {
    const idle = findKernel(unit, insistOn ?? '') ?? unit.kernels[0];
    if (!idle)
      throw new Failure(
        'code',
        'unbound',
        'There is nothing to run: the file has no kernel (no __global__ function).',
        { file: unit.file },
      );
    run.fail(
      cannotCall(
        idle,
        judgements.find(({ subject }) => subject.name === idle.name),
      ),
    );
    run.emit({ type: 'kernel', kernel: { ...reportedName(run, idle.name, idle.place), failure: 'unbound' } });
  }
  for (const judgement of judgements) {
    if (found.includes(judgement)) reportJudgement(run, judgement);
    onJudged?.(judgement);
  }
  for (const judgement of found) {
    const { subject, binding, failure } = judgement;
    if (binding && !failure)
      await guarded(run, unit, subject.name, subject.place, () => timeLifeKernel(run, judgement, binding));
  }
  for (const launch of launches) await timeLaunch(run, prepared.module, launch);
}
