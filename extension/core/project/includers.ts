// A header that does not stand alone is built through a file that includes it.
import path from 'node:path';
import { ignoreFailure } from '../base/failure';
import { listFolder } from '../base/files';
import { readText } from '../source/content';
import { readUnit, type Unit } from '../source/unit';
import { openUnit, type ProjectContext } from './project';
import { byDistanceFrom, foldersUp, workspaceOf } from './workspace';

const mostCandidates = 500;
const headerFile = /\.(cuh|h|hh|hpp|hxx|inl|inc)$/;

/** Those that name the header, or name one that does. The nearest are first. */
async function sourcesNaming(run: ProjectContext, header: string): Promise<string[]> {
  const home = path.dirname(header);
  const above = (await Promise.all(foldersUp(home).slice(0, 3).map(listFolder))).flat();
  const listed = await run.headers.filesIn(await workspaceOf(header, run.settings.workspaceFolder));
  const candidates = [...new Set([...above.filter((one) => one.endsWith('.cu') || headerFile.test(one)), ...listed])];
  const files = await Promise.all(
    candidates
      .sort(byDistanceFrom(home))
      .slice(0, mostCandidates)
      .map(async (file) => {
        const text = (await readText(file).catch(ignoreFailure)) ?? '';
        return {
          file,
          names: Array.from(text.matchAll(/#\s*include\s*["<]([^">]+)/g), ([, name = '']) => path.basename(name)),
        };
      }),
  );
  const reached = new Set([header]);
  for (const next of reached)
    for (const { file, names } of files) if (names.includes(path.basename(next))) reached.add(file);
  return [...reached].filter((file) => !headerFile.test(file));
}

/** The nearest source that includes the header, with this version of it. Nothing, for a file that is no header. */
export async function includerOf(run: ProjectContext, header: Unit): Promise<Unit | undefined> {
  for (const file of headerFile.test(header.file) ? await sourcesNaming(run, header.file) : []) {
    const unit = await openUnit(run, file).catch(ignoreFailure);
    if (!unit?.contents.has(header.file)) continue;
    const joined = (name: 'includeFolders' | 'defines' | 'compilerFlags'): string[] => [
      ...new Set([...unit.options[name], ...header.options[name]]),
    ];
    const options = {
      ...unit.options,
      includeFolders: joined('includeFolders'),
      defines: joined('defines'),
      compilerFlags: joined('compilerFlags'),
    };
    return readUnit(file, options, { contents: header.contents });
  }
  return undefined;
}
