// A slice is what some kernels or host functions need of a unit. All else is blanked, and every line keeps its number.
// It is a guess, so it keeps every declaration of a name that it reaches, and every macro.
import { ensure } from '../base/maps';
import { spliced, textOf, type Splice } from './content';
import { headersInPlaceOf, needsHeader, pytorchWord, type Side } from './foreign-headers';
import type { Token } from './lexer';
import { macrosOf, withExpansions, type Macros } from './macros';
import { outline, type Outline } from './outline';
import { statementsOf, type Declared, type Statement } from './statements';
import { mentions, mostHeaders, type Unit } from './unit';

export interface SliceRequest {
  side: Side;
  /** What is asked for by name: kernels or host functions, and the constants and types of their directives. */
  wanted: Token[];
  /** Whether it also has all other device code that does without PyTorch, for its errors and its resources. */
  isBroad: boolean;
  /** Headers that are known to be missing. */
  missing?: readonly string[];
}

export interface Slice {
  unit: Unit;
  /** The headers that it does without. */
  leftOut: string[];
  /** The same for two slices that differ only in layout, comments and macros that they do not use. */
  code: string;
  /** Whether it calls a function that another file must define. */
  isOpen: boolean;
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
function conditionsOf(outlines: readonly Outline[]): Map<Token, string[]> {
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
/** NVRTC has none of these, so a condition on one would come out the other way. */
const systemMacro = /^(CUDA(RT)?_VERSION|__(linux|unix|GNUC|NVCC|x86_64|aarch64|CUDACC_RTC)\w*|_MSC_VER|_WIN\d+)$/;

class Reach {
  readonly kept = new Set<Statement>();
  readonly words = new Set<string>();
  readonly tested = new Set<string>();
  private readonly byWord = new Map<string, Statement[]>();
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
    for (const next of found) {
      const names = next.declared.flatMap((one) => this.wordsFor(one));
      for (const one of this.statements) if (this.wordsIn(one).some((word) => names.includes(word))) found.add(one);
    }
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
      if (statement && !this.kept.has(statement)) {
        this.kept.add(statement);
        queue.push(...this.wordsIn(statement));
        test(statement.tokens);
      }
      const word = queue.pop();
      if (word === undefined || this.words.has(word)) continue;
      this.words.add(word);
      due.push(...(this.byWord.get(word) ?? []));
      for (const { line, body } of this.macros.get(word) ?? []) {
        test([line]);
        if (this.tested.has(word)) queue.push(...wordsOf(body));
      }
    }
  }
}

function reachOf(statements: Statement[], unit: Unit, macros: Macros, request: SliceRequest): Reach {
  const { side, wanted, isBroad, missing = [] } = request;
  const reach = new Reach(statements, side, macros, conditionsOf(unit.outlines));
  const withPytorch = reach.leadingTo(pytorchWord);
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
      if (kind === 'using') return isUsable(names);
      if (withPytorch.has(statement)) return false;
      // An operator is called without its name.
      if (names[0] === 'operator') return isOnDevice || side === 'host';
      if (side === 'device') return isBroad && isOnDevice;
      return runsAtStart && (kind !== 'variable' || reach.wordsIn(statement).some((word) => startsWork(word, names)));
    });
  /** A call, or an object of a class of the file's. */
  const startsWork = (word: string, own: string[]): boolean =>
    word.endsWith('(') || (!own.includes(word) && reach.declares(word));
  const named = wordsOf(withExpansions(wanted, macros)).filter((word) => !word.endsWith('('));
  reach.add(named, statements.filter(isRoot));
  if ([...reach.words].some((word) => pytorchWord.test(word)))
    reach.add(
      [],
      statements.filter(({ declared }) => declared.some(({ kind }) => kind === 'using')),
    );
  const isCheckOfKept = (statement: Statement): boolean =>
    statement.declared.every(({ kind }) => kind === 'check') &&
    !withPytorch.has(statement) &&
    reach.wordsIn(statement).every((word) => !reach.declares(word) || reach.words.has(word));
  reach.add([], statements.filter(isCheckOfKept));
  return reach;
}

