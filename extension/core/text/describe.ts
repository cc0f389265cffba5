// Results in words, the same in lenses, hovers, the panels and the terminal.
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatMoment,
  formatShare,
  formatUnitRate,
  listWords,
  plural,
} from '../base/format';
import { describeBoard, describeLifeRate, describeVerdict } from '../life/model/describe';
import { describeValues, formatShape, formatTiming, mostlyUnwritten } from '../report/format';
import type { Profile } from '../report/profile';
import type {
  BufferReport,
  Comparison,
  KernelReport,
  Occupancy,
  OutputReport,
  Report,
  SizePoint,
  Speed,
  Timing,
  TunedSetting,
  Tuning,
} from '../report/report';
import { describeReplay } from './capture-text';
import { describeChanges, describeWaste, describeWork, noWaste } from './profile-text';

/** A diagnostic's code, in words. */
export function describeCode(code: string): string {
  return code.replaceAll('-', ' ').replace(/\b(cuda|gpu)\b/, (word) => word.toUpperCase());
}

function describeOutput({ verdict, reference = '', reason = '' }: OutputReport): string | undefined {
  const words = {
    changed: 'output changed',
    varies: 'output varies',
    nan: 'output has NaN',
    inconclusive: `inconclusive: ${reason}`,
    correct: `matches ${reference}`,
    wrong: `does not match ${reference}`,
  };
  if (verdict === 'same' && reference !== '') return `same output as ${reference}`;
  return verdict === 'first' || verdict === 'same' ? undefined : words[verdict];
}

function describeOutcome({ life, failure, output }: KernelReport): string | undefined {
  if (output && (failure === undefined || failure === 'wrong-output')) return describeOutput(output);
  if (failure === undefined || life?.firstMismatch || life?.verdict === 'unbound') return life && describeVerdict(life);
  if (failure === 'unbound') return 'needs a launch directive';
  if (failure.endsWith('-capture')) return describeCode(failure);
  return `${life?.verdict === 'wrong' ? 'wrong' : 'failed'}: ${describeCode(failure)}`;
}

function describeSpeed({ verdict, speedup }: Speed): string {
  if (verdict === 'same' || verdict === 'unclear') return verdict === 'same' ? 'same speed' : 'change unclear';
  const factor = verdict === 'faster' ? speedup : 1 / speedup;
  return `${factor < 100 ? factor.toPrecision(3) : factor.toFixed(0)}× ${verdict}`;
}

function describeBaseline({ isPinned, isLatest, at, commit }: Comparison['baseline']): string {
  if (commit !== undefined) return `commit ${commit.slice(0, 7)}`;
  if (isPinned) return 'pinned';
  return isLatest ? 'the last run' : `the run of ${formatMoment(at)}`;
}

/** What must be said beside a gain in speed. */
function describeCaveat(output: OutputReport | undefined): string {
  if (output?.verdict === 'inconclusive' || output?.verdict === 'varies') return ', output unchecked';
  return output?.verdict === 'changed' || output?.verdict === 'wrong' || output?.verdict === 'nan'
    ? ', with another output'
    : '';
}

function describeComparison({ comparison, notCompared, output }: KernelReport): string | undefined {
  if (!comparison) return notCompared && `not compared: ${notCompared}`;
  const { verdict, baseline, isSameCode, isNewShape } = comparison;
  if (isSameCode) return `same code as ${describeBaseline(baseline)}`;
  const link = { faster: 'than', slower: 'than', same: 'as', unclear: 'from' }[verdict];
  return (
    `${describeSpeed(comparison)} ${link} ${describeBaseline(baseline)}` +
    (isNewShape ? ' in a new launch shape' : '') +
    (verdict === 'faster' ? describeCaveat(output) : '')
  );
}

function describeReferenceSpeed({ referenceSpeed, output, profile }: KernelReport): string | undefined {
  // Beside counts, a race on the CPU would only mislead.
  if (!referenceSpeed || (profile && referenceSpeed.time.method === 'emulated')) return undefined;
  const { share, time } = referenceSpeed;
  const whose = output?.verdict === 'correct' ? 'its' : `${output?.reference ?? 'the reference'}'s`;
  const amount = share < 1.5 ? `${formatShare(share)} of` : `${share < 100 ? share.toPrecision(3) : share.toFixed(0)}×`;
  return `${amount} ${whose} speed${emulatedLabel(time)}`;
}

