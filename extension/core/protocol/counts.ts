// What Profile's observer writes into a trace. native/emulator/runtime/profile_places.h says what each number is.
import * as z from 'zod';

const count = z.number();

/** One place in the code, summed over a kernel's launches. */
export const placeCounts = z.object({
  type: z.literal('count'),
  kind: z.enum(['code', 'global', 'shared', 'unknown']),
  use: z.enum(['load', 'store', 'atomic']),
  /** Addresses in the program: its own, and then those of the calls that led to it. */
  calls: z.array(z.number()),
  ...{ runs: count, lanes: count, idleLanes: count, mostPickedLanes: count, actual: count, ideal: count },
  ...{ cacheLines: count, newSectors: count, bytes: count, queuedAtomics: count, tensorFlops: count },
  /** Its most wasteful request: the buffer, a bit for each lane, and where each of those starts. */
  ...{ name: z.string(), worstLanes: count, worstBytes: count, worstOffsets: z.array(z.number()) },
});

/** It follows the records of its places, and takes the place of any earlier one for that kernel. */
export const kernelCounts = z.object({
  type: z.literal('counted'),
  kernel: z.string(),
  ...{ launches: count, blocks: count, countedBlocks: count, warps: count, threads: count, barriers: count },
  ...{ bufferBytes: count, mostAtomicsOnOneAddress: count, isCutShort: count },
});

export type PlaceCounts = z.infer<typeof placeCounts>;
export type KernelCounts = z.infer<typeof kernelCounts> & { places: PlaceCounts[] };
