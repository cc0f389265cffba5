// A profile from the counts of one kernel, or of all that a host function launches.
import { groupsOf } from '../base/maps';
import type { LineCounts, Profile, ProfileFinding } from '../report/profile';
import { findingsOf } from './findings';
import { limitOf } from './limits';
import { sum, worstAmong, type CountedKernel, type Site } from './sites';

const sectorBytes = 32;

export interface Counted {
  lines: LineCounts[];
  profile: Profile;
}

function lineOf(sites: [Site, ...Site[]], findings: ProfileFinding[]): LineCounts[] {
  const [{ file, line }] = sites;
  const of = (wanted: Site['kind']): Site[] => sites.filter(({ kind }) => kind === wanted);
  const [global, shared, local] = [of('global'), of('shared'), of('local')];
  const requests = [...global, ...shared, ...local];
  if (requests.length === 0 && !findings.some((one) => one.file === file && one.line === line)) return [];
  const runs = requests.length > 0 ? requests : sites;
  const atomics = requests.filter(({ use }) => use === 'atomic');
  const total = (some: Site[], name: 'runs' | 'lanes' | 'actual' | 'ideal' | 'queuedAtomics'): number =>
    sum(some, (one) => one[name]);
  const lanes = sum(runs, (one) => one.lanes * one.instructions) / sum(runs, (one) => one.runs * one.instructions);
  return [
    {
      ...{ file, line },
      ...{
        globalRequests: total(global, 'runs'),
        globalSectors: total(global, 'actual'),
        idealGlobalSectors: total(global, 'ideal'),
      },
      ...{
        sharedRequests: total(shared, 'runs'),
        sharedWavefronts: total(shared, 'actual'),
        idealSharedWavefronts: total(shared, 'ideal'),
      },
      ...(local.length > 0 && { localRequests: total(local, 'runs'), localSectors: total(local, 'actual') }),
      activeLanes: Number(lanes.toFixed(2)),
      ...(atomics.length > 0 && { atomics: total(atomics, 'lanes'), queuedAtomics: total(atomics, 'queuedAtomics') }),
      requests: [global, shared].flatMap((some) => worstAmong(some)?.worst ?? []),
    },
  ];
}

/** `missing` is what else the counts leave out. */
export function summarise(kernels: readonly CountedKernel[], missing: string[] = []): Counted {
  const sites = kernels.flatMap((kernel) => kernel.sites);
  const findings = findingsOf(sites);
  const uncounted = [...new Set([...missing, ...kernels.flatMap((kernel) => kernel.uncounted)])];
  const total = (name: 'launches' | 'blocks' | 'countedBlocks' | 'threads' | 'tensorFlops'): number =>
    sum(kernels, (one) => one[name]);
  const global = sites.filter(({ kind }) => kind === 'global');
  const hasArithmetic = kernels.every((kernel) => kernel.hasArithmetic);
  return {
    lines: groupsOf(sites, ({ file, line }) => [file, line])
      .flatMap((group) => lineOf(group, findings))
      .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
    profile: {
      countedBy: kernels[0]?.countedBy ?? 'emulator',
      ...{ launches: total('launches'), blocks: total('blocks'), countedBlocks: total('countedBlocks') },
      isSampled: total('countedBlocks') < total('blocks'),
      threadsPerBlock: Math.round(total('threads') / total('blocks')),
      bytes: sum(global, ({ bytes }) => bytes),
      sectorBytes: sum(global, ({ actual }) => actual * sectorBytes),
      movedBytes: sum(global, ({ newSectors }) => newSectors * sectorBytes),
      ...(hasArithmetic && { flops: sum(sites, ({ lanes, flops }) => lanes * flops) + total('tensorFlops') }),
      mostAtomicsOnOneAddress: Math.max(
        ...kernels.map((one) => Math.round(one.mostAtomicsOnOneAddress / one.launches)),
      ),
      uncounted,
      ...(hasArithmetic && uncounted.length === 0 && limitOf(kernels)),
      findings,
    },
  };
}
