// A sweep as a chart with two logarithmic axes: in SVG for the panel and for files, and in characters.
import { formatRate, formatSize } from '../../base/format';
import type { Curve, Sweep, SweepPoint } from '../model/report';
import { labelOf, shortRate } from './table';

export interface Palette {
  background: string;
  text: string;
  grid: string;
  font: string;
  /** For users' kernels and rungs. Glider's engines and the CPU loop are drawn in the text's colour. */
  lines: string[];
}

export const paperPalette: Palette = {
  background: '#ffffff',
  text: '#24292f',
  grid: '#dde1e6',
  font: 'sans-serif',
  lines: ['#1a73e8', '#d93025', '#188038', '#e37400', '#9334e6', '#8d6e00'],
};

interface Axis {
  ticks: number[];
  /** From 0 to 1. */
  place(value: number): number;
}

function axisFor(values: number[], base: number): Axis {
  const power = (value: number): number => Math.log2(value) / Math.log2(base);
  const low = Math.floor(power(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(power(Math.max(...values))));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, rank) => base ** (low + rank)),
    place: (value) => (power(value) - low) / (high - low),
  };
}

function sideOf({ width, height }: SweepPoint): number {
  return Math.sqrt(width * height);
}

function axesOf({ curves }: Sweep): { x: Axis; y: Axis } | undefined {
  const points = curves.flatMap((curve) => curve.points);
  if (points.length === 0) return undefined;
  return {
    x: axisFor(points.map(sideOf), 2),
    y: axisFor(
      points.map(({ cellsPerSecond }) => cellsPerSecond),
      10,
    ),
  };
}

function escaped(text: string): string {
  return text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Dashes tell curves apart where colours run out, and mark those that ran on the CPU. Rungs leave the first colours to kernels. */
function penOf(curve: Curve, curves: Curve[], { lines, text }: Palette): { colour: string; dashes: string } {
  if (curve.kind === 'loop') return { colour: text, dashes: '2 4' };
  if (curve.kind === 'engine') return { colour: text, dashes: curve.device === 'cpu' ? '7 4' : 'none' };
  const ofKind = (kind: Curve['kind']): Curve[] => curves.filter((one) => one.kind === kind);
  const colours = curve.kind === 'kernel' ? lines : lines.slice(Math.min(ofKind('kernel').length, lines.length / 2));
  const rank = ofKind(curve.kind).indexOf(curve);
  return { colour: colours[rank % colours.length] ?? text, dashes: rank < colours.length ? 'none' : '10 3 2 3' };
}

/** Empty until there is a point. */
export function drawChart(sweep: Sweep, width: number, palette: Palette): string {
  const axes = axesOf(sweep);
  if (!axes) return '';
  const [left, top, right, bottom] = [52, 28, width - 22, 340];
  const xOf = (side: number): string => (left + axes.x.place(side) * (right - left)).toFixed(1);
  const yOf = (rate: number): string => (bottom - axes.y.place(rate) * (bottom - top)).toFixed(1);
  const text = (x: number | string, y: number | string, anchor: string, words: string): string =>
    `<text x="${x}" y="${y}" dy="4" text-anchor="${anchor}">${escaped(words)}</text>`;
  const longestLabel = Math.max(...sweep.curves.map((curve) => labelOf(curve).length));
  const columns = Math.max(1, Math.floor((right - left) / (50 + 6.5 * longestLabel)));
  const height = bottom + 58 + 20 * Math.ceil(sweep.curves.length / columns);
  const isCrowded = (right - left) / axes.x.ticks.length < 42;

  const grid = [
    ...axes.x.ticks.map(
      (side, rank) =>
        `<path d="M${xOf(side)} ${top}V${bottom}" stroke="${palette.grid}"/>` +
        (isCrowded && rank % 2 === 1 ? '' : text(xOf(side), bottom + 14, 'middle', String(side))),
    ),
    ...axes.y.ticks.map(
      (rate) =>
        `<path d="M${left} ${yOf(rate)}H${right}" stroke="${palette.grid}"/>` +
        text(left - 6, yOf(rate), 'end', shortRate(rate).replace(/\.0+/, '')),
    ),
    text(4, 10, 'start', 'cell updates a second'),
    text((left + right) / 2, bottom + 32, 'middle', "the board's side"),
  ];
  const curves = sweep.curves.map((curve, rank) => {
    const { colour, dashes } = penOf(curve, sweep.curves, palette);
    const pen = `fill="none" stroke="${colour}" stroke-width="${curve.kind === 'kernel' ? 4 : 2}" stroke-dasharray="${dashes}"`;
    const [keyX, keyY] = [
      left + ((rank % columns) * (right - left)) / columns,
      bottom + 60 + 20 * Math.floor(rank / columns),
    ];
    const dots = curve.points.map((point) => {
      const title = `${labelOf(curve)}, ${formatSize(point)}: ${formatRate(point.cellsPerSecond, 'cells')}`;
      return `<circle cx="${xOf(sideOf(point))}" cy="${yOf(point.cellsPerSecond)}" r="2.5" fill="${colour}"><title>${escaped(title)}</title></circle>`;
    });
    const path = curve.points.map((point) => `${xOf(sideOf(point))},${yOf(point.cellsPerSecond)}`).join(' ');
    return `<polyline points="${path}" ${pen}/>${dots.join('')}<path d="M${keyX.toFixed(1)} ${keyY}h24" ${pen}/>${text((keyX + 30).toFixed(1), keyY, 'start', labelOf(curve))}`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="${escaped(palette.font)}" font-size="12" fill="${palette.text}">`,
    `<rect width="100%" height="100%" fill="${palette.background}"/>`,
    ...grid,
    ...curves,
    '</svg>\n',
  ].join('\n');
}

/** Each curve is a letter. */
export function typeChart(sweep: Sweep): string[] {
  const axes = axesOf(sweep);
  if (!axes) return [];
  const [columns, rows] = [8 * (axes.x.ticks.length - 1) + 1, 3 * (axes.y.ticks.length - 1) + 1];
  const letter = (rank: number): string => String.fromCharCode(97 + (rank % 26));
  const paper = Array.from({ length: rows }, () => Array<string>(columns).fill(' '));
  for (const [rank, { points }] of sweep.curves.entries()) {
    for (const point of points) {
      const row = paper[Math.round(axes.y.place(point.cellsPerSecond) * (rows - 1))] ?? [];
      const column = Math.round(axes.x.place(sideOf(point)) * (columns - 1));
      row[column] = row[column] === ' ' || row[column] === letter(rank) ? letter(rank) : '*';
    }
  }
  const tick = (rate?: number): string => (rate === undefined ? '' : shortRate(rate).replace(/\.0+/, '')).padStart(6);
  return [
    ...paper.map((row, rank) => `${tick(axes.y.ticks[rank / 3])} |${row.join('')}`.trimEnd()).reverse(),
    `${tick()} +${'-'.repeat(columns)}`,
    `${tick()}  ${axes.x.ticks.map((side) => String(side).padEnd(8)).join('')}`.trimEnd(),
    ...sweep.curves.map((curve, rank) => `${tick()}  ${letter(rank)}: ${labelOf(curve)}`),
  ];
}
