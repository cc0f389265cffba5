// Captures on disk. Each is made in a draft folder, which is renamed into place.
//
//   <hash of the file's real path>/file              that path
//   <hash of the file's real path>/<kernel>.<id>/    capture.json, before and after
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chmod, mkdir, open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Failure, fileProblemOf, systemCodeOf } from '../base/failure';
import { isFolder, listFolder, writeAtomically } from '../base/files';
import { keepRecent } from '../base/maps';
import { defaultHistoryFolder } from '../history/store';
import { formerPathOf, realPathOf } from '../history/whereabouts';
import type { CaptureReport } from '../report/report';
import { baseName } from '../source/unit';
import { hashOf } from '../toolchain/cache';
import { captureSchema, type Capture } from './format';

const manifestName = 'capture.json';
const memoryFiles = ['before', 'after'] as const;
const envelopeSchema = z.object({
  version: z.int().min(1),
  hash: z.string().optional(),
  capture: z.unknown().optional(),
});
const mostDraftMs = 7 * 24 * 3600_000;

/** One that cannot be read has a `problem` instead. */
export type Stored = { id: string; kernel: string; folder: string } & (
  { capture: Capture; problem?: undefined } | { capture?: undefined; problem: string }
);

export function defaultCaptureFolder(): string {
  return path.join(defaultHistoryFolder(), 'captures');
}

export async function sha1Of(file: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha1');
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20, signal })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

export function reportOf({ id, launch, regions, changes, ...capture }: Capture, file: string): CaptureReport {
  const { at, command, device, isEmulated, launches, groups } = capture;
  const otherMemory = [...new Set(regions.flatMap(({ memory }) => (memory === 'device' ? [] : memory)))];
  return {
    ...{ id, file, kernel: launch.kernel, bytes: [...regions, ...changes].reduce((sum, { bytes }) => sum + bytes, 0) },
    origin: {
      at,
      command,
      device,
      isEmulated,
      launch: launch.number,
      launches,
      durationNs: launch.durationNs,
      otherMemory,
      groups,
    },
  };
}

function parseManifest(text: string): z.infer<typeof captureSchema> | string {
  const { version, hash, capture } = envelopeSchema.parse(JSON.parse(text));
  if (version > 1) return 'a later release of Glider made it';
  return hash === hashOf(JSON.stringify(capture)) ? captureSchema.parse(capture) : 'its description is damaged';
}

/** A draft is named for its machine and its process, so that one whose process was killed can be told. */
async function isAbandoned(draft: string): Promise<boolean> {
  const [, host, pid] = /^draft-(\w+)-(\d+)-/.exec(path.basename(draft)) ?? [];
  if (host === undefined) return false;
  if (host !== hashOf(os.hostname())) return Date.now() - (await stat(draft)).mtimeMs > mostDraftMs;
  try {
    return !process.kill(Number(pid), 0);
  } catch {
    return true;
  }
}

const removeFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });

export class CaptureStore {
  /** What was read from files, for as long as those stay as they were. */
  private readonly manifests = new Map<string, Promise<ReturnType<typeof parseManifest>>>();
  private readonly hashes = new Map<string, string>();

  /** A file's captures: the newest of each kernel. */
  async of(top: string | undefined, file: string): Promise<Stored[]> {
    const all = top === undefined ? [] : await this.inGroup(await this.groupOf(top, file));
    return [...new Map(all.map((one) => [one.kernel, one])).values()];
  }

  /** Those of one file, or of all. It reads no memory. */
  async list(top: string, only?: string): Promise<CaptureReport[]> {
    const groups = only === undefined ? await listFolder(top) : [await this.groupOf(top, only)];
    const reports: CaptureReport[] = [];
    for (const group of groups) {
      const file = only ?? (await readFile(path.join(group, 'file'), 'utf8').catch(() => ''));
      for (const { id, kernel, folder, capture, problem } of await this.inGroup(group)) {
        const sizes = (await listFolder(folder)).map(
          async (one) => (await stat(one).catch(() => undefined))?.size ?? 0,
        );
        const bytes = (await Promise.all(sizes)).reduce((a, b) => a + b, 0);
        reports.push({ ...(capture ? reportOf(capture, file) : { id, file, kernel, problem }), bytes });
      }
    }
    return reports;
  }

  async remove(top: string, id: string): Promise<void> {
    for (const group of await listFolder(top))
      for (const one of await this.inGroup(group)) if (one.id === id) await removeFolder(one.folder);
    await this.sweep(top);
  }

