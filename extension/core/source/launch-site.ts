// Reads the first launch of a kernel in host code, and turns its expressions into a directive's.
import { Failure } from '../base/failure';
import { ensure } from '../base/maps';
import { Parser, partsOf } from './expression';
import { matching, SourceText, spell, splitAtCommas, tokenize, type Token } from './lexer';
import type { KernelOutline } from './outline';
import { definitionsOf } from './overrides';
import { lastName } from './reach';
import { loopAround, refillOf, type Refill } from './refills';
import { findLaunches } from './syntax';
import { namesKernel, type Unit } from './unit';

const numberType = String.raw`(?:const |unsigned |long |std ?:: ?)*(?:int|unsigned|long|size_t|float|double|auto|u?int\d+_t)`;

const bracedDim3 = /\b(dim3 \w+) ?(?:= ?(?:dim3 ?)?)?\{([^{}]*)\}/g;

const statementsOf = (code: readonly Token[]): string[] =>
  spell(code)
    .replace(bracedDim3, '$1($2)')
    .split(/ ?[;{}] ?/);

const launchedIn = (statements: string[]): string[] =>
  statements.flatMap((statement) => /(\w+) ?< ?< ?</.exec(statement)?.[1] ?? []);

const knownDim3s = new WeakMap<readonly Token[], string[]>();
const dim3sIn = (code: readonly Token[]): string[] =>
  ensure(knownDim3s, code, () => statementsOf(code).filter((text) => text.includes('dim3')));

export class LaunchSite {
  /** Each comes after those that it uses. */
  private readonly lets = new Map<string, string>();
  private readonly guesses = new Set<string>();
  private readonly atFileScope: Set<string>;
  /** The statements of the launching function, up to the launch. */
  private statements: string[] = [];
  /** Of the whole file that launches it. */
  private code: readonly Token[] = [];
  /** Of the loop that the launch is in. */
  private later: Token[] = [];
  private refill?: (buffer: string) => Refill | undefined;
  private parts: Record<'configuration' | 'arguments' | 'templateArguments', string[]> = {
    configuration: [],
    arguments: [],
    templateArguments: [],
  };

  /** The launch may also be in the `program` that uses the unit, whose own macros a directive cannot name. */
  constructor(kernel: KernelOutline, unit: Pick<Unit, 'outlines'>, program?: Unit) {
    this.atFileScope = new Set(definitionsOf(unit).keys());
    const list = (tokens: Token[], angles: boolean): string[] => splitAtCommas(tokens, angles).map(spell);
    for (const { code, functions } of [...unit.outlines, ...(program?.outlines ?? [])]) {
      for (const { start, chevron, open, close, configuration } of findLaunches(code)) {
        const angle = code[chevron - 1]?.text === '>' ? matching(code, chevron - 1) : chevron;
        if (!namesKernel(spell(code.slice(start, angle)), kernel.name)) continue;
        const body = functions.findLast((one) => one.body && one.body.open < start)?.body ?? { open: start, close };
        this.statements = statementsOf(code.slice(body.open, start));
        this.code = code;
        const loop = loopAround(code, start, body);
        if (loop[0] !== code[body.open]) this.later = loop.filter((token) => token.start > (code[close]?.start ?? 0));
        this.refill = (buffer) =>
          refillOf(
            loop,
            buffer,
            lastName(kernel.name),
            unit.outlines.flatMap(({ kernels }) => kernels),
          );
        this.parts = {
          configuration: list(configuration, false),
          arguments: list(code.slice(open + 1, close), false),
          templateArguments: list(code.slice(angle + 1, chevron - 1), true),
        };
        return;
      }
    }
  }

  configuration(index: number): string | undefined {
    const text = this.parts.configuration[index];
    const sides = this.sidesOf(text ?? '')?.map((side) => this.translate(side));
    if (!sides) return this.translate(text);
    return sides.includes(undefined) ? undefined : sides.length === 1 ? sides[0] : `dim3(${sides.join(', ')})`;
  }

