// The host code that decides a kernel's launch: what launches it, what calls that, and all that those use.
// It goes by names, and errs towards too much.
import type { Place } from '../base/diagnostic';
import { ensure } from '../base/maps';
import { matching, splitAtCommas, type Token } from '../source/lexer';
import { macrosOf } from '../source/macros';
import type { Outline } from '../source/outline';
import { conditionsOf } from '../source/slice-needs';
import { asOneStatement, statementsOf } from '../source/statements';
import { findLaunches, isDeviceOnly } from '../source/syntax';

export interface LaunchingRequest {
  /** Without namespaces, as are the `variables`. */
  kernel: string;
  /** The captured ones. Their definitions may give their contents. */
  variables: readonly string[];
  /** How many of the numbers between the chevrons a directive gives in place of the host. */
  ignoredSizes?: number;
  ignoresInstance?: boolean;
}

interface Definition {
  names: string[];
  tokens: Token[];
  /** Those of its macros' expansions too. */
  words: Set<string>;
  /** The words of the conditions round it and inside it. */
  tested: string[];
  isRoutine: boolean;
  place: Place;
}

/** What each name is defined as. */
export type LaunchingCode = Map<string, { text: string; isRoutine: boolean; places: Place[] }>;

const wordsIn = (tokens: readonly Token[]): string[] =>
  tokens.flatMap(({ kind, text }) => (kind === 'word' ? text : []));

function deviceTokensOf({ functions, code }: Outline): Set<Token> {
  return new Set(
    functions
      .filter(isDeviceOnly)
      .flatMap(({ head, body }) => [...head, ...(body ? code.slice(body.open, body.close + 1) : [])]),
  );
}

/** Whether two versions of a file differ only in comments and in device functions, as after most edits. */
export function hasSameHostCode(one: Outline, other: Outline): boolean {
  const textOf = (outline: Outline): string => {
    const onDevice = deviceTokensOf(outline);
    return outline.tokens
      .flatMap((token) => (token.kind === 'comment' || onDevice.has(token) ? [] : token.text))
      .join(' ');
  };
  return one === other || textOf(one) === textOf(other);
}

function definitionsOf(outlines: readonly Outline[]): Definition[] {
  const [macros, conditions] = [macrosOf(outlines), conditionsOf(outlines)];
  const testedBy = (tokens: Token[]): string[] =>
    [...new Set(tokens.map((one) => conditions.get(one)))].flatMap((one) => one ?? []);
  return outlines.flatMap((outline) => {
    const { code, source, tokens: all } = outline;
    const onDevice = deviceTokensOf(outline);
    const lines = new Set(all.filter(({ kind }) => kind === 'preprocessor'));
    const placeOf = (token?: Token): Place => source.placeOf(token?.start ?? 0);
    const ownMacros = [...macros].flatMap(([name, some]) =>
      some.flatMap(({ line, body }): Definition[] =>
        lines.has(line)
          ? [
              {
                names: [name],
                tokens: body,
                words: new Set(wordsIn(body)),
                tested: testedBy([line]),
                isRoutine: false,
                place: placeOf(line),
              },
            ]
          : [],
      ),
    );
    const statements = statementsOf(code, macros) ?? [asOneStatement(code, macros)];
    const own = statements.flatMap(({ tokens: written, uses, declared }): Definition[] => {
      const tokens = written.filter((token) => !onDevice.has(token));
      const [isRoutine, names] = [
        declared.every(({ kind }) => kind === 'function'),
        declared.flatMap((one) => one.names),
      ];
      if (wordsIn(tokens).length === 0 || wordsIn(uses.slice(0, 200)).includes('__global__')) return [];
      const words = new Set(wordsIn(uses.filter((token) => !onDevice.has(token))));
      return [
        {
          names: names.length > 0 ? names : ['the file'],
          tokens,
          words,
          tested: testedBy(tokens),
          isRoutine,
          place: placeOf(tokens[0]),
        },
      ];
    });
    return [...ownMacros, ...own];
  });
}

