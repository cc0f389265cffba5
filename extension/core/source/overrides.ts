// A `let` with the name of one of the file's macros or constants gives it that value in Glider's builds.
import type { TextEdit } from '../base/diagnostic';
import { parseDirectives } from './directives';
import { editedUnit } from './edits';
import type { Let } from './launch-directive';
import { spellLet } from './lets';
import { isCode, matching, spell, tokenize, type Token } from './lexer';
import type { Outline } from './outline';
import { namesKernel, type Unit } from './unit';

interface Definition {
  name: string;
  value: Token[];
}

function valueMacrosOf({ tokens, source }: Outline): Definition[] {
  return tokens.flatMap(({ kind, text, start, end }) => {
    const [head, name] = (kind === 'preprocessor' ? /^#\s*define\s+(\w+)[ \t]+/.exec(text) : null) ?? [];
    return head && name ? { name, value: tokenize(source.text, start + head.length, end).filter(isCode) } : [];
  });
}

/** Those outside functions and classes, such as `constexpr int tile = 16;`. */
function constantsOf({ code }: Outline): Definition[] {
  const constants: Definition[] = [];
  let start = 0;
  for (let at = 0; at < code.length; at++) {
    const text = code[at]?.text;
    if (text !== ';' && text !== '{' && text !== '}') continue;
    const statement = code.slice(start, at);
    const [, name] = /^(?:static |inline )*const(?:expr)? [\w: ]* (\w+) ?= ?[^,]+$/.exec(spell(statement)) ?? [];
    if (text === ';' && name)
      constants.push({ name, value: statement.slice(statement.findIndex((one) => one.text === '=') + 1) });
    if (text === '{' && !/\bnamespace\b|^extern "/.test(spell(statement))) at = Math.max(at, matching(code, at));
    start = at + 1;
  }
  return constants;
}

/** Those such as `const int tile = 16;` in the host functions that directives call. */
function launcherConstantsOf({ hostFunctions }: Outline, called: readonly string[]): Definition[] {
  return hostFunctions
    .filter(({ name }) => called.some((written) => namesKernel(written, name)))
    .flatMap(({ body }) =>
      body.flatMap((value, at) => {
        const [, name] =
          /\bconst(?:expr)? [\w: ]+ (\w+) ?= ?[\w.']+ ?;$/.exec(
            value.kind === 'number' ? spell(body.slice(Math.max(0, at - 6), at + 2)) : '',
          ) ?? [];
        return name === undefined ? [] : { name, value: [value] };
      }),
    );
}

/** The file's macros and constants, as written. */
export function definitionsOf({ outlines }: Pick<Unit, 'outlines'>): Map<string, Token[]> {
  return new Map(
    outlines.flatMap((one) => [...valueMacrosOf(one), ...constantsOf(one)]).map(({ name, value }) => [name, value]),
  );
}

export interface Overrides {
  /** Of the definitions whose value differs from their let's. */
  edits: (TextEdit & { name: string })[];
  /** NAME=VALUE, for macros that come from flags, or that the file only tests. */
  defines: string[];
}

type Sources = Pick<Unit, 'outlines' | 'options'>;

/** The lets that set a macro or a constant, each with the definitions that it replaces. */
function targetsOf(
  { outlines, options }: Sources,
  lets: readonly Let[],
): { name: string; isFlag: boolean; own: (Definition & Pick<Outline, 'source'>)[] }[] {
  if (lets.length === 0) return [];
  const called = parseDirectives(outlines).launches.flatMap(({ kernel, configuration }) =>
    configuration ? [] : kernel,
  );
  const definitions = outlines.flatMap((one) =>
    [...valueMacrosOf(one), ...constantsOf(one), ...launcherConstantsOf(one, called)].map((definition) => ({
      ...definition,
      source: one.source,
    })),
  );
  const tests = outlines.flatMap(({ tokens }) => tokens.filter(({ text }) => /^#\s*(el)?if/.test(text)));
  return [...new Set(lets.map((one) => one.name))].flatMap((name) => {
    const own = definitions.filter((one) => one.name === name);
    const isFlag =
      options.defines.some((define) => define.split('=')[0] === name) ||
      (own.length === 0 && tests.some(({ text }) => text.split(/\W+/).includes(name)));
    return own.length > 0 || isFlag ? { name, isFlag, own } : [];
  });
}

export function macroLets(unit: Sources, lets: readonly Let[]): string[] {
  return targetsOf(unit, lets).map(({ name }) => name);
}

export function overridesOf(unit: Unit, lets: readonly Let[]): Overrides {
  const overrides: Overrides = { edits: [], defines: [] };
  for (const { name, isFlag, own } of targetsOf(unit, lets)) {
    const replacement = spellLet(name, lets) ?? '';

    if (isFlag) overrides.defines.push(`${name}=${replacement}`);
    for (const { value, source } of own) {
      const [first, last] = [value[0], value.at(-1)];
      const written = lets.findLast((one) => one.name === name)?.values[0]?.text;
      const agrees = [replacement, written, `(${written ?? ''})`].includes(spell(value));
      if (!first || !last || agrees || source.text.slice(first.start, last.end).includes('\n')) continue;
      const { file, line, column = 1 } = source.placeOf(first.start);
      overrides.edits.push({ name, file, line, column, endColumn: column + last.end - first.start, replacement });
    }
  }
  return overrides;
}

export async function overridden(unit: Unit, { edits, defines }: Overrides): Promise<Unit> {
  const isReplaced = (define: string): boolean => defines.some((one) => one.split('=')[0] === define.split('=')[0]);
  const options = { ...unit.options, defines: [...unit.options.defines.filter((one) => !isReplaced(one)), ...defines] };
  return editedUnit({ ...unit, options }, edits);
}
