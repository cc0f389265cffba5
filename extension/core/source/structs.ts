// The names of a struct's members, as its definition shows them. The compiler gives their types and places.
import { ensure } from '../base/maps';
import { matching, spell, splitAtCommas, type Token } from './lexer';
import { declaredName } from './syntax';
import type { Unit } from './unit';

export interface MemberOutline {
  name: string;
  /** Its declaration, which names its type. */
  text: string;
}

const vector = /^(?:u?(?:char|short|int|long|longlong)|float|double|dim|(?:__)?half|(?:__)?nv_bfloat16)([1-4])$/;

interface Definition {
  bases: string[];
  body: Token[];
}

const known = new WeakMap<readonly Token[], Map<string, Definition>>();

/** Each is as a struct with one base. A name that has two, as under `#if`, may be either, and is left out. */
function aliasesIn(code: readonly Token[]): [string, Definition][] {
  const all: { name: string; type: string }[] = [];
  for (let at = 0; at < code.length; at++) {
    if (code[at]?.text === '{') at = Math.max(at, matching(code, at));
    if (!/^(typedef|using)$/.test(code[at]?.text ?? '')) continue;
    const text = spell(code.slice(at, at + 12));
    const { name, type } =
      (/^typedef (?<type>[\w ]+) (?<name>\w+) ?;/.exec(text) ?? /^using (?<name>\w+) ?=(?<type>[\w ]+);/.exec(text))
        ?.groups ?? {};
    if (name !== undefined && type !== undefined) all.push({ name, type });
  }
  return all
    .filter((one) => all.every((other) => other === one || other.name !== one.name))
    .map(({ name, type }) => [name, { bases: [type], body: [] }]);
}

/** The first of each name. */
function definitionsIn(code: readonly Token[]): Map<string, Definition> {
  const definitions = new Map<string, Definition>();
  for (const [at, { text }] of code.entries()) {
    if (text !== 'struct' && text !== 'class') continue;
    const head = code.slice(at + 1, at + 64);
    const length = head.findIndex((token) => /^[{;:,>=*&]$/.test(token.text));
    const open = head[length]?.text === ':' ? head.findIndex((token) => /^[{;]$/.test(token.text)) : length;
    const close = head[open]?.text === '{' ? matching(code, at + 1 + open) : -1;
    const alias = code[at - 1]?.text === 'typedef' ? code[close + 1]?.text : undefined;
    const own = head.slice(0, length).findLast((token) => token.text !== 'final')?.text;
    for (const name of close < 0 ? [] : [own, alias])
      if (name !== undefined && !definitions.has(name))
        definitions.set(name, {
          bases: splitAtCommas(head.slice(length + 1, open), true).map(spell),
          body: code.slice(at + 2 + open, close),
        });
  }
  return new Map([...aliasesIn(code), ...definitions]);
}

function membersIn(body: Token[]): MemberOutline[] {
  const members: MemberOutline[] = [];
  let start = 0;
  for (let at = 0; at < body.length; at++) {
    const text = body[at]?.text;
    const statement = body.slice(start, at);
    const words = spell(statement).replace(/\b(alignas|__align__) ?\(\d+\)|(public|private|protected) ?:/g, '');
    const isData = !/^[^=]*\(|\b(static|using|typedef|friend|enum|template|operator)\b/.test(words);
    if (text === '{') at = Math.max(at, matching(body, at));
    if (text === ';' && isData) {
      const names = splitAtCommas(statement, true).flatMap((declarator) => declaredName(declarator)?.text ?? []);
      members.push(...names.map((name) => ({ name, text: words })));
    }
    if (text === ';' || (text === '{' && !isData)) start = at + 1;
  }
  return members;
}

function membersOfType(words: string[], unit: Unit, derived: string[]): MemberOutline[] {
  for (const word of words.toReversed().filter((one) => !derived.includes(one))) {
    const lanes = vector.exec(word)?.[1];
    if (lanes) return ['x', 'y', 'z', 'w'].slice(0, Number(lanes)).map((name) => ({ name, text: '' }));
    const found = unit.outlines
      .map(({ code }) => ensure(known, code, () => definitionsIn(code)).get(word))
      .find(Boolean);
    if (!found) continue;
    const own = membersIn(found.body);
    const inherited = found.bases.flatMap((base) => membersOfType(wordsOf(base), unit, [...derived, word]));
    return [...inherited.filter(({ name }) => !own.some((one) => one.name === name)), ...own];
  }
  return [];
}

/** Without a class that only holds the type, as `Config` does in `Config::Element`. */
function wordsOf(declaration: string): string[] {
  return (
    declaration
      .replace(/<.*>/, ' ')
      .replace(/\w+ *::/g, ' ')
      .match(/\w+/g) ?? []
  );
}

/**
 * The members of the struct that a declaration such as `const Body* bodies` has as its type, those of its bases
 * first. None, if it is unknown.
 */
export function membersOf(declaration: string, unit: Unit): MemberOutline[] {
  const words = wordsOf(declaration);
  return membersOfType(words.slice(0, Math.max(1, words.length - 1)), unit, []);
}