/** A line for each kernel and kind of copy in a host function's call, with its share. */
export function describeParts({ call, time }: KernelReport): string[] {
  const lanes = call?.timeline?.lanes ?? [];
  const allNs = Math.max(
    1,
    lanes.reduce((sum, { busyNs }) => sum + busyNs, 0),
  );
  return lanes.map(
    ({ name, count, busyNs }) =>
      `${name}: ${formatDuration(busyNs)}${emulatedLabel(time)} · ${formatShare(busyNs / allNs)}${count > 1 ? ` · ${formatCount(count)} times` : ''}`,
  );
}

/** What a host function's time is, and what it leaves out. */
export function describeCall({ call, time }: KernelReport): string | undefined {
  if (!call || time?.method !== 'cupti') return undefined;
  return `That is the time in which the GPU was busy. From the call until the GPU had finished took ${formatDuration(call.wallNs)}.`;
}

function describeGap({ buffers = [] }: KernelReport): string | undefined {
  const { name, shape = [], unwritten = 0 } = buffers.find(mostlyUnwritten) ?? {};
  const share = 1 - unwritten / shape.reduce((a, b) => a * b, 1);
  return name && `wrote ${share === 0 ? 'none' : formatShare(share)} of ${name}`;
}

function describeRates({ rates = {}, time }: KernelReport): (string | undefined)[] {
  const { bytesPerSecond, copyShare, flopsPerSecond, computeShare, computePeak = '', counted = [] } = rates;
  const part = (
    name: 'bytes' | 'flops',
    rate: number | undefined,
    share: number | undefined,
    peak: string,
  ): string | undefined =>
    rate === undefined
      ? undefined
      : formatUnitRate(rate, name === 'bytes' ? 'B' : 'FLOP') +
        (counted.includes(name) ? ' as counted' : '') +
        (share === undefined ? emulatedLabel(time) : `, ${formatShare(share)} of this GPU's ${peak}`);
  return [
    part('bytes', bytesPerSecond, copyShare, time?.fitsInCache ? 'copy rate (from L2)' : 'copy rate'),
    part('flops', flopsPerSecond, computeShare, `${computePeak} peak`),
  ];
}

export function emulatedLabel(time: Timing | undefined): string {
  return time?.method === 'emulated' ? ' (emulated)' : '';
}

/** A line for each launch shape of a kernel that had several. */
export function describeShapes({ shapes = [] }: KernelReport): string[] {
  return shapes.map(
    ({ time, ...shape }) =>
      `${formatShape(shape)} ${formatTiming(time)}${emulatedLabel(time)} · ${plural(time.samples, 'launch', 'launches')}`,
  );
}

/** The parts before the time, and after its verdict. With no GPU the counts lead, since a CPU's clock often says the reverse of a GPU's. */
function describeProfile({ profile, comparison, output, time }: KernelReport): [string[], string[]] {
  if (!profile) return [[], []];
  const work = profile.comparison;
  const changes = work ? describeChanges(work) : [];
  const parts = [...changes, ...(profile.findings.length > 0 || changes.length === 0 ? [describeWaste(profile)] : [])];
  if (time?.method !== 'emulated') return [[], parts];
  const verdict =
    work &&
    comparison &&
    describeWork(work, describeBaseline(comparison.baseline)) + (work.verdict === 'less' ? describeCaveat(output) : '');
  return [[...(verdict ? [verdict] : []), ...parts], []];
}

/** Whether the clock shows a change that whole counts do not. */
function contradicts(profile: Profile | undefined, speed: Speed | undefined): boolean {
  const verdict = profile?.work === undefined ? undefined : profile.comparison?.verdict;
  return verdict !== undefined && speed?.verdict !== { less: 'faster', more: 'slower', unclear: 'same' }[verdict];
}

/** How much a part of a result is worth. */
type Worth = 'filler' | 'figure' | 'verdict';

