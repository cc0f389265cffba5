// Folds any number of launches and copies into a timeline of bounded size.
import { ensure } from '../../core/base/maps';
import type { TraceRecord } from '../../core/protocol/trace';
import type { Lane, Timeline } from '../../core/report/report';

const mostKernelLanes = 12;
const mostSpans = 300;

interface Track extends Pick<Lane, 'name' | 'kind' | 'bytes'> {
  startsNs: number[];
  durationsNs: number[];
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Where there are too many to draw, those that start in one slot of time become one span. */
function spansOf({ startsNs, durationsNs }: Track, originNs: number, lengthNs: number): Lane['spans'] {
  const spans = new Map<number, Lane['spans'][number]>();
  for (const [at, absoluteNs] of startsNs.entries()) {
    const [startNs, durationNs] = [absoluteNs - originNs, durationsNs[at] ?? 0];
    const slot = startsNs.length <= mostSpans ? at : Math.floor((startNs * mostSpans) / (lengthNs + 1));
    const known = spans.get(slot) ?? { startNs, endNs: 0, count: 0, busyNs: 0 };
    known.startNs = Math.min(known.startNs, startNs);
    known.endNs = Math.max(known.endNs, startNs + durationNs);
    known.count++;
    known.busyNs += durationNs;
    spans.set(slot, known);
  }
  return [...spans.values()].sort((a, b) => a.startNs - b.startNs);
}

function timelineOf(copies: Track[], kernels: Track[]): Timeline | undefined {
  const ranked = kernels
    .map((track) => ({ track, ns: sum(track.durationsNs) }))
    .sort((a, b) => b.ns - a.ns)
    .map(({ track }) => track);
  const rest = ranked.length > mostKernelLanes ? ranked.splice(mostKernelLanes - 1) : [];
  const others: Track = {
    name: `${rest.length} other kernels`,
    kind: 'kernel',
    startsNs: rest.flatMap(({ startsNs }) => startsNs),
    durationsNs: rest.flatMap(({ durationsNs }) => durationsNs),
  };
  const tracks = [...copies, ...ranked, others].filter(({ startsNs }) => startsNs.length > 0);
  if (tracks.length === 0) return undefined;
  let [originNs, endNs] = [Infinity, 0];
  for (const { startsNs, durationsNs } of tracks) {
    for (const [at, startNs] of startsNs.entries()) {
      originNs = Math.min(originNs, startNs);
      endNs = Math.max(endNs, startNs + (durationsNs[at] ?? 0));
    }
  }
  const lanes = tracks
    .map((track): Lane => {
      const { name, kind, bytes, durationsNs } = track;
      return {
        name,
        kind,
        bytes,
        count: durationsNs.length,
        busyNs: sum(durationsNs),
        spans: spansOf(track, originNs, endNs - originNs),
      };
    })
    .sort((a, b) => (a.spans[0]?.startNs ?? 0) - (b.spans[0]?.startNs ?? 0));
  const busyNs = (some: Lane[]): number => sum(some.map((lane) => lane.busyNs));
  const transfers = lanes.filter(({ kind }) => kind === 'toDevice' || kind === 'toHost');
  return { durationNs: endNs - originNs, transferShare: busyNs(transfers) / (busyNs(lanes) || 1), lanes };
}

const copyNames = {
  toDevice: 'copies to the device',
  toHost: 'copies to the host',
  onDevice: 'copies on the device',
  fill: 'cudaMemset',
};

interface Span {
  startNs: number;
  durationNs: number;
}

export class Tracks {
  private readonly kernels = new Map<string, Track>();
  private readonly copies = new Map<string, Track>();

  addKernel(name: string, span: Span): void {
    this.add(this.kernels, { name, kind: 'kernel' }, span);
  }

  addCopy(copy: Extract<TraceRecord, { type: 'copy' }>): void {
    const track = this.add(this.copies, { name: copyNames[copy.direction], kind: copy.direction }, copy);
    track.bytes = (track.bytes ?? 0) + copy.bytes;
  }

  timeline(): Timeline | undefined {
    return timelineOf([...this.copies.values()], [...this.kernels.values()]);
  }

  private add(tracks: Map<string, Track>, lane: Pick<Lane, 'name' | 'kind'>, { startNs, durationNs }: Span): Track {
    const track = ensure(tracks, lane.name, (): Track => ({ ...lane, startsNs: [], durationsNs: [] }));
    track.startsNs.push(startNs);
    track.durationsNs.push(durationNs);
    return track;
  }
}
