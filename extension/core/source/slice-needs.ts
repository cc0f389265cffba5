// Which of a unit's statements a slice needs: those that it reaches by name. It errs towards too many.
import { ensure } from '../base/maps';
import { isPytorchHeader, pytorchWord, type Side } from './foreign-headers';
import type { Token } from './lexer';
import { withExpansions, type Macros } from './macros';
import type { Outline } from './outline';
import type { Declared, Statement } from './statements';
import type { Unit } from './unit';

export interface SliceRequest {
  side: Side;
  /** What is asked for by name: kernels or host functions, and the constants and types of their directives. */
  wanted: Token[];
  /** Whether it also has all other device code that does without PyTorch, for its errors and its resources. */
  isBroad: boolean;
  /** Headers that are known to be missing. */
  missing?: readonly string[];
}

/** A word, `name::` for a namespace or a class, and `name(` for what may be a call. Members are left out. */
function wordsOf(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ kind, text }, at) => {
    if (kind !== 'word' || /^(\.|->)$/.test(tokens[at - 1]?.text ?? '')) return [];
    const next = tokens[at + 1]?.text;
    return next === '::' ? [text, `${text}::`] : next === '(' || next === '<' ? [text, `${text}(`] : text;
  });
}

/** For each token, the words of the conditions that it stands under. A condition's own line has them too. */
export function conditionsOf(outlines: readonly Outline[]): Map<Token, string[]> {
  const conditions = new Map<Token, string[]>();
  for (const { tokens } of outlines) {
    const open: string[][] = [];
    for (const token of tokens) {
      const [, word, rest = ''] =
        (token.kind === 'preprocessor' ? /^#\s*(if|elif|endif)\w*(.*)/s.exec(token.text) : null) ?? [];
      const outer = word === 'if' ? open.at(-1) : word === undefined ? undefined : open.pop();
      if (word === 'if' || word === 'elif') open.push([...(outer ?? []), ...(rest.match(/[A-Za-z_]\w*/g) ?? [])]);
      const own = open.at(-1);
      if (own) conditions.set(token, own);
    }
  }
  return conditions;
}

const hostNamespace = /^(torch|at|c10|py|pybind11)\b/;

class Needs {
  readonly kept = new Set<Statement>();
  readonly words = new Set<string>();
  readonly tested = new Set<string>();
  private readonly byWord = new Map<string, Statement[]>();
  /** Those that are wanted once their namespace is named. */
  private readonly waiting = new Map<string, Statement[]>();
  private readonly knownWords = new Map<Statement, string[]>();

  constructor(
    private readonly statements: readonly Statement[],
    private readonly side: Side,
    private readonly macros: Macros,
    private readonly conditions: Map<Token, string[]>,
  ) {
    for (const statement of statements)
      for (const word of statement.declared.flatMap((one) => this.wordsFor(one)))
        ensure(this.byWord, word, () => []).push(statement);
  }

  /** The words that need it. Device code cannot use a host's variable, and names a host function only to call it. */
  private wordsFor({ kind, names, isOnDevice, isConstant }: Declared): string[] {
    if (kind === 'using') return [];
    if (this.side === 'host' || isOnDevice || isConstant || kind === 'type') return names;
    return kind === 'function' ? [`${names[0] ?? ''}(`] : [];
  }

  declares(word: string): boolean {
    return this.byWord.has(word);
  }

  wordsIn(statement: Statement): string[] {
    return ensure(this.knownWords, statement, () => [...new Set(wordsOf(statement.uses))]);
  }

  /** Those that use a word of this form, or need a statement that does. */
  leadingTo(form: RegExp): Set<Statement> {
    const found = new Set(this.statements.filter((one) => this.wordsIn(one).some((word) => form.test(word))));
    const users = new Map<string, Statement[]>();
    for (const one of this.statements) for (const word of this.wordsIn(one)) ensure(users, word, () => []).push(one);
    for (const { declared } of found)
      for (const word of declared.flatMap((one) => this.wordsFor(one)))
        for (const user of users.get(word) ?? []) found.add(user);
    return found;
  }

  add(words: readonly string[], statements: readonly Statement[] = []): void {
    const [queue, due] = [[...words], [...statements]];
    const test = (tokens: readonly Token[]): void => {
      for (const word of [...new Set(tokens.map((token) => this.conditions.get(token)))].flatMap((one) => one ?? [])) {
        this.tested.add(word);
        queue.push(word);
      }
    };
    while (queue.length + due.length > 0) {
      const statement = due.pop();
      const namespace = statement?.namespaces.at(-1);
      if (statement && namespace !== undefined && !this.words.has(namespace))
        ensure(this.waiting, namespace, () => []).push(statement);
      else if (statement && !this.kept.has(statement)) {
        this.kept.add(statement);
        queue.push(...this.wordsIn(statement), ...statement.namespaces);
        test(statement.tokens);
      }
      const word = queue.pop();
      if (word === undefined || this.words.has(word)) continue;
      this.words.add(word);
      due.push(...(this.byWord.get(word) ?? []), ...(this.waiting.get(word) ?? []));
      for (const { line, body } of this.macros.get(word) ?? []) {
        test([line]);
        if (this.tested.has(word)) queue.push(...wordsOf(body));
      }
    }
  }
}

export function neededOf(statements: Statement[], unit: Unit, macros: Macros, request: SliceRequest): Needs {
  const { side, wanted, isBroad, missing = [] } = request;
  const needs = new Needs(statements, side, macros, conditionsOf(unit.outlines));
  const withPytorch = unit.foreignIncludes.some(isPytorchHeader) ? needs.leadingTo(pytorchWord) : new Set();
  const namespaces = new Set(
    unit.outlines.flatMap(({ code }) =>
      code.flatMap(({ text }, at) =>
        code[at - 1]?.text === 'namespace' && code[at - 2]?.text !== 'using' ? text : [],
      ),
    ),
  );
  const isUsable = ([first = '', second]: string[]): boolean =>
    first === 'std'
      ? second === undefined || side === 'host'
      : namespaces.has(first) ||
        /^(nvcuda|cooperative_groups)$/.test(first) ||
        (missing.length === 0 && !hostNamespace.test(first) && (side === 'host' || first !== 'cv'));
  const isRoot = (statement: Statement): boolean =>
    statement.declared.some(({ kind, names, isOnDevice, runsAtStart }) => {
      if (kind === 'unread') return true;
      if (kind === 'using') return isUsable(names);
      if (withPytorch.has(statement)) return false;
      // An operator is called without its name.
      if (names[0] === 'operator') return isOnDevice || side === 'host';
      if (side === 'device') return isBroad && isOnDevice;
      return runsAtStart && (kind !== 'variable' || needs.wordsIn(statement).some((word) => startsWork(word, names)));
    });
  /** A call, or an object of a class of the file's. */
  const startsWork = (word: string, own: string[]): boolean =>
    word.endsWith('(') || (!own.includes(word) && needs.declares(word));
  const named = wordsOf(withExpansions(wanted, macros)).filter((word) => !word.endsWith('('));
  const roots = statements.filter(isRoot);
  // What may be reached without a name needs none for its namespace either.
  const opened = roots.flatMap(({ namespaces: own, declared }) =>
    declared.some(({ isOnDevice, runsAtStart }) => (side === 'device' ? isBroad && isOnDevice : runsAtStart))
      ? own
      : [],
  );
  needs.add([...named, ...opened], roots);
  if ([...needs.words].some((word) => pytorchWord.test(word)))
    needs.add(
      [],
      statements.filter(({ declared }) => declared.some(({ kind }) => kind === 'using')),
    );
  const isCheckOfKept = (statement: Statement): boolean =>
    statement.declared.every(({ kind }) => kind === 'check') &&
    !withPytorch.has(statement) &&
    needs.wordsIn(statement).every((word) => !needs.declares(word) || needs.words.has(word));
  needs.add([], statements.filter(isCheckOfKept));
  return needs;
}