function partsOf(kernel: KernelReport): [text: string | undefined, Worth][] {
  const { life, time, launches, shapes, profile, output, comparison } = kernel;
  const [leading, trailing] = describeProfile(kernel);
  const label =
    emulatedLabel(time) + (shapes ? ' in its costliest shape' : '') + (time?.isCacheCold ? ' (cold cache)' : '');
  const isEmulated = time?.method === 'emulated';
  // The CPU's clock adds little to a verdict by counts, or to a warning about the output.
  const clock =
    isEmulated && (profile?.comparison !== undefined || output?.verdict === 'changed') ? 'figure' : 'verdict';
  const ofCounts = (text: string): [string, Worth] => [text, text === noWaste ? 'filler' : 'verdict'];
  return [
    [describeOutcome(kernel), 'verdict'],
    [describeGap(kernel), 'verdict'],
    ...leading.map(ofCounts),
    [time && (life ? `${formatDuration(time.medianNs)}/gen` : formatTiming(time)) + label, clock],
    [describeReferenceSpeed(kernel), isEmulated ? 'figure' : 'verdict'],
    [kernel.skipped && `skipped: ${kernel.skipped}`, 'verdict'],
    [
      isEmulated && contradicts(profile, comparison) ? undefined : describeComparison(kernel),
      comparison?.isSameCode ? 'filler' : clock,
    ],
    ...trailing.map(ofCounts),
    [kernel.isGuessed ? 'guessed inputs' : undefined, 'verdict'],
    [kernel.rates?.isImpossible ? 'impossible rate' : undefined, 'verdict'],
    ...describeRates(kernel).map((text): [string | undefined, Worth] => [text, 'figure']),
    [life && describeLifeRate(life), 'figure'],
    [life?.verdict === 'correct' ? describeBoard(life) : undefined, 'figure'],
    [launches === undefined ? undefined : plural(launches, 'launch', 'launches'), 'figure'],
  ];
}

/** What a kernel's run came to, as the parts of one line. Beyond `room` characters it loses lesser ones, the last first. */
export function describeResult(kernel: KernelReport, room = Infinity): string[] {
  const parts = new Set(partsOf(kernel));
  const texts = (): string[] => [...parts].flatMap(([text]) => text ?? []);
  for (const lesser of ['filler', 'figure'])
    for (const part of [...parts].reverse())
      if (part[1] === lesser && texts().join(' · ').length > room) parts.delete(part);
  return texts();
}

export function describeResources({
  registers,
  sharedBytes,
  spillBytes,
  architecture,
}: KernelReport): string | undefined {
  if (registers === undefined) return undefined;
  const parts = [plural(registers, 'register')];
  if (sharedBytes) parts.push(`${formatBytes(sharedBytes)} shared`);
  if (spillBytes) parts.push(`${formatBytes(spillBytes)} spilled`);
  return `${parts.join(', ')} on ${architecture ?? 'the GPU'}`;
}

export function describeOccupancy({ share, warps, blocks, limit, threadsPerBlock, isAssumed }: Occupancy): string {
  const causes = {
    none: '',
    registers: ' Registers limit it: use fewer, or ask for that with __launch_bounds__.',
    'shared memory': ' Shared memory limits it: use less in each block.',
    'block size': " The block size limits it: blocks of this size leave some of a multiprocessor's threads over.",
    'block count': ' A multiprocessor holds only so many blocks: use larger ones.',
  };
  const size = `${isAssumed ? 'if launched with' : 'with'} ${plural(threadsPerBlock, 'thread')} a block`;
  return `${formatShare(share)} ${size} (${plural(warps, 'warp')} in ${plural(blocks, 'block')} on each multiprocessor).${causes[limit]}`;
}

/** What a launch did with an output, if that was not simply to write all of it. */
export function describeWrites({ name, unwritten, dependsOnStart }: BufferReport): string | undefined {
  if (dependsOnStart) return `The result depends on ${name} holding zeros before the launch.`;
  return unwritten ? `It left ${plural(unwritten, 'value')} of ${name} unwritten.` : undefined;
}

/** How the time was taken and what it was held against, a sentence each. */
export function describeMeasurement(kernel: KernelReport): string[] {
  const { time, comparison, output, launches, referenceSpeed, buffers = [] } = kernel;
  const { baseline } = comparison ?? {};
  const how = launches === undefined && !comparison?.isSameCode ? 'run again in turn with this one' : 'as it ran then';
  return [
    time &&
      `Median of ${plural(time.samples, 'sample')}, ${time.method === 'emulated' ? 'emulated on the CPU: no guide to a GPU' : `timed by ${time.method}`}.`,
    describeCall(kernel),
    ...describeReplay(kernel),
    referenceSpeed && `The reference took ${formatDuration(referenceSpeed.time.medianNs)}.`,
    time?.fitsInCache === undefined
      ? undefined
      : time.isCacheCold
        ? "The GPU's L2 cache was flushed before each sample."
        : `The cache is warm, and the data ${time.fitsInCache ? 'fits' : 'does not fit'} in the GPU's L2.`,
    baseline &&
      `The baseline from ${new Date(baseline.at).toLocaleString()} took ${formatDuration(baseline.medianNs)}, ${how}.`,
    output?.largestError
      ? `The largest relative error is ${output.largestError.toPrecision(2)}; the tolerance is ${output.tolerance ?? 0}.`
      : undefined,
    ...buffers.map(describeWrites),
    output?.verdict === 'changed' && launches !== undefined
      ? 'The program printed something else than it did then.'
      : undefined,
  ].filter((sentence) => sentence !== undefined);
}