/** What `main` does after its last launch cannot change one. */
function untilLastUse(tokens: Token[], launchers: ReadonlySet<string>): Token[] {
  const last = tokens.findLastIndex(({ text }) => launchers.has(text));
  if (tokens.some(({ text }) => text === 'goto')) return tokens;
  for (let at = tokens.findIndex(({ text }) => text === '{') + 1; at > 0 && at < tokens.length; at++) {
    if (/^[({]$/.test(tokens[at]?.text ?? '')) at = Math.max(at, matching(tokens, at));
    const isEnd = /^[;}]$/.test(tokens[at]?.text ?? '') && !/^(else|while|[;,)])$/.test(tokens[at + 1]?.text ?? '');
    // A lambda is called later than it is written.
    if (at > last && isEnd)
      return tokens[at - 1]?.text === '}' && tokens[at]?.text === ';' ? tokens : tokens.slice(0, at + 1);
  }
  return tokens;
}

const shapeType = /^(const|constexpr|static|dim3|auto|int|unsigned|long|size_t|u?int\d+_t)$/;

/** Without the local numbers that nothing uses any more. */
function withoutUnused(tokens: Token[]): Token[] {
  for (const [start, { text }] of tokens.entries()) {
    if (!shapeType.test(text) || !/^[;{}]$/.test(tokens[start - 1]?.text ?? '')) continue;
    const end = tokens.findIndex((token, at) => at > start && token.text === ';');
    const declared = splitAtCommas(tokens.slice(start, end), false).map((one) =>
      one.find((token) => !shapeType.test(token.text)),
    );
    const rest = [...tokens.slice(0, start), ...tokens.slice(end + 1)];
    const isUsed = (name?: Token): boolean => name?.kind !== 'word' || rest.some((token) => token.text === name.text);
    if (end > 0 && !declared.some(isUsed)) return withoutUnused(rest);
  }
  return tokens;
}

function withoutIgnored(tokens: Token[], { kernel, ignoredSizes = 0, ignoresInstance }: LaunchingRequest): Token[] {
  const ignored = findLaunches(tokens).flatMap(({ start, chevron, configuration }) => {
    const name = tokens.findIndex(({ text }, at) => at >= start && at < chevron && text === kernel);
    if (name < 0) return [];
    return [
      ...splitAtCommas(configuration, false).slice(0, ignoredSizes).flat(),
      ...(ignoresInstance ? tokens.slice(name + 1, chevron) : []),
    ];
  });
  return ignored.length === 0 ? tokens : withoutUnused(tokens.filter((token) => !ignored.includes(token)));
}

/** `defines` are NAME or NAME=VALUE. */
export function launchingCodeOf(
  outlines: readonly Outline[],
  defines: readonly string[],
  request: LaunchingRequest,
): LaunchingCode {
  const definitions = definitionsOf(outlines);
  const launchers = new Set([request.kernel]);
  for (const name of launchers)
    for (const { words, names, isRoutine } of definitions)
      if (words.has(name)) for (const one of isRoutine ? names.slice(0, 1) : names) launchers.add(one);
  const byName = new Map<string, Definition[]>();
  for (const one of definitions) for (const name of one.names) ensure(byName, name, () => []).push(one);

  const code: LaunchingCode = new Map();
  const wanted = new Set([...launchers, ...request.variables]);
  for (const name of wanted) {
    const found = byName.get(name) ?? [];
    const texts = found.map(({ tokens: all, tested }) => {
      const tokens = withoutIgnored(name === 'main' ? untilLastUse(all, launchers) : all, request);
      for (const word of [...wordsIn(tokens), ...tested]) wanted.add(word);
      return tokens.map(({ text }) => text).join(' ');
    });
    texts.push(...defines.filter((define) => define.split('=')[0] === name));
    const [isRoutine, places] = [found.some((one) => one.isRoutine), found.map(({ place }) => place)];
    if (texts.length > 0) code.set(name, { text: texts.sort().join('\n'), isRoutine, places });
  }
  return code;
}

/** The first name that the two define differently. A constant or a type comes before a function. */
export function firstChange(then: LaunchingCode, now: LaunchingCode): { name: string; place?: Place } | undefined {
  const changed = [...new Set([...now.keys(), ...then.keys()])].filter(
    (one) => then.get(one)?.text !== now.get(one)?.text,
  );
  const inBoth = changed.filter((one) => then.has(one) && now.has(one));
  const name = inBoth.find((one) => !now.get(one)?.isRoutine) ?? inBoth[0] ?? changed[0];
  return name === undefined ? undefined : { name, place: now.get(name)?.places.at(-1) };
}
