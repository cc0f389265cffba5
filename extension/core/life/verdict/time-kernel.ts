// Times a Life kernel that has been found correct, for a save or for Tune.
import { Failure } from '../../base/failure';
import { occupancyOf } from '../../device/occupancy';
import type { Run } from '../../device/run';
import { TimingComparison, type Baselines } from '../../measure/compare-timings';
import type { TimingOptions } from '../../measure/time-subject';
import type { Proven, Tunable } from '../../measure/tune';
import { codeOf } from '../../source/reach';
import { baseName } from '../../source/unit';
import { choicesOf } from '../../subjects/launch-subjects';
import { prepareAside, type Prepared } from '../../subjects/prepare';
import { compiledKernel, reportedName } from '../../subjects/reported-name';
import { hashOf } from '../../toolchain/cache';
import type { Bindings } from '../binder/binder';
import { planStep, type Binding } from '../binder/binding';
import { bestRateOn } from '../engine/best-rate';
import { stepperTimer } from '../engine/stepper-timer';
import type { Size } from '../model/board';
import { describeBoard } from '../model/describe';
import { formatRule } from '../model/rule';
import { nearestSize, sameSize } from '../model/sizes';
import type { DeviceStepperPlan } from '../model/stepper-plan';
import type { Judgement } from './judge';
import { judgeAll } from './judge-all';
import { chooseLifeKernels, type LifeKernel } from './life-kernels';
import { busyBoard, timingSize } from './timing-size';

export function lifeSeriesOf({ name }: LifeKernel): string {
  return `${baseName(name)} (Life)`;
}

/** The plan of a Life series in another version of the file, if it is correct there. The board is the nearest that it claims. */
async function lifePlanIn(
  run: Run,
  bindings: Bindings,
  prepared: Prepared,
  series: string,
  size: Size,
): Promise<DeviceStepperPlan | Failure> {
  const subjects = chooseLifeKernels(prepared).filter((subject) => lifeSeriesOf(subject) === series);
  const [judgement] = await judgeAll(run, prepared, subjects.slice(0, 1), bindings);
  if (judgement?.failure) return judgement.failure;
  return judgement?.binding
    ? planStep(judgement.binding, judgement.built, nearestSize(size, judgement.binding.claims))
    : new Failure('code', 'unbound', 'It is not a Life kernel.');
}

export async function timeLifeKernel(
  run: Run,
  { source, dialects }: Prepared,
  baselines: Baselines,
  bindings: Bindings,
  { subject, built, life, timedSize }: Judgement,
  binding: Binding,
  { isAutomatic = false }: TimingOptions,
): Promise<void> {
  const { backend } = built.module;
  const size = timedSize ?? (await timingSize(run, built, binding));
  const plan = planStep(binding, built, size);
  const series = lifeSeriesOf(subject);
  const inputsText = `${describeBoard({ verdict: 'correct', ...size, edges: binding.edges })}, ${formatRule(binding.rule)}`;
  const shapes = plan.strides.flatMap(({ launches }) => launches.map((launch) => ({ ...launch, module: '' })));
  const code = hashOf(JSON.stringify([codeOf(built.module.unit), shapes, life?.binding]));
  const versions = new TimingComparison(
    run,
    baselines,
    source,
    { series, backend, inputs: hashOf(inputsText), inputsText, code },
    stepperTimer,
    plan,
    async (older) => {
      const found = await lifePlanIn(run, bindings, await prepareAside(run, older, dialects), series, size);
      return found instanceof Failure || !sameSize(found.layout, size) ? undefined : found;
    },
  );
  const { time, comparison, notCompared } = await versions.measure();
  const rate = { ...size, cellsPerSecond: (size.width * size.height * 1e9) / time.medianNs, method: time.method };
  const entry = reportedName(run, subject.name, subject.place);
  const launches = plan.strides[0]?.launches ?? [];
  const [launch] =
    launches.length === 1 ? launches.map(({ grid, block, sharedBytes }) => ({ grid, block, sharedBytes })) : [];
  const occupancy = occupancyOf(compiledKernel(run.report.kernels ?? [], entry.name) ?? {}, launch, backend.info);
  run.emit({
    type: 'kernel',
    kernel: { ...entry, series, time, comparison, notCompared, launch, occupancy, life: life && { ...life, ...rate } },
  });
  await versions.record(time, { isAutomatic, isAccepted: true });
  const best = await bestRateOn(run, backend);
  if (life && best !== undefined)
    run.emit({
      type: 'kernel',
      kernel: { ...entry, life: { ...life, ...rate, engineShare: rate.cellsPerSecond / best } },
    });
}

export function lifeTunables(run: Run, base: Prepared, bindings: Bindings): Tunable<DeviceStepperPlan>[] {
  return chooseLifeKernels(base).flatMap((kernel) => {
    const [series, choices] = [lifeSeriesOf(kernel), kernel.step && choicesOf(kernel.step.launches, base)];
    const prove = async (setting: Prepared): Promise<Proven<DeviceStepperPlan>> => {
      const plan = await lifePlanIn(run, bindings, setting, series, busyBoard(base.module.backend));
      // A board that is only rounded to a multiple of some tile is the same problem.
      if (!(plan instanceof Failure))
        return { plan, problem: String(Math.round(8 * Math.log2(plan.layout.width * plan.layout.height))) };
      throw plan.code === 'wrong-cell' ? new Failure(plan.blame, 'output-changed', plan.message) : plan;
    };
    const build: Tunable<DeviceStepperPlan>['build'] = async (builder, version) => {
      const setting = await prepareAside(builder, version, base.dialects);
      return () => prove(setting);
    };
    return choices ? { series, name: kernel.name, choices, timer: stepperTimer, build } : [];
  });
}
