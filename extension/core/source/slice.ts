// A slice is what some kernels or host functions need of a unit. All else is blanked, and every line keeps its number.
// It is a guess, so it keeps every declaration of a name that it reaches, and every macro.
import { isInside } from '../base/files';
import { spliced, textOf, type Splice } from './content';
import { headersInPlaceOf, needsHeader, typesInPlaceOf } from './foreign-headers';
import type { Token } from './lexer';
import { macrosOf } from './macros';
import { outline, type Outline } from './outline';
import { neededOf, type SliceRequest } from './slice-needs';
import { asOneStatement, statementsOf, type Statement } from './statements';
import { mentions, mostHeaders, type Unit } from './unit';

export interface Slice {
  unit: Unit;
  /** The headers that it does without. */
  leftOut: string[];
  /** The same for two slices that differ only in layout, comments and macros that they do not use. */
  code: string;
  /** Whether it calls a function that another file must define. */
  isOpen: boolean;
}

/** NVRTC has none of these, so a condition on one would come out the other way. */
const systemMacro = /^(CUDA(RT)?_VERSION|__(linux|unix|GNUC|NVCC|x86_64|aarch64|CUDACC_RTC)\w*)$/;
const windowsMacro = /^(_MSC_VER|_WIN\d+)$/;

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

const mostHeaderTokens = 100_000;

/** A large library such as CUTLASS stays whole: reading it would take longer than its slice saves. */
function filesToCut({ outlines, root, file, options }: Unit): Outline[] {
  const libraries = options.includeFolders.filter((folder) => !isInside(folder, file));
  const own = outlines.filter(({ source }) => !libraries.some((folder) => isInside(folder, source.file)));
  const isSmall = (some: Outline[]): boolean =>
    some.length < mostHeaders &&
    some.reduce((sum, one) => sum + (one === root ? 0 : one.code.length), 0) <= mostHeaderTokens;
  return [outlines, own].find(isSmall) ?? [root];
}

/** Nothing, if the file cannot be read well enough. A header that cannot stays whole. */
export function sliceOf(unit: Unit, request: SliceRequest): Slice | undefined {
  const cut = filesToCut(unit);
  const macros = macrosOf(cut);
  const files = cut.map((from) => ({
    from,
    lines: from.tokens.filter(({ kind }) => kind === 'preprocessor'),
    statements:
      statementsOf(from.code, macros) ?? (from === unit.root ? undefined : [asOneStatement(from.code, macros)]),
  }));
  const isUnreadable = ({ statements, lines }: (typeof files)[number]): boolean =>
    !statements ||
    statements.some(
      (one) =>
        one.declared[0]?.kind !== 'unread' && linesInside(one, lines).some(({ text }) => /^#\s*include/.test(text)),
    );
  if (files.some(isUnreadable) || mentions(unit, /__COUNTER__/)) return undefined;

  const all = files.flatMap(({ statements = [] }) => statements);
  const needs = neededOf(all, { ...unit, outlines: cut }, macros, request);
  const words = [...needs.words];
  const uses = (form: RegExp): boolean => words.some((word) => form.test(word));
  const staying = new Set(
    unit.outlines.flatMap((one) => (cut.includes(one) ? [] : one.includes.map(({ name }) => name))),
  );
  const leftOut = unit.foreignIncludes.filter(
    (name) =>
      !staying.has(name) && (request.missing?.includes(name) === true || !needsHeader(name, request.side, uses)),
  );

  const [contents, outlines] = [new Map(unit.contents), new Map<Outline, Outline>()];
  for (const { from, lines, statements = [] } of files) {
    const { file, text } = from.source;
    const gone = statements.filter((one) => !needs.kept.has(one));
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

  const kept = all.filter((one) => needs.kept.has(one));
  const isDefinition = ({ uses: tokens }: Statement): boolean => tokens.some(({ text }) => text === '{');
  const functionsOf = (some: Statement[]): string[] =>
    some.flatMap(({ declared }) =>
      declared.flatMap(({ kind, names, runsAtStart }) =>
        kind === 'function' && !runsAtStart ? names.slice(0, 1) : [],
      ),
    );
  const defined = new Set(functionsOf(kept.filter(isDefinition)));
  const isUsed = ({ text }: Token): boolean => {
    const macro = /^#\s*define\s+(\w+)/.exec(text)?.[1];
    return macro === undefined ? !/^#\s*(pragma unroll|include)/.test(text) : needs.words.has(macro);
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
      addedTypes: typesInPlaceOf(leftOut, needs.words),
      testsSystem: [...needs.tested].some(
        (word) => systemMacro.test(word) || (process.platform === 'win32' && windowsMacro.test(word)),
      ),
    },
  };
}
