// Drafts a kernel's launch directive from its signature and from the way the file launches it.
import { LaunchSite } from './launch-site';
import { spell } from './lexer';
import type { KernelOutline, ParameterOutline } from './outline';
import { membersOf } from './structs';
import type { Unit } from './unit';
import { isOnlyAssigned } from './uses';

const isPointer = ({ text }: ParameterOutline): boolean => /[*[]/.test(text);

export function draftDirective(kernel: KernelOutline, unit: Unit): string[] {
  const site = new LaunchSite(kernel, unit);
  const body = spell(kernel.body);
  const isFlat = !/\b(threadIdx|blockIdx) ?\. ?y\b/.test(body);
  const side = (): string => site.invent('n', isFlat ? '1 << 20' : '1024');
  const threads = (): string => site.invent('threads', isFlat ? '256' : '16');

  const isSummedInto = (name: string): boolean => new RegExp(`\\batomic\\w+ ?\\( ?&? ?${name}\\b`).test(body);
  const fillOf = (name: string): string =>
    isOnlyAssigned(name, kernel, unit) || isSummedInto(name) ? 'zeros' : 'random';

  const guess = (parameter: ParameterOutline, depth = 0): string => {
    const { name, text } = parameter;
    if (isPointer(parameter)) return `${fillOf(name)}(${isFlat ? side() : `${side()}, ${side()}`})`;
    const members = depth > 2 ? [] : membersOf(text, unit);
    if (members.length > 0)
      return `{${members.map((member) => `${member.name}=${guess(member, depth + 1)}`).join(', ')}}`;
    return /\b(int|unsigned|long|size_t|u?int\d*(_t)?)\b/.test(text) ? side() : '1';
  };
  const given = kernel.parameters.map((parameter, index) => {
    if (!isPointer(parameter)) return site.argument(index) ?? guess(parameter);
    const count = site.elementsOf(index);
    if (count === undefined) return guess(parameter);
    return `${fillOf(parameter.name)}(${count})`;
  });
  const types = kernel.templateParameters?.map(
    ({ text }, index) =>
      site.templateArgument(index) ??
      (/^(class|typename)\b/.test(text) ? 'float' : /^bool\b/.test(text) ? 'true' : threads()),
  );
  const twice = (text: string): string => (isFlat ? text : `dim3(${text}, ${text})`);
  const block = site.configuration(1);
  const grid = block === undefined ? undefined : site.configuration(0);
  const shape =
    grid !== undefined && block !== undefined
      ? [grid, block]
      : [twice(`ceil_div(${side()}, ${threads()})`), twice(threads())];
  if (body.includes('extern __shared__')) shape.push(site.configuration(2) ?? '8192');
  const launch = `${kernel.name}${types ? `<${types.join(', ')}>` : ''}<<<${shape.join(', ')}>>>(${given.join(', ')})`;
  return [...site.letsFor(launch), launch].map((line) => `// glider: ${line}`);
}
