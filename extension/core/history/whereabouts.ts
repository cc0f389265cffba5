// Knows a file again after it has moved, by marks that a move keeps. Nothing is written beside the source.
//
//   places/<hash of a mark>.json   where the file with that mark was last seen
import { mkdir, open, readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { isFile, writeAtomically } from '../base/files';
import { hashOf } from '../toolchain/cache';

const placeSchema = z.object({ version: z.literal(1), file: z.string() });

/** A file system gives a deleted file's number to a new one, so the time of birth is part of it. */
async function identityOf(file: string): Promise<string | undefined> {
  const found = await stat(file, { bigint: true }).catch(() => undefined);
  return found?.birthtimeNs ? `${found.ino} ${found.birthtimeNs}` : undefined;
}

/** The first entry of a clone's reflog, which has its time, and goes with it to any disk. */
async function firstReflogEntry(folder: string): Promise<string | undefined> {
  const log = path.join(folder, '.git/logs/HEAD');
  if (!(await isFile(log))) return undefined;
  const handle = await open(log).catch(() => undefined);
  const start = await handle?.read(Buffer.alloc(1000), 0, 1000, 0).catch(() => undefined);
  await handle?.close();
  return start?.buffer.toString('latin1', 0, start.bytesRead).split('\n')[0];
}

async function placeInRepository(file: string): Promise<string | undefined> {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const entry = await firstReflogEntry(folder);
    if (entry) return `${entry} ${path.relative(folder, file)}`;
  }
  return undefined;
}

/** The file itself; its name in its folder, since an editor may save by replacing it; its path in its repository. */
async function markFilesOf(store: string, file: string): Promise<string[]> {
  const [own, folder, repository] = await Promise.all([
    identityOf(file),
    identityOf(path.dirname(file)),
    placeInRepository(file),
  ]);
  return [folder && `${folder} ${path.basename(file)}`, own, repository].flatMap((mark) =>
    mark === undefined ? [] : path.join(store, 'places', `${hashOf(mark)}.json`),
  );
}

async function readPlace(markFile: string): Promise<string | undefined> {
  return readFile(markFile, 'utf8')
    .then((text) => placeSchema.parse(JSON.parse(text)).file)
    .catch(() => undefined);
}

/** With no links in it. A file that is gone keeps the name that it is given. */
export function realPathOf(file: string): Promise<string> {
  return realpath(file).catch(() => file);
}

/** The real path that a file had before it went. Part of its path may still be there, and be a link. */
export function formerPathOf(gone: string): Promise<string> {
  return realpath(gone).catch(async () =>
    path.dirname(gone) === gone ? gone : path.join(await formerPathOf(path.dirname(gone)), path.basename(gone)),
  );
}

export async function noteWhereabouts(store: string, file: string): Promise<void> {
  await mkdir(path.join(store, 'places'), { recursive: true });
  for (const markFile of await markFilesOf(store, file))
    if ((await readPlace(markFile)) !== file) await writeAtomically(markFile, JSON.stringify({ version: 1, file }));
}

/** Where this file may have been, likeliest first. A place that still has another file is not one: that is a copy. */
export async function formerPlacesOf(store: string, file: string): Promise<string[]> {
  const places = [];
  for (const markFile of await markFilesOf(store, file)) {
    const place = await readPlace(markFile);
    if (place !== undefined && (!(await isFile(place)) || (await realPathOf(place)) === file)) places.push(place);
  }
  return places;
}
