// A file and its headers as a commit has them. Nothing is checked out.
import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { Failure, systemCodeOf } from '../base/failure';
import { contentOf, textOf } from '../source/content';
import { mostHeaders, outlineOf } from '../source/unit';

/** Nothing, if Git refuses. */
async function git(folder: string, ...words: string[]): Promise<Buffer | undefined> {
  try {
    return (await promisify(execFile)('git', ['-C', folder, ...words], { encoding: 'buffer', maxBuffer: 2 ** 28 }))
      .stdout;
  } catch (error) {
    if (systemCodeOf(error) === undefined) return undefined;
    throw new Failure('machine', 'toolchain', 'A baseline needs git, which could not be started.');
  }
}

/** In the repository that has the file. */
export async function commitOf(name: string, file: string): Promise<string> {
  const folder = path.dirname(await realpath(file));
  const commit = name.startsWith('-') ? undefined : await git(folder, 'rev-parse', '--verify', `${name}^{commit}`);
  if (commit) return String(commit).trim();
  const problem = (await git(folder, 'rev-parse', '--git-dir'))
    ? `Its repository has no commit "${name}". A shallow clone may have to fetch it first.`
    : 'It is in no Git repository, or in one that Git will not read.';
  throw new Failure('input', 'bad-argument', `${file} has no baseline. ${problem}`, { file });
}

/** Nothing, if the commit lacks the file. A header that it lacks is no part of the repository, and is left to the disk. */
export async function contentsAt(
  commit: string,
  file: string,
  includeFolders: readonly string[],
): Promise<Map<string, Buffer> | undefined> {
  const home = path.dirname(await realpath(file).catch(() => file));
  const contents = new Map<string, Buffer>();
  const tried = new Set<string>();
  const read = async (name: string): Promise<void> => {
    if (tried.has(name) || contents.size >= mostHeaders) return;
    tried.add(name);
    const relative = path.relative(home, await realpath(name).catch(() => name)).replaceAll(path.sep, '/');
    const bytes = await git(home, 'cat-file', 'blob', `${commit}:./${relative}`);
    if (!bytes) return;
    const content = contentOf(bytes, name);
    contents.set(name, content);
    for (const include of outlineOf(name, textOf(content)).includes)
      for (const folder of [...(include.isQuoted ? [path.dirname(name)] : []), ...includeFolders])
        await read(path.resolve(folder, include.name));
  };
  await read(file);
  return contents.has(file) ? contents : undefined;
}
