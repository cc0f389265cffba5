// Did an edit help? The verdicts, from samples.
import type { FindingCode, Profile, WorkComparison } from '../report/profile';
import type { Speed, Timing } from '../report/report';

export const sameCode = { verdict: 'same', speedup: 1, isSameCode: true } as const;

/** A CPU has other work, which can stall a launch for any time. It takes this many launches to tell that apart. */
export const leastCpuSamples = 3;

/** Less than this is no change, however surely it is measured. */
const leastChange = Math.log(1.02);
const plainChange = Math.log(3);
const leastCpuRunChange = 3;
const trimmedShare = 0.2;

/** Student's t for 99.5% on one side, by degrees of freedom. */
function criticalValue(freedom: number): number {
  return [63.66, 9.92, 5.84, 4.6, 4.03, 3.71, 3.5][freedom - 1] ?? 2.58 + 6.3 / freedom;
}

/**
 * The samples are pairs, each taken back to back. The estimate is the trimmed mean of their log ratios, which a
 * few disturbed samples do not move, and the margin is its 99% confidence interval (Tukey and McLaughlin's).
 */
export function judgePairs(newNs: readonly number[], oldNs: readonly number[], leastSamples = 1): Speed {
  const gains = Float64Array.from(newNs, (ns, at) => Math.log(Math.max(1, oldNs[at] ?? 0) / Math.max(1, ns))).sort();
  const cut = Math.floor(gains.length * trimmedShare);
  const kept = gains.subarray(cut, gains.length - cut);
  const meanOf = (values: Float64Array): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const gain = meanOf(kept);
  const clamped = gains.map((value) => Math.min(Math.max(value, kept[0] ?? 0), kept.at(-1) ?? 0));
  const centre = meanOf(clamped);
  const squares = clamped.reduce((sum, value) => sum + (value - centre) ** 2, 0);
  const margin =
    kept.length < 2
      ? Infinity
      : criticalValue(kept.length - 1) * Math.sqrt(squares / (kept.length * (kept.length - 1)));
  const size = Math.abs(gain);
  const speedup = Math.exp(gain);
  if (gains.length < leastSamples) return { verdict: 'unclear', speedup };
  // A very slow kernel gets too few samples for an interval, and may need none.
  const isPlain = gains.every((one) => one * Math.sign(gain) > plainChange);
  if (isPlain || (size >= leastChange && size - margin > leastChange / 2))
    return { verdict: gain > 0 ? 'faster' : 'slower', speedup };
  return { verdict: size < leastChange && size + margin < 1.5 * leastChange ? 'same' : 'unclear', speedup };
}

/**
 * For a program, which ran once, against an earlier run. Clocks and caches differ between runs by more than the
 * spread within one shows, so a change must be larger to count.
 */
export function judgeRuns(now: Timing, before: Timing): Speed {
  const speedup = Math.max(1, before.medianNs) / Math.max(1, now.medianNs);
  const size = Math.abs(Math.log(speedup));
  const spreadOf = ({ iqrNs, medianNs, samples }: Timing): number =>
    (1.6 * iqrNs) / Math.max(1, medianNs) / Math.sqrt(samples);
  const isFew = Math.min(now.samples, before.samples) < 5;
  if (now.method === 'emulated') {
    // Other work only ever adds time, so even the slower run's best launch must be well behind.
    const [quick, slow] = speedup > 1 ? [now, before] : [before, now];
    const isPlain = !isFew && slow.minNs > leastCpuRunChange * (quick.medianNs + quick.iqrNs);
    return { verdict: isPlain ? (speedup > 1 ? 'faster' : 'slower') : 'unclear', speedup };
  }
  const betweenRuns = isFew ? 0.05 + 1000 / now.medianNs : 0.04;
  if (size > betweenRuns + spreadOf(now) + spreadOf(before))
    return { verdict: speedup > 1 ? 'faster' : 'slower', speedup };
  return { verdict: size < leastChange ? 'same' : 'unclear', speedup };
}

/** Counts leave out caches and the compiler's finer work, so a smaller difference in them could be either way. */
const leastWorkChange = 1.25;

export function compareWork(now: Profile, before: Profile): WorkComparison {
  const onlyIn = (one: Profile, other: Profile): FindingCode[] =>
    [...new Set(one.findings.map(({ code }) => code))].filter((code) =>
      other.findings.every((own) => own.code !== code),
    );
  if (now.countedBy !== before.countedBy) return { verdict: 'unclear', gone: [], added: [] };
  const gain = now.work === undefined || before.work === undefined ? 1 : before.work / now.work;
  return {
    verdict: gain >= leastWorkChange ? 'less' : gain <= 1 / leastWorkChange ? 'more' : 'unclear',
    // What is not counted has not been shown to be gone.
    gone: now.uncounted.every((one) => before.uncounted.includes(one)) ? onlyIn(before, now) : [],
    added: onlyIn(now, before),
  };
}