  /** Why its memory is not what was captured, if it is not. */
  async damageOf({ folder, sha1 }: Capture, signal: AbortSignal): Promise<string | undefined> {
    try {
      for (const name of memoryFiles) {
        const file = path.join(folder, name);
        const stamp = await this.stampOf(file);
        const hash = this.hashes.get(stamp) ?? (await sha1Of(file, signal));
        keepRecent(this.hashes, stamp, hash, 200);
        if (hash !== sha1[name]) return 'its memory is damaged';
      }
      return undefined;
    } catch (error) {
      if (systemCodeOf(error) === undefined) throw error;
      return `its memory cannot be read (${fileProblemOf(error)})`;
    }
  }

  /** An empty folder that only the user can read, which goes with all that is in it. */
  async draft(top: string): Promise<AsyncDisposable & { folder: string }> {
    const folder = path.join(top, `draft-${hashOf(os.hostname())}-${process.pid}-${randomUUID()}`);
    await this.writing(top, async () => {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await this.sweep(top);
    });
    return { folder, [Symbol.asyncDispose]: () => removeFolder(folder) };
  }

  /** Moves it out of its draft, in place of the kernel's last one. */
  async keep(top: string, file: string, { id, folder: from, ...capture }: Capture): Promise<Capture> {
    const [group, kernel] = [await this.groupOf(top, file), baseName(capture.launch.kernel)];
    const folder = path.join(group, `${encodeURIComponent(kernel)}.${id}`);
    await this.writing(top, async () => {
      const envelope = { version: 1, hash: hashOf(JSON.stringify(capture)), capture };
      await writeFile(path.join(from, manifestName), JSON.stringify(envelope));
      for (const name of [manifestName, ...memoryFiles]) {
        await chmod(path.join(from, name), 0o600);
        const handle = await open(path.join(from, name), 'r+');
        await handle.sync().finally(() => handle.close());
      }
      await this.name(group, file);
      const older = (await this.inGroup(group)).filter((one) => one.kernel === kernel);
      await rename(from, folder);
      for (const one of older) await removeFolder(one.folder);
    });
    for (const name of memoryFiles)
      keepRecent(this.hashes, await this.stampOf(path.join(folder, name)), capture.sha1[name], 200);
    return { ...capture, id, folder };
  }

  /** A file that is renamed takes its captures along, unless the new name has some. */
  async follow(top: string, from: string, to: string): Promise<void> {
    const [old, group] = [path.join(top, hashOf(await formerPathOf(from))), await this.groupOf(top, to)];
    if (!(await isFolder(old)) || (await this.inGroup(group)).length > 0) return;
    await removeFolder(group);
    await rename(old, group);
    await this.name(group, to);
  }

  private async name(group: string, file: string): Promise<void> {
    await mkdir(group, { recursive: true, mode: 0o700 });
    await writeAtomically(path.join(group, 'file'), await realPathOf(file));
    await chmod(path.join(group, 'file'), 0o600);
  }

  private async sweep(top: string): Promise<void> {
    for (const one of await listFolder(top)) if (await isAbandoned(one).catch(() => false)) await removeFolder(one);
  }

  private async writing(top: string, work: () => Promise<void>): Promise<void> {
    await work().catch((error: unknown) => {
      if (systemCodeOf(error) === undefined) throw error;
      const message = `Cannot keep a capture in ${top}: ${fileProblemOf(error)}. GLIDER_DATA_DIR can name another folder.`;
      throw new Failure('machine', 'capture-storage', message);
    });
  }

  private async groupOf(top: string, file: string): Promise<string> {
    return path.join(top, hashOf(await realPathOf(file)));
  }

  private async stampOf(file: string): Promise<string> {
    const { ino, size, mtimeNs, ctimeNs } = await stat(file, { bigint: true });
    return [file, ino, size, mtimeNs, ctimeNs].join();
  }

  /** The oldest is first. */
  private async inGroup(group: string): Promise<Stored[]> {
    const all: Stored[] = [];
    for (const folder of await listFolder(group)) {
      const [, name, id] = /^((?:[\w$]|%[\dA-F]{2})+)\.([\da-f]{8})$/.exec(path.basename(folder)) ?? [];
      if (name === undefined || id === undefined) continue;
      const read = await this.manifestIn(folder).catch(() => 'its description is damaged');
      const named = { id, kernel: decodeURIComponent(name), folder };
      all.push(typeof read === 'string' ? { ...named, problem: read } : { ...named, capture: { ...read, id, folder } });
    }
    return all.sort((a, b) => (a.capture?.at ?? '').localeCompare(b.capture?.at ?? ''));
  }

  private async manifestIn(folder: string): Promise<ReturnType<typeof parseManifest>> {
    const file = path.join(folder, manifestName);
    const stamp = await this.stampOf(file);
    const read = this.manifests.get(stamp) ?? readFile(file, 'utf8').then(parseManifest);
    keepRecent(this.manifests, stamp, read, 50);
    return read;
  }
}
