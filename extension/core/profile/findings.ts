// The lines whose waste is a real part of a kernel's work, each with its cause and the usual cure.
import { formatBytes } from '../base/format';
import { groupsOf } from '../base/maps';
import type { FindingCode, ProfileFinding, WarpRequest } from '../report/profile';
import { sum, worstAmong, type Site } from './sites';

/** Of all the kernel's work. A smaller cost gets no advice. */
const leastShares: Record<FindingCode, number> = { uncoalesced: 0.1, 'bank-conflict': 0.1, divergence: 0.15 };
const mostLines = 4;

type Waste = ProfileFinding & { wasted: number };

const verbs = { load: 'read', store: 'write', atomic: 'update' };

/** In the time of a sector or a wavefront, a multiprocessor issues four instructions. */
function costOfRun({ kind, instructions }: Site): number {
  return kind === 'code' ? instructions / 4 : 1;
}

function mean(total: number, count: number): string {
  return String(Number((total / count).toFixed(total < 10 * count ? 1 : 0)));
}

/** How far apart most neighbouring lanes are, if they keep to one distance. */
function strideOf({ offsets }: WarpRequest): number | undefined {
  const taken = offsets.filter((offset) => offset !== null);
  const steps = taken.slice(1).map((offset, at) => Math.abs(offset - (taken[at] ?? 0)));
  return steps.find((step) => 2 * steps.filter((other) => other === step).length >= steps.length);
}

function doing({ use, name }: WarpRequest): string {
  return `${verbs[use]} ${name === undefined ? 'memory' : `\`${name}\``}`;
}

function fragmentRows({ name }: WarpRequest): string {
  return `The rows of this fragment${name === undefined ? '' : ` of \`${name}\``}`;
}

function adviceOnSectors(request: WarpRequest): string {
  const stride = strideOf(request);
  if (stride === undefined && request.use === 'atomic')
    return `Neighbouring threads ${doing(request)} in scattered places of global memory. If it is small, let each block add up its own copy in shared memory first.`;
  if (stride === undefined)
    return `Neighbouring threads ${doing(request)} in scattered places, and each place costs a whole sector of 32 bytes. If you can, order the data so that they use neighbouring elements.`;
  if (stride <= request.bytes)
    return `A warp's threads ${doing(request)} in several short runs, and each run costs a whole sector of 32 bytes. Make the block 32 threads wide in x.`;
  const cure =
    stride <= 64
      ? 'Let them take neighbouring elements, or each its whole run as one vector. If these are members of a struct, give each member an array of its own.'
      : 'Let threadIdx.x choose the column. Where rows and columns must swap, swap them in a tile of shared memory.';
  return `Neighbouring threads ${doing(request)} ${formatBytes(stride).replace(/\.0+ /, ' ').replace(/ B$/, ' bytes')} apart. ${cure}`;
}

/** Conflicts that vary from one request to the next may be a tree's, and not a column's. */
function adviceOnBanks(request: WarpRequest, varies: boolean): string {
  const [stride, padding] = [strideOf(request), Math.max(4, request.bytes)];
  const effect = 'need the same bank of shared memory, and take turns.';
  if (stride !== undefined && stride <= request.bytes)
    return `A warp's threads ${doing(request)} in several rows, which ${effect} Make the block 32 threads wide in x.`;
  const cure =
    stride !== undefined && stride < 64
      ? 'Let neighbouring threads use neighbouring elements.'
      : `Make each row ${padding} bytes longer${padding === 4 ? ', as in tile[32][33]' : ''}, so that a column lies across the banks.${varies ? ' In a flat array, use i + i / 32 for each index i.' : ''}`;
  const how = stride === undefined ? 'in places that' : `${stride} bytes apart, so several`;
  return `Neighbouring threads ${doing(request)} ${how} ${effect} ${cure}`;
}

