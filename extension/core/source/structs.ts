// The names of a struct's members, as its definition shows them. The compiler gives their types and places.
import { matching, spell, splitAtCommas, type Token } from './lexer';
import { declaredName } from './syntax';
import type { Unit } from './unit';

export interface MemberOutline {
  name: string;
  /** Its declaration, which names its type. */
  text: string;
}

const vector = /^(?:u?(?:char|short|int|long|longlong)|float|double|dim|(?:__)?half|(?:__)?nv_bfloat16)([1-4])$/;

function bodyOf(name: string, code: readonly Token[]): Token[] | undefined {
  for (const [at, { text }] of code.entries()) {
    if (text !== 'struct' && text !== 'class') continue;
    const head = code.slice(at + 1, at + 12);
    const length = head.findIndex((token) => /^[{;:,>=*&]$/.test(token.text));
    const close = head[length]?.text === '{' ? matching(code, at + 1 + length) : -1;
    const alias = code[at - 1]?.text === 'typedef' ? code[close + 1]?.text : undefined;
    if (close >= 0 && (head[length - 1]?.text === name || alias === name)) return code.slice(at + 2 + length, close);
  }
  return undefined;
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

/** The members of the struct that a declaration such as `const Body* bodies` has as its type. None, if it is unknown. */
export function membersOf(declaration: string, { outlines }: Unit): MemberOutline[] {
  const words = declaration.replace(/<.*>/, ' ').match(/\w+/g) ?? [];
  for (const word of words.slice(0, Math.max(1, words.length - 1)).reverse()) {
    const lanes = vector.exec(word)?.[1];
    if (lanes) return ['x', 'y', 'z', 'w'].slice(0, Number(lanes)).map((name) => ({ name, text: '' }));
    const body = outlines.map(({ code }) => bodyOf(word, code)).find(Boolean);
    if (body) return membersIn(body);
  }
  return [];
}
