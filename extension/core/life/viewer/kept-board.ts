// A story as one string, which the viewer's page stores so that it outlives the window. docs/viewer.md has the format.
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import * as z from 'zod';
import { wordsPerRow } from '../model/board';
import { sameSize } from '../model/sizes';
import { markedGeneration, rewound, storyBytes, withoutCheckpoints, type Story } from './story';

export interface Kept {
  story: Story;
  isPlaying: boolean;
  speed: number;
  /** A hash of the pattern file that the viewer is open on. */
  source?: string;
}

const mostPlainBytes = 16 * 2 ** 20;
const mostKeptLength = 2 * 2 ** 20;

const count = z.int().min(0);
const size = { width: z.int().min(1), height: z.int().min(1) };
const words = z
  .base64()
  .transform((text) => new Uint8Array(Buffer.from(text, 'base64')))
  .refine(({ length }) => length % 4 === 0)
  .transform(({ buffer }) => new Uint32Array(buffer));
const board = z.object({ ...size, words }).refine((one) => one.words.length === wordsPerRow(one.width) * one.height);
const patch = z.object({ x: count, y: count, marked: board, alive: z.boolean() });

const schema = z.object({
  version: z.literal(1),
  isPlaying: z.boolean(),
  speed: z.number().min(0),
  source: z.string().optional(),
  story: z.object({
    world: z.object({
      ...size,
      rule: z.object({ birth: count, survival: count }),
      edges: z.enum(['torus', 'dead', 'frozen']),
    }),
    soup: count.optional(),
    marks: z.array(z.object({ generation: count, patches: z.array(patch), cells: board.optional() })).min(1),
    generation: count,
    past: z.object({ until: count }).optional(),
    notes: z.object({ name: z.string(), comments: z.array(z.string()) }).optional(),
  }),
});

function liesOnItsBoard({ world, marks }: Story): boolean {
  return marks.every(
    ({ cells, patches }) =>
      sameSize(cells ?? world, world) &&
      patches.every(({ x, y, marked }) => x + marked.width <= world.width && y + marked.height <= world.height),
  );
}

/** With the latest checkpoint if there is room for it. Nothing, if even the drawings alone are too large. */
export async function packKept(kept: Kept): Promise<string | undefined> {
  const latest = kept.story.marks.findLast(({ cells }) => cells);
  for (const spared of [latest, undefined]) {
    const slim = withoutCheckpoints(kept.story, (mark) => mark !== spared);
    if (storyBytes(slim) > mostPlainBytes) continue;
    const until = slim.past?.until ?? Infinity;
    const past = spared && spared.generation >= until ? { until } : undefined;
    const json = JSON.stringify(
      { version: 1, ...kept, story: { ...rewound(slim, markedGeneration(slim)), steppedBy: undefined, past } },
      (_, value: unknown) =>
        value instanceof Uint32Array
          ? Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64')
          : value,
    );
    const text = (await promisify(gzip)(json, { level: 1 })).toString('base64');
    if (text.length <= mostKeptLength) return text;
  }
  return undefined;
}

/** Nothing, if the text is damaged or of another version. */
export function unpackKept(text: string): Kept | undefined {
  try {
    const json = gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: 4 * mostPlainBytes }).toString();
    const { story, isPlaying, speed, source } = schema.parse(JSON.parse(json));
    return liesOnItsBoard(story) ? { story, isPlaying, speed, source } : undefined;
  } catch {
    return undefined;
  }
}
