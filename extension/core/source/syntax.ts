// Finds functions and kernel launches in a list of code tokens. It reads source as written, for hints,
// and preprocessed source, for the emulator.
import { matching, spell, type Token } from './lexer';

export interface FunctionSyntax {
  /** With its namespaces. */
  name: string;
  nameToken: Token;
  /** Everything before the body or the semicolon. */
  head: Token[];
  parameters: Token[];
  templateParameters?: Token[];
  /** Indices of the braces; absent in a declaration. */
  body?: { open: number; close: number };
  isMember: boolean;
}

export interface LaunchSyntax {
  /** Indices of the kernel's first token, the first `<`, and the parentheses round the arguments. */
  start: number;
  chevron: number;
  open: number;
  close: number;
  configuration: Token[];
}

const attributeLike = /^(__\w+__|__declspec|alignas|noexcept|throw|decltype|requires|sizeof)$/;
const statementWords = /^(if|else|for|while|do|return|switch|case)$/;

export function hasWord(tokens: readonly Token[], word: string): boolean {
  return tokens.some(({ text }) => text === word);
}

/** Whether the GPU runs the function, though the host may too. */
export function isDeviceCode({ head }: Pick<FunctionSyntax, 'head'>): boolean {
  return hasWord(head, '__global__') || hasWord(head, '__device__');
}

export function isDeviceOnly(found: Pick<FunctionSyntax, 'head'>): boolean {
  return isDeviceCode(found) && !hasWord(found.head, '__host__');
}

