// Timing history on disk. docs/history.md states the format. Nothing here is ever evicted or overwritten.
//
//   history/<hash of the real path>.jsonl     one entry a line, only ever appended, so windows can share it
//   sources/<hash of the bytes>               each version of a file or a header
import { appendFile, constants, copyFile, mkdir, open, readFile, rename } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { systemCodeOf } from '../base/failure';
import { existing, isFile, userFolder, writeAtomically } from '../base/files';
import { keepRecent } from '../base/maps';
import { hashOf } from '../toolchain/cache';
import { formerPathOf, formerPlacesOf, noteWhereabouts, realPathOf } from './whereabouts';

const version = z.literal(1);
const strings = z.array(z.string());

const pointSchema = z.object({
  version,
  type: z.literal('point'),
  series: z.string(),
  id: z.string(),
  at: z.iso.datetime(),
  device: z.string(),
  compiler: z.string(),
  inputs: z.string(),
  inputsText: z.string(),
  time: z.object({
    method: z.enum(['cupti', 'events', 'opencl', 'emulated', 'wall']),
    medianNs: z.number(),
    minNs: z.number(),
    iqrNs: z.number(),
    samples: z.number(),
  }),
  isAutomatic: z.boolean(),
  /** Whether later outputs are held against this version's. */
  isAccepted: z.boolean(),
  /** The hash of each source, by its path from the file's folder. The file itself is "". */
  sources: z.record(z.string(), z.string().regex(/^[\da-f]+$/)),
  options: z.object({
    includeFolders: strings,
    guessedFolders: strings.optional(),
    defines: strings,
    compilerFlags: strings,
  }),
  /** A hash of what runs, which comments and other kernels do not change. */
  code: z.string().optional(),
  /** For a program, a hash of what it printed. */
  printed: z.string().optional(),
});
const pinSchema = z.object({ version, type: z.literal('pin'), series: z.string(), id: z.string().nullable() });
const entrySchema = z.discriminatedUnion('type', [pointSchema, pinSchema]);
const newerSchema = z.object({ version: z.int().min(2) });

export type Point = z.infer<typeof pointSchema>;
export type Entry = z.infer<typeof entrySchema>;

export interface Stored {
  entries: Entry[];
  /** Where a damaged history was copied to, just now. */
  setAside?: string;
}

export function defaultHistoryFolder(): string {
  const { GLIDER_DATA_DIR, XDG_DATA_HOME, APPDATA } = process.env;
  return GLIDER_DATA_DIR
    ? path.resolve(GLIDER_DATA_DIR)
    : userFolder('Library/Application Support', '.local/share', XDG_DATA_HOME, APPDATA);
}

/** "newer" is an entry of a later release, which is kept and not read. */
function parseLine(line: string): Entry | 'newer' | 'damaged' {
  try {
    const json: unknown = JSON.parse(line);
    return entrySchema.safeParse(json).data ?? (newerSchema.safeParse(json).success ? 'newer' : 'damaged');
  } catch {
    return 'damaged';
  }
}

async function readIfThere(file: string): Promise<Buffer | undefined> {
  return readFile(file).catch((error: unknown) => {
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

/** Keeps a copy of a damaged file. Nothing, if this damage has one already or there is no room for it. */
async function setAside(file: string, damage: string | Buffer): Promise<string | undefined> {
  const name = `${file}.damaged-${hashOf(damage).slice(0, 8)}`;
  return copyFile(file, name, constants.COPYFILE_EXCL).then(
    () => name,
    () => undefined,
  );
}

export class HistoryStore {
  /** So that a save parses only the lines that are new. */
  private readonly parsed = new Map<string, { text: string; entries: Entry[] }>();

  logOf(folder: string, file: string): string {
    return path.join(folder, 'history', `${hashOf(file)}.jsonl`);
  }

  /** A file that has no log takes the one that it had before it moved. One kept under a link to it is added. */
  private async claimLog(folder: string, file: string): Promise<string> {
    const real = await realPathOf(file);
    const [log, byLink] = [this.logOf(folder, real), this.logOf(folder, file)];
    if (!(await isFile(log))) {
      const [former] = await existing(
        [file, ...(await formerPlacesOf(folder, real))].map((one) => this.logOf(folder, one)),
      );
      if (former === undefined) return log;
      // In a store that cannot be written, it is read where it is.
      if (
        !(await rename(former, log).then(
          () => true,
          () => isFile(log),
        ))
      )
        return former;
    } else if (byLink !== log && (await isFile(byLink))) {
      await appendFile(log, Buffer.concat([Buffer.from('\n'), await readFile(byLink)]));
      await rename(byLink, `${byLink}.merged`);
    }
    await noteWhereabouts(folder, real).catch(() => undefined);
    return log;
  }

  /** A line that cannot be read is passed over. Rewriting the log could lose it to a full disk or another window. */
  async read(folder: string, file: string): Promise<Stored> {
    const log = await this.claimLog(folder, file);
    const text = String((await readIfThere(log)) ?? '');
    const last = this.parsed.get(log);
    const known = last && text.startsWith(last.text) ? last : { text: '', entries: [] };
    const lines = text
      .slice(known.text.length)
      .split('\n')
      .filter((line) => line.trim() !== '');
    const read = lines.map(parseLine);
    const entries = [...known.entries, ...read.filter((entry) => typeof entry !== 'string')];
    if (text.endsWith('\n')) keepRecent(this.parsed, log, { text, entries }, 8);
    const damage = lines[read.lastIndexOf('damaged')];
    return { entries, setAside: damage && (await setAside(log, damage)) };
  }

  async append(folder: string, file: string, entry: Entry): Promise<void> {
    await mkdir(path.join(folder, 'history'), { recursive: true });
    const real = await realPathOf(file);
    await noteWhereabouts(folder, real);
    const log = await open(this.logOf(folder, real), 'a+');
    try {
      const { size } = await log.stat();
      const { buffer: last } = await log.read(Buffer.from('\n'), 0, 1, Math.max(0, size - 1));
      // A write that was cut short must not take this line with it.
      await log.appendFile(`${last.toString() === '\n' ? '' : '\n'}${JSON.stringify(entry)}\n`);
    } finally {
      await log.close();
    }
  }

  /** A file that is renamed takes its history along, unless the new name has one. */
  async follow(folder: string, from: string, to: string): Promise<void> {
    const [old] = await existing([await formerPathOf(from), from].map((one) => this.logOf(folder, one)));
    const log = this.logOf(folder, await realPathOf(to));
    if (old !== undefined && !(await isFile(log))) await rename(old, log);
  }

  async keepContent(folder: string, content: Buffer): Promise<void> {
    const file = path.join(folder, 'sources', hashOf(content));
    const kept = await readIfThere(file);
    if (kept?.equals(content)) return;
    if (kept !== undefined) await setAside(file, kept);
    await mkdir(path.dirname(file), { recursive: true });
    await writeAtomically(file, content);
  }

  /** The sources of a point by file. Nothing, if one is missing or damaged. */
  async contentsOf(folder: string, file: string, { sources }: Point): Promise<Map<string, Buffer> | undefined> {
    const contents = new Map<string, Buffer>();
    for (const [name, hash] of Object.entries(sources)) {
      const content = await readIfThere(path.join(folder, 'sources', hash));
      if (content === undefined || hashOf(content) !== hash) return undefined;
      contents.set(name === '' ? file : path.resolve(file, '..', name), content);
    }
    return contents;
  }
}
