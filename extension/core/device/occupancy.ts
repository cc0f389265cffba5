// How many of a kernel's warps a multiprocessor holds at once, by the rules of the toolkit's cuda_occupancy.h.
import type { DeviceInfo } from '../protocol/calls';
import type { KernelReport, Occupancy, Shape } from '../report/report';

const warpLanes = 32;
const registerGrain = 256;
const assumedThreads = 256;

function roundUp(value: number, grain: number): number {
  return Math.ceil(value / grain) * grain;
}

export function occupancyOf(
  { registers, sharedBytes = 0, architecture = '' }: Pick<KernelReport, 'registers' | 'sharedBytes' | 'architecture'>,
  launch: Shape | undefined,
  { processor, computeCapability }: Pick<DeviceInfo, 'processor' | 'computeCapability'>,
): Occupancy | undefined {
  const family = Math.floor(Number(/\d+/.exec(architecture)?.[0]) / 10);
  if (registers === undefined || processor.blocks === 0 || family !== Math.floor(computeCapability / 10))
    return undefined;
  const threadsPerBlock = launch?.block.reduce((product, side) => product * side) ?? assumedThreads;
  const warpsPerBlock = Math.ceil(threadsPerBlock / warpLanes);
  // Each scheduler has its own part of the registers, and a warp cannot span two.
  const schedulers = computeCapability === 60 ? 2 : 4;
  const warpsByRegisters =
    schedulers * Math.floor(processor.registers / schedulers / roundUp(registers * warpLanes, registerGrain));
  const blockBytes = roundUp(
    sharedBytes + (launch?.sharedBytes ?? 0) + processor.reservedSharedBytes,
    family >= 8 ? 128 : 256,
  );
  // The emulator takes more than the GPU whose figures it shows.
  if (blockBytes > processor.sharedBytes) return undefined;
  const limits = [
    ['block size', processor.threads / warpLanes / warpsPerBlock],
    ['block count', processor.blocks],
    ['registers', warpsByRegisters / warpsPerBlock],
    ['shared memory', processor.sharedBytes / blockBytes],
  ] as const;
  const blocks = Math.floor(Math.min(...limits.map(([, most]) => most)));
  const share = (blocks * warpsPerBlock * warpLanes) / processor.threads;
  const limit = share === 1 ? undefined : limits.find(([, most]) => Math.floor(most) === blocks)?.[0];
  return {
    share,
    warps: blocks * warpsPerBlock,
    blocks,
    limit: limit ?? 'none',
    threadsPerBlock,
    ...(!launch && { isAssumed: true }),
  };
}
