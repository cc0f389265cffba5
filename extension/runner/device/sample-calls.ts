// Times plans of which some call a host function. Each sample is traced by itself, since a call may wait for the device.
import type { Budget, Samples } from '../../core/protocol/calls';
import type { LaunchPlan } from '../../core/protocol/plan';
import type { TraceRecord } from '../../core/protocol/trace';
import { withoutSignature } from '../../core/toolchain/symbols';
import { muted, recordings, type Sample } from './addon';
import type { Device } from './device';
import { sampleWarm } from './sampling';
import { Tracks } from './timeline';

type Work = Extract<TraceRecord, { type: 'kernel' | 'copy' }>;

/** The time in which the device did any of it. */
function busyNsOf(work: readonly Work[]): number {
  let [busyNs, untilNs] = [0, 0];
  for (const { startNs, durationNs } of work.toSorted((a, b) => a.startNs - b.startNs)) {
    busyNs += Math.max(0, startNs + durationNs - Math.max(startNs, untilNs));
    untilNs = Math.max(untilNs, startNs + durationNs);
  }
  return busyNs;
}

const mostNameLength = 70;

/** A library's kernels have names of many lines. */
function shortName(demangled: string): string {
  // The demangler gives up on the longest, such as CuTe's.
  const [start = '', length] = /^_ZL?(\d+)/.exec(demangled) ?? [];
  if (length !== undefined) return `${demangled.slice(start.length, start.length + Number(length))}<…>`;
  const name = withoutSignature(demangled).replace(/\b(CUB|THRUST)_\d\w*::|\bdetail::/g, '');
  return name.length > mostNameLength ? name.replace(/<.*/s, '<…>') : name;
}

function middleOf<T>(items: readonly T[], measure: (item: T) => number): T | undefined {
  return items.toSorted((a, b) => measure(a) - measure(b))[items.length >> 1];
}

export function sampleCalls(
  device: Device,
  plans: LaunchPlan[],
  samples: Sample[],
  budget: Budget,
  timeoutSeconds: number,
): Samples {
  const { native, stage } = device;
  const calls: { ns: number; wallNs: number; work: Work[] }[] = [];
  const recording = plans.some(({ call }) => call?.mayOverlap) ? recordings.overlappingWork : recordings.allWork;
  return muted(() => {
    const startMs = performance.now();
    const leakedBytes = stage.run(() => {
      for (const { prepare, timed } of samples) native.run([...prepare, ...timed], 1);
    });
    const warmUpMs = performance.now() - startMs;
    // A function that never frees its scratch must not be called until the device is full.
    const mostSamples = Math.max(
      1,
      Math.min(budget.mostSamples, Math.floor(native.freeBytes() / (2 * leakedBytes + 1))),
    );
    const byTimestamps = native.useTimestamps(budget.timestampLibrary ?? '', recording);
    const time = (sample: Sample): number => {
      const { nanoseconds, wallNs, lines } = native.trace(sample);
      const work = lines.split('\n').flatMap((line) => (line === '' ? [] : (JSON.parse(line) as Work)));
      const ns = byTimestamps ? busyNsOf(work) : nanoseconds;
      if (sample === samples[0]) calls.push({ ns, wallNs, work });
      return ns;
    };
    let nanoseconds: number[][] = [];
    stage.run(() => {
      const sources = samples.map((sample) => () => sample);
      nanoseconds =
        sampleWarm((turns) => turns.map(time), sources, { ...budget, mostSamples }, timeoutSeconds, warmUpMs) ?? [];
    });
    native.useTimestamps('', recording);

    const tracks = new Tracks();
    for (const one of middleOf(calls, ({ ns }) => ns)?.work ?? [])
      if (one.type === 'copy') tracks.addCopy(one);
      else tracks.addKernel(shortName(one.kernel), one);
    const wallNs = Math.round(middleOf(calls, (one) => one.wallNs)?.wallNs ?? 0);
    return { nanoseconds, byTimestamps, call: plans[0]?.call && { wallNs, timeline: tracks.timeline() } };
  });
}
