// How the GPU engine covers a board: which kernel of native/life, in what bands, how far a launch.
// It takes the quickest by a model of their cost. A wrong guess on another GPU costs speed and nothing else.
import type { DeviceInfo } from '../../protocol/calls';
import type { Size } from '../model/board';

export const groupCells = 128;
const usefulLanes = 30;
const stages = 7;
const tileRows = 8;
const relayRows = [10, 14, 18];
/** What a block of the relay sends in a generation. */
const letterBytes = 2048;
/** A multiprocessor has four, and each has the registers for two warps of the wavefront or four of a tile. */
const schedulers = 4;
/** Beyond this, errors would creep through a whole spare group. */
const mostGenerations = groupCells;

/** Fitted on an H100. The unit is the time that a warp takes over one row and generation, there 34 ns. */
const costs = {
  tileLaunch: 80,
  tileRow: 1.17,
  wavefrontLaunch: 125,
  wavefrontRow: { alone: 1.11, paired: 1.04 },
  relayLaunch: 100,
  relayRow: 1.04,
  relayGeneration: 5.3,
};

export type EngineKernel = 'wavefront' | 'tile' | 'relay';

type Gpu = Pick<DeviceInfo, 'processors' | 'cacheBytes'>;

export interface Schedule {
  kernel: EngineKernel;
  generations: number;
  bandRows: number;
  blocks: number;
  warps: number;
  /** For the relay, which is compiled for them. */
  warpRows?: number;
  postBytes?: number;
  /** Of one generation. */
  cost: number;
}

function groupsPerRow(width: number): number {
  return Math.ceil(width / groupCells);
}

function blocksFor({ width, height }: Size, bandRows: number): number {
  return Math.ceil((Math.ceil(height / bandRows) * (groupsPerRow(width) + 2)) / usefulLanes);
}

/** Few waves make for tall bands and small halos, and more of them for a fuller last wave. */
function wavefronts(size: Size, processors: number): Schedule[] {
  const slots = processors * schedulers;
  const lanes = groupsPerRow(size.width) + 2;
  const least = Math.ceil(lanes / usefulLanes / slots / 2);
  return [1, ...Array.from({ length: 8 }, (_, more) => 2 * (least + more))].map((depth) => {
    const bands = Math.max(1, Math.floor((depth * slots * usefulLanes) / lanes));
    const bandRows = 4 * Math.ceil(size.height / bands / 4);
    const blocks = blocksFor(size, bandRows);
    const turns = Math.ceil(blocks / slots);
    const rowCost = costs.wavefrontRow[turns === 1 ? 'alone' : 'paired'];
    const cost = costs.wavefrontLaunch / stages + turns * (bandRows + stages) * rowCost;
    return { kernel: 'wavefront', generations: stages, bandRows, blocks, warps: 1, cost };
  });
}

function tiles(size: Size, processors: number, generations: number): Schedule[] {
  return [1, 2, 3, 4].flatMap((depth) => {
    const warps = depth * schedulers;
    const bandRows = warps * tileRows - 2 * generations;
    if (bandRows < 1) return [];
    const blocks = blocksFor(size, bandRows);
    const cost = costs.tileLaunch / generations + Math.ceil(blocks / processors) * depth * tileRows * costs.tileRow;
    return { kernel: 'tile', generations, bandRows, blocks, warps, cost };
  });
}

function relays(size: Size, { processors, cacheBytes }: Gpu, generations: number): Schedule[] {
  return [1, 2].flatMap((depth) =>
    relayRows.map((warpRows) => {
      const warps = depth * schedulers;
      const bandRows = warps * warpRows;
      const blocks = blocksFor({ ...size, height: size.height + 2 * generations }, bandRows);
      const postBytes = (1 + blocks * generations) * letterBytes;
      // It is worth it only if all its blocks run at once, and their letters stay in the cache.
      const fits = blocks <= processors && postBytes <= 0.7 * cacheBytes;
      const turn = costs.relayGeneration + depth * warpRows * costs.relayRow;
      const cost = fits ? costs.relayLaunch / generations + turn : Infinity;
      return { kernel: 'relay', generations, bandRows, blocks, warps, warpRows, postBytes, cost };
    }),
  );
}

function cheapest(schedules: Schedule[]): Schedule {
  return schedules.reduce((best, other) => (other.cost < best.cost ? other : best));
}

/** The quickest of those that are `like` this, and then shorter ones down to a generation for what is left over. */
export function schedulesFor(size: Size, gpu: Gpu, like: Partial<Schedule> = {}): [Schedule, ...Schedule[]] {
  const { processors } = gpu;
  const all = [
    ...wavefronts(size, processors),
    ...Array.from({ length: mostGenerations }, (_, less) => tiles(size, processors, less + 1)).flat(),
    ...[8, 16, 32, 64, mostGenerations].flatMap((generations) => relays(size, gpu, generations)),
  ];
  const best = cheapest(
    all.filter(
      ({ kernel, warpRows }) => kernel === (like.kernel ?? kernel) && warpRows === (like.warpRows ?? warpRows),
    ),
  );
  const shorter = [32, 16, 8, 4, 2, 1].filter((generations) => generations < best.generations);
  return [best, ...shorter.map((generations) => cheapest(tiles(size, processors, generations)))];
}
