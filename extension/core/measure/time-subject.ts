// Runs one subject: check the output, time it against its baseline, and add it to the history.
import { formatCount } from '../base/format';
import { occupancyOf } from '../device/occupancy';
import type { Run } from '../device/run';
import { keyOf, versionOf, type Timed } from '../history/file-history';
import { routinesOf, type BufferPlan, type LaunchPlan, type LaunchShape } from '../protocol/plan';
import { mostlyUnwritten } from '../report/format';
import type { KernelReport, OutputReport } from '../report/report';
import { contentsOf } from '../subjects/pair-buffers';
import type { PlannedSubject, Subject } from '../subjects/subject';
import { hashOf } from '../toolchain/cache';
import { TimingComparison, type Baselines } from './compare-timings';
import { buffersOf, firstLaunch, traceWrites, type Launched } from './first-launch';
import { judgeOutput, type Accepted } from './judge-output';
import { ratesOf } from './rates';
import { speedOfReference } from './reference-speed';
import { launchTimer } from './timer';

export interface TimingOptions {
  /** For an auto-save, whose version is no baseline. */
  isAutomatic?: boolean;
  /** The series whose changed output is to be taken as right, or true for all. */
  accept?: string | true;
  /** The version whose output the user saw. If the sources are no longer that, nothing is accepted. */
  acceptedVersion?: string;
  /** Whether the report has the outputs' values and heat maps. */
  withPictures?: boolean;
}

const mostNamed = 20;

/** The same for two launches that get the same data, whatever their parameters and files are called. */
export async function inputsOf(
  { cache }: Pick<Baselines, 'cache'>,
  plan: LaunchPlan,
): Promise<Pick<Timed, 'inputs' | 'formerInputs' | 'inputsText'>> {
  const { buffers, variables = [] } = plan;
  const rankOf = (name: string): number => buffers.findIndex((buffer) => buffer.name === name);
  const values = routinesOf(plan).flatMap((launch) =>
    launch.arguments.map((one) =>
      one instanceof Uint8Array
        ? one.join()
        : 'buffer' in one
          ? buffers[rankOf(one.buffer)]?.isOnHost
            ? `${rankOf(one.buffer)} on the host`
            : rankOf(one.buffer)
          : [one.bytes.join(), one.pointers.map(({ buffer }) => rankOf(buffer))],
    ),
  );
  const filled = [...buffers, ...variables.filter(({ fill }) => fill.kind !== 'initial')];
  const files = await Promise.all(
    filled.flatMap(({ fill }) => (fill.kind === 'file' ? cache.fingerprint(fill.file) : [])),
  );
  const withoutPath = (one: BufferPlan): BufferPlan =>
    one.fill.kind === 'file' ? { ...one, fill: { ...one.fill, file: '' } } : one;
  const hash = (some: BufferPlan[]): string => hashOf(JSON.stringify([some.map(contentsOf), values, files]));
  return {
    inputs: hash(filled.map(withoutPath)),
    formerInputs: hash(filled),
    inputsText: filled
      .slice(0, mostNamed)
      .map(({ name, shape }) => `${name}[${shape.map(formatCount).join('×')}]`)
      .join(', '),
  };
}

export function shapeOf({ launches: [launch] }: LaunchPlan): LaunchShape | undefined {
  return launch && { grid: launch.grid, block: launch.block, sharedBytes: launch.sharedBytes };
}

export interface CheckedSubject {
  launched: Launched;
  output: OutputReport;
  /** Whether later outputs should be held against this one. */
  isAccepted: boolean;
  versions: TimingComparison<LaunchPlan>;
}

