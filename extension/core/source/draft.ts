// Drafts the directive of a kernel or a host function, from its signature and from the way the file launches it.
import { guessMark } from './expression';
import { LaunchSite } from './launch-site';
import { spell } from './lexer';
import type { KernelOutline, ParameterOutline } from './outline';
import { definitionsOf } from './overrides';
import { lastName, reachOf } from './reach';
import { membersOf } from './structs';
import { rowsOf, tileOf } from './tiles';
import type { Unit } from './unit';
import { isOnlyAssigned } from './uses';

const isPointer = ({ text }: ParameterOutline): boolean => /[*[]/.test(text);
const isWhole = ({ text }: ParameterOutline): boolean => /\b(int|unsigned|long|size_t|u?int\d*(_t)?)\b/.test(text);

/** By its name, what a whole number is likely to be if it is no size. */
const smallNumbers: [RegExp, string][] = [
  [/^r$|rad|halo|pad/i, '2'],
  [/channels|(mask|filter|kernel|window|win)_?(size|width|len)|^ksize|taps/i, '3'],
  [/iter|steps|turns|repeats|rounds/i, '10'],
  [/dilation|shift|^step$/i, '1'],
  [/offset|start|first|begin|seed/i, '0'],
];
const smallOf = (name: string): string | undefined => smallNumbers.find(([form]) => form.test(name))?.[1];
const sizeName =
  /^[hkmnw]$|^n[xyz]$|size|len|count|num|width|height|rows|col(umn)?s|dim|total|elem|pitch|stride|^ld[a-z]$/i;

/** A `let` holds for all the directives below it, so a draft takes no name that another directive has. */
function withOwnNames(lines: string[], names: string[], kernel: KernelOutline, unit: Unit): string[] {
  const taken = new Set(
    unit.outlines.flatMap(({ directiveLines }) =>
      directiveLines.flatMap(({ source, start, end }) => source.text.slice(start, end).split(/\W+/)),
    ),
  );
  const renamed = new Map(
    names
      .filter((name) => taken.has(name))
      .map((name) => {
        let own = `${lastName(kernel.name)}_${name}`;
        while (taken.has(own)) own += '_';
        return [name, own];
      }),
  );
  return lines.map((line) => line.replace(/\b\w+\b(?!=)/g, (word) => renamed.get(word) ?? word));
}

/** The host functions that seem to give the GPU work, and that take only what a directive can make. */
export function launchersOf({ root, outlines }: Pick<Unit, 'root' | 'outlines'>): KernelOutline[] {
  const kernels = new Set(outlines.flatMap((one) => one.kernels.map(({ name }) => lastName(name))));
  return root.hostFunctions.filter(
    (one) =>
      one.parameters.some(isPointer) &&
      !one.parameters.some(({ text }) => /\b(Tensor|vector|string|char ?\*)|\* ?\*/.test(text)) &&
      (one.name === 'solve' ||
        [...reachOf(one, { outlines }).names].some(
          (name) => kernels.has(name) || /^(cublas\w+|thrust|cub)$/.test(name),
        )),
  );
}

/** What a file with no directive is most likely to be run for. */
export function likeliestSubject(unit: Unit): KernelOutline | undefined {
  const launchers = launchersOf(unit);
  return launchers.find(({ name }) => name === 'solve') ?? unit.kernels[0] ?? launchers[0];
}

/** Whether a host function reads through the pointer itself, or names it as the host's end of a copy. */
function isUsedOnHost({ name }: ParameterOutline, { body }: KernelOutline): boolean {
  const uses = [
    String.raw`(?<!& ?|sizeof ?\( ?|[.>] ?)\b${name} ?\[`,
    String.raw`(?<!sizeof ?)[(,=;{] ?\* ?${name}\b`,
    String.raw`cudaMemcpy\w* ?\([^,;]+, ?${name} ?,[^;]*HostToDevice`,
    String.raw`cudaMemcpy\w* ?\( ?${name} ?,[^;]*DeviceToHost`,
  ];
  return name !== '' && new RegExp(uses.join('|')).test(spell(body));
}

/** Nothing says how a host function's sizes bear on its buffers, so all sizes are one, and each buffer has room for a product of several. */
function draftCall(callee: KernelOutline, unit: Unit): string[] {
  const parameters = callee.parameters.filter(({ text }) => !text.includes('cublasHandle_t'));
  const fixedOf = ({ name }: ParameterOutline): string | undefined =>
    /block|thread/i.test(name) ? '256' : smallOf(name);
  const sizes = parameters.filter((one) => !isPointer(one) && isWhole(one) && fixedOf(one) === undefined).length;
  const isSquared = /\b(\w+) ?\* ?\1\b/.test(spell(callee.body));
  const sides = sizes <= 1 && !isSquared ? 1 : sizes <= 3 ? 2 : 4;
  const pointers = parameters.filter(isPointer);
  const hasConst = pointers.some(({ text }) => /\bconst\b.*[*[]/.test(text));
  const given = parameters.map((one) => {
    if (one.text.includes('cudaStream_t')) return 'nullptr';
    if (!isPointer(one)) return isWhole(one) ? (fixedOf(one) ?? 'n') : '1';
    const isOutput = hasConst
      ? !/\bconst\b.*[*[]/.test(one.text)
      : pointers.length > 1 &&
        (/out|res|dst/i.test(one.name) ||
          (one === pointers.at(-1) && !pointers.some(({ name }) => /out|res|dst/i.test(name))));
    return `${isOutput ? 'zeros' : 'random'}(${Array.from({ length: sides }, () => 'n').join(', ')}${isUsedOnHost(one, callee) ? ', on=host' : ''})`;
  });
  const types = callee.templateParameters?.map(({ text }) => (/^(class|typename)\b/.test(text) ? 'float' : '256'));
  const lines = [
    `let n = ${{ 1: '1 << 20', 2: '256', 4: '16' }[sides]}`,
    `${callee.name}${types ? `<${types.join(', ')}>` : ''}(${given.join(', ')})`,
  ];
  return withOwnNames(lines, ['n'], callee, unit).map((line) => `// glider: ${line} ${guessMark}`);
}

export function draftDirective(kernel: KernelOutline, unit: Unit): string[] {
  if (unit.outlines.some(({ hostFunctions }) => hostFunctions.includes(kernel))) return draftCall(kernel, unit);
  const site = new LaunchSite(kernel, unit);
  const body = spell(kernel.body);
  const isFlat = !/\b(threadIdx|blockIdx) ?\. ?y\b/.test(body);
  const sizes = kernel.parameters.flatMap((one, index) =>
    !isPointer(one) && isWhole(one) && isFlat && site.argument(index) === undefined && smallOf(one.name) === undefined
      ? one.name
      : [],
  );
  const rows = rowsOf(kernel, sizes);
  const isSquare = !isFlat || rows !== undefined;
  /** What the launch itself has to guess, besides the values of its lets. */
  const guessed: string[] = [];
  const guessing = (text: string): string => (guessed.push(text), text);
  const side = (): string => site.invent('n', isSquare ? '1024' : '1 << 20');
  const threads = (): string => site.invent('threads', isFlat ? '256' : '16');

  const isSummedInto = (name: string): boolean => new RegExp(`\\batomic\\w+ ?\\( ?&? ?${name}\\b`).test(body);
  const fillOf = (name: string): string =>
    isOnlyAssigned(name, kernel, unit) || isSummedInto(name) ? 'zeros' : 'random';
  const wholeNumber = (name: string): string => {
    const small = smallOf(name);
    const bounds = new RegExp(
      String.raw`\b(if|while) ?\([^;]*(<|>=) ?${name}\b|(Dim|Idx) ?\. ?[xy] ?; ?\w+ ?< ?${name}\b`,
    );
    const isSize =
      small === undefined &&
      (name === '' || sizeName.test(name) || bounds.test(body) || (rows && sizes.includes(name)));
    return isSize ? side() : site.invent(name, small ?? '4');
  };

  const guess = (parameter: ParameterOutline, depth = 0): string => {
    const { name, text } = parameter;
    if (isPointer(parameter)) return `${fillOf(name)}(${isSquare ? `${side()}, ${side()}` : side()})`;
    const members = depth > 2 ? [] : membersOf(text, unit);
    if (members.length > 0)
      return `{${members.map((member) => `${member.name}=${guess(member, depth + 1)}`).join(', ')}}`;
    return isWhole(parameter) ? wholeNumber(name) : '1';
  };
  const given = kernel.parameters.map((parameter, index) => {
    if (!isPointer(parameter)) return site.argument(index) ?? guessing(guess(parameter));
    const count = site.elementsOf(index);
    return count === undefined ? guessing(guess(parameter)) : `${fillOf(parameter.name)}(${count})`;
  });
  const { templateParameters = [] } = kernel;
  const types = templateParameters.map(
    ({ text }, index) =>
      site.templateArgument(index) ??
      guessing(/^(class|typename)\b/.test(text) ? 'float' : /^bool\b/.test(text) ? 'true' : threads()),
  );

  const constants = definitionsOf(unit);
  const valueOf = (word: string): string | undefined =>
    /^\d+$/.test(word) || constants.has(word) ? word : types[templateParameters.findIndex(({ name }) => name === word)];
  const block = site.configuration(1);
  const guessShape = (): string[] => {
    const tiles = (isFlat ? (['x'] as const) : (['x', 'y'] as const)).map(
      (axis) => tileOf(kernel, axis, valueOf) ?? { elements: threads(), threads: threads() },
    );
    if (rows === 'a block each' && !tileOf(kernel, 'x', valueOf)) return [side(), block ?? threads()].map(guessing);
    const count = rows === 'a thread an element' ? `${side()} * ${side()}` : side();
    const sides = (texts: string[]): string => (isFlat ? texts.join() : `dim3(${texts.join(', ')})`);
    return [
      sides(tiles.map(({ elements }) => `ceil_div(${count}, ${elements})`)),
      sides(tiles.map((tile) => tile.threads)),
    ].map(guessing);
  };
  const grid = block === undefined ? undefined : site.configuration(0);
  const shape = grid !== undefined && block !== undefined ? [grid, block] : guessShape();
  if (body.includes('extern __shared__')) shape.push(site.configuration(2) ?? guessing('8192'));
  const launch = `${kernel.name}${kernel.templateParameters ? `<${types.join(', ')}>` : ''}<<<${shape.join(', ')}>>>(${given.join(', ')})`;

  const lets = site.letsFor(launch);
  const marks = [...lets.map(({ isGuess }) => isGuess), guessed.length > 0];
  const lines = [...lets.map(({ name, value }) => `let ${name} = ${value}`), launch];
  return withOwnNames(
    lines,
    lets.map(({ name }) => name),
    kernel,
    unit,
  ).map((line, at) => `// glider: ${line}${marks[at] ? ` ${guessMark}` : ''}`);
}
