// Build products on disk. Several windows may share the folder, and anything in it may be deleted.
//
//   builds/<hash of the recipe>/<hash of the headers>/   entry.json and the products
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure, fileProblemOf, systemCodeOf } from '../base/failure';
import { listFolder, userFolder } from '../base/files';
import { foundBy, lookupsOf, lookupsSchema, type Search } from './lookups';

const formatVersion = 2;
const entrySchema = z.object({
  inputs: z.record(z.string(), z.string()),
  lookups: lookupsSchema,
  /** A hash of the names of what the lookups found. */
  found: z.string(),
  products: z.record(z.string(), z.string()),
  result: z.unknown(),
});

/** What a build left in its folder. With no products it failed, and is not kept. */
export interface Made<T> {
  result: T;
  /** Every file that the compiler read, besides those in the recipe. */
  inputs: string[];
  /** Absent if no header could take the place of one that it read. */
  search?: Search;
  /** From the build's folder. */
  products: string[];
}

export interface Cached<T> {
  result: T;
  /** Absent if the build failed. */
  folder?: string;
}

function defaultCacheFolder(): string {
  const { GLIDER_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return GLIDER_CACHE_DIR
    ? path.resolve(GLIDER_CACHE_DIR)
    : userFolder('Library/Caches', '.cache', XDG_CACHE_HOME, LOCALAPPDATA);
}

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 24);
}

async function remove(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true }).catch(() => undefined);
}

/** Recently used entries may be loaded in some window's worker, and are never evicted. */
const graceMs = 10 * 60_000;

export class BuildCache {
  private readonly fingerprints = new Map<string, { stamp: string; hash: string }>();
  private builds = 0;

  constructor(
    readonly root = defaultCacheFolder(),
    private readonly mostBytes = 2 ** 30,
  ) {}

