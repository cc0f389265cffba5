// Numbers and results in words, the same in lenses, the viewer and the terminal.
import { conway, formatRule } from './life/rule';
import type { KernelReport, LifeReport, Timing } from './report';

function scaled(value: number, step: number, units: string[]): [number: string, unit: string] {
  let rank = 0;
  while (Number(value.toPrecision(3)) >= 1000 && rank < units.length - 1) {
    value /= step;
    rank++;
  }
  const digits = value >= 100 || (rank === 0 && Number.isInteger(value)) ? value.toFixed(0) : value.toPrecision(3);
  return [digits, units[rank] ?? ''];
}

export function formatDuration(ns: number): string {
  return scaled(ns, 1000, ['ns', 'µs', 'ms', 's']).join(' ');
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']).join(' ');
}

/** Such as "190 G cells/s". */
export function formatRate(perSecond: number, unit: string): string {
  return `${scaled(perSecond, 1000, ['', 'k', 'M', 'G', 'T', 'P']).join(' ').trim()} ${unit}/s`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatSize(size: { width?: number; height?: number }): string {
  return `${size.width ?? '?'}×${size.height ?? '?'}`;
}

/** "a", "a or b", "a, b or c" */
export function listWords(words: readonly string[], conjunction = 'or'): string {
  if (words.length < 2) return words.join('');
  return `${words.slice(0, -1).join(', ')} ${conjunction} ${words.slice(-1).join('')}`;
}

/** The median, and half the interquartile range in the same unit. */
export function formatTiming(time: Timing): string {
  const [digits, unit] = scaled(time.medianNs, 1000, ['ns', 'µs', 'ms', 's']);
  if (time.samples < 2 || time.medianNs === 0) return `${digits} ${unit}`;
  const spread = (time.iqrNs / 2) * (Number(digits) / time.medianNs);
  return `${digits} ${unit} ±${spread.toFixed(digits.split('.')[1]?.length ?? 0)}`;
}

export function describeEdges(edges: LifeReport['edges']): string {
  return edges === 'torus' ? 'torus' : edges === 'dead' ? 'dead edges' : 'frozen border';
}

export function describeVerdict({ verdict, rule, firstMismatch: cell }: LifeReport): string {
  if (verdict === 'unbound') return 'not recognised as a Life kernel';
  if (verdict === 'correct') return rule === formatRule(conway) ? 'correct' : `correct for ${rule ?? ''}`;
  return cell ? `wrong at cell (${cell.x}, ${cell.y}) in generation ${cell.generation}` : 'wrong';
}

/** Such as "512×512 torus". */
export function describeBoard(life: LifeReport): string {
  return life.width === undefined ? describeEdges(life.edges) : `${formatSize(life)} ${describeEdges(life.edges)}`;
}

function describeOutcome({ life, failure }: KernelReport): string | undefined {
  if (failure === undefined || life?.firstMismatch || life?.verdict === 'unbound') return life && describeVerdict(life);
  if (failure === 'unbound') return 'needs a launch directive';
  return `${life?.verdict === 'wrong' ? 'wrong' : 'failed'}: ${failure.replaceAll('-', ' ')}`;
}

function emulatedLabel(time: Timing | undefined): string {
  return time?.method === 'emulated' ? ' (emulated)' : '';
}

/** A line for each launch shape of a kernel that had several. */
export function describeShapes({ shapes = [] }: KernelReport): string[] {
  const sides = (dim3: number[]): string => dim3.join('×').replace(/(×1)+$/, '');
  return shapes.map(({ grid, block, sharedBytes, time }) => {
    const shape = [sides(grid), sides(block), ...(sharedBytes > 0 ? [sharedBytes] : [])].join(', ');
    return `<<<${shape}>>> ${formatTiming(time)}${emulatedLabel(time)} · ${plural(time.samples, 'launch', 'launches')}`;
  });
}

/** What a kernel's run came to, as the parts of one line. A narrow editor cuts off the last ones. */
export function describeResult(kernel: KernelReport): string[] {
  const { life, time, launches, shapes } = kernel;
  const label = emulatedLabel(time) + (shapes ? ' in its costliest shape' : '');
  return [
    describeOutcome(kernel),
    time && (life ? `${formatDuration(time.medianNs)}/gen` : formatTiming(time)) + label,
    life?.cellsPerSecond === undefined ? undefined : formatRate(life.cellsPerSecond, 'cells'),
    life?.verdict === 'correct' ? describeBoard(life) : undefined,
    launches === undefined ? undefined : plural(launches, 'launch', 'launches'),
  ].filter((part) => part !== undefined);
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
