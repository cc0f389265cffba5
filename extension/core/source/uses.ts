// How a kernel uses a pointer, as far as its text shows.
import { matching } from './lexer';
import type { KernelOutline } from './outline';
import type { Unit } from './unit';

/** True only if every mention is like `name[i] = …` or `name[i].x = …`, and no macro could hide another. */
export function isOnlyAssigned(name: string, { body }: KernelOutline, { outlines }: Unit): boolean {
  const mentions = body.flatMap(({ text }, at) =>
    text === name && !['.', '->'].includes(body[at - 1]?.text ?? '') ? at : [],
  );
  const isAssigned = (start: number): boolean => {
    let at = start + 1;
    while (body[at]?.text === '[' || body[at]?.text === '.')
      at = body[at]?.text === '.' ? at + 2 : matching(body, at) + 1 || body.length;
    return (at > start + 1 || body[start - 1]?.text === '*') && body[at]?.text === '=' && body[at + 1]?.text !== '=';
  };
  const hides = ({ text }: { text: string }): boolean => {
    const [, parameters = '', rest = ''] = /^#\s*define\s+\w+(\([^)]*\))?([^]*)/.exec(text) ?? [];
    return rest.split(/\W+/).includes(name) && !parameters.split(/\W+/).includes(name);
  };
  return (
    mentions.length > 0 &&
    mentions.every(isAssigned) &&
    !outlines.some(({ tokens }) => tokens.some((token) => token.kind === 'preprocessor' && hides(token)))
  );
}