  /** The block's sides, in numbers and names from file scope alone. */
  blockSides(): string[] | undefined {
    const text = this.parts.configuration[1];
    const sides = (this.sidesOf(text ?? '') ?? [text]).map((side) => this.translate(side));
    const known = sides.flatMap((side) => (side === undefined ? [] : this.inlined(side)));
    // A side that starts as 0 is worked out later.
    return known.length === sides.length && !known.includes('0') ? known : undefined;
  }

  /** What the same function launches before this, without template arguments. */
  get earlierKernels(): string[] {
    return launchedIn(this.statements);
  }

  /** What its loop launches after it, and so before its next turn. */
  get laterKernels(): string[] {
    return launchedIn(statementsOf(this.later));
  }

  get isFound(): boolean {
    return this.parts.configuration.length > 0;
  }

  get hasOneBlock(): boolean {
    return /^(1|dim3\(1(, 1)*\))$/.test(this.inlined(this.configuration(0) ?? ''));
  }

  /** Whether the launch gives a block as many threads as one of its arguments says, such as a row's length. */
  get hasBlockOfArgument(): boolean {
    return this.parts.arguments.includes(this.parts.configuration[1] ?? '');
  }

  /** Whether that argument points into the middle of a buffer. */
  isOffset(index: number): boolean {
    return /\+|^& ?\w+ ?\[(?!0\])/.test(this.parts.arguments[index] ?? '');
  }

  argument(index: number): string | undefined {
    return this.translate(this.parts.arguments[index]);
  }

  /** In numbers and names from file scope alone. */
  fixedArgument(index: number): string | undefined {
    const text = this.argument(index);
    return text && this.inlined(text);
  }

  refillOf(index: number): Refill | undefined {
    const buffer = this.parts.arguments[index];
    return buffer === undefined ? undefined : this.refill?.(buffer);
  }

  /** With its template arguments, if they can all be said outside the launching function. */
  instanceOf({ name, templateParameters }: KernelOutline): string {
    const given = this.parts.templateArguments.map((_, index) => this.templateArgument(index));
    const areKnown = templateParameters && given.length > 0 && given.every((text) => text !== undefined);
    return areKnown ? `${name}<${given.map((text) => this.inlined(text)).join(', ')}>` : name;
  }

  templateArgument(index: number): string | undefined {
    const text = this.parts.templateArguments[index];
    return /^(unsigned|int|long|float|double|char|short)\b/.test(text ?? '') ? text : this.translate(text);
  }

  /** The bytes that an argument was allocated with, as written. */
  allocationOf(index: number): string | undefined {
    const name = /^\w+$/.exec(this.parts.arguments[index] ?? '')?.[0];
    const form = new RegExp(String.raw`\bcudaMalloc(?:Managed)? ?\([^,]*& ?${name ?? '$^'} ?\)? ?, ?(.*)`);
    const rest = this.statements.map((statement) => form.exec(statement)?.[1]).findLast(Boolean);
    const size = rest && spell(splitAtCommas(untilClose(rest), false)[0] ?? []);
    return size && (this.initialiserOf(size) ?? size);
  }

  /** The length of the buffer that an argument was allocated as. */
  elementsOf(index: number): string | undefined {
    const bytes = this.allocationOf(index);
    const count = bytes?.replace(/ ?\* ?sizeof ?\([^()]*\)|^sizeof ?\([^()]*\)( ?\* ?|$)/, '');
    return count === bytes ? undefined : this.translate(count === '' ? '1' : count);
  }

  /** A name for a number that the file does not give. */
  invent(name: string, value: string): string {
    if (this.atFileScope.has(name) || this.lets.has(name)) return name;
    const found = this.translate(this.initialiserOf(name));
    this.lets.set(name, found ?? value);
    if (found === undefined) this.guesses.add(name);
    return name;
  }

  letsFor(launch: string): { name: string; value: string; isGuess: boolean }[] {
    let text = launch;
    const used = [...this.lets].reverse().filter(([name, value]) => {
      const isUsed = text.split(/\W+/).includes(name);
      if (isUsed) text += ` ${value}`;
      return isUsed;
    });
    return used.reverse().map(([name, value]) => ({ name, value, isGuess: this.guesses.has(name) }));
  }

