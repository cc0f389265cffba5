// Which words may stand at a place in a directive, however unfinished that is.
import { lifeChoices } from '../life/model/directive';
import { lifeKeywords, lifeNames, lifeOptions } from '../life/model/vocabulary';
import { parseDirectives } from '../source/directives';
import type { Outline } from '../source/outline';
import {
  bufferOptions,
  buffers,
  capturedWord,
  functions,
  keywords,
  launchOptions,
  type Word,
} from '../source/vocabulary';

function plain(name: string): Word {
  return { name, kind: 'value', form: name };
}

/** The names before the round brackets that are still open, outermost first. A launch's arguments have "". */
function openCalls(text: string): string[] {
  const calls: string[] = [];
  for (const [bracket, name = ''] of text.matchAll(/(\w*)\(|\)/g)) {
    if (bracket === ')') calls.pop();
    else calls.push(name);
  }
  return calls;
}

function namesAbove(outline: Outline, offset: number): Word[] {
  const { line } = outline.source.placeOf(offset);
  const lets = parseDirectives([outline]).lets.filter(({ place }) => place.line < line);
  const own = Array.from(new Map(lets.map((one) => [one.name, one])).values(), ({ name, values }) => ({
    ...plain(name),
    form: `let ${name} = ${values.map(({ text }) => text).join(', ')}`,
  }));
  const comments = outline.source.text.slice(0, offset).split('\n').slice(0, -1);
  const block = comments.slice(comments.findLastIndex((text) => !/^\s*\/\//.test(text)) + 1);
  return block.some((text) => /glider\s*:\s*life\b(?!\s*<)/i.test(text)) ? [...lifeNames, ...own] : own;
}

/** For the word that starts at `offset`. Nothing, outside a directive. */
export function wordsAt(outline: Outline, offset: number): Word[] | undefined {
  const line = outline.directiveLines.find(({ start, end }) => start <= offset && offset <= end);
  if (!line) return undefined;
  const before = outline.source.text.slice(line.start, offset);
  const routines = [...outline.kernels, ...outline.hostFunctions];
  const kernels = [...new Map(routines.toReversed().map((one) => [one.name, one])).values()]
    .reverse()
    .map(({ name, parameters }): Word => {
      return { name, kind: 'kernel', form: `${name}(${parameters.map(({ text }) => text).join(', ')})` };
    });
  if (before === '') return [...keywords, ...lifeKeywords, ...kernels, ...launchOptions];
  if (/^(sources|flags)\s|^let\s[^=]*$/.test(before)) return [];
  const option = /(\w+)\s*=\s*$/.exec(before)?.[1];
  if (/^life\s(?!\s*<)/.test(before)) {
    if (/\s$/.test(before) && option === undefined)
      return lifeOptions.filter(({ name }) => !before.includes(` ${name}=`));
    if (option === 'rule') return [];
    const choices = Object.entries(lifeChoices).find(([name]) => name === option)?.[1];
    const meaning = lifeOptions.find(({ name }) => name === option)?.meaning;
    if (choices) return choices.map((name) => ({ ...plain(name), meaning }));
  }
  const calls = openCalls(before);
  const numbers = [...namesAbove(outline, offset), ...functions];
  if (calls.at(-1) === 'cpu') return kernels.map((kernel) => ({ ...kernel, kind: 'value' }));
  const isOfRoutine = calls[0] === '' ? before.includes('>') : routines.some(({ name }) => name === calls[0]);
  if (calls.length === 1 && isOfRoutine)
    return [...buffers, ...(/>>>\s*\(\s*$/.test(before) ? capturedWord : []), ...numbers];
  if (calls.length > 0) return [...(bufferOptions[calls.at(-1) ?? ''] ?? []), ...numbers];
  if (option === 'reference') return kernels.map((kernel) => ({ ...kernel, kind: 'value' }));
  if (/\boutputs\s*=\s*([\w.]+\s*,\s*)*$/.test(before)) {
    const below = routines
      .toSorted((a, b) => a.firstLine - b.firstLine)
      .find(({ place }) => place.line > outline.source.placeOf(offset).line);
    return [...(below?.parameters ?? []).filter(({ text }) => text.includes('*')).map(({ name }) => name), 'none'].map(
      plain,
    );
  }
  const followsLaunch = /^\w+\s*[=(]|>>>/.test(before) && /[\w)]\s+$/.test(before) && !/\bwhere\s/.test(before);
  return followsLaunch ? [...launchOptions, ...keywords.filter(({ name }) => name === 'where')] : numbers;
}

/** The word from `start` to `end`, if it means something there. */
export function wordAt(outline: Outline, start: number, end: number): Word | undefined {
  const { text } = outline.source;
  const found = wordsAt(outline, start)?.filter(({ name }) => name === text.slice(start, end)) ?? [];
  // `life` may be a kernel's name too, and `min` an option or a function.
  const kind = { '<': 'kernel', '(': 'function', '=': 'option' }[text.charAt(end)];
  return found.find((word) => word.kind === kind) ?? found[0];
}