  /** `recipe` must hold all that the products depend on, except the files that `make` lists as inputs. */
  async obtain<T>(
    recipe: unknown,
    schema: z.ZodType<T>,
    make: (folder: string) => Promise<Made<T>>,
  ): Promise<Cached<T>> {
    const family = path.join(this.root, 'builds', hashOf(JSON.stringify([formatVersion, recipe])));
    try {
      for (const folder of await listFolder(family)) {
        const found = await this.reuse(folder, schema);
        if (found) return found;
      }
      return await this.build(family, make);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** For files that are no build's products, and that are evicted as those are. It may not exist yet. */
  folderFor(recipe: unknown): string {
    return path.join(this.root, 'builds', hashOf(JSON.stringify([formatVersion, recipe])), 'kept');
  }

  get idFile(): string {
    return path.join(this.root, 'id');
  }

  /** What `idFile` holds. Another machine that reads the same there shares this folder. */
  identify(): string {
    try {
      mkdirSync(this.root, { recursive: true });
      if (!existsSync(this.idFile)) writeFileSync(this.idFile, randomUUID());
      return readFileSync(this.idFile, 'utf8');
    } catch (error) {
      throw this.explain(error);
    }
  }

  private explain(error: unknown): unknown {
    if (systemCodeOf(error) === undefined) return error;
    const cure = 'GLIDER_CACHE_DIR or the setting glider.cacheFolder can name another folder.';
    return new Failure('machine', 'cache', `Cannot build in ${this.root}: ${fileProblemOf(error)}. ${cure}`);
  }

  /** A hash of the file's content, or "" if it cannot be read. */
  async fingerprint(file: string): Promise<string> {
    try {
      const { size, mtimeMs, ctimeMs, ino } = await stat(file);
      const stamp = [size, mtimeMs, ctimeMs, ino].join();
      const known = this.fingerprints.get(file);
      if (known?.stamp === stamp) return known.hash;
      const hash = hashOf(await readFile(file));
      if (this.fingerprints.size > 20_000) this.fingerprints.clear();
      // A file system's clock may be too coarse to show a second write straight after the first.
      if (Date.now() - ctimeMs > 2000) this.fingerprints.set(file, { stamp, hash });
      return hash;
    } catch {
      return '';
    }
  }

  private async fingerprintAll(files: string[], folder: string): Promise<Record<string, string>> {
    return Object.fromEntries(
      await Promise.all(files.map(async (file) => [file, await this.fingerprint(path.resolve(folder, file))] as const)),
    );
  }

  private async reuse<T>(folder: string, schema: z.ZodType<T>): Promise<Cached<T> | undefined> {
    const unchanged = async (files: Record<string, string>): Promise<boolean> =>
      JSON.stringify(await this.fingerprintAll(Object.keys(files), folder)) === JSON.stringify(files);
    try {
      const entry = entrySchema.parse(JSON.parse(await readFile(path.join(folder, 'entry.json'), 'utf8')));
      if (!(await unchanged(entry.inputs)) || hashOf((await foundBy(entry.lookups)).join()) !== entry.found)
        return undefined;
      if (await unchanged(entry.products)) {
        await utimes(folder, new Date(), new Date()).catch(() => undefined);
        return { folder, result: schema.parse(entry.result) };
      }
    } catch {
      // Damaged, like an entry whose products have changed.
    }
    await remove(folder);
    return undefined;
  }

  private async build<T>(family: string, make: (folder: string) => Promise<Made<T>>): Promise<Cached<T>> {
    await mkdir(path.join(this.root, 'scratch'), { recursive: true });
    const scratch = await mkdtemp(path.join(this.root, 'scratch', 'b'));
    try {
      const startedMs = (await stat(scratch)).mtimeMs;
      const { result, inputs: files, search, products } = await make(scratch);
      if (products.length === 0) return { result };
      const inputs = await this.fingerprintAll(files, scratch);
      const lookups = search ? await lookupsOf(search, inputs) : { folders: [], names: [] };
      const present = await foundBy(lookups);
      const found = hashOf(present.join());
      // The compiler may have seen either version of a header that was saved during the build.
      await Promise.all(
        Array.from(new Set([...files, ...present]), async (file) => {
          const now = await stat(file).catch(() => undefined);
          if (now?.isFile() && now.ctimeMs > startedMs) inputs[file] = path.basename(scratch);
        }),
      );
      const kept = products.map((product) => product.split('/')[0]);
      const leftovers = (await listFolder(scratch)).filter((file) => !kept.includes(path.basename(file)));
      await Promise.all(leftovers.map(remove));
      await writeFile(
        path.join(scratch, 'entry.json'),
        JSON.stringify({ inputs, lookups, found, products: await this.fingerprintAll(products, scratch), result }),
      );
      const folder = path.join(family, hashOf(JSON.stringify([inputs, found])));
      await mkdir(family, { recursive: true });
      await rename(scratch, folder).catch(async (error: unknown) => {
        // Another window finished the same build first.
        if ((await listFolder(folder)).length === 0) throw error;
      });
      if (this.builds++ % 32 === 0) void this.evict();
      return { result, folder };
    } finally {
      await remove(scratch);
    }
  }

  /** Deletes the least recently used entries beyond the size limit, and what killed builds left. */
  async evict(): Promise<void> {
    const statOf = async (file: string): Promise<{ size: number; mtimeMs: number }> =>
      stat(file).catch(() => ({ size: 0, mtimeMs: Date.now() }));
    for (const folder of await listFolder(path.join(this.root, 'scratch'))) {
      if (Date.now() - (await statOf(folder)).mtimeMs > graceMs) await remove(folder);
    }
    const folders = (await Promise.all((await listFolder(path.join(this.root, 'builds'))).map(listFolder))).flat();
    const entries = await Promise.all(
      folders.map(async (folder) => {
        const files = await Promise.all((await listFolder(folder)).map(statOf));
        return {
          folder,
          usedMs: (await statOf(folder)).mtimeMs,
          bytes: files.reduce((sum, { size }) => sum + size, 0),
        };
      }),
    );
    let totalBytes = 0;
    for (const { folder, usedMs, bytes } of entries.sort((a, b) => b.usedMs - a.usedMs)) {
      totalBytes += bytes;
      if (totalBytes <= this.mostBytes || Date.now() - usedMs < graceMs) continue;
      await remove(folder);
      await rmdir(path.dirname(folder)).catch(() => undefined);
    }
  }
}
