// A kernel's bytes and operations a second, as shares of what this GPU was measured to do.
import path from 'node:path';
import { Failure } from '../base/failure';
import { formatShare, formatUnitRate } from '../base/format';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { FaultError } from '../device/runner';
import { isReal, totalBytes } from '../protocol/plan';
import type { Profile } from '../report/profile';
import type { Arithmetic, Rates, Timing } from '../report/report';
import { noOptions, readUnit, type Unit } from '../source/unit';
import { launchSubjects } from '../subjects/launch-subjects';
import { prepareAside } from '../subjects/prepare';
import type { PlannedSubject, Work } from '../subjects/subject';
import { launchTimer, measure } from './timer';

type PeakName = 'copy' | Arithmetic;

/** In the order of the directives in native/buffers/peaks.cu. */
const plainPeaks: PeakName[] = ['copy', 'FP32', 'FP64'];

/** How far a sound rate may pass its peak. Reading alone is faster than copying, and the cache faster still. */
const mostShares = { memory: 1.25, cache: 4, compute: 1.1 };

const measured = new WeakMap<Backend, Partial<Record<PeakName, number>>>();

function peakUnit({ nativeFolder }: Run, { info }: Backend, name: PeakName): Promise<Unit> {
  if (plainPeaks.includes(name)) return readUnit(path.join(nativeFolder, 'buffers/peaks.cu'), noOptions);
  const type = name === 'FP16' ? 'HALF_PAIRS' : name.replace(' tensor', '');
  const defines = [type, ...(info.computeCapability === 90 ? ['WARP_GROUPS'] : [])];
  return readUnit(path.join(nativeFolder, 'buffers/unit_peak.cu'), { ...noOptions, defines });
}

/** Nothing, where the device has no peaks, or cannot measure this one. */
export async function peakOf(run: Run, backend: Backend, name: PeakName): Promise<number | undefined> {
  const known = measured.get(backend)?.[name];
  if (known !== undefined || !backend.runsOwnKernels) return known;
  try {
    const subjects = launchSubjects(await prepareAside(run, await peakUnit(run, backend, name)));
    const subject = await subjects[Math.max(0, plainPeaks.indexOf(name))]?.plan(run);
    if (!subject) return undefined;
    const { time } = await measure(run, backend, launchTimer, subject.plan, undefined, { mostSamples: 30 });
    const { bytes, flops } = subject.work();
    const peak = ((bytes ?? flops ?? 0) * 1e9) / time.minNs;
    measured.set(backend, { ...measured.get(backend), [name]: peak });
    return peak;
  } catch (error) {
    if (error instanceof Failure || error instanceof FaultError) return undefined;
    throw error;
  }
}

async function arithmeticOf({ backend, plan }: PlannedSubject): Promise<Arithmetic | undefined> {
  const [launch] = plan.launches;
  // A host function may call a library, whose instructions cannot be seen.
  if (!launch) return undefined;
  const special = await backend.arithmeticOf?.(launch);
  if (special) return special === 'unmeasured' ? undefined : special;
  // A sum of floats may be kept in one double, so the type with the most bytes decides.
  const bytesIn = (size: number): number =>
    totalBytes(plan.buffers.filter(({ columns }) => columns.some(({ type }) => isReal(type) && type.bytes === size)));
  return bytesIn(8) > bytesIn(4) + bytesIn(2) ? 'FP64' : 'FP32';
}

/** A kernel that updates its buffers in place moves them twice. Beyond that its blocks share data, and the cache serves an unknown part. */
const mostPasses = 2.5;

/** The work that the directive leaves unsaid, as far as counts can stand for it. */
function countedWork({ plan }: PlannedSubject, { flops, movedBytes, uncounted }: Profile): Work {
  if (uncounted.length > 0) return {};
  const isStreamed = movedBytes > 0 && movedBytes <= mostPasses * totalBytes(plan.buffers);
  return { bytes: isStreamed ? movedBytes : undefined, flops: flops === 0 ? undefined : flops };
}

export async function ratesOf(
  run: Run,
  subject: PlannedSubject,
  time: Timing,
  profile?: Profile,
): Promise<Rates | undefined> {
  const { backend, entry, place } = subject;
  const [given, found] = [subject.work(), profile ? countedWork(subject, profile) : {}];
  const { bytes = found.bytes, flops = found.flops } = given;
  const counted = (['bytes', 'flops'] as const).filter(
    (name) => given[name] === undefined && found[name] !== undefined,
  );
  if (bytes === undefined && flops === undefined) return undefined;
  const rates: Rates = counted.length > 0 ? { counted } : {};
  const flag = (rate: string, share: number, peak: string, option: 'bytes' | 'flops'): void => {
    // The source may have work that the compiler saves, which is no mistake of the user's.
    if (counted.includes(option)) return;
    rates.isImpossible = true;
    const message = `${rate} is ${formatShare(share)} of this GPU's measured ${peak}, which no kernel can reach. Either ${option}= counts too much, or ${entry.name} skips some of its work.`;
    run.diagnose({ severity: 'warning', code: 'impossible-rate', message, ...place });
  };
  if (bytes !== undefined) {
    rates.bytesPerSecond = (bytes * 1e9) / Math.max(1, time.medianNs);
    const peak = await peakOf(run, backend, 'copy');
    if (peak) {
      rates.copyShare = rates.bytesPerSecond / peak;
      // Data that is a little larger than the cache is still partly found there.
      const isCached = !time.isCacheCold && totalBytes(subject.plan.buffers) < 3 * backend.info.cacheBytes;
      if (rates.copyShare > (isCached ? mostShares.cache : mostShares.memory))
        flag(formatUnitRate(rates.bytesPerSecond, 'B'), rates.copyShare, 'copy rate', 'bytes');
    }
  }
  if (flops !== undefined) {
    rates.flopsPerSecond = (flops * 1e9) / Math.max(1, time.medianNs);
    const computePeak = await arithmeticOf(subject);
    const peak = computePeak && (await peakOf(run, backend, computePeak));
    if (peak) {
      const computeShare = rates.flopsPerSecond / peak;
      Object.assign(rates, { computeShare, computePeak });
      if (computeShare > mostShares.compute)
        flag(formatUnitRate(rates.flopsPerSecond, 'FLOP'), computeShare, `${computePeak} peak`, 'flops');
    }
  }
  return rates;
}
