// What a kernel's parameters might stand for.
import type { KernelOutline } from '../../source/outline';
import type { ParameterType } from '../../toolchain/table';
import type { ValueOf } from './guess-shapes';
import type { Hints } from './hints';

export type Parameter = ParameterType & { name: string };

const sizeName = /size|width|height|rows?|col|side|dim|len|cells|total|count|words|pitch|^_?[nmwhxy]_?$|^n_?[xy]$/i;
const otherThanSide = /block|tile|thread|live|dead|wall/i;
export const widthName = /width|col|^w$|x$/i;
export const heightName = /height|rows|^h$|y$/i;
export const totalName = /total|cells|area|count|len/i;
export const outputName = /out|next|new|dst|dest|buf|res|tmp|temp|updated/i;
export const pictureName = /pix|colou?r|rgb|image|img|screen|canvas|bitmap/i;
export const extraName = /per_?thread|gen|iter|step/i;

export function describeParameters(kernel: KernelOutline, types: readonly ParameterType[]): Parameter[] {
  return types.map((type, index) => ({ ...type, name: kernel.parameters[index]?.name ?? '' }));
}

export function hasOnlyBuffersAndSizes(parameters: readonly ParameterType[]): boolean {
  const scalars = parameters.filter(({ isPointer }) => !isPointer);
  return scalars.length <= 3 && scalars.every(({ kind }) => kind === 'signed' || kind === 'unsigned');
}

export interface SizeGuess {
  /** Values for the integer parameters. They are all the same on a square board. */
  orders: string[][];
  /** Of a life directive, for sizes that are compiled in. */
  options: string[];
  /** Whether names say which side is which, so that the first order is the one meant. */
  areSidesNamed?: boolean;
  isAttested: boolean;
}

function compiledSizes({ constants, tokens }: Hints, valueOf: ValueOf): SizeGuess[] {
  const literals = tokens.flatMap(({ text }) => (/^\d{2,}$/.test(text) ? text : []));
  const sides = [...new Set([...constants.filter((name) => !otherThanSide.test(name)), ...literals])]
    .filter((name) => (valueOf(name) ?? 0) >= 4 && (valueOf(name) ?? 0) <= 8192)
    .slice(0, 4);
  const doubt = ([width = '', height = '']: string[]): number =>
    width === height
      ? sizeName.test(width) && !widthName.test(width) && !heightName.test(width)
        ? 1
        : 3
      : widthName.test(width) && heightName.test(height)
        ? 0
        : 2;
  return sides
    .flatMap((width) => sides.map((height) => [width, height]))
    .sort((a, b) => doubt(a) - doubt(b))
    .slice(0, 5)
    .map(([width = '', height = '']) => ({
      orders: [[]],
      options: [`width=${width}`, `height=${height}`],
      isAttested: true,
    }));
}

/** `across` is a row's length in elements, which for packed cells is not the width. */
export function guessSizes(hints: Hints, parameters: Parameter[], across: string, valueOf: ValueOf): SizeGuess[] {
  const all = parameters.filter(({ isPointer }) => !isPointer).map(({ name }) => name);
  if (all.length === 0) return compiledSizes(hints, valueOf);
  const extra = all.length > 1 ? all.findIndex((name) => extraName.test(name)) : -1;
  const names = all.filter((_, index) => index !== extra);
  const [first = '', second = ''] = names;
  const isAttested = names.every((name) => sizeName.test(name));
  const guess = (orders: string[][], areSidesNamed = false): SizeGuess => ({
    ...{ options: [], isAttested, areSidesNamed },
    orders: orders.map((order) => (extra < 0 ? order : order.toSpliced(extra, 0, '1'))),
  });
  // A kernel that divides the width itself takes it in cells.
  const rows =
    /\/(8|16|32|64)\b|>>[3-6]\b/.test(hints.code) && !names.some((name) => /word|byte|data/i.test(name))
      ? ['width', across]
      : [across, 'width'];
  return [...new Set(rows)].flatMap((row) => {
    const total = `${row} * height`;
    // The number of cells says nothing of the sides, which must then be compiled in.
    if (names.length === 1)
      return [
        guess([[row]]),
        ...(totalName.test(first) || /^(n|size)$/i.test(first) ? compiledSizes(hints, valueOf) : []).map((one) => ({
          ...one,
          orders: guess([[total]]).orders,
        })),
      ];
    if (names.length === 3)
      return guess([names.map((name) => (widthName.test(name) ? row : heightName.test(name) ? 'height' : total))]);
    const orders = [
      [row, 'height'],
      ['height', row],
    ];
    if (heightName.test(first) && !heightName.test(second)) orders.reverse();
    const areSidesNamed = names.some((name) => widthName.test(name)) && names.some((name) => heightName.test(name));
    const sides = guess(orders, areSidesNamed);
    // Such names are believed, unless the kernel is right in every cell when they are not.
    const totals = [
      [total, row],
      [row, total],
    ].map((order) => ({ ...guess([order]), isAttested: isAttested && !areSidesNamed }));
    if (totalName.test(second) || widthName.test(first)) totals.reverse();
    return names.some((name) => totalName.test(name)) ? [...totals, sides] : [sides, ...totals];
  });
}

function permutations(items: string[]): string[][] {
  return items.length <= 1
    ? [items]
    : items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}

/** The ways to give `roles` to the pointers, the likeliest first. Only the `written` role cannot be const. */
export function guessBuffers(
  kernel: KernelOutline,
  parameters: Parameter[],
  roles: string[],
  written: string,
): string[][] {
  const pointers = parameters.filter(({ isPointer }) => isPointer);
  if (pointers.length !== roles.length) return [];
  const code = kernel.body.map(({ text }) => text).join(' ');
  const isAssigned = (name: string): boolean =>
    new RegExp(String.raw`(^|[;{})] |else )${name} \[[^;=]*\] =(?! =)`).test(code);
  const pointerFor = (order: string[], role: string): Parameter | undefined => pointers[order.indexOf(role)];
  const likelihood = (order: string[]): number => {
    const { name = '' } = pointerFor(order, written) ?? {};
    const fitting = order.filter((role) => {
      const form = role.startsWith('zeros') ? pictureName : /neighbo|count|sum|dim|size/i;
      return role !== 'board' && role !== 'next' && form.test(pointerFor(order, role)?.name ?? '');
    });
    return 2 * Number(isAssigned(name)) + Number(outputName.test(name)) + 2 * fitting.length;
  };
  return permutations(roles)
    .filter((order) => {
      const [board, next] = [pointerFor(order, 'board'), pointerFor(order, 'next')];
      const areAlike = !next || (board?.bytes === next.bytes && board.kind === next.kind);
      return areAlike && [1, 2, 4, 8].includes(board?.bytes ?? 0) && !pointerFor(order, written)?.pointsAtConst;
    })
    .sort((a, b) => likelihood(b) - likelihood(a));
}

export function launchText(
  kernel: KernelOutline,
  parameters: Parameter[],
  configuration: string,
  buffers: string[],
  sizes: string[],
): string {
  const queues = { buffers: [...buffers], sizes: [...sizes] };
  const given = parameters.map(({ isPointer }) => (isPointer ? queues.buffers : queues.sizes).shift());
  return `${kernel.name}<<<${configuration}>>>(${given.join(', ')})`;
}
