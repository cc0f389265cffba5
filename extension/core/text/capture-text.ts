// Captures in words.
import { formatCount, formatDuration, formatMoment, listWords, plural } from '../base/format';
import { formatShape } from '../report/format';
import type { CapturedGroup, CaptureReport, KernelReport } from '../report/report';

const durationOf = (ns: number, isEmulated: boolean): string => formatDuration(ns) + (isEmulated ? ' (emulated)' : '');

/** What was captured, and when. */
export function describeCapture({ origin, problem = '' }: CaptureReport): string {
  if (!origin) return `in a form that cannot be replayed: ${problem}`;
  const { launch, launches, command, at } = origin;
  return `${launches > 1 ? `launch ${formatCount(launch)} of ${formatCount(launches)} ` : ''}from ${command} · ${formatMoment(at)}`;
}

export function describeGroup(group: CapturedGroup, isEmulated: boolean): string {
  const { kernel, count, medianNs, first, slowest } = group;
  const numbers =
    count === 1
      ? `launch ${first}`
      : `${plural(count, 'launch', 'launches')}, the first ${first} and the slowest ${slowest}`;
  return `${kernel}${formatShape(group)} ${durationOf(medianNs, isEmulated)} · ${numbers}`;
}

/** How a replay's time stands to that of the launch in its program, a sentence each. */
export function describeReplay({ capture, time }: KernelReport): string[] {
  if (!capture?.origin || !time) return [];
  const { durationNs, isEmulated, device, otherMemory } = capture.origin;
  const opening = `In the program, the kernel as it was captured took ${durationOf(durationNs, isEmulated)}${isEmulated ? '' : ` on ${device}`}.`;
  if (isEmulated || time.method === 'emulated') return [opening];
  return [
    opening,
    time.isCacheCold
      ? 'There, the cache held whatever had come before.'
      : 'There it ran once, with whatever the caches held. A replay repeats it, so they are warm; cache=cold flushes L2.',
    ...(otherMemory.length > 0
      ? [
          `It had ${listWords(otherMemory, 'and')} memory there, and a replay has only the device's own, which is faster.`,
        ]
      : []),
  ];
}