  private inlined(text: string): string {
    return text.replace(/\w+/g, (word) => {
      const value = this.lets.get(word);
      return value === undefined ? word : /^\w+$/.test(value) ? this.inlined(value) : `(${this.inlined(value)})`;
    });
  }

  private initialiserOf(name: string): string | undefined {
    const form = new RegExp(
      String.raw`^(?:static |constexpr )*(?:${numberType} (?:const )?(?:.*, ?)?)?${/^\w+$/.test(name) ? name : '$^'} ?= ?(?!=)(.*)`,
    );
    const rest = this.statements.map((statement) => form.exec(statement)?.[1]).find(Boolean);
    return rest && spell(splitAtCommas(untilClose(rest), false)[0] ?? []);
  }

  /** Of a dim3, given by name or made in place. */
  private sidesOf(text: string): string[] | undefined {
    const name = /^\w+$/.test(text) ? text : '$^';
    const form = new RegExp(String.raw`(?:\bdim3 (?:.*, ?)?${name} ?(?:= ?dim3 ?)?|^${name} ?= ?dim3 ?)\((.*)`);
    const madeIn = (statements: string[]): string[] =>
      statements.flatMap((statement) => form.exec(statement)?.[1] ?? []);
    // One that is made elsewhere is a global or a member, and is known only if it is made just once.
    const onlyOf = (made: string[]): string | undefined => (made.length === 1 ? made[0] : undefined);
    const rest =
      /^dim3 ?\((.*)/.exec(text)?.[1] ?? madeIn(this.statements).at(-1) ?? onlyOf(madeIn(dim3sIn(this.code)));
    const sides = rest === undefined ? [] : splitAtCommas(untilClose(rest), false).map(spell);
    for (const statement of this.statements) {
      const [, owner, axis = '', value = ''] = /^(\w+) ?\. ?([xyz]) ?= ?(?!=)(.*)/.exec(statement) ?? [];
      if (owner === text) sides['xyz'.indexOf(axis)] = value;
    }
    return sides.length > 0 ? Array.from(sides, (side: string | undefined) => side ?? '1') : undefined;
  }

  /** Nothing, if it needs something that is known only when the program runs. */
  private translate(written: string | undefined, depth = 0): string | undefined {
    if (written === undefined || depth > 8) return undefined;
    const text = written
      .replace(new RegExp(String.raw`(?<!sizeof ?)\( ?${numberType} ?\) ?|static_cast ?<[^>]*>`, 'g'), '')
      .replace(/\bceilf? ?\(([^()/]+?) ?\/ ?([^()/]+)\)/g, 'ceil_div($1, $2)')
      .replace(/\b(\w+) ?\. ?([xyz])\b/g, (whole, name: string, axis: string) => {
        const sides = this.sidesOf(name);
        const side = sides?.['xyz'.indexOf(axis)] ?? '1';
        return !sides ? whole : /^\w+$/.test(side) ? side : `(${side})`;
      });
    try {
      const parser = new Parser({ source: new SourceText('', text), start: 0, end: text.length });
      const parts = partsOf(parser.expression());
      parser.expectEnd();
      for (const part of parts) {
        if (part.kind === 'call' && !['min', 'max', 'ceil_div'].includes(part.name)) return undefined;
        if (part.kind !== 'name' || this.atFileScope.has(part.name) || this.lets.has(part.name)) continue;
        const value = this.translate(this.initialiserOf(part.name), depth + 1);
        if (value === undefined) return undefined;
        this.lets.set(part.name, value);
      }
      return text;
    } catch (error) {
      if (error instanceof Failure) return undefined;
      throw error;
    }
  }
}

/** The tokens up to the first bracket that closes one which opened before them. */
function untilClose(text: string): Token[] {
  const tokens = tokenize(`(${text})`);
  return tokens.slice(1, matching(tokens, 0));
}