/** Blanks that keep the lines, and the columns of what follows on the last one. */
function blanksFor(dropped: readonly Token[], text: string): Splice[] {
  const spans: { start: number; end: number }[] = [];
  for (const { start, end } of dropped.toSorted((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && text.slice(last.end, start).trim() === '') last.end = end;
    else spans.push({ start, end });
  }
  return spans.map((span) => ({
    ...span,
    replacement: text
      .slice(span.start, span.end)
      .replace(/[^\n]+\n/g, '\n')
      .replace(/[^\n]/g, ' '),
  }));
}

function includedBy({ kind, text }: Token): string | undefined {
  return kind === 'preprocessor' ? /^#\s*include\s*["<]([^">]+)/.exec(text)?.[1] : undefined;
}

/** The lines for the preprocessor that stand inside the statement. */
function linesInside({ tokens }: Statement, lines: readonly Token[]): Token[] {
  const [start = 0, end = 0] = [tokens[0]?.start, tokens.at(-1)?.end];
  return lines.filter((line) => line.start > start && line.start < end);
}

/** Nothing, if the unit cannot be read well enough. */
export function sliceOf(unit: Unit, request: SliceRequest): Slice | undefined {
  const macros = macrosOf(unit.outlines);
  // A header that the unit has not read may need anything of the others.
  const files = (unit.outlines.length < mostHeaders ? unit.outlines : [unit.root]).map((from) => ({
    from,
    lines: from.tokens.filter(({ kind }) => kind === 'preprocessor'),
    statements: statementsOf(from.code, macros),
  }));
  const isUnreadable = ({ statements, lines }: (typeof files)[number]): boolean =>
    !statements || statements.some((one) => linesInside(one, lines).some(({ text }) => /^#\s*include/.test(text)));
  if (files.some(isUnreadable) || mentions(unit, /__COUNTER__/)) return undefined;

  const all = files.flatMap(({ statements = [] }) => statements);
  const reach = reachOf(all, unit, macros, request);
  const words = [...reach.words];
  const uses = (form: RegExp): boolean => words.some((word) => form.test(word));
  const leftOut = unit.foreignIncludes.filter(
    (name) => request.missing?.includes(name) === true || !needsHeader(name, request.side, uses),
  );

  const [contents, outlines] = [new Map(unit.contents), new Map<Outline, Outline>()];
  for (const { from, lines, statements = [] } of files) {
    const { file, text } = from.source;
    const gone = statements.filter((one) => !reach.kept.has(one));
    const dropped = [
      ...gone.flatMap(({ tokens }) => tokens),
      // Such a pragma is about the loop after it.
      ...gone.flatMap((one) =>
        linesInside(one, lines).filter((line) => /^#\s*pragma\s+(unroll|omp|acc|GCC [iu])/.test(line.text)),
      ),
      ...lines.filter((line) => leftOut.includes(includedBy(line) ?? '')),
    ];
    if (dropped.length === 0) continue;
    const content = spliced(contents.get(file) ?? Buffer.alloc(0), text, blanksFor(dropped, text));
    contents.set(file, content);
    outlines.set(from, outline(file, textOf(content)));
  }

  const kept = all.filter((one) => reach.kept.has(one));
  const isDefinition = ({ uses: tokens }: Statement): boolean => tokens.some(({ text }) => text === '{');
  const functionsOf = (some: Statement[]): string[] =>
    some.flatMap(({ declared }) =>
      declared.flatMap(({ kind, names }) => (kind === 'function' ? names.slice(0, 1) : [])),
    );
  const defined = new Set(functionsOf(kept.filter(isDefinition)));
  const isUsed = ({ text }: Token): boolean => {
    const macro = /^#\s*define\s+(\w+)/.exec(text)?.[1];
    return macro === undefined ? !/^#\s*(pragma unroll|include)/.test(text) : reach.words.has(macro);
  };
  const described = {
    leftOut,
    code: JSON.stringify([
      kept.map(({ tokens }) =>
        tokens.map(({ text }, at) => (tokens[at - 1]?.end === tokens[at]?.start ? text : ` ${text}`)).join(''),
      ),
      files.flatMap(({ lines }) => lines.filter(isUsed).map(({ text }) => text)),
    ]),
    isOpen: functionsOf(kept).some((name) => !defined.has(name)) || files.length < unit.outlines.length,
  };
  if (outlines.size === 0) return { ...described, unit };
  const sliced = unit.outlines.map((one) => outlines.get(one) ?? one);
  const foreignIncludes = unit.foreignIncludes.filter((name) => !leftOut.includes(name));
  return {
    ...described,
    unit: {
      ...unit,
      ...{ contents, foreignIncludes, outlines: sliced, root: outlines.get(unit.root) ?? unit.root },
      kernels: sliced.flatMap(({ kernels }) => kernels),
      isOverlay: unit.isOverlay || [...outlines.keys()].some((one) => one !== unit.root),
      addedIncludes: headersInPlaceOf(leftOut, uses).filter((name) => !foreignIncludes.includes(name)),
      testsSystem: [...reach.tested].some((word) => systemMacro.test(word)),
    },
  };
}
