// A life directive to start from, for a kernel that the binder could not call.
import { LaunchSite } from '../../source/launch-site';
import type { KernelOutline, ParameterOutline } from '../../source/outline';
import type { Unit } from '../../source/unit';
import { boardNames, rowsOf } from '../model/stepper-plan';
import { generationsName, heightName, outputName, pictureName, totalName, widthName } from './names';

const meanings: [RegExp, string][] = [
  [generationsName, '1'],
  [/index|idx|first|offset/i, '0'],
  [widthName, 'width'],
  [heightName, 'height'],
  [totalName, 'width * height'],
];

export function draftBinding(kernel: KernelOutline, unit: Pick<Unit, 'outlines'>): string[] {
  const { name, parameters, body } = kernel;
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
  const given = parameters.map((one, at) => {
    if (!isBuffer(one)) return named[at] ?? sizes.shift() ?? '0';
    const role = boardNames[inOrder.indexOf(one)];
    if (role) return /\*.*\*/.test(one.text) ? rowsOf(role) : role;
    return inOrder.indexOf(one) === 2 ? 'scratch' : 'zeros(4 * width * height)';
  });
  const code = body.map(({ text }) => text).join('');
  const isFlat = !code.includes('Idx.y');
  const [x = isFlat ? '256' : '16', y = '16'] = new LaunchSite(kernel, unit).blockSides() ?? [];
  const shape = isFlat
    ? `ceil_div(width * height, ${x}), ${x}`
    : `dim3(ceil_div(width, ${x}), ceil_div(height, ${y})), dim3(${x}, ${y})`;
  return ['// glider: life', `// glider: ${name}<<<${shape}>>>(${given.join(', ')})`];
}

/** The indices of the lines of a life directive in the comments just above `lines[at]`. */
export function lifeDirectiveAbove(lines: string[], at: number): number[] {
  let top = at;
  while (/^\s*\/\//.test(lines[top - 1] ?? '')) top--;
  const own: number[] = [];
  for (let line = top; line < at; line++) {
    const text = /^\s*\/\/+\s*glider\s*:\s*(.*)/.exec(lines[line] ?? '')?.[1] ?? '';
    if (/^life\b|<<<.*\bboard\b/.test(text) || (own.length > 0 && /^set\b|<<</.test(text))) own.push(line);
  }
  return own;
}
