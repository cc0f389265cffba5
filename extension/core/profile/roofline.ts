// Where a subject's versions lie under the roof that memory and arithmetic set.
import type { Run } from '../device/run';
import { keyOf, versionOf, type FileHistory } from '../history/file-history';
import type { Point } from '../history/store';
import { peakOf, ratesOf } from '../measure/rates';
import type { Profile, Roofline } from '../report/profile';
import type { KernelReport, Rates, Timing } from '../report/report';
import type { Unit } from '../source/unit';
import type { PlannedSubject } from '../subjects/subject';
import type { CountMemory } from './count';

const mostEarlier = 7;

/** The history's point for this text. One whose output is in doubt has none. */
export function pointOf({ points }: FileHistory, series: string | undefined, source: Unit): Point | undefined {
  const last = points.findLast((point) => point.series === series);
  return last && keyOf(last) === keyOf(versionOf(source)) ? last : undefined;
}

function versionAt({ flops, sectorBytes, uncounted }: Profile, time: Timing): Roofline['versions'] {
  if (!flops || sectorBytes === 0 || uncounted.length > 0) return [];
  const rate = time.method !== 'emulated' && { flopsPerSecond: (flops * 1e9) / Math.max(1, time.medianNs) };
  return [{ intensity: flops / sectorBytes, ...rate }];
}

/** The peaks that its rates are shares of. */
function peaksOf(rates: Rates | undefined, bytesPerSecond: number | undefined): Roofline['peaks'] {
  const { flopsPerSecond, computeShare, computePeak } = rates ?? {};
  if (!flopsPerSecond || !computeShare || !computePeak || !bytesPerSecond) return undefined;
  return { bytesPerSecond, flopsPerSecond: flopsPerSecond / computeShare, arithmetic: computePeak };
}

/** Other code with the same inputs, as far as its counts are remembered. The oldest is first. */
function earlierVersions(
  { series, comparison }: KernelReport,
  source: Unit,
  history: FileHistory,
  memory: CountMemory,
): Roofline['versions'] {
  const own = pointOf(history, series, source);
  const like = own ?? history.points.find(({ id }) => id === comparison?.baseline.id);
  const byCode = new Map<string | undefined, Roofline['versions']>();
  for (const { id, at, code, time, inputs, device, series: name } of history.points) {
    const counted = name === series && inputs === like?.inputs && device === like.device && memory.get(id);
    if (!counted || code === own?.code) continue;
    byCode.delete(code);
    byCode.set(
      code,
      versionAt(counted.profile, time).map((version) => ({ at, ...version })),
    );
  }
  return [...byCode.values()].flat().slice(-mostEarlier);
}

/** A kernel that does no arithmetic on reals, or is only partly counted, has no roofline. */
export async function ratesAndRoofline(
  run: Run,
  planned: PlannedSubject,
  kernel: KernelReport,
  history: FileHistory,
  memory: CountMemory,
): Promise<Pick<KernelReport, 'rates' | 'roofline'>> {
  const { time, profile } = kernel;
  if (!time || !profile) return {};
  const [rates, own] = [await ratesOf(run, planned, time, profile), versionAt(profile, time)];
  if (own.length === 0) return { rates };
  const peaks = peaksOf(rates, await peakOf(run, planned.backend, 'copy'));
  return {
    rates,
    roofline: { peaks, versions: [...earlierVersions(kernel, planned.source, history, memory), ...own] },
  };
}
