// A report as plain text, for the terminal and the editor's log.
import type { Diagnostic, Place } from '../base/diagnostic';
import { formatBytes, formatCount, formatDuration, formatRate, listWords } from '../base/format';
import { shellWord } from '../base/shell-words';
import { describeBoard, describeVerdict } from '../life/model/describe';
import type { LifeReport, Sweep } from '../life/model/report';
import { typeChart } from '../life/sweep/chart';
import { endingsOf, tableCaption, toRows } from '../life/sweep/table';
import { describeValues, formatTiming } from '../report/format';
import type {
  Benchmark,
  BuildReport,
  CaptureReport,
  DebugBuild,
  KernelReport,
  Report,
  Series,
  Tuning,
} from '../report/report';
import { describeCapture, describeGroup, describeReplay } from './capture-text';
import {
  costOf,
  describeCall,
  describeOccupancy,
  describeParts,
  describeProgram,
  describeResources,
  describeResult,
  describeSetting,
  describeShapes,
  describeSizePoint,
  describeTuning,
  describeTuningDetails,
  describeWrites,
  emulatedLabel,
} from './describe';
import { describeCounters, describeCounts, describeLine, describeRoofline, describeStall } from './profile-text';

export type Shorten = (file: string) => string;

function where({ file, line, column }: Partial<Place>, shorten: Shorten): string {
  return file === undefined ? 'glider' : [shorten(file), line, column].filter((part) => part !== undefined).join(':');
}

function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

/** In the form that compilers use, so that terminals make links of them. */
export function formatDiagnostic(diagnostic: Diagnostic, shorten: Shorten): string {
  const notes = (diagnostic.related ?? []).map((note) => indent(`${where(note, shorten)}: note: ${note.message}`));
  return [
    `${where(diagnostic, shorten)}: ${diagnostic.severity}: ${diagnostic.message.replaceAll('\n', '\n  ')}`,
    ...notes,
  ].join('\n');
}

function formatKernel(kernel: KernelReport, shorten: Shorten): string {
  const { life, directive } = kernel;
  const name = kernel.capture
    ? `${kernel.name}, captured`
    : directive === undefined
      ? kernel.name
      : `${kernel.name}, directive ${directive}`;
  const details = [
    describeResult(kernel).join(' · '),
    ...describeShapes(kernel),
    ...describeParts(kernel),
    describeCall(kernel),
    ...describeReplay(kernel),
    describeResources(kernel),
    ...(kernel.buffers ?? []).map(describeWrites),
    kernel.occupancy && !kernel.occupancy.isAssumed ? `occupancy: ${describeOccupancy(kernel.occupancy)}` : undefined,
    life?.sizes && `sizes: ${life.sizes}`,
    life?.binding,
    ...describeCounts(kernel),
    kernel.roofline && describeRoofline(kernel.roofline).join(' '),
    ...(kernel.lines ?? []).map((line) => `${where(line, shorten)}: ${describeLine(line)}`),
    kernel.counters && describeCounters(kernel.counters),
    ...(kernel.counters?.stalls ?? []).map((stall) => `${where(stall, shorten)}: ${describeStall(stall)}`),
  ];
  return [
    kernel.file === undefined ? name : `${name} (${where(kernel, shorten)})`,
    ...details.flatMap((text) => (text ? indent(text) : [])),
  ].join('\n');
}

function formatBoard(life: LifeReport): string[] {
  if (life.generation === undefined) return [];
  const rate =
    life.cellsPerSecond === undefined
      ? []
      : [formatRate(life.cellsPerSecond, 'cells') + (life.method === 'emulated' ? ' (emulated)' : '')];
  return [
    [
      `Generation ${formatCount(life.generation)}`,
      `population ${formatCount(life.population ?? 0)}`,
      describeBoard(life),
      describeVerdict(life),
      ...rate,
    ].join(' · '),
  ];
}

function formatBenchmark({ name, unit, value, baseline, target, note }: Benchmark): string {
  const amount = (figure: number): string =>
    unit.endsWith('/s')
      ? formatRate(figure, unit.slice(0, -2))
      : unit === 'ns'
        ? formatDuration(figure)
        : `${Number(figure.toPrecision(3))} ${unit}`;
  const details = [
    baseline && `${Number((value / baseline.value).toPrecision(3))}× the ${amount(baseline.value)} of ${baseline.name}`,
    note,
    target && `target ${target.text}: ${target.met ? 'met' : 'MISSED'}`,
  ];
  return [`${name}: ${amount(value)}`, ...details.flatMap((text) => (text ? indent(text) : []))].join('\n');
}

function formatBuild({ companions = [], libraries = [] }: BuildReport, shorten: Shorten): string[] {
  const parts = [...companions.map(shorten), ...libraries.map((name) => `-l${name}`)];
  return parts.length > 0 ? [`Linked with ${listWords(parts, 'and')}.`] : [];
}

function formatDebugBuild({ debugger: tool, debuggerPath, program, environment }: DebugBuild): string {
  const command = [
    ...Object.entries(environment).map(([name, value]) => `${name}=${shellWord(value)}`),
    shellWord(debuggerPath ?? (tool === 'cuda-gdb' ? tool : process.platform === 'darwin' ? 'lldb' : 'gdb')),
    shellWord(program),
  ];
  return `To debug it:\n${indent(command.join(' '))}`;
}