/** Launches it, and judges its output. */
export async function checkSubject(
  run: Run,
  subject: Subject,
  planned: PlannedSubject,
  baselines: Baselines,
  options: TimingOptions & { prints?: boolean },
): Promise<CheckedSubject> {
  const [{ series }, { backend, source }, { prints, withPictures, accept, acceptedVersion }] = [
    subject,
    planned,
    options,
  ];
  const launched = await traceWrites(
    run,
    planned,
    await firstLaunch(run, backend, planned.plan, { prints, withPictures }),
  );
  const { plan } = launched;

  const code = hashOf(JSON.stringify([planned.code, shapeOf(plan)]));
  const timed = { series, backend, code, ...(await inputsOf(baselines, plan)) };
  const versions = new TimingComparison(run, baselines, source, timed, launchTimer, plan, async (version) => {
    const older = (await subject.planIn(run, version))?.plan;
    // A header that is not the user's own may have changed a size since.
    return older && (await inputsOf(baselines, older)).inputs === timed.inputs
      ? (await firstLaunch(run, backend, older)).plan
      : undefined;
  });

  const isShown = acceptedVersion === undefined || acceptedVersion === keyOf(versionOf(source));
  const isAccepting = (accept === true || accept === series) && isShown;
  const point = isAccepting ? undefined : baselines.history.alike(timed).findLast(({ isAccepted }) => isAccepted);
  const recorded = !isAccepting && planned.recorded ? { ...planned.recorded, isSameCode: false } : undefined;
  let accepted: Accepted | undefined;
  const output = await judgeOutput(
    run,
    planned,
    launched,
    async () =>
      (accepted = point ? { plan: await versions.planOf(point), isSameCode: versions.isSameCode(point) } : recorded),
  );
  // A guessed shape that covers only a part of the output must not become the measure of the right one.
  const isPartial = subject.guesses.length > 0 && buffersOf(launched).some(mostlyUnwritten);
  const isFirst = planned.reference === undefined && accepted?.plan === undefined;
  return { launched, output, versions, isAccepted: output.verdict === 'correct' || (isFirst && !isPartial) };
}

export async function timeSubject(
  run: Run,
  subject: Subject,
  planned: PlannedSubject,
  baselines: Baselines,
  options: TimingOptions,
): Promise<void> {
  const [{ series }, { backend, entry }, launch] = [subject, planned, shapeOf(planned.plan)];
  const report = (fields: Omit<KernelReport, 'name'>): void => {
    run.emit({
      type: 'kernel',
      kernel: { ...entry, series, launch, occupancy: launch && occupancyOf(entry, launch, backend.info), ...fields },
    });
  };
  const { launched, output, isAccepted, versions } = await checkSubject(run, subject, planned, baselines, {
    ...options,
    prints: true,
  });
  report({
    buffers: buffersOf(launched),
    output,
    ...(subject.guesses.length > 0 && { isGuessed: true }),
    ...(output.verdict === 'wrong' && { failure: 'wrong-output' }),
  });

  // Another shape may do another amount of work, unless it gives the same output.
  const isProven = output.verdict === 'same' || output.verdict === 'correct';
  const isNewShape = (rival: LaunchPlan): boolean => JSON.stringify(shapeOf(rival)) !== JSON.stringify(launch);
  const { rival, comparison, ...measured } = await versions.measure((other) =>
    isNewShape(other) && !isProven ? 'new launch shape' : undefined,
  );
  report({
    ...measured,
    comparison: comparison && rival && isNewShape(rival) ? { ...comparison, isNewShape: true } : comparison,
    rates: await ratesOf(run, planned, measured.time),
  });
  if (measured.time.method === 'cupti' && measured.call && !measured.call.timeline) {
    const message = `${entry.name} gave the GPU no work, so it has no time there. A function for the CPU can be a reference, as in reference=cpu(${entry.name}).`;
    run.diagnose({ severity: 'warning', code: 'no-device-work', message, ...planned.place });
  }
  if (['wrong', 'changed', 'nan'].includes(output.verdict)) return;
  await versions.record(measured.time, { isAutomatic: options.isAutomatic ?? false, isAccepted });
  report({ referenceSpeed: await speedOfReference(run, planned, launched.plan, measured.time) });
}
