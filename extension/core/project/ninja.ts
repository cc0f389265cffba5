// PyTorch builds an extension with Ninja and writes no compile_commands.json. Its build.ninja has the flags.
import { readFile, stat } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { existing, listFolder } from '../base/files';
import { foldersUp } from './workspace';

async function inside(folders: string[]): Promise<string[]> {
  return (await Promise.all(folders.map(listFolder))).flat();
}

/** `load` builds in a cache, and `setup.py` in build/temp.*. */
async function ninjaFilesFor(file: string, workspace: string): Promise<string[]> {
  const { TORCH_EXTENSIONS_DIR, XDG_CACHE_HOME } = process.env;
  const cache =
    TORCH_EXTENSIONS_DIR ?? path.join(XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'torch_extensions');
  const builds = foldersUp(path.dirname(file), workspace).map((folder) => path.join(folder, 'build'));
  const cached = await inside([cache]);
  const folders = [...builds, ...(await inside(builds)), ...cached, ...(await inside(cached))];
  return existing(folders.map((folder) => path.join(folder, 'build.ninja')));
}

const unescaped = (text: string): string => text.replace(/\$([ :$])/g, '$1');

/** From the newest build that has the file. */
export async function findNinjaCommand(
  file: string,
  workspace: string,
): Promise<{ database: string; command: string } | undefined> {
  const found = [];
  for (const database of await ninjaFilesFor(file, workspace)) {
    const text = await readFile(database, 'utf8').catch(() => '');
    const sources = Array.from(text.matchAll(/^build .*: cuda_compile (.*)$/gm), ([, name = '']) => unescaped(name));
    if (!sources.includes(file)) continue;
    const flags = Array.from(text.matchAll(/^cuda_(?:post_)?cflags = (.*)$/gm), ([, line = '']) => unescaped(line));
    found.push({ database, command: ['nvcc', ...flags].join(' '), atMs: (await stat(database)).mtimeMs });
  }
  return found.sort((a, b) => b.atMs - a.atMs)[0];
}
