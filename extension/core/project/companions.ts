// Guesses the other source files of a program: those nearby that define what it only declares.
import path from 'node:path';
import { isFile, listFolder } from '../base/files';
import { readText } from '../source/content';
import type { Outline } from '../source/outline';
import { lastName } from '../source/reach';
import { hasWord } from '../source/syntax';
import { filesOf, hasSource, outlineOf, type Unit } from '../source/unit';
import { byDistanceFrom } from './workspace';

const sourceFile = /\.(cu|cpp|cc|cxx|c)$/;
const mostCandidates = 300;

function definedIn({ functions }: Outline): string[] {
  return functions.flatMap(({ name, body }) => (body ? lastName(name) : []));
}

function exportedBy({ functions, code }: Outline): string[] {
  const variables = code.flatMap(({ text }, at) =>
    /^(__device__|__constant__)$/.test(text) && code[at - 1]?.text !== 'extern' ? nameAfter(code, at) : [],
  );
  const names = functions.flatMap(({ name, body, head, isMember }) =>
    body && !isMember && !hasWord(head, 'static') ? lastName(name) : [],
  );
  return [...names, ...variables];
}

/** The variable that the declaration from `at` onwards names, if it is one. */
function nameAfter(code: Outline['code'], at: number): string[] {
  const rest = code.slice(at, at + 12);
  const end = rest.findIndex(({ text }) => /^[;=[({,]$/.test(text));
  return end > 0 && /[;=[,]/.test(rest[end]?.text ?? '') && !hasWord(rest.slice(0, end), '__shared__')
    ? [rest[end - 1]?.text ?? '']
    : [];
}

function declaredIn({ functions, code }: Outline): string[] {
  return [
    ...functions.flatMap(({ name, body }) => (body ? [] : lastName(name))),
    ...code.flatMap(({ text }, at) => (text === 'extern' ? nameAfter(code, at) : [])),
  ];
}

function stemOf(file: string): string {
  return path.basename(file).replace(/\.\w+$/, '');
}

async function sourcesNear({ outlines, file }: Unit): Promise<Outline[]> {
  // A folder of headers serves the folders beside it.
  const around = async (folder: string): Promise<string[]> =>
    /^inc(lude)?$/.test(path.basename(folder))
      ? (await listFolder(path.dirname(folder))).filter(
          (one) => !/^(\.|build|cmake-build|tests?$)/.test(path.basename(one)),
        )
      : [folder];
  const folders = (
    await Promise.all([...new Set(outlines.map(({ source }) => path.dirname(source.file)))].map(around))
  ).flat();
  const files = (await Promise.all([...new Set([...folders, path.join(file, '../src')])].map(listFolder)))
    .flat()
    .filter((one) => sourceFile.test(one))
    .sort(byDistanceFrom(path.dirname(file)));
  const read = async (one: string): Promise<Outline[]> =>
    (await isFile(one))
      ? readText(one).then(
          (text) => [outlineOf(one, text)],
          () => [],
        )
      : [];
  return (await Promise.all(files.slice(0, mostCandidates).map(read))).flat();
}

function missingFrom(units: Unit[]): { names: Set<string>; declarers: Set<string> } {
  const outlines = units.flatMap((unit) => unit.outlines);
  const defined = new Set(outlines.flatMap((one) => [...definedIn(one), ...exportedBy(one)]));
  const lacks = (one: Outline): string[] => declaredIn(one).filter((name) => !defined.has(name));
  return {
    names: new Set(outlines.flatMap(lacks)),
    declarers: new Set(outlines.flatMap((one) => (lacks(one).length > 0 ? stemOf(one.source.file) : []))),
  };
}

export async function guessCompanions(unit: Unit, open: (file: string) => Promise<Unit | undefined>): Promise<Unit[]> {
  let units = [unit];
  for (;;) {
    const { names, declarers } = missingFrom(units);
    if (names.size === 0) break;
    const taken = new Set(units.flatMap(filesOf));
    const nearby = (await Promise.all(units.map(sourcesNear))).flat();
    const included = new Set(nearby.flatMap(({ includes }) => includes.map(({ name }) => path.basename(name))));
    // The file named like the header wins. Then, of several versions of a function, the nearest.
    const score = (one: Outline): number =>
      (declarers.has(stemOf(one.source.file)) ? 1000 : 0) +
      exportedBy(one).filter((name) => names.has(name)).length -
      (included.has(path.basename(one.source.file)) ? 0.5 : 0);
    // A file of the same name elsewhere is another copy of one that is already taken.
    const isCopy = (file: string): boolean => units.some((one) => path.basename(one.file) === path.basename(file));
    const [best] = nearby
      .filter((one) => !one.main && !taken.has(one.source.file) && !isCopy(one.source.file) && score(one) > 0)
      .sort((a, b) => score(b) - score(a));
    if (!best) break;
    const added = await open(best.source.file);
    if (!added) break;
    units = [...units.filter((one) => one === unit || !hasSource(added, one.file)), added];
  }
  return units.slice(1);
}

/** The nearest file with a `main` that uses what this one defines, or that includes it. */
export async function guessMainFile(unit: Unit): Promise<string | undefined> {
  const names = new Set(exportedBy(unit.root));
  const uses = (one: Outline): boolean =>
    one.includes.some(({ name }) => stemOf(name) === stemOf(unit.file)) ||
    one.code.some(({ text }) => names.has(text) && !definedIn(one).includes(text));
  return (await sourcesNear(unit)).find((one) => one.main && uses(one))?.source.file;
}
