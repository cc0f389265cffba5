// The code that a kernel reaches by name, through functions and macros. It errs towards too much.
import { ensure } from '../base/maps';
import type { Token } from './lexer';
import { macrosOf } from './macros';
import type { KernelOutline, Outline } from './outline';
import type { FunctionSyntax } from './syntax';
import type { Unit } from './unit';

export interface Reach {
  /** The names that it uses, but for members and the kernel's own parameters. */
  names: Set<string>;
  tokens: Token[];
  /** Those that it may call, and the kernel itself. */
  functions: Set<FunctionSyntax>;
}

/** Without its namespace or class, which a definition may spell differently. */
export function lastName(name: string): string {
  return name.replace(/^.*::/, '');
}

function tokensOf({ head, body }: FunctionSyntax, { code }: Outline): Token[] {
  return [...head, ...(body ? code.slice(body.open, body.close + 1) : [])];
}

const known = new WeakMap<readonly Outline[], Map<KernelOutline, Reach>>();

function follow(kernel: KernelOutline, outlines: readonly Outline[]): Reach {
  const definitions = new Map<string, { read: () => Token[]; found?: FunctionSyntax }[]>();
  for (const one of outlines) {
    for (const found of one.functions)
      ensure(definitions, found.nameToken.text, () => []).push({ read: () => tokensOf(found, one), found });
  }
  for (const [name, macros] of macrosOf(outlines))
    ensure(definitions, name, () => []).push(...macros.map(({ body }) => ({ read: () => body })));
  const reach: Reach = { names: new Set(), tokens: [], functions: new Set() };
  // An operator is called without its name.
  const wanted = new Set([lastName(kernel.name), 'operator']);
  for (const name of wanted) {
    for (const { read, found } of definitions.get(name) ?? []) {
      const tokens = read();
      const own = found?.name === kernel.name ? kernel.parameters.map((parameter) => parameter.name) : [];
      if (found) reach.functions.add(found);
      for (const [at, token] of tokens.entries()) {
        reach.tokens.push(token);
        const { kind, text } = token;
        if (kind !== 'word') continue;
        wanted.add(text);
        if (!own.includes(text) && !['.', '->'].includes(tokens[at - 1]?.text ?? '')) reach.names.add(text);
      }
    }
  }
  return reach;
}

export function reachOf(kernel: KernelOutline, { outlines }: Pick<Unit, 'outlines'>): Reach {
  const reaches = ensure(known, outlines, () => new Map());
  return ensure(reaches, kernel, () => follow(kernel, outlines));
}

/** Its tokens and those of all that it reaches, with a space between each two. */
export function reachedText(kernel: KernelOutline, unit: Pick<Unit, 'outlines'>): string {
  return reachOf(kernel, unit)
    .tokens.map((token) => token.text)
    .join(' ');
}

/**
 * The same for two units that differ only in comments and layout or, if a kernel is given, in other kernels and in
 * `main`. Nothing can name those two without the kernel's reach showing it. A host function may stand for the kernel.
 */
export function codeOf(unit: Unit, kernel?: KernelOutline): string {
  const { functions } = (kernel && reachOf(kernel, unit)) ?? {};
  const isApart = (found: FunctionSyntax): boolean =>
    functions?.has(found) === false && (found.name === 'main' || found.head.some(({ text }) => text === '__global__'));
  const texts = unit.outlines.map((one) => {
    const apart = new Set(one.functions.filter(isApart).flatMap((found) => tokensOf(found, one)));
    const kept = one.tokens.filter((token) => token.kind !== 'comment' && !apart.has(token));
    // "a + +b" is not "a ++ b".
    const isJoined = (at: number): boolean =>
      kept[at - 1]?.end === kept[at]?.start &&
      /^[-+&|<>]{2}$/.test(`${kept[at - 1]?.text ?? ''}${kept[at]?.text ?? ''}`);
    return kept.map(({ text }, at) => (isJoined(at) ? '' : ' ') + text.trimEnd()).join('');
  });
  return JSON.stringify([texts, unit.options.defines, unit.options.compilerFlags]);
}
