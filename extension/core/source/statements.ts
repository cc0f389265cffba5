// Cuts a file's code into its statements outside any function or class, and says what each declares.
import { matching, splitAtCommas, type Token } from './lexer';
import { expand, withExpansions, type Macros } from './macros';
import {
  declaredName,
  endOfTemplateHeader,
  hasWord,
  initialisesMember,
  readHead,
  splitTemplateHeader,
  startOfCallee,
} from './syntax';

export interface Declared {
  /** `using` is a directive for a whole namespace. A `check` declares nothing, as `static_assert` does. `unread` may be anything. */
  kind: 'function' | 'variable' | 'type' | 'using' | 'check' | 'unread';
  /** A use of any of these needs it. A function's own name is first. */
  names: string[];
  /** Whether it has a word such as `__device__`, by itself or through a macro. */
  isOnDevice: boolean;
  isConstant: boolean;
  /** Whether it may run code as the program starts. */
  runsAtStart: boolean;
}

export interface Statement {
  /** As written. */
  tokens: Token[];
  /** All that it stands for, without the name of a function that it declares. */
  uses: Token[];
  /** The use of a macro may hold several. */
  declared: Declared[];
  /** Those round it, outermost first. The last must be named to reach it. */
  namespaces: string[];
}

const deviceWord = /^__(global|device|constant|managed|shared)__$/;
const typeWord = /^(struct|class|union|enum)$/;
const keyword =
  /^(void|bool|char|short|int|long|float|double|(un)?signed|const(expr)?|static|auto|template|type(def|name)|final|alignas|__\w+__)$/;
const mostMacroDepth = 6;

const wordsIn = (tokens: readonly Token[]): string[] =>
  tokens.flatMap(({ kind, text }) => (kind === 'word' ? text : []));

function functionIn(head: Token[]): ReturnType<typeof readHead> {
  const [, rest] = splitTemplateHeader(head);
  const isOther = /^(using|static_assert|namespace)$/.test(rest[0]?.text ?? '') || hasWord(rest, 'typedef');
  return isOther ? undefined : readHead(head);
}

/** A class's name with those of a specialisation's arguments, an enum's values, and what a declarator declares. */
function namesOf(rest: Token[]): string[] {
  const [first, second] = wordsIn(rest);
  if (first === 'namespace' || (first === 'using' && hasWord(rest, '='))) return [second ?? ''];
  const open = rest.findIndex(({ text }) => text === '{');
  const head = open < 0 ? rest : rest.slice(0, open);
  if (!head.some(({ text }) => typeWord.test(text)) || hasWord(head, '=') || open < 0) {
    const owners = rest.flatMap(({ text }, at) => (first !== 'using' && rest[at + 1]?.text === '::' ? text : []));
    const declarators = splitAtCommas(rest, true).flatMap((one) => declaredName(one)?.text ?? []);
    // A pointer to a function has its name in parentheses, and a static member its class before it.
    const inner = rest.flatMap(({ text }, at) =>
      rest[at - 1]?.text === '*' && rest[at + 1]?.text === ')' ? text : [],
    );
    return [...declarators, ...inner, ...(hasWord(rest, 'typedef') || hasWord(rest, '(') ? [] : owners.slice(-1))];
  }
  const close = matching(rest, open);
  const colon = head.findIndex(({ text }) => text === ':');
  const values = hasWord(head, 'enum') ? splitAtCommas(rest.slice(open + 1, close), false) : [];
  return [
    ...wordsIn(colon < 0 ? head : head.slice(0, colon)).filter((word) => !typeWord.test(word)),
    ...values.flatMap(([name]) => name?.text ?? []),
    ...wordsIn(rest.slice(close + 1)),
  ];
}

function describe(tokens: Token[], head: Token[], macros: Macros): Pick<Statement, 'uses' | 'declared'> {
  const [, rest] = splitTemplateHeader(tokens);
  const found = functionIn(head);
  const before = found ? head.slice(0, head.indexOf(found.nameToken)) : head;
  const assignment = found ? -1 : rest.findIndex(({ text }) => text === '=');
  const marks = wordsIn(withExpansions(assignment < 0 ? before : rest.slice(0, assignment), macros));
  const uses = withExpansions(
    tokens.filter((token) => token !== found?.nameToken),
    macros,
  );
  const traits = {
    isOnDevice: marks.some((word) => deviceWord.test(word)),
    isConstant: marks.some((word) => /^const(expr|eval)$/.test(word) || (!found && /^(const|texture)$/.test(word))),
  };
  const declaring = (kind: Declared['kind'], names: string[], runsAtStart = false): ReturnType<typeof describe> => ({
    uses,
    declared: [{ kind, names: names.filter((name) => !keyword.test(name)), runsAtStart, ...traits }],
  });
  if (found) {
    const at = before.length - (before.at(-1)?.text === '~' ? 1 : 0);
    const owners = head[at - 1]?.text === '::' ? wordsIn(head.slice(startOfCallee(head, at), at)) : [];
    // `Timer timer("all");` reads like a function's declaration.
    const isObject = /^(number|string)$/.test(found.parameters[0]?.kind ?? '') && !hasWord(tokens, '{');
    const runsAtStart = (isObject && before.length > 0) || marks.includes('constructor');
    return declaring('function', [found.nameToken.text, ...owners], runsAtStart);
  }
  const [first, second] = wordsIn(rest);
  if (first === 'using' && second === 'namespace') return declaring('using', wordsIn(rest).slice(2));
  if (first === 'static_assert') return declaring('check', []);
  const isType = marks.some((word) => typeWord.test(word) || /^(typedef|using|namespace|concept)$/.test(word));
  const makesObject = rest.at(-2)?.text !== '}' && hasWord(rest, '{') && !hasWord(rest, 'typedef');
  const mayRun = !traits.isOnDevice && !marks.includes('constexpr') && !marks.includes('extern');
  return declaring(isType ? 'type' : 'variable', namesOf(rest), mayRun && (!isType || makesObject));
}

