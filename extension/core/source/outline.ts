// What one file shows without a compiler: its kernels, directives and includes. These are hints;
// macros and #if can make them untrue, and the compiler has the last word.
import type { Place } from '../base/diagnostic';
import { isCode, SourceText, spell, splitAtCommas, tokenize, type Token } from './lexer';
import { declaredName, findFunctions, hasWord, isDeviceOnly, type FunctionSyntax } from './syntax';

export interface ParameterOutline {
  name: string;
  /** The whole declaration, such as `const float* a`. */
  text: string;
}

/** A kernel's, or a host function's. */
export interface KernelOutline {
  name: string;
  /** Of its name. */
  place: Place;
  /** Where its declaration starts and its body ends. */
  firstLine: number;
  lastLine: number;
  parameters: ParameterOutline[];
  templateParameters?: ParameterOutline[];
  body: Token[];
}

/** The text of one `// glider:` comment, from after the colon. */
export interface DirectiveLine {
  source: SourceText;
  start: number;
  end: number;
}

export interface Include {
  name: string;
  isQuoted: boolean;
  /** Whether the file asks for it with `__has_include`, and so can do without it. */
  isOptional: boolean;
}

export interface Outline {
  source: SourceText;
  tokens: Token[];
  kernels: KernelOutline[];
  /** Those that a directive could call. One that is only declared has an empty body. */
  hostFunctions: KernelOutline[];
  directiveLines: DirectiveLine[];
  includes: Include[];
  functions: FunctionSyntax[];
  /** The tokens that are neither comments nor for the preprocessor. `functions` counts in these. */
  code: Token[];
  main?: Place;
}

/** Drops what `#if 0` turns off. Other conditions need the compiler. */
function withoutDisabled(tokens: Token[]): Token[] {
  let depth = 0;
  return tokens.filter(({ kind, text }) => {
    if (kind !== 'preprocessor') return depth === 0;
    if (depth === 0) depth = /^#\s*if\s+0\s*$/.test(text) ? 1 : 0;
    else if (/^#\s*if/.test(text)) depth++;
    else if (/^#\s*endif/.test(text) || (depth === 1 && /^#\s*el/.test(text))) depth--;
    return depth === 0;
  });
}

export function outlineParameters(tokens: Token[]): ParameterOutline[] {
  return splitAtCommas(tokens, true)
    .filter((parameter) => spell(parameter) !== 'void')
    .map((parameter) => ({ name: declaredName(parameter)?.text ?? '', text: spell(parameter) }));
}

export function outline(file: string, text: string): Outline {
  const source = new SourceText(file, text);
  const tokens = withoutDisabled(tokenize(text));
  const code = tokens.filter(isCode);
  const functions = findFunctions(code);
  const lineOf = (token?: Token): number => source.placeOf(token?.start ?? 0).line;
  const main = functions.find(({ name, body, isMember }) => name === 'main' && body && !isMember)?.nameToken;
  const asked = Array.from(text.matchAll(/__has_include\s*\(\s*["<]([^">]+)/g), ([, name]) => name);
  const routineOf = ({
    name,
    nameToken,
    head,
    parameters,
    templateParameters,
    body,
  }: FunctionSyntax): KernelOutline => ({
    name,
    place: source.placeOf(nameToken.start, nameToken.end),
    firstLine: lineOf(head[0]),
    lastLine: lineOf(body ? code[body.close] : head.at(-1)),
    parameters: outlineParameters(parameters),
    templateParameters: templateParameters && outlineParameters(templateParameters),
    body: body ? code.slice(body.open + 1, body.close) : [],
  });
  return {
    source,
    tokens,
    code,
    functions,
    main: main && source.placeOf(main.start, main.end),
    kernels: functions.filter(({ head, body }) => body && hasWord(head, '__global__')).map(routineOf),
    hostFunctions: functions.filter((one) => !isDeviceOnly(one) && !one.isMember && one.name !== 'main').map(routineOf),
    directiveLines: tokens.flatMap(({ kind, text: comment, start }) => {
      const prefix = kind === 'comment' ? /^\/\/+\s*glider\s*:\s*/i.exec(comment) : null;
      return prefix ? { source, start: start + prefix[0].length, end: start + comment.length } : [];
    }),
    includes: tokens.flatMap(({ kind, text: line }) => {
      const [, bracket, name] = (kind === 'preprocessor' ? /^#\s*include\s*(["<])([^">]+)/.exec(line) : null) ?? [];
      return name === undefined ? [] : { name, isQuoted: bracket === '"', isOptional: asked.includes(name) };
    }),
  };
}
