// Puts each place that the emulator counted on a line of the user's, and names what cannot be counted.
import type { Place } from '../base/diagnostic';
import type { KernelCounts, PlaceCounts } from '../protocol/counts';
import type { Profile, WarpRequest } from '../report/profile';
import { reachOf } from '../source/reach';
import { findKernel, hasSource, type Unit } from '../source/unit';
import { placesOfEach } from '../toolchain/symbols';
import { arithmeticAt, type Arithmetic } from './instructions';

type Unplaced = 'type' | 'calls' | 'tensorFlops' | `worst${string}`;

export interface Site extends Omit<PlaceCounts, Unplaced>, Arithmetic, Pick<Place, 'file' | 'line'> {
  /** Whether it moves a tensor core's fragment. */
  isMatrix?: boolean;
  /** False for a branch inside a function of CUDA's, which a GPU does in one instruction. */
  isOwn: boolean;
  worst?: WarpRequest;
}

export interface CountedKernel extends Omit<KernelCounts, 'type' | 'places' | 'isCutShort'> {
  countedBy: Profile['countedBy'];
  sites: Site[];
  hasArithmetic: boolean;
  tensorFlops: number;
  uncounted: string[];
}

/** The emulator has its own code for these, whose accesses are not those of NVIDIA's. */
const libraries: [header: RegExp, name: string][] = [
  [/\/include\/glider\/cub_\w+\.h$/, "CUB's accesses"],
  [/\/include\/mma\.h$/, 'the loads and stores of wmma'],
  [/\/include\/cooperative_groups\b/, "cooperative groups' accesses"],
];
/** These stand for single instructions, or for a library's. */
const standIns =
  /\/include\/(glider\/(cub_\w+|short_format|tensor|ptx|staging|xorwow)\.h|mma\.h|cooperative_groups\b.*)$/;

export function sum<T>(all: readonly T[], amountOf: (one: T) => number): number {
  return all.reduce((total, one) => total + amountOf(one), 0);
}

function worstOf({ kind, use, name, worstLanes, worstBytes, worstOffsets }: PlaceCounts): WarpRequest | undefined {
  if (worstLanes === 0 || (kind !== 'global' && kind !== 'shared')) return undefined;
  const left = [...worstOffsets];
  const offsets = Array.from({ length: 32 }, (_, lane) => ((worstLanes >>> lane) & 1 ? (left.shift() ?? null) : null));
  const plain = name.replaceAll('`', '');
  return { space: kind, use, ...(/^(?!extern$)[\w:.]+$/.test(plain) && { name: plain }), bytes: worstBytes, offsets };
}

function usesTextures(kernel: string, unit: Unit): boolean {
  const found = findKernel(unit, kernel);
  return [...(found ? reachOf(found, unit).names : [])].some((name) => /^(tex|surf)(\dD|Cubemap)/.test(name));
}

export async function locate(kernels: KernelCounts[], binary: string, unit: Unit): Promise<CountedKernel[]> {
  const all = kernels.flatMap(({ places }) => places);
  const addresses = [...new Set(all.flatMap(({ calls }) => calls))];
  const [places, arithmetic] = await Promise.all([
    placesOfEach(binary, addresses),
    arithmeticAt(
      binary,
      all.flatMap(({ kind, calls }) => (kind === 'code' ? calls.slice(0, 1) : [])),
    ),
  ]);
  const chains = new Map(addresses.map((address, at) => [address, places[at] ?? []]));

  return kernels.map(({ places: counted, ...kernel }) => {
    const uncounted = new Set(usesTextures(kernel.kernel, unit) ? ['textures and surfaces'] : []);
    if (kernel.isCutShort) uncounted.add('the later part of very long loops');
    const sites = counted.flatMap((one): Site[] => {
      const chain = one.calls.flatMap((address) => chains.get(address) ?? []);
      const depth = chain.findIndex(({ file }) => hasSource(unit, file));
      const [place, inner] = [chain[depth], chain.slice(0, depth).map(({ file }) => file)];
      if (one.runs === 0) return [];
      if (one.kind === 'code') {
        const cost = arithmetic?.get(one.calls[0] ?? 0) ?? { flops: 0, instructions: 1 };
        return place && !inner.some((file) => standIns.test(file))
          ? [{ ...one, ...place, ...cost, isOwn: depth === 0 }]
          : [];
      }
      const isMatrix = /\/include\/glider\/(tensor|ptx)\.h$/.test(inner[0] ?? '');
      const library = isMatrix ? undefined : libraries.find(([header]) => inner.some((file) => header.test(file)))?.[1];
      if (place && library === undefined && one.kind !== 'unknown')
        return [{ ...one, ...place, flops: 0, instructions: 1, isOwn: true, isMatrix, worst: worstOf(one) }];
      uncounted.add(
        library ??
          (place ? `memory that CUDA did not allocate (line ${place.line})` : 'accesses whose line is unknown'),
      );
      return [];
    });
    const tensorFlops = sum(counted, (one) => one.tensorFlops);
    const hasArithmetic = arithmetic !== undefined;
    return { ...kernel, countedBy: 'emulator', sites, tensorFlops, hasArithmetic, uncounted: [...uncounted] };
  });
}

/** The one that wastes the most. */
export function worstAmong(sites: readonly Site[]): Site | undefined {
  return sites.toSorted((a, b) => b.actual - b.ideal - (a.actual - a.ideal) || b.runs - a.runs)[0];
}
