// What the tokens of a function's body show of its statements, and of where its values come from.
import { matching, spell, splitAtCommas, type Token } from '../../source/lexer';

/** The tokens from there to the end of their statement, or of the parentheses round them. */
export function statementAt(body: Token[], start: number): Token[] {
  let end = start;
  for (; !/^[})]$/.test(body[end]?.text ?? '}'); end++) {
    if (/^[({]$/.test(body[end]?.text ?? '')) end = Math.max(end, matching(body, end));
    if (/^[;}]$/.test(body[end]?.text ?? '') && !(body[start]?.text === 'if' && body[end + 1]?.text === 'else')) break;
  }
  return body.slice(start, end);
}

export const mentionsAny = (tokens: Token[], names: ReadonlySet<string>): boolean =>
  tokens.some(({ text }) => names.has(text));

/** Those names, and each that is given a value which takes after them. */
export function derivedFrom(body: Token[], names: string[], takesAfter = mentionsAny): Set<string> {
  const derived = new Set(names);
  for (const [at, { kind, text }] of body.entries()) {
    if (kind !== 'word' || !/^[-+*|^]?=(?!=)/.test(spell(body.slice(at + 1, at + 3)))) continue;
    const start = at + (body[at + 1]?.text === '=' ? 2 : 3);
    if (takesAfter(splitAtCommas(statementAt(body, start), false)[0] ?? [], derived)) derived.add(text);
  }
  return derived;
}

export const laneNames = ['threadIdx', 'thread_rank'];

export interface Loop {
  /** Where its condition starts. */
  start: number;
  condition: Token[];
  steps: Token[][];
  turn: Token[];
}

/** The `for` at `at`, unless it goes over a range. */
export function loopAt(body: Token[], at: number): Loop | undefined {
  if (body[at]?.text !== 'for') return undefined;
  const [start, close] = [at + 3 + statementAt(body, at + 2).length, matching(body, at + 1)];
  if (start >= close) return undefined;
  const condition = statementAt(body, start);
  const steps = splitAtCommas(body.slice(start + condition.length + 1, close), false);
  return { start, condition, steps, turn: statementAt(body, close + 1) };
}

export function countersOf({ steps }: Loop): Token[] {
  return steps.flatMap((step) => step.find(({ kind }) => kind === 'word') ?? []);
}