/** Whether what starts at `from` reads as a declaration, and not as more of a template's parameters. */
function startsDeclaration(tokens: readonly Token[], from: number): boolean {
  if (tokens[from]?.kind !== 'word' && tokens[from]?.text !== '[') return false;
  for (let at = from; !/^[;{]$/.test(tokens[at]?.text ?? ';'); at++) {
    const text = tokens[at]?.text ?? '';
    if (/^[,=>]$/.test(text)) return false;
    if (/^[<([]$/.test(text)) at = Math.max(at, matching(tokens, at));
  }
  return true;
}

/** The `>` that ends the parameters of the `template` at `at`, or -1. In `N < 4`, only the types could say that it opens nothing. */
export function endOfTemplateHeader(tokens: readonly Token[], at: number): number {
  if (tokens[at]?.text !== 'template' || tokens[at + 1]?.text !== '<') return -1;
  const close = matching(tokens, at + 1);
  for (let end = at + 2; close < 0 && (tokens[end]?.text ?? ';') !== ';'; end++) {
    if (tokens[end]?.text === '>' && startsDeclaration(tokens, end + 1)) return end;
    if (/^[({]$/.test(tokens[end]?.text ?? '')) end = Math.max(end, matching(tokens, end));
  }
  return close;
}

export function splitTemplateHeader(head: Token[]): [parameters: Token[] | undefined, rest: Token[]] {
  const at = head.findIndex(({ text }) => text === 'template');
  const close = endOfTemplateHeader(head, at);
  return close < 0 ? [undefined, head] : [head.slice(at + 2, close), head.slice(close + 1)];
}

export function readHead(
  head: Token[],
): Pick<FunctionSyntax, 'name' | 'nameToken' | 'parameters' | 'templateParameters'> | undefined {
  const [templateParameters, rest] = splitTemplateHeader(head);
  let found: { at: number; parameters: Token[] } | undefined;
  for (let open = 0; open < rest.length; open++) {
    const text = rest[open]?.text;
    if (text === '=' && !hasWord(rest.slice(0, open), 'operator')) return undefined;
    if (text === ':' && found) break;
    const operator = rest.findIndex((token) => token.text === 'operator');
    if (text === '[' || (text === '<' && operator < 0)) open = Math.max(open, matching(rest, open));
    if (text !== '(') continue;
    const close = matching(rest, open);
    const last = rest[open - 1]?.text === ')' && rest[open - 3]?.text === '(' ? open - 2 : open - 1;
    const at = operator >= 0 ? operator : rest[last]?.text === '>' ? matching(rest, last) - 1 : last;
    if (close < 0) return undefined;
    if (rest[at]?.kind === 'word' && !attributeLike.test(spell(rest.slice(at, at + 1))))
      found = { at, parameters: rest.slice(open + 1, close) };
    open = close;
  }
  const nameToken = found && rest[found.at];
  if (!found || !nameToken) return undefined;
  let first = found.at;
  while (rest[first - 1]?.text === '::' && rest[first - 2]?.kind === 'word') first -= 2;
  const name = spell(rest.slice(first, found.at + 1)).replaceAll(' ', '');
  return { name, nameToken, parameters: found.parameters, templateParameters };
}

/** The scope that a `{` after `head` opens, unless it opens a body or an initialiser. */
function scopeOpenedBy(head: Token[]): { name: string; isType: boolean } | undefined {
  const namespace = head.findIndex(({ text }) => text === 'namespace');
  if (namespace >= 0) return { name: spell(head.slice(namespace + 1)).replaceAll(' ', ''), isType: false };
  if (head.at(-1)?.kind === 'string' && head.at(-2)?.text === 'extern') return { name: '', isType: false };
  const [, rest] = splitTemplateHeader(head);
  const isType = rest.some(({ text }) => /^(struct|class|union)$/.test(text)) && !hasWord(rest, '=') && !readHead(head);
  return isType ? { name: '', isType } : undefined;
}

/** Where a body ends. Braces may not pair up while the user types, or across #if: a kernel ends it too. */
function endOfBody(tokens: readonly Token[], open: number): number {
  const close = matching(tokens, open);
  const limit = close < 0 ? tokens.length - 1 : close;
  for (let at = open; at < limit; at++) if (tokens[at]?.text === '__global__') return at - 1;
  return limit;
}

/** Whether a `{` after `head` gives a member its value, as in `Tile() : size{4}`. */
export function initialisesMember(head: Token[]): boolean {
  const hasList = head.some(({ text }, at) => text === ':' && /^(\)|noexcept)$/.test(head[at - 1]?.text ?? ''));
  return hasList && (head.at(-1)?.kind === 'word' || head.at(-1)?.text === '>') && readHead(head) !== undefined;
}

/** A statement outside any function, up to its semicolon or its first brace. */
export interface Declaration extends Pick<FunctionSyntax, 'head' | 'body' | 'isMember'> {
  /** The namespaces round it, outermost first. */
  scopes: string[];
}

export function* declarationsIn(tokens: readonly Token[]): Generator<Declaration> {
  const scopes: { name: string; isType: boolean }[] = [];
  let start = 0;
  for (let at = 0; at < tokens.length; at++) {
    const text = tokens[at]?.text;
    if (text === 'template') at = Math.max(at, endOfTemplateHeader(tokens, at));
    if (text === '(') at = Math.max(at, matching(tokens, at));
    if (text !== '{' && text !== '}' && text !== ';') continue;
    const head = tokens.slice(start, at);
    if (text === '{' && initialisesMember(head)) {
      at = Math.max(at, matching(tokens, at));
      continue;
    }
    const scope = text === '{' ? scopeOpenedBy(head) : undefined;
    if (scope) scopes.push(scope);
    else if (text === '}') scopes.pop();
    else {
      const body = text === '{' ? { open: at, close: endOfBody(tokens, at) } : undefined;
      const names = scopes.map(({ name }) => name).filter(Boolean);
      yield { head, body, scopes: names, isMember: scopes.some(({ isType }) => isType) };
      at = body?.close ?? at;
    }
    start = at + 1;
  }
}

export function findFunctions(tokens: readonly Token[]): FunctionSyntax[] {
  return [...declarationsIn(tokens)].flatMap(({ scopes, ...declaration }) => {
    const found = readHead(declaration.head);
    return found ? { ...found, ...declaration, name: [...scopes, found.name].join('::') } : [];
  });
}

/** The first token of the expression that ends at `last`: a name, a member, an element or a call. */
export function startOfCallee(tokens: readonly Token[], last: number): number {
  const isName = (at: number): boolean => tokens[at]?.kind === 'word' && !statementWords.test(tokens[at].text);
  for (let at = last; at > 0;) {
    const text = tokens[at]?.text;
    const before = tokens[at - 1]?.text;
    if (text === '>' || text === ']' || text === ')') {
      const open = matching(tokens, at);
      if (open < 0) return at;
      if (text === ')' && !isName(open - 1)) return open;
      at = open - 1;
    } else if (before === '::' && !isName(at - 2) && tokens[at - 2]?.text !== '>') return at - 1;
    else if (before === '::' || before === '.' || before === '->') at -= 2;
    else return at;
  }
  return 0;
}

export function findLaunches(tokens: readonly Token[]): LaunchSyntax[] {
  const launches: LaunchSyntax[] = [];
  const reads = (at: number, texts: string[]): boolean => texts.every((text, step) => tokens[at + step]?.text === text);
  for (let chevron = 1; chevron < tokens.length; chevron++) {
    if (tokens[chevron]?.text !== '<' || !reads(chevron, ['<', '<', '<']) || tokens[chevron - 1]?.text === 'operator')
      continue;
    let end = chevron + 3;
    while (end < tokens.length && tokens[end]?.text !== ';' && !reads(end, ['>', '>', '>', '('])) end++;
    const close = tokens[end]?.text === '>' ? matching(tokens, end + 3) : -1;
    if (close < 0) continue;
    const configuration = tokens.slice(chevron + 3, end);
    launches.push({ start: startOfCallee(tokens, chevron - 1), chevron, open: end + 3, close, configuration });
    chevron = end;
  }
  return launches;
}

/** The name that a declarator such as `const float* tile[16]` declares. */
export function declaredName(declarator: readonly Token[]): Token | undefined {
  let name: Token | undefined;
  for (let at = 0; at < declarator.length; at++) {
    const [before = '', text = '', after] = [at - 1, at, at + 1].map((index) => declarator[index]?.text);
    const isAttribute = (text === '(' && attributeLike.test(before)) || (text === '[' && after === '[');
    if (isAttribute || text === '{' || text === '<') at = Math.max(at, matching(declarator, at));
    else if (text === '[' || text === '=' || (text === '(' && before === ')' && !/^[*&]$/.test(after ?? ''))) break;
    else if (declarator[at]?.kind === 'word' && !attributeLike.test(text)) name = declarator[at];
  }
  return name;
}
