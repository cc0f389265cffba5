// The bindings that the binder has found, kept across restarts. docs/life.md states the format.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { readJson, writeAtomically } from '../../base/files';
import { keepRecent } from '../../base/maps';
import type { Glimpse } from '../../captures/glimpse';
import { hashOf } from '../../toolchain/cache';

const storedSchema = z.object({ version: z.literal(1), step: z.string() });
const newerSchema = z.object({ version: z.int().min(2) });

/** With no `folder`, a binding lasts as long as this does. One that is lost only costs a search. */
export class BindingMemory<Failed> {
  private readonly steps = new Map<string, string>();
  /** Searches that found nothing, by a key that covers the kernel's code. */
  private readonly failures = new Map<string, Failed>();
  /** By a key that covers the program's code. */
  private readonly glimpses = new Map<string, Glimpse | undefined>();

  async recall(folder: string | undefined, key: string): Promise<string | undefined> {
    if (this.steps.has(key) || folder === undefined) return this.steps.get(key);
    return storedSchema.safeParse(await readJson(this.fileOf(folder, key))).data?.step;
  }

  async keep(folder: string | undefined, key: string, step: string): Promise<void> {
    if (this.steps.get(key) === step) return;
    this.steps.set(key, step);
    if (folder === undefined) return;
    const file = this.fileOf(folder, key);
    if (newerSchema.safeParse(await readJson(file)).success) return;
    await mkdir(path.dirname(file), { recursive: true })
      .then(() => writeAtomically(file, JSON.stringify({ version: 1, step })))
      .catch(() => undefined);
  }

  failureOf(key: string): Failed | undefined {
    return this.failures.get(key);
  }

  keepFailure(key: string, failed: Failed): void {
    keepRecent(this.failures, key, failed, 200);
  }

  async glimpse(key: string, take: () => Promise<Glimpse | undefined>): Promise<Glimpse | undefined> {
    keepRecent(this.glimpses, key, this.glimpses.has(key) ? this.glimpses.get(key) : await take(), 16);
    return this.glimpses.get(key);
  }

  private fileOf(folder: string, key: string): string {
    return path.join(folder, 'bindings', `${hashOf(key)}.json`);
  }
}
