// What a kernel's text suggests about how to call it. The binder believes none of it until a probe agrees.
import { ensure } from '../../base/maps';
import { LaunchSite } from '../../source/launch-site';
import type { Token } from '../../source/lexer';
import type { KernelOutline, Outline } from '../../source/outline';
import { definitionsOf } from '../../source/overrides';
import { isDeviceCode } from '../../source/syntax';
import type { Unit } from '../../source/unit';

const lifeWords = /life|conway|\bgol\b|neighbou?r|alive|generation/i;
/** Stencils have neighbours too, and genetic algorithms generations. */
const sureLifeWords = /life|conway|\bgol\b|alive/i;
const mostConstants = 16;

/** The kernel's body, and those of the functions and macros that it uses. */
function reachedBy({ body }: KernelOutline, { outlines }: Pick<Unit, 'outlines'>): Token[] {
  const bodies = definitionsOf({ outlines });
  for (const { functions, code } of outlines) {
    for (const found of functions.filter(isDeviceCode))
      if (found.body) bodies.set(found.nameToken.text, code.slice(found.body.open, found.body.close));
  }
  const reached = [...body];
  for (const { text } of reached) {
    reached.push(...(bodies.get(text) ?? []));
    bodies.delete(text);
  }
  return reached;
}

const joined = (tokens: Token[]): string => tokens.map(({ text }) => text).join('');

/** Whether it is worth offering to visualize, before anything is compiled. */
export function resemblesLife(kernel: KernelOutline, outline: Outline): boolean {
  const pointers = kernel.parameters.filter(({ text }) => /[*[]/.test(text)).length;
  if (pointers < 1 || pointers > 3) return false;
  const speaksOfLife = lifeWords.test(outline.source.text);
  // A wrong guess would keep Run from running the program.
  if (pointers === 2 && (outline.main ? sureLifeWords.test(outline.source.text) : speaksOfLife)) return true;
  const code = joined(reachedBy(kernel, { outlines: [outline] }));
  return /[=<>]3\b/.test(code) && (speaksOfLife || (code.includes('==3') && /==2\b/.test(code)));
}

export class Hints {
  readonly tokens: Token[];
  /** Its code with no spaces. */
  readonly code: string;
  readonly site: LaunchSite;
  /** The file's numeric macros and constants that it uses. */
  readonly constants: string[];
  readonly speaksOfLife: boolean;
  /** Whether there is any reason to try more than the plainest launches. */
  readonly isPromising: boolean;
  private readonly definitions: Map<string, Token[]>;

  constructor(
    readonly kernel: KernelOutline,
    readonly unit: Unit,
    /** Whether a directive says that it is Life. */
    isDeclared = false,
  ) {
    this.tokens = reachedBy(kernel, unit);
    this.code = joined(this.tokens);
    this.site = new LaunchSite(kernel, unit);
    this.definitions = definitionsOf(unit);
    this.constants = this.numericAmong(this.tokens.map(({ text }) => text));
    this.speaksOfLife =
      isDeclared ||
      unit.outlines.some(({ source }) => source.file === kernel.place.file && lifeWords.test(source.text));
    this.isPromising = this.speaksOfLife || this.code.includes('==3');
  }

  /** Whether it compares something with both 2 and 3, in a file that speaks of Life. */
  get statesRule(): boolean {
    return this.speaksOfLife && /[=<>]3\b/.test(this.code) && /[=<>]2\b/.test(this.code);
  }

  uses(word: string): boolean {
    return this.tokens.some(({ text }) => text === word);
  }

  /** The names whose values a binding may need from the compiler. */
  get wantedValues(): string[] {
    return this.numericAmong([
      ...(this.site.blockSides() ?? []).flatMap((side) => side.split(/\W+/)),
      ...this.constants,
    ]);
  }

  /** The other kernels that may belong to its step: those launched before it or, if it never is, those above it. */
  get partners(): KernelOutline[] {
    const { kernel, site, unit } = this;
    const others = unit.kernels.filter((other) => other !== kernel && !other.templateParameters);
    if (!site.isFound)
      return others.filter(({ place }) => place.file === kernel.place.file && place.line < kernel.place.line);
    return [...new Set(site.earlierKernels)].flatMap((name) =>
      others.filter((other) => other.name.split('::').at(-1) === name),
    );
  }

  private numericAmong(names: string[]): string[] {
    const isNumeric = (name: string, depth: number): boolean => {
      const value = depth > 8 ? [] : (this.definitions.get(name) ?? []);
      const fits = ({ kind, text }: Token): boolean =>
        kind === 'word' ? isNumeric(text, depth + 1) : kind === 'number' || /^'|^[-+*/()<]$/.test(text);
      return value.length > 0 && value.every(fits);
    };
    return [...new Set(names)].filter((name) => isNumeric(name, 0)).slice(0, mostConstants);
  }
}

const known = new WeakMap<Unit, Map<string, Hints>>();

/** Made once for each unit, though its table, its list of Life kernels and the binder all want them. */
export function hintsOf(kernel: KernelOutline, unit: Unit, isDeclared = false): Hints {
  const own = known.get(unit) ?? new Map<string, Hints>();
  known.set(unit, own);
  return ensure(own, [unit.kernels.indexOf(kernel), isDeclared].join(), () => new Hints(kernel, unit, isDeclared));
}
