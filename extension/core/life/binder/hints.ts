// What a kernel's text suggests about how to call it. The binder believes none of it until a probe agrees.
import { ensure } from '../../base/maps';
import { LaunchSite } from '../../source/launch-site';
import type { Token } from '../../source/lexer';
import type { KernelOutline, Outline } from '../../source/outline';
import { definitionsOf } from '../../source/overrides';
import { isDeviceCode } from '../../source/syntax';
import { lastName } from '../../source/reach';
import type { Unit } from '../../source/unit';
import { variablesOf } from '../../source/variables';
import { birthName, generationsName, isOtherThanSize, ruleName, sizeName, wordsOf } from './names';

const lifeWords = /life|conway|\bgol\b|neighbou?r|alive|generation/i;
/** Stencils have neighbours too, and genetic algorithms generations. */
const sureLifeWords = /life|conway|\bgol\b|alive|living/i;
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

/** With no spaces, and with `3 == count` turned round. */
const joined = (tokens: Token[]): string =>
  tokens
    .map(({ text }) => text)
    .join('')
    .replace(/\b(\d)==(\w+)/g, '$2==$1');

/** Whether it is worth offering to visualize, before anything is compiled. */
export function resemblesLife(kernel: KernelOutline, outline: Outline): boolean {
  const pointers = kernel.parameters.filter(({ text }) => /[*[]/.test(text)).length;
  const speaksOfLife = lifeWords.test(outline.source.text);
  // A wrong guess would keep Run from running the program.
  if (pointers === 2 && (outline.main ? sureLifeWords.test(outline.source.text) : speaksOfLife)) return true;
  const code = joined(reachedBy(kernel, { outlines: [outline] }));
  const statesConway = code.includes('==3') && /[=<]2\b/.test(code);
  if (pointers < 1 || pointers > 3) return statesConway && sureLifeWords.test(outline.source.text);
  return /[=<>]3\b/.test(code) && (speaksOfLife || (statesConway && /==2\b/.test(code)));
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
  private readonly isInLifeFile: boolean;
  private readonly definitions: Map<string, Token[]>;

  constructor(
    readonly kernel: KernelOutline,
    readonly unit: Unit,
    /** Whether a directive says that it is Life. */
    isDeclared = false,
    /** Another file's, which may have its launch. */
    program?: Unit,
  ) {
    this.tokens = reachedBy(kernel, unit);
    this.code = joined(this.tokens);
    this.site = new LaunchSite(kernel, unit, program);
    this.definitions = definitionsOf(unit);
    const declared = [
      ...variablesOf(unit).flatMap(({ name, head }) => (this.uses(lastName(name)) ? head.map(({ text }) => text) : [])),
      ...kernel.parameters.flatMap(({ text }) => text.split(/\W+/)),
    ];
    this.constants = this.numericAmong([...this.tokens.map(({ text }) => text), ...declared]);
    const text = unit.outlines.find(({ source }) => source.file === kernel.place.file)?.source.text ?? '';
    this.speaksOfLife = isDeclared || lifeWords.test(text);
    this.isInLifeFile = isDeclared || sureLifeWords.test(text);
    this.isPromising = this.speaksOfLife || this.code.includes('==3');
  }

  /** Whether it compares something with both 2 and 3, in a file that speaks of Life. */
  get statesRule(): boolean {
    const unshifted = this.code.replace(/(<<|>>)=?\d+/g, '');
    return this.speaksOfLife && /[=<>]3\b/.test(unshifted) && /[=<>]2\b/.test(unshifted);
  }

  /** The whole numbers in its code, but for those that only spell a constant. */
  get literals(): string[] {
    const numbers = this.tokens.flatMap(({ text }) => (/^\d+$/.test(text) ? text : []));
    for (const name of this.constants) {
      const at = numbers.indexOf(joined(this.definitions.get(name) ?? []));
      if (at >= 0) numbers.splice(at, 1);
    }
    return numbers;
  }

  /** A template with the arguments of the file's launch. */
  get instance(): string {
    return this.site.instanceOf(this.kernel);
  }

  get comparesWithThree(): boolean {
    return this.isPromising && /[=<>]3\b|case3/.test(this.code);
  }

  /**
   * Whether it is worth the whole search, and a run of its program. Its rule may be in a table. Any code about
   * neighbours may count to 3, so that alone is not enough.
   */
  get isLikelyLife(): boolean {
    if (!this.isInLifeFile) return /==3\b|case3/.test(this.code) && /[=<]2\b|case2/.test(this.code);
    const isTelling = ({ text }: Token): boolean =>
      [ruleName, birthName, /neighbo/].some((form) => form.test(wordsOf(text)));
    return this.comparesWithThree || this.tokens.some(isTelling) || this.looksBothWays;
  }

  /** How far apart its blocks lie along an axis, if it says so in constants. `blockDim` stands for the block's side. */
  pitchOf(axis: 'x' | 'y'): string | undefined {
    const factor = String.raw`(\w+(?![\w.(])|\([-+*\w.]+\))`;
    const [, after, before] =
      new RegExp(String.raw`blockIdx\.${axis}\*${factor}(?!\*)|(?<![*.\w])${factor}\*blockIdx\.${axis}`).exec(
        this.code,
      ) ?? [];
    const text = (after ?? before)?.replaceAll(`blockDim.${axis}`, 'blockDim');
    const isKnown = (word: string): boolean => /^(\d+|blockDim)$/.test(word) || this.constants.includes(word);
    return text?.match(/[\w.]+/g)?.every(isKnown) ? text : undefined;
  }

  /** The axis along which it uses an argument as others use `blockDim`. */
  blockAxisOf(name: string): number | undefined {
    const axis = ['x', 'y'].findIndex((one) =>
      new RegExp(
        String.raw`blockIdx\.${one}\*${name}\+|[=(+]${name}\*blockIdx\.${one}\b(?!\*)|\+blockIdx\.${one}\*${name}[;,)]`,
      ).test(this.code),
    );
    return axis < 0 ? undefined : axis;
  }

  /** Whether it takes a remainder with `& (side - 1)`, as only a power of two allows. */
  get wrapsByMask(): boolean {
    const masks = this.code.matchAll(/(?<!&)&\((\w+)-1u?\)|mask\w*=\(?(\w+)-1u?\b/gi);
    return Array.from(masks, ([, inPlace, named]) => inPlace ?? named ?? '').some(
      (name) => sizeName.test(name) && !isOtherThanSize(name) && !this.constants.includes(name) && name !== 'warpSize',
    );
  }

  /** Constants and numbers up to which it counts generations. */
  get generationCounts(): string[] {
    const loops = Array.from(this.code.matchAll(/for\([^;]*;(\w+)<=?(\w+);/g), ([, counter = '', bound = '']) => ({
      counter,
      bound,
    }));
    return loops.flatMap(({ counter, bound }) =>
      /^[gt]$/.test(counter) || (generationsName.test(counter + ' ' + bound) && !/per_?thread/i.test(bound))
        ? bound
        : [],
    );
  }

  isInitialised(variable: string): boolean {
    return variablesOf(this.unit).some(({ name, isInitialised }) => isInitialised && lastName(name) === variable);
  }

  uses(word: string): boolean {
    return this.tokens.some(({ text }) => text === word);
  }

  /** The names whose values a binding may need from the compiler. */
  get wantedValues(): string[] {
    const { site, kernel } = this;
    const written = [...(site.blockSides() ?? []), ...kernel.parameters.map((_, index) => site.fixedArgument(index))];
    return this.numericAmong([...written.flatMap((text) => text?.split(/\W+/) ?? []), ...this.constants]);
  }

  /** The other kernels that may belong to its step: those launched since its last turn or, if it never is, those above it. */
  get partners(): KernelOutline[] {
    const { kernel, site, unit } = this;
    const others = unit.kernels.filter((other) => other !== kernel && !other.templateParameters);
    if (!site.isFound)
      return others.filter(({ place }) => place.file === kernel.place.file && place.line < kernel.place.line);
    return [...new Set([...site.laterKernels, ...site.earlierKernels])].flatMap((name) =>
      others.filter((other) => other.name.split('::').at(-1) === name),
    );
  }

  private get looksBothWays(): boolean {
    return (
      /-1\b/.test(this.code) &&
      /\+1\b|<=1\b|<2\b/.test(this.code) &&
      this.kernel.parameters.filter(({ text }) => text.includes('*')).length > 1
    );
  }

  private numericAmong(names: string[]): string[] {
    const isNumeric = (name: string, depth: number): boolean => {
      const value = depth > 8 ? [] : (this.definitions.get(name) ?? []);
      const fits = ({ kind, text }: Token): boolean =>
        kind === 'word' ? isNumeric(text, depth + 1) : kind === 'number' || /^'|^[-+*/()<~]$/.test(text);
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
