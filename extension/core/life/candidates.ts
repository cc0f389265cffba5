// The ways in which a kernel might be called. Names and `const` only decide which is tried first.
import type { KernelOutline } from '../source/outline';
import type { Unit } from '../source/unit';
import type { ParameterType } from '../toolchain/table';

export interface Candidate {
  /** A launch directive. */
  text: string;
  /** Launches that are the same on a square board, this one first. */
  variants: string[];
  /** Whether the guess rests on enough that a wrong result can be blamed on the kernel. */
  isAttested: boolean;
}

const sizeName = /size|width|height|rows?|col|side|dim|len|cells|total|count|^_?[nmwhxy]_?$|^n_?[xy]$/i;
const heightName = /height|rows|^h$|y$/i;
const totalName = /total|cells|area|count|len/i;
const outputName = /out|next|new|dst|dest|buf|res|tmp|temp/i;
const lifeWords = /life|conway|\bgol\b|neighbou?r|alive|generation/i;

/** Two buffers of one cell type, and one or two integers. */
export function couldBeLife(parameters: readonly ParameterType[]): boolean {
  const [a, b, ...more] = parameters.filter(({ isPointer }) => isPointer);
  const scalars = parameters.filter(({ isPointer }) => !isPointer);
  if (!a || !b || more.length > 0 || (a.pointsAtConst && b.pointsAtConst)) return false;
  const areSizes =
    scalars.length >= 1 && scalars.length <= 2 && scalars.every(({ kind }) => kind === 'signed' || kind === 'unsigned');
  return areSizes && a.bytes === b.bytes && a.kind === b.kind && [1, 2, 4, 8].includes(a.bytes);
}

/** Whether the file that holds the kernel speaks of Life. */
export function mentionsLife(kernel: KernelOutline, unit: Unit): boolean {
  return unit.outlines.some(({ source }) => source.file === kernel.place.file && lifeWords.test(source.text));
}

/** Whether a kernel is worth offering to visualize, before anything is compiled. */
export function resemblesLife(kernel: KernelOutline, text: string): boolean {
  const pointers = kernel.parameters.filter((parameter) => /[*[]/.test(parameter.text)).length;
  return pointers >= 1 && pointers <= 2 && lifeWords.test(text);
}

/** Numbers that could be a block's side: those in the kernel, and the file's simple constants that it uses. */
function sidesIn({ body }: KernelOutline, unit: Unit): number[] {
  const texts = unit.outlines.map(({ source }) => source.text).join('\n');
  const definitions = texts.matchAll(/(?:#\s*define\s+(\w+)\s+|(\w+)\s*=\s*)\(?(\d+)\)?\s*(?:[;,\r\n]|\/[/*])/g);
  const constants = new Map(Array.from(definitions, ([, macro, name, digits]) => [macro ?? name, Number(digits)]));
  const launched = Array.from(texts.matchAll(/dim3[\s\w]*[({]\s*(\w+)\s*,\s*\1\b/g), ([, side = '']) => side);
  const numbers = [...launched, ...body.map(({ text }) => text)].map((text) => constants.get(text) ?? Number(text));
  return [...new Set(numbers.filter((side) => Number.isInteger(side) && side >= 8 && side <= 32))].slice(0, 2);
}

function sizeOrders(names: string[]): string[][][] {
  const [first = '', second] = names;
  if (second === undefined) return [[['width']]];
  const sides = [
    ['width', 'height'],
    ['height', 'width'],
  ];
  const totals = [[['width * height', 'width']], [['width', 'width * height']]];
  if (heightName.test(first) && !heightName.test(second)) sides.reverse();
  if (totalName.test(second)) totals.reverse();
  return names.some((name) => totalName.test(name)) ? [...totals, sides] : [sides, ...totals];
}

export function candidatesFor(kernel: KernelOutline, parameters: readonly ParameterType[], unit: Unit): Candidate[] {
  const described = parameters.map((type, index) => ({ ...type, name: kernel.parameters[index]?.name ?? '' }));
  const [a, b] = described.filter(({ isPointer }) => isPointer);
  const sizeNames = described.filter(({ isPointer }) => !isPointer).map(({ name }) => name);
  const bufferOrders = [
    ...(b?.pointsAtConst ? [] : [['board', 'next']]),
    ...(a?.pointsAtConst ? [] : [['next', 'board']]),
  ];
  if (outputName.test(a?.name ?? '') && !outputName.test(b?.name ?? '')) bufferOrders.reverse();

  const uses = (word: string): boolean => kernel.body.some(({ text }) => text === word);
  const isTiled = uses('__shared__');
  const attested = sidesIn(kernel, unit);
  const shared = (cells: number): string =>
    isTiled && uses('extern') ? `, ${cells * Math.max(4, a?.bytes ?? 0)}` : '';
  const squares = [...new Set(isTiled ? [...attested, 16, 32] : [32, ...attested, 16])].map((side) => ({
    // A tile fits one block size, so under any other a right kernel would look wrong.
    isAttested: !isTiled || attested.includes(side),
    configurations: [
      ['width', 'height'],
      ['height', 'width'],
    ].map(
      ([x = '', y = '']) =>
        `dim3(ceil_div(${x}, ${side}), ceil_div(${y}, ${side})), dim3(${side}, ${side})${shared((side + 2) ** 2)}`,
    ),
  }));
  const line = { isAttested: !isTiled, configurations: [`ceil_div(width * height, 256), 256${shared(3 * 258)}`] };
  const code = kernel.body.map(({ text }) => text).join('');
  const indexesOnlyX = code.includes('Idx.x') && !code.includes('Idx.y');
  const shapes = indexesOnlyX ? [line] : [...squares, line];

  const launch = (configuration: string, buffers: string[], sizes: string[]): string => {
    const queues = { buffers: [...buffers], sizes: [...sizes] };
    return `${kernel.name}<<<${configuration}>>>(${parameters.map(({ isPointer }) => (isPointer ? queues.buffers : queues.sizes).shift()).join(', ')})`;
  };
  return sizeOrders(sizeNames).flatMap((orders) =>
    shapes.flatMap(({ configurations, isAttested }) =>
      bufferOrders.map((buffers) => {
        const variants = configurations
          .slice(0, sizeNames.length)
          .flatMap((configuration) => orders.map((sizes) => launch(configuration, buffers, sizes)));
        return {
          text: variants[0] ?? '',
          variants,
          isAttested: isAttested && sizeNames.every((name) => sizeName.test(name)),
        };
      }),
    ),
  );
}
