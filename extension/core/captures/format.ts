// What is stored of a captured launch besides its memory. docs/captures.md states the format.
import * as z from 'zod';

const count = z.int().min(0);
const dim3 = z.tuple([count, count, count]);
const shape = { grid: dim3, block: dim3, sharedBytes: count };

export const regionSchema = z.object({
  address: count,
  bytes: count,
  memory: z.enum(['device', 'managed', 'pinned']),
  /** The name of a `__device__` or `__constant__` variable. Empty for an allocation. */
  variable: z.string(),
  /** The address at which the first pointer to it is stored. Zero, if that is among the arguments. */
  pointedFrom: count,
  holdsPointers: z.coerce.boolean(),
});

export const spanSchema = z.object({ offset: count, bytes: count });

export const launchSchema = z.object({
  /** With its template arguments, as C++ names it. */
  kernel: z.string(),
  ...shape,
  /** Zeros, unless the launch gave it. */
  cluster: dim3,
  isCooperative: z.coerce.boolean(),
  number: count,
  durationNs: count,
});

export const captureSchema = z.object({
  at: z.iso.datetime(),
  /** To be shown, and never run. */
  command: z.string(),
  device: z.string(),
  isEmulated: z.boolean(),
  launch: launchSchema,
  /** In base64. That of a parameter with no name may be empty. */
  arguments: z.array(z.string()),
  launches: count,
  groups: z.array(
    z.object({
      ...{ kernel: z.string(), ...shape, count, medianNs: z.number() },
      ...{ first: count, slowest: count, slowestNs: count },
    }),
  ),
  /** In the order of the file `before`: allocations by address, and then variables. */
  regions: z.array(regionSchema),
  /** Spans of `before`, in the order of the file `after`. */
  changes: z.array(spanSchema),
  /** Of those two files. */
  sha1: z.object({ before: z.string(), after: z.string() }),
  /** The layout of each parameter, as the compiler gave it. */
  parameters: z.array(z.string()),
  /** The texts that have the launching code, by their paths from the file's folder. The file itself is "". */
  sources: z.record(z.string(), z.string()),
  defines: z.array(z.string()),
  /** Whether the replay was right only with allocations that touch kept together, and any word taken for a pointer. */
  isLoose: z.boolean(),
  /** Whether the unedited kernel gave another output each time. */
  varies: z.boolean(),
});

export type Region = z.infer<typeof regionSchema>;

export interface Capture extends z.infer<typeof captureSchema> {
  id: string;
  /** Where its memory is. */
  folder: string;
}
