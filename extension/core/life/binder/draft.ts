// A life directive to start from, for a kernel that the binder could not call.
import type { KernelOutline, ParameterOutline } from '../../source/outline';
import { extraName, heightName, outputName, pictureName, totalName, widthName } from './guess-arguments';

const meanings: [RegExp, string][] = [
  [extraName, '1'],
  [/index|idx|first|offset/i, '0'],
  [widthName, 'width'],
  [heightName, 'height'],
  [totalName, 'width * height'],
];

export function draftBinding({ name, parameters, body }: KernelOutline): string[] {
  const isBuffer = ({ text }: ParameterOutline): boolean => /[*[]/.test(text);
  const byName = ({ name: own }: ParameterOutline): string | undefined =>
    meanings.find(([form]) => form.test(own))?.[1];
  const named = parameters.map((one) => (isBuffer(one) ? undefined : byName(one)));
  const sizes = ['width', 'height'].filter((side) => !named.includes(side));
  const pointers = parameters.filter((one) => isBuffer(one) && !pictureName.test(one.name));
  const isOutput = ({ name: own, text }: ParameterOutline): boolean =>
    outputName.test(own) && !/\bconst\b.*\*/.test(text);
  const inOrder =
    pointers.length === 2 ? pointers.toSorted((a, b) => Number(isOutput(a)) - Number(isOutput(b))) : pointers;
  const given = parameters.map((one, at) =>
    isBuffer(one)
      ? (['board', 'next', 'scratch'][inOrder.indexOf(one)] ?? 'zeros(4 * width * height)')
      : (named[at] ?? sizes.shift() ?? '0'),
  );
  const code = body.map(({ text }) => text).join('');
  const shape = code.includes('Idx.y')
    ? 'dim3(ceil_div(width, 16), ceil_div(height, 16)), dim3(16, 16)'
    : 'ceil_div(width * height, 256), 256';
  return ['// glider: life', `// glider: ${name}<<<${shape}>>>(${given.join(', ')})`];
}

/** The indices of the lines of a life directive in the comments just above `lines[at]`. */
export function lifeDirectiveAbove(lines: string[], at: number): number[] {
  const own: number[] = [];
  for (let line = at - 1; /^\s*\/\//.test(lines[line] ?? ''); line--)
    if (/^\s*\/\/+\s*glider\s*:\s*(life\b|.*<<<.*\bboard\b)/.test(lines[line] ?? '')) own.unshift(line);
  return own;
}