/** One line's accesses of one kind to one buffer. */
function wasteOfRequests(group: Site[], all: readonly Site[]): Waste | undefined {
  const { worst, file = '', line = 0, kind, use, name, isMatrix } = worstAmong(group) ?? {};
  const [runs, actual, ideal] = [
    sum(group, (one) => one.runs),
    sum(group, (one) => one.actual),
    sum(group, (one) => one.ideal),
  ];
  if (!worst || actual < 1.9 * ideal) return undefined;
  const found = { file, line, wasted: actual - ideal };
  if (kind === 'shared') {
    // Indices that come from data, as a histogram's do, meet in a bank by chance. So do the two rows of a narrow block.
    if ((isMatrix === true || (strideOf(worst) ?? 0) <= worst.bytes) && actual < 4 * ideal) return undefined;
    return {
      ...found,
      code: 'bank-conflict',
      mark: `${mean(actual, ideal)}-way bank conflict`,
      advice: isMatrix
        ? `${fragmentRows(worst)} lie in the same banks of shared memory, and take turns. Make each row of the array 16 bytes longer.`
        : adviceOnBanks(worst, actual % ideal !== 0),
    };
  }
  // A thread may take two neighbours in turn. The second then finds its sectors in the cache.
  const kin = all.filter((one) => one.kind === kind && one.use === use && one.name === name);
  const isAllUsed = sum(kin, (one) => one.newSectors) <= 1.25 * sum(kin, (one) => one.ideal);
  if (actual - ideal < 3.5 * runs || (isAllUsed && actual < 2.5 * ideal)) return undefined;
  const mark = `${mean(actual, runs)} sectors a request; ${mean(ideal, runs)} would do`;
  return {
    ...found,
    code: 'uncoalesced',
    mark,
    advice: isMatrix
      ? `${fragmentRows(worst)} each take only a part of a sector. Copy whole rows to shared memory first.`
      : adviceOnSectors(worst),
  };
}

/** One line's runs with idle lanes. A lane or two that store a result or fetch a halo are no branch to mend. */
function wasteOfLanes(group: [Site, ...Site[]]): Waste | undefined {
  const [{ file, line }, split] = [group[0], group.filter(({ mostPickedLanes }) => mostPickedLanes > 2)];
  const [lanes, runs] = [
    sum(split, (one) => one.lanes * costOfRun(one)),
    sum(split, (one) => one.runs * costOfRun(one)),
  ];
  if (runs === 0 || lanes > 22 * runs) return undefined;
  return {
    ...{ code: 'divergence', file, line, wasted: sum(split, (one) => one.idleLanes * costOfRun(one)) / 32 },
    mark: `${mean(lanes, runs)} of 32 lanes active`,
    advice:
      "Only some of a warp's threads come here at once, and the others wait for them. Let neighbouring threads take the same branch, and about as many turns of a loop.",
  };
}

export function findingsOf(sites: readonly Site[]): ProfileFinding[] {
  const work = sum(sites, (one) => (one.kind === 'code' ? one.runs * costOfRun(one) : one.actual));
  const accesses = sites.filter(({ kind }) => kind !== 'code');
  const wastes = [
    ...groupsOf(accesses, ({ file, line, kind, use, name }) => [file, line, kind, use, name]).map((group) =>
      wasteOfRequests(group, accesses),
    ),
    ...groupsOf(
      // No warp waits for a store to global memory, and its idle lanes ask for no sector.
      sites.filter(({ isOwn, kind, use }) => isOwn && !(kind === 'global' && use === 'store')),
      ({ file, line }) => [file, line],
    ).map(wasteOfLanes),
  ]
    .filter((waste) => waste !== undefined)
    .sort((a, b) => b.wasted - a.wasted);
  return wastes
    .filter((waste) => {
      const alike = wastes.filter(({ code }) => code === waste.code);
      const firstsOfLines = alike.filter(
        (one) => alike.find(({ file, line }) => file === one.file && line === one.line) === one,
      );
      return (
        sum(alike, (one) => one.wasted) >= leastShares[waste.code] * work &&
        firstsOfLines.slice(0, mostLines).includes(waste) &&
        4 * waste.wasted >= (alike[0]?.wasted ?? 0)
      );
    })
    .map(({ code, file, line, mark, advice }) => ({ code, file, line, mark, advice }));
}