const barWidth = 30;

function formatSizes(sizes: Tuning['sizes']): string[] {
  if (!sizes) return [];
  const most = Math.max(...sizes.points.map(({ rate }) => rate));
  const rows = sizes.points.map((point) => {
    const bar = '█'.repeat(Math.max(1, Math.round((barWidth * point.rate) / most))).padEnd(barWidth);
    return indent(
      `${formatBytes(point.bytes).padStart(9)} ${bar} ${describeSizePoint(sizes, point)} · ${describeValues(point.values)}`,
    );
  });
  return ['Rate against the size of the buffers:', ...rows];
}

function formatTuning(tuning: Tuning): string {
  const rows = tuning.settings
    .toSorted(
      (a, b) =>
        (a.time ? (a.otherProblem ?? -1) : Infinity) - (b.time ? (b.otherProblem ?? -1) : Infinity) ||
        (costOf(tuning, a) ?? Number.MAX_VALUE) - (costOf(tuning, b) ?? Number.MAX_VALUE),
    )
    .map((setting) => `${describeValues(setting.values)}: ${describeSetting(tuning, setting)}`);
  return [
    `Tuning ${tuning.series}: ${describeTuning(tuning).join(' · ')}`,
    ...[...describeTuningDetails(tuning), ...rows, ...formatSizes(tuning.sizes)].map(indent),
  ].join('\n');
}

function formatSeries({ name, points, pinned }: Series): string {
  const rows = points.map(({ id, at, time, device, inputsText, isAutomatic }) =>
    [
      `${id} ${at}`,
      formatTiming(time) + emulatedLabel(time),
      device,
      inputsText,
      isAutomatic && 'auto-save',
      id === pinned && 'pinned',
    ]
      .filter(Boolean)
      .join(' · '),
  );
  return [name, ...rows.map(indent)].join('\n');
}

function formatCapture(capture: CaptureReport, isNew: boolean, shorten: Shorten): string {
  const { id, kernel, file, bytes, origin } = capture;
  const groups = isNew && origin ? origin.groups.map((group) => describeGroup(group, origin.isEmulated)) : [];
  const heading = `${isNew ? 'Captured' : id} ${kernel} (${shorten(file)}): ${formatBytes(bytes)}`;
  return [heading, ...[describeCapture(capture), ...groups].map(indent)].join('\n');
}

function formatSweep(sweep: Sweep): string[] {
  const rows = toRows(sweep);
  if (rows.length === 1) return [];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const table = rows.map((row) =>
    row
      .map((cell, column) => cell.padStart(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
  return [...typeChart(sweep), '', tableCaption, ...table, ...endingsOf(sweep)];
}

/** A library's header, such as Thrust's, brings kernels of its own. They are of interest only if they ran. */
function isWorthListing(kernel: KernelReport, { sources, program }: Report): boolean {
  const { file, launches } = kernel;
  // After a program's output, a bare name reads like a result that went missing.
  if (program && describeResult(kernel).length === 0 && describeResources(kernel) === undefined) return false;
  return launches !== undefined || file === undefined || (sources?.includes(file) ?? true);
}

/** All but the diagnostics and the program's own output. */
export function formatResults(report: Report, shorten: Shorten): string[] {
  const {
    device,
    build,
    life,
    tunings,
    history,
    captures,
    listing,
    debug,
    sweep,
    benchmarks = [],
    checks = [],
  } = report;
  if (listing) return [listing.text.trimEnd()];
  const kernels = (report.kernels ?? []).filter((kernel) => !report.checked && isWorthListing(kernel, report));
  const program = describeProgram(report);
  return [
    ...checks.map(
      ({ name, status, detail }) => `${name}: ${status === 'failed' ? 'FAILED' : status}\n${indent(detail)}`,
    ),
    ...(device ? [`Device: ${device.name}.${device.note === undefined ? '' : ` ${device.note}`}`] : []),
    ...(build ? formatBuild(build, shorten) : []),
    ...(debug ? [formatDebugBuild(debug)] : []),
    ...(program === undefined
      ? []
      : [
          `${report.checked ? `Each launch of ${report.checked.length > 3 ? `${report.checked.length} kernels` : listWords(report.checked, 'and')}` : 'The program'} ${program}.`,
        ]),
    ...(captures?.length === 0
      ? ['There are no captures.']
      : (captures ?? []).map((one) => formatCapture(one, program !== undefined, shorten))),
    ...(tunings?.map(formatTuning) ?? kernels.map((kernel) => formatKernel(kernel, shorten))),
    ...(history?.length === 0 ? ['This file has no history.'] : (history ?? []).map(formatSeries)),
    ...(life ? formatBoard(life) : []),
    ...benchmarks.map(formatBenchmark),
    ...(sweep ? formatSweep(sweep) : []),
  ];
}

export function formatReport(report: Report, shorten: Shorten): string[] {
  return [...formatResults(report, shorten), ...report.diagnostics.map((one) => formatDiagnostic(one, shorten))];
}
