// Numbers in words, the same in lenses, the viewer and the terminal.

const decimalPrefixes = ['', 'k', 'M', 'G', 'T', 'P'];

export function scaled(value: number, step: number, units: string[]): [number: string, unit: string] {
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

/** The time, if it is today, or else the date. `at` is in ISO 8601. */
export function formatMoment(at: string): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: 'short' } : { dateStyle: 'short' });
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']).join(' ');
}

/** Such as "190 G cells/s". */
export function formatRate(perSecond: number, unit: string): string {
  return `${scaled(perSecond, 1000, decimalPrefixes).join(' ').trim()} ${unit}/s`;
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

export function formatShare(share: number): string {
  return share > 0 && share < 0.01 ? '<1%' : `${Math.round(100 * share)}%`;
}

/** Such as "2.7 GFLOP". */
export function formatAmount(amount: number, unit: string): string {
  return scaled(amount, 1000, decimalPrefixes).join(' ') + unit;
}

/** Such as "2.7 TB/s" and "51 TFLOP/s". */
export function formatUnitRate(perSecond: number, unit: string): string {
  return formatAmount(perSecond, `${unit}/s`);
}