export function describeProgram({ program, timeline, device, checkedBy, diagnostics }: Report): string | undefined {
  const count = (wanted: string): string =>
    plural(diagnostics.filter(({ severity }) => severity === wanted).length, wanted);
  if (checkedBy)
    return `was checked by ${checkedBy === 'emulator' ? 'the emulator' : checkedBy}: ${count('error')}, ${count('warning')}`;
  if (!program) return undefined;
  const share = timeline && `transfers are ${formatShare(timeline.transferShare)} of its device time`;
  return [`ran in ${formatDuration(program.wallNs)}${device?.kind === 'cpu' ? ' (emulated)' : ''}`, share]
    .filter(Boolean)
    .join(' · ');
}

/** Whether each size had one setting, so that there was nothing to choose. */
export function hasOnlySizes({ sizes, settings, edits = [] }: Tuning): boolean {
  return edits.length === 0 && sizes?.points.length === settings.filter(({ time }) => time).length;
}

/** Of the best setting over the present one. */
function describeGain({ settings, playOff, byCounts, edits, output, isHeldBack }: Tuning): string | undefined {
  if (byCounts?.verdict === 'less')
    return [`less work for a GPU${describeCaveat(output)}`, ...describeChanges(byCounts)].join(' · ');
  if (!byCounts && playOff?.verdict === 'faster')
    return describeSpeed(playOff) + emulatedLabel(settings.find(({ time }) => time)?.time) + describeCaveat(output);
  if (edits?.length && settings[0]?.outcome !== 'timed') return 'in place of the present setting';
  if (isHeldBack) return undefined;
  return byCounts ? 'counts show no setting to be clearly lighter' : 'no setting is clearly faster';
}

export function describeTuning(tuning: Tuning): string[] {
  const { settings, excluded, untried, best, output, isHeldBack } = tuning;
  const dropped = settings.filter(({ outcome }) => outcome !== 'timed').length;
  const counts = [
    `${plural(settings.length, 'setting')} tried`,
    dropped > 0 && `${dropped} dropped`,
    excluded > 0 && `${formatCount(excluded)} ruled out by "where"`,
    untried > 0 && `${formatCount(untried)} ${best ? 'left untried when time ran out' : 'to go'}`,
  ]
    .filter(Boolean)
    .join(', ');
  const outcome = output && output.verdict !== 'correct' ? describeOutput(output) : undefined;
  if (!best) return [outcome ?? [], counts].flat();
  if (hasOnlySizes(tuning)) return [outcome ?? [], 'rate charted against size', counts].flat();
  const held = isHeldBack ? 'a faster one would harm another kernel' : undefined;
  return [outcome, `best: ${describeValues(best)}`, describeGain(tuning), held, counts].filter(
    (part) => part !== undefined,
  );
}

/** What ranks a setting: its counts, if they ranked them all, or else its time. */
export function costOf({ byCounts }: Tuning, { profile, time }: TunedSetting): number | undefined {
  return byCounts ? profile?.work : time?.medianNs;
}

export function describeSetting(tuning: Tuning, setting: TunedSetting): string {
  const { time, profile, otherProblem, reason = '' } = setting;
  if (!time) return `dropped. ${reason}`;
  const peers = tuning.settings.filter((one) => one.otherProblem === otherProblem);
  const share = (profile?.work ?? 0) / Math.max(1, Math.min(...peers.map((one) => one.profile?.work ?? Infinity)));
  return [
    tuning.byCounts && (share > 1.05 ? `about ${Number(share.toPrecision(2))}× the least work` : 'least work'),
    profile?.findings[0] && describeWaste(profile),
    formatTiming(time) + emulatedLabel(time),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** For the chart of rate against size. */
export function describeSizePoint({ unit }: NonNullable<Tuning['sizes']>, { rate, time }: SizePoint): string {
  return formatUnitRate(rate, unit) + emulatedLabel(time);
}

/** The rest of what a Tune found, a sentence each. */
export function describeTuningDetails(tuning: Tuning): string[] {
  const { changes = [], otherProblems = [] } = tuning;
  if (hasOnlySizes(tuning)) return [];
  return [
    ...(changes.length > 0 ? [`The best setting changes ${listWords(changes, 'and')}.`] : []),
    ...otherProblems.map(
      ({ best }) => `Best for another problem, not ranked against this one: ${describeValues(best)}.`,
    ),
  ];
}
