// The boards of the files that the viewer has been taken from. docs/viewer.md states the format.
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { listFolder, readJson, writeAtomically } from '../core/base/files';
import { hashOf } from '../core/toolchain/cache';

const storedSchema = z.object({ version: z.literal(1), file: z.string(), kept: z.string() });

async function read(stored: string): Promise<z.infer<typeof storedSchema> | undefined> {
  return storedSchema.safeParse(await readJson(stored)).data;
}

export class SetAsideBoards {
  /** Each change waits for the one before it. */
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  put(file: string, kept: string): void {
    void this.inTurn(() => this.write(file, kept));
  }

  take(file: string): Promise<string | undefined> {
    return this.inTurn(async () => {
      const found = await read(this.pathOf(file));
      if (found) await rm(this.pathOf(file));
      return found?.kept;
    });
  }

  follow(renamed: (file: string) => string): void {
    void this.inTurn(async () => {
      for (const stored of await listFolder(this.folder)) {
        const found = await read(stored);
        if (!found || renamed(found.file) === found.file) continue;
        await this.write(renamed(found.file), found.kept);
        await rm(stored);
      }
    });
  }

  private async write(file: string, kept: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await writeAtomically(this.pathOf(file), JSON.stringify({ version: 1, file, kept }));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const done = this.latest.then(work).catch((error: unknown) => {
      this.onError(error);
      return undefined;
    });
    this.latest = done;
    return done;
  }

  private pathOf(file: string): string {
    return path.join(this.folder, `${hashOf(file)}.json`);
  }
}
