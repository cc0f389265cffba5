// A unit's macros, as their definitions show them. A name may have several, under different conditions.
import { ensure } from '../base/maps';
import { isCode, matching, splitAtCommas, tokenize, type Token } from './lexer';
import type { Outline } from './outline';

export interface Macro {
  line: Token;
  /** Absent if it takes no parentheses. */
  parameters?: string[];
  body: Token[];
}

export type Macros = ReadonlyMap<string, Macro[]>;

const mostExpansions = 500;

export function macrosOf(outlines: readonly Outline[]): Macros {
  const macros = new Map<string, Macro[]>();
  for (const line of outlines.flatMap(({ tokens }) => tokens.filter(({ kind }) => kind === 'preprocessor'))) {
    const [, name, list, rest = ''] = /^#\s*define\s+(\w+)(?:\(([^)]*)\))?([^]*)/.exec(line.text) ?? [];
    if (name === undefined) continue;
    // The lexer would take a # for the start of another line for the preprocessor.
    const text = rest
      .replace(/\\\r?\n/g, ' ')
      .replaceAll('##', ' @ ')
      .replaceAll('#', ' ');
    const parameters = list?.replace('...', '__VA_ARGS__').match(/\w+/g) ?? (list === undefined ? undefined : []);
    ensure(macros, name, () => []).push({ line, parameters, body: tokenize(text).filter(isCode) });
  }
  return macros;
}

/** One step of expansion of the use at `at`, and the index of that use's last token. Nothing, if it is no use. */
export function expand(
  { parameters, body }: Macro,
  tokens: readonly Token[],
  at: number,
): [Token[], number] | undefined {
  const close = !parameters ? at : tokens[at + 1]?.text === '(' ? matching(tokens, at + 1) : -1;
  if (close < 0) return undefined;
  const given = splitAtCommas(tokens.slice(at + 2, close), false);
  const expanded: Token[] = [];
  for (const [index, token] of body.entries()) {
    const rank = parameters?.indexOf(token.text) ?? -1;
    const values = token.text === '__VA_ARGS__' ? given.slice(rank).flat() : (given[rank] ?? []);
    const [first, ...rest] = token.text === '@' ? [] : rank < 0 ? [token] : values;
    const left = first && body[index - 1]?.text === '@' ? expanded.pop() : undefined;
    if (first) expanded.push(left ? { ...left, text: left.text + first.text } : first, ...rest);
  }
  return [expanded, close];
}

/** The tokens, and after them those of the macros that they use, directly or not. */
export function withExpansions(tokens: readonly Token[], macros: Macros): Token[] {
  const lists = [tokens];
  const seen = new Set<string>();
  for (const list of lists) {
    for (const [at, { text }] of list.entries()) {
      for (const macro of macros.get(text) ?? []) {
        // Its arguments are among the tokens already, unless it pastes them into other names.
        const pastes = lists.length < mostExpansions && macro.body.some((token) => token.text === '@');
        const body = (pastes ? expand(macro, list, at)?.[0] : undefined) ?? macro.body;
        const key = body === macro.body ? macro.line.text : body.map((token) => token.text).join(' ');
        if (!seen.has(key)) lists.push(body);
        seen.add(key);
      }
    }
  }
  return lists.flat();
}