/** The index of its last token, and its tokens before any body. Nothing, if its brackets do not pair up. */
function endOf(code: readonly Token[], start: number): { last: number; head: Token[] } | undefined {
  let head: Token[] | undefined;
  for (let at = start; at < code.length; at++) {
    const text = code[at]?.text;
    if (text === ';' || text === '}') return { last: text === ';' ? at : at - 1, head: head ?? code.slice(start, at) };
    if (text === 'template') at = Math.max(at, endOfTemplateHeader(code, at));
    if (text !== '(' && text !== '{') continue;
    const [sofar, close] = [code.slice(start, at), matching(code, at)];
    if (close < 0) return undefined;
    if (text === '{' && !head && !initialisesMember(sofar)) {
      if (functionIn(sofar) && code[close + 1]?.text !== 'catch') return { last: close, head: sofar };
      head = sofar;
    }
    at = close;
  }
  return { last: code.length - 1, head: head ?? code.slice(start) };
}

/** The index of the `{` that opens a namespace or an `extern "C"` at `at`, or -1. */
function openingAt(code: readonly Token[], at: number): number {
  if (code[at]?.text === 'extern') return code[at + 1]?.kind === 'string' && code[at + 2]?.text === '{' ? at + 2 : -1;
  if (code[at + Number(code[at]?.text === 'inline')]?.text !== 'namespace') return -1;
  let end = at;
  while (!/^[{=;]$/.test(code[end]?.text ?? ';')) end++;
  return code[end]?.text === '{' ? end : -1;
}

/** The lines that open and close namespaces are in none of them. Nothing, if the code cannot be read. */
export function statementsOf(code: readonly Token[], macros: Macros, depth = 0): Statement[] | undefined {
  const statements: Statement[] = [];
  const open: string[][] = [];
  for (let at = 0; at < code.length; at++) {
    const text = code[at]?.text ?? '';
    const opening = openingAt(code, at);
    const names = text === 'namespace' ? wordsIn(code.slice(at + 1, Math.max(0, opening))) : [];
    if (opening >= 0) open.push([...(open.at(-1) ?? []), ...names]);
    if (text === '}') open.pop();
    const namespaces = open.at(-1) ?? [];
    at = Math.max(at, opening);
    if (opening >= 0 || text === '}' || text === ';') continue;

    const uses = depth < mostMacroDepth ? (macros.get(text) ?? []).map((macro) => expand(macro, code, at)) : [];
    const standsAlone = ([first, ...rest]: Token[]): boolean =>
      /^[;{}]$/.test((rest.at(-1) ?? first)?.text ?? '') ||
      (rest.at(-1)?.text === ')' && macros.has(first?.text ?? ''));
    const whole = uses.flatMap((use) => (use && (standsAlone(use[0]) || code[use[1] + 1]?.text === ';') ? [use] : []));
    const last = whole[0]?.[1];
    if (last !== undefined) {
      const inner = whole.map(([tokens]) => statementsOf(tokens, macros, depth + 1));
      const parts = inner.flatMap((some) => some ?? []);
      const balance = (whole[0]?.[0] ?? []).reduce(
        (sum, one) => sum + Number(one.text === '{') - Number(one.text === '}'),
        0,
      );
      if (inner.includes(undefined)) return undefined;
      const tokens = code.slice(at, last + 1);
      // One that opens or closes a namespace stays.
      if (balance > 0) open.push(...Array.from({ length: balance }, () => namespaces));
      else open.splice(open.length + balance);
      if (balance === 0 && parts.length > 0)
        statements.push({
          tokens,
          namespaces,
          uses: [...tokens.slice(0, 1), ...parts.flatMap((part) => part.uses)],
          declared: parts.flatMap(({ declared }) => declared),
        });
      at = last;
      continue;
    }
    const end = endOf(code, at);
    if (!end) return undefined;
    const tokens = code.slice(at, end.last + 1);
    statements.push({ tokens, namespaces, ...describe(tokens, end.head, macros) });
    at = end.last;
  }
  return statements;
}

/** For code that `statementsOf` cannot read, such as tables whose braces come from macros. */
export function asOneStatement(code: Token[], macros: Macros): Statement {
  const declared = { kind: 'unread' as const, names: [], isOnDevice: false, isConstant: false, runsAtStart: false };
  return { tokens: code, uses: withExpansions(code, macros), declared: [declared], namespaces: [] };
}
