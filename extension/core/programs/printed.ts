// What a program printed, as a hash that stays the same from one run to the next.
import type { OutputReport } from '../report/report';
import { hashOf } from '../toolchain/cache';

// Repeats that can start anywhere in a line are bounded, so that a search takes time in step with its length.
const number = String.raw`[-+]?(?:\d[\d,]{0,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[-+]?\d{1,4})?`;
const fraction = String.raw`(?:\d*\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+)`;
const timeUnit = String.raw`(?:[mµμun]|milli|micro|nano)?s(?:ec(?:ond)?s?)?`;
const rateUnit = String.raw`(?:(?:[a-z][\w/]{0,20})?(?: [a-z]\w{0,20})?(?:/| per )${timeUnit}|[kmgtp]?(?:fl)?op(?:s|/s)|[kmgt]bps|fps|[kmg]hz)`;
const unit = String.raw`(?:${timeUnit}|${rateUnit}|(?:clock |gpu |cpu )?(?:cycles|ticks)|clocks)`;
const label = String.raw`(?:(?:run|exec|wall|kernel|[cg]pu)?_?tim(?:e|ing)(?! ?step| to live)|elapsed|took|latency|duration|bandwidth|throughput|speed[- ]?up|faster|slower|perf|performance|efficiency|clocks?|cycles)`;

/** Each finds a figure that differs on every run, and keeps in its first group what must come before that. */
const unsteady = [
  // 0x7f3a5c000000, but not the 32 bits of a checksum
  String.raw`()0x[\da-f]{9,}`,
  // 12:30:05
  String.raw`()\b\d{1,2}:\d\d:\d\d(?:\.\d+)?`,
  // 1.5 ms, 900 GB/s, 2.1x faster
  String.raw`()(?<![\w.])${number}(?= ?${unit}\b|(?:x|×|%| times) (?:faster|slower|speed))`,
  // Time (ms): 3, time_us=3, GFLOPS: 300
  String.raw`((?:(?:[([_]|\bin )${unit}[)\]]?|\b(?:${rateUnit}|[mµun]s|(?:milli|micro|nano)?seconds))\s*[:=]\s*)${number}`,
  // Elapsed: 12, speed-up over the CPU = 3.2
  String.raw`(\b${label}\s*[:=]\s*)${number}`,
  String.raw`(\b${label}\b(?:[^\d,;\n]|(?<=[a-z_])\d+){0,40}?)(?<![\w.])${fraction}`,
].map((form) => new RegExp(form, 'gi'));

/** A line without its times, rates and addresses. */
export function steadyPartOf(line: string): string {
  if (!/\d/.test(line)) return line.trim();
  return unsteady
    .reduce((text, form) => text.replace(form, '$1#'), line)
    .replace(/\s+/g, ' ')
    .trim();
}

const version = '2:';

/** Threads print in any order, so that of the lines does not count. */
export function hashOfPrinted(stdout: string): string {
  return version + hashOf(stdout.split('\n').map(steadyPartOf).sort().join('\n'));
}

const lineAboutTime =
  /\d\s*[mµun]?s(ec\w*)?\b|\b(time|elapsed|took|seconds|cycles|clocks?|bandwidth|throughput|speed-?up|perf\w*)\b|[KMGT]i?(B|b|Bytes)\/s|flop|0x[\da-f]{8}/i;

/** A stored hash with no version left out each whole line that spoke of time, so it cannot show those the same. */
export function judgePrinted(stdout: string, stored = ''): 'same' | 'changed' | 'unknown' {
  if (stored.startsWith(version)) return stored === hashOfPrinted(stdout) ? 'same' : 'changed';
  const lines = stdout.split('\n');
  const kept = lines.filter((line) => !lineAboutTime.test(line));
  if (hashOf(kept.toSorted().join('\n')) !== stored) return 'changed';
  return kept.length === lines.length ? 'same' : 'unknown';
}

export function outputOfPrinted(stdout: string, stored: string | undefined): OutputReport {
  const verdict = judgePrinted(stdout, stored);
  if (verdict === 'unknown') return { verdict: 'inconclusive', reason: 'the baseline kept too little of its output' };
  return verdict === 'same' && stdout.trim() === ''
    ? { verdict: 'inconclusive', reason: 'it prints nothing' }
    : { verdict };
}
