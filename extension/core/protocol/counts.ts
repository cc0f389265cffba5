// What Profile's observer and its probes write into a trace. native/emulator/runtime/profile_places.h says what each number is.
import * as z from 'zod';

const count = z.number();
const use = z.enum(['load', 'store', 'atomic']);

/** One place in the code, summed over a kernel's launches. */
export const placeCounts = z.object({
  type: z.literal('count'),
  kind: z.enum(['code', 'global', 'shared', 'local', 'unknown']),
  use,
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

const onLine = { record: count, file: z.string(), line: count };

/**
 * What a probe's record counts. One for a run of instructions serves each of its lines. Inside a function of CUDA's,
 * `ownRecord` is that of the user's last run, since only the user's branches are for the user to mend.
 */
const probeSite = z.discriminatedUnion('kind', [
  z.object({
    ...{ kind: z.literal('code'), ...onLine, ownRecord: count },
    ...{ flops: count, instructions: count, tensorFlops: count, barriers: count },
  }),
  /** `root` is the symbol of the parameter or the variable that it points into. */
  z.object({
    ...{ kind: z.enum(['global', 'shared', 'local']), ...onLine, use, bytes: count },
    ...{ root: z.string().optional(), isMatrix: z.boolean() },
  }),
  z.object({ kind: z.literal('unknown'), record: count, name: z.string() }),
]);

/** Only a kernel has a `launchRecord`. */
const probedRoutine = z.object({
  ...{ symbol: z.string(), launchRecord: count.optional() },
  ...{ calls: z.array(z.string()), sites: z.array(probeSite) },
});

export const probeTable = z.object({ records: count, routines: z.array(probedRoutine) });

/** From native/profile/probed_program.h, for one source file. The records are in hexadecimal. */
export const probedCounts = z.object({ type: z.literal('probed'), table: probeTable, records: z.string() });

export type ProbeSite = z.infer<typeof probeSite>;
export type ProbedRoutine = z.infer<typeof probedRoutine>;
export type ProbeTable = z.infer<typeof probeTable>;
export type ProbedCounts = z.infer<typeof probedCounts>;
export type PlaceCounts = z.infer<typeof placeCounts>;
export type KernelCounts = z.infer<typeof kernelCounts> & { places: PlaceCounts[] };
