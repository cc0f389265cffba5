import { randomUUID } from 'node:crypto';
import { readdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Failure, fileProblemOf } from './failure';

/** Reads UTF-8 or UTF-16 by its byte order mark, and Latin-1 where the bytes are not UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return Buffer.from(bytes)
      .toString('latin1')
      .replace(/^\xef\xbb\xbf/, '');
  }
}

/** Reads a file that the user named. */
export async function readInput(file: string): Promise<Buffer> {
  try {
    return await readFile(file);
  } catch (error) {
    throw new Failure('input', 'bad-file', `Cannot read ${file}: ${fileProblemOf(error)}.`);
  }
}

export async function isFile(file: string): Promise<boolean> {
  return (await stat(file).catch(() => undefined))?.isFile() ?? false;
}

/** The file is either as it was or wholly new, whatever happens. */
export async function writeAtomically(file: string, content: string): Promise<void> {
  const target = await realpath(file).catch(() => file);
  // Renaming over a device or a pipe would replace it.
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(target, content);
  const draft = `${target}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, content, { mode: existing?.mode });
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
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
