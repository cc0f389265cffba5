// The folder that a file's project lies in, and the headers that are there.
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { isFile, isFolder, isInside, listFolder } from '../base/files';
import type { Include } from '../source/outline';

/** The folder itself, then each one above it as far as `top`. */
export function foldersUp(folder: string, top = path.parse(folder).root): string[] {
  return folder === top || !isInside(top, folder) ? [folder] : [folder, ...foldersUp(path.dirname(folder), top)];
}

export async function workspaceOf(file: string, given: string | undefined): Promise<string> {
  if (given !== undefined && isInside(given, file)) return given;
  for (const folder of foldersUp(path.dirname(file))) {
    const mark = path.join(folder, '.git');
    if ((await isFolder(mark)) || (await isFile(mark))) return folder;
  }
  // As in a project that came in an archive.
  const above = path.resolve(file, '../..');
  return (await isFolder(path.join(above, 'include'))) ? above : path.dirname(file);
}

export const mostEntries = 50_000;
const listingLifeMs = 30_000;
const skippedFolder = /^(\.|(node_modules|site-packages|CMakeFiles)$)/;

interface Listing {
  /** By name. */
  headers: Map<string, string[]>;
  isWhole: boolean;
}

/** Shallow folders come first, in case the workspace is too large to finish. */
async function listHeaders(workspace: string): Promise<Listing> {
  const headers = new Map<string, string[]>();
  const folders = [workspace];
  let seen = 0;
  for (const folder of folders) {
    if (seen > mostEntries) return { headers, isWhole: false };
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const file = path.join(folder, entry.name);
      seen++;
      if (entry.isDirectory() && !skippedFolder.test(entry.name)) folders.push(file);
      else if (/\.(cuh?|h|hh|hpp|hxx|inl|inc)$/.test(entry.name))
        headers.set(entry.name, [...(headers.get(entry.name) ?? []), file]);
    }
  }
  return { headers, isWhole: true };
}

/** The nearest to `from` first: by the steps up from it, and then by the steps down. */
export function byDistanceFrom(from: string): (a: string, b: string) => number {
  const distance = (to: string): number =>
    path
      .relative(from, to)
      .split(path.sep)
      .reduce((sum, part) => sum + (part === '..' ? 100 : 1), 0);
  return (a, b) => distance(a) - distance(b) || a.localeCompare(b);
}

async function holdsProgram(folder: string): Promise<boolean> {
  for (const file of (await listFolder(folder)).filter((one) => /\.(cu|cc?|cpp|cxx)$/.test(one)))
    if (/\bint\s+main\s*\(/.test(await readFile(file, 'latin1').catch(() => ''))) return true;
  return false;
}

export class HeaderFinder {
  private readonly listings = new Map<string, { madeMs: number; listing: Promise<Listing> }>();

  /** The folder of the workspace, nearest to the includer, in which the include resolves. */
  async findFolder(workspace: string, { name, isQuoted }: Include, includer: string): Promise<string | undefined> {
    if (path.isAbsolute(name)) return undefined;
    // Of a library that is also installed, only a copy beside or above the file is meant for it.
    const isInstalled = !isQuoted && (await isFile(path.join('/usr/include', name)));
    const home = path.dirname(includer);
    const ending = path.sep + path.normalize(name);
    const listed = ((await this.listingOf(workspace)).headers.get(path.basename(name)) ?? [])
      .filter((file) => file.endsWith(ending))
      .map((file) => file.slice(0, -ending.length));
    // The usual places are looked at afresh, so that a header made a moment ago is found.
    const usual = foldersUp(home, workspace).flatMap((folder) => [folder, path.join(folder, 'include')]);
    const holders = [];
    for (const folder of new Set([...usual, ...(isInstalled ? [] : listed)].sort(byDistanceFrom(home))))
      if (await isFile(path.join(folder, name))) holders.push(folder);
    // A copy in another program's folder is that program's own.
    for (const folder of holders.length > 1 ? holders : [])
      if (usual.includes(folder) || !(await holdsProgram(folder))) return folder;
    return holders[0];
  }

  /** Its headers and its `.cu` files. */
  async filesIn(workspace: string): Promise<string[]> {
    return [...(await this.listingOf(workspace)).headers.values()].flat();
  }

  /** Whether the last search of the workspace stopped short. */
  async wasCut(workspace: string): Promise<boolean> {
    return (await this.listings.get(workspace)?.listing)?.isWhole === false;
  }

  private listingOf(workspace: string): Promise<Listing> {
    const known = this.listings.get(workspace);
    if (known && Date.now() - known.madeMs < listingLifeMs) return known.listing;
    const listing = listHeaders(workspace);
    this.listings.set(workspace, { madeMs: Date.now(), listing });
    return listing;
  }
}
