import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure, fileProblemOf } from './failure';
import { formatBytes } from './format';

/** UTF-8, or what a byte order mark says, as VS Code reads a file. Other bytes become U+FFFD, so this is for reading only. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Nothing, if there is more than `mostBytes`. */
async function readWithin(file: string, mostBytes: number): Promise<Buffer | undefined> {
  const found = await stat(file);
  if (found.isFile()) return found.size > mostBytes ? undefined : readFile(file);
  // A pipe has no size until it ends.
  const chunks: Buffer[] = [];
  let totalBytes = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    totalBytes += chunk.length;
    if (totalBytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Reads a file that the user named. */
export async function readInput(file: string, mostBytes = Infinity): Promise<Buffer> {
  const bytes = await readWithin(file, mostBytes).catch((error: unknown) => {
    throw new Failure('input', 'bad-file', `Cannot read ${file}: ${fileProblemOf(error)}.`);
  });
  if (bytes) return bytes;
  throw new Failure('input', 'too-large', `${file} is too large. Glider reads at most ${formatBytes(mostBytes)}.`);
}

/** Nothing, if the file is missing or damaged. */
export async function readJson(file: string): Promise<unknown> {
  try {
    return JSON.parse(await readFile(file, 'utf8'));
  } catch {
    return undefined;
  }
}

export async function isFile(file: string): Promise<boolean> {
  return (await stat(file).catch(() => undefined))?.isFile() ?? false;
}

export async function existing(files: string[]): Promise<string[]> {
  const found = await Promise.all(files.map(isFile));
  return files.filter((_, index) => found[index]);
}

/** The file is either as it was or wholly new. `flush` waits for the disk, so that this outlasts a power cut. */
export async function writeAtomically(
  file: string,
  content: string | Uint8Array,
  { flush = false } = {},
): Promise<void> {
  const target = await realpath(file).catch(() => file);
  // Renaming over a device or a pipe would replace it.
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(target, content);
  const draft = path.join(path.dirname(target), `${randomUUID()}.tmp`);
  try {
    await writeFile(draft, content, { mode: existing?.mode, flush });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Writes a file that the user named. */
export async function writeOutput(file: string, content: string | Uint8Array): Promise<void> {
  await writeAtomically(file, content, { flush: true }).catch((error: unknown) => {
    throw new Failure('input', 'bad-file', `Cannot write ${file}: ${fileProblemOf(error)}.`);
  });
}

export async function isFolder(folder: string): Promise<boolean> {
  return (await stat(folder).catch(() => undefined))?.isDirectory() ?? false;
}

/** The paths of what is in a folder, in order. None, if it cannot be read. */
export async function listFolder(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort().map((name) => path.join(folder, name));
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** Glider's own folder in one of the user's. The first of `overrides` that is set replaces the one under their home. */
export function userFolder(onMac: string, elsewhere: string, ...overrides: (string | undefined)[]): string {
  return path.join(
    overrides.find(Boolean) ?? path.join(os.homedir(), process.platform === 'darwin' ? onMac : elsewhere),
    'glider',
  );
}
