// A report as plain text, for the terminal and the editor's log.
import {
  describeResources,
  describeResult,
  describeShapes,
  describeVerdict,
  formatCount,
  formatDuration,
  formatRate,
  describeBoard,
} from './format';
import type { Benchmark, Diagnostic, KernelReport, LifeReport, Place, Report } from './report';

type Shorten = (file: string) => string;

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
  const { name, life } = kernel;
  const details = [
    describeResult(kernel).join(' · '),
    ...describeShapes(kernel),
    describeResources(kernel),
    life?.sizes && `sizes: ${life.sizes}`,
    life?.binding,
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

/** All but the diagnostics and the program's own output. */
export function formatResults(
  { device, kernels = [], program, life, benchmarks = [], checks = [] }: Report,
  shorten: Shorten,
): string[] {
  return [
    ...checks.map(
      ({ name, status, detail }) => `${name}: ${status === 'failed' ? 'FAILED' : status}\n${indent(detail)}`,
    ),
    ...(device ? [`Device: ${device.name}.${device.note === undefined ? '' : ` ${device.note}`}`] : []),
    ...(program
      ? [`The program took ${formatDuration(program.wallNs)}${device?.kind === 'cpu' ? ' (emulated)' : ''}.`]
      : []),
    ...kernels.map((kernel) => formatKernel(kernel, shorten)),
    ...(life ? formatBoard(life) : []),
    ...benchmarks.map(formatBenchmark),
  ];
}
