// Which of a kernel's inputs might be its boards, and which its sizes.
import type { KernelOutline } from '../../source/outline';
import type { Input } from './inputs';
import {
  counterName,
  heightName,
  isOtherThanSize,
  outputName,
  pictureName,
  pitchName,
  ruleName,
  sideName,
  sizeName,
  widthName,
  wordsOf,
} from './names';

function isNamedAsSize({ name }: Input): boolean {
  return [sizeName, widthName, heightName, pitchName].some((form) => form.test(name));
}

/** One of several may be something else, unless all are named as sizes, and either as sides or as a pair like `n, m`. */
export function areDoubtful(sizes: Input[]): boolean {
  const stems = new Set(sizes.map(({ name }) => name.replace(/[nmxy\d]/gi, '').toLowerCase()));
  const areSides = stems.size === 1 || sizes.some(({ name }) => sideName.test(name));
  return sizes.length > 1 && !(areSides && sizes.every(isNamedAsSize));
}

/** One whose name says nothing is taken for a size, unless the program gave it a value that is none of its `board`'s. */
export function sizesAmong(inputs: Input[], board?: Input): Input[] {
  const whole = inputs.filter(
    ({ name, isBuffer, kind, count }) =>
      !isBuffer && count === 1 && (kind === 'signed' || kind === 'unsigned') && !isOtherThanSize(name),
  );
  const valueOf = ({ seen }: Input): number => Number(seen?.values[0]);
  const fitsBoard = (one: Input): boolean =>
    !board?.seen ||
    valueOf(one) === board.seen.elements ||
    whole.some((other) =>
      [0, 2].some((ring) => (valueOf(one) + ring) * (valueOf(other) + ring) === board.seen?.elements),
    );
  const sizes = whole.filter(
    (one) => isNamedAsSize(one) || (!one.isVariable && one.bytes > 1 && whole.length <= 3 && fitsBoard(one)),
  );
  // Where the board's size is passed, a variable that has a value of its own is the size of something else.
  const isPassed = sizes.some(({ isVariable }) => !isVariable);
  return sizes.filter(({ name, isInitialised }) => !isPassed || !isInitialised || sideName.test(name));
}

/** Each way to take `count` of the items, in some order. */
function arrangements<Item>(items: Item[], count: number): Item[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, at) => arrangements(items.toSpliced(at, 1), count - 1).map((rest) => [item, ...rest]));
}

const mostBuffers = 8;

/**
 * The ways to give `roles` to some of the buffers, the likeliest first. Only the `written` role cannot be const.
 * A buffer is left over only if it is unlike the board, or its name says that it is something else.
 */
export function guessBuffers(
  kernel: KernelOutline,
  buffers: Input[],
  roles: string[],
  written: string,
): Map<Input, string>[] {
  const code = kernel.body.map(({ text }) => text).join(' ');
  const isAssigned = (name: string): boolean =>
    new RegExp(String.raw`(^|[;{})] |else )((\w+ \. )?${name} \[[^;=]*\]|\* \( ${name} [^;=]*\)) =(?! =)`).test(code);
  const isOther = ({ name }: Input): boolean =>
    pictureName.test(name) || [counterName, ruleName].some((form) => form.test(wordsOf(name)));
  const areAlike = (a: Input, b: Input): boolean =>
    a.bytes === b.bytes && a.kind === b.kind && (a.seen?.elements ?? a.elements) === (b.seen?.elements ?? b.elements);
  const rated = arrangements(buffers.slice(0, mostBuffers), roles.length).flatMap((chosen) => {
    const [board, next, scratch, output] = ['board', 'next', 'scratch', written].map(
      (role) => chosen[roles.indexOf(role)],
    );
    if (!board || !output || output.pointsAtConst || ![1, 2, 4, 8].includes(board.bytes)) return [];
    const left = buffers.filter((one) => !chosen.includes(one) && !isOther(one) && areAlike(one, board));
    if ((next && !areAlike(board, next)) || (!next && left.length > 0)) return [];
    const signs = [
      ...[2 * Number(isAssigned(output.name)), Number(outputName.test(output.name))],
      2 * Number(/neighbo|count|sum/i.test(scratch?.name ?? '')),
      ...chosen.map((one) => -3 * Number(isOther(one)) - Number(one.isVariable)),
      Math.log2(board.seen?.elements ?? board.elements ?? 4096),
    ];
    return {
      roles: new Map(chosen.map((one, at) => [one, roles[at] ?? ''])),
      likelihood: signs.reduce((a, b) => a + b),
    };
  });
  return rated.sort((a, b) => b.likelihood - a.likelihood).map((one) => one.roles);
}
