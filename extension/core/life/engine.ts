// The built-in Life engine: native/life/engine.cu on a GPU, and bit-sliced C++ on the CPU.
import type { Backend } from '../run/backend';
import { builtInKernels } from '../run/module';
import {
  boardKernelNames,
  encodeInts,
  encodeWorld,
  type DeviceStepperPlan,
  type Entry,
  type Stride,
} from '../run/plan';
import type { Run } from '../run/run';
import { wordsPerRow, type World } from './board';
import { conway, sameRule } from './rule';

/** W and T in engine.cu. More of either would spill registers. */
const laneWords = 4;
const stages = 7;
/** A lane of a warp at each side of its strip is halo. */
const usefulLanes = 30;
/** At about 240 registers a thread, this many warps fill a multiprocessor's 65536. */
const warpsPerProcessor = 8;
/** A shorter strip would be mostly halo. */
const leastStripRows = 16;

const kernelNames = [`wavefront<${laneWords}, ${stages}>`, `wavefront<${laneWords}, 1>`, 'any_world'] as const;
const boards = [{ buffer: 'board' }, { buffer: 'next' }];

export function suitsWavefront({ width, rule, edges }: World): boolean {
  return sameRule(rule, conway) && edges === 'torus' && width % (32 * laneWords) === 0;
}

/** One wave of warps covers the board, so that strips are as tall, and halos as small, as they can be. */
function wavefrontStride(entry: Entry, generations: number, { width, height }: World, processors: number): Stride {
  const groups = width / (32 * laneWords);
  const across = Math.ceil(groups / usefulLanes);
  const down = Math.max(1, Math.floor((processors * warpsPerProcessor) / across));
  const stripRows = Math.max(leastStripRows, Math.ceil(height / down));
  const sizes = [groups, height, stripRows].map((size) => encodeInts(size));
  const warps = across * Math.ceil(height / stripRows);
  return {
    generations,
    launches: [{ ...entry, grid: [warps, 1, 1], block: [32, 1, 1], sharedBytes: 0, arguments: [...boards, ...sizes] }],
  };
}

function anyWorldStride(entry: Entry, world: World): Stride {
  const blocks = Math.ceil((wordsPerRow(world.width) * world.height) / 256);
  return {
    generations: 1,
    launches: [
      {
        ...entry,
        grid: [blocks, 1, 1],
        block: [256, 1, 1],
        sharedBytes: 0,
        arguments: [...boards, encodeWorld(world)],
      },
    ],
  };
}

/** The engine's kernels for any back end, the emulator included. */
export async function planEngine(run: Run, backend: Backend, world: World, guardBytes = 0): Promise<DeviceStepperPlan> {
  const [kernels, boardKernels] = await Promise.all([
    builtInKernels(run, backend, 'life/engine.cu', kernelNames),
    builtInKernels(run, backend, 'life/board.cu', boardKernelNames),
  ]);
  const [deep, shallow, general] = kernelNames;
  const { processors } = backend.info;
  const isFast = suitsWavefront(world);
  const cells = {
    unitBytes: 4,
    packed: true,
    msbFirst: false,
    pad: 0,
    columnMajor: false,
    alive: encodeInts(1),
    dead: encodeInts(0),
  };
  return {
    ...{
      kind: 'device',
      boardKernels,
      guardBytes,
      result: 'next',
      labels: { board: 'board', next: 'next' },
      buffers: [],
    },
    layout: { width: world.width, height: world.height, interleave: isFast ? laneWords : 1, ...cells },
    strides: isFast
      ? [
          wavefrontStride(kernels[deep], stages, world, processors),
          wavefrontStride(kernels[shallow], 1, world, processors),
        ]
      : [anyWorldStride(kernels[general], world)],
  };
}
