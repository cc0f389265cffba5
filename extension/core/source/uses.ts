// How a kernel uses a pointer or a variable, as far as its text shows.
import { matching, type Token } from './lexer';
import type { KernelOutline } from './outline';
import { reachedText, reachOf } from './reach';
import type { Unit } from './unit';

/** `whole`: by its name alone, as a pointer is when it is passed on. `addressed`: a part of it, after `&`. */
type Use = 'assigned' | 'updated' | 'read' | 'addressed' | 'whole';

function usesOf(name: string, tokens: readonly Token[]): Use[] {
  const textAt = (at: number): string => tokens[at]?.text ?? '';
  return tokens.flatMap(({ text }, start): Use | [] => {
    if (text !== name || ['.', '->'].includes(textAt(start - 1))) return [];
    let at = start + 1;
    while (textAt(at) === '[' || textAt(at) === '.')
      at = textAt(at) === '.' ? at + 2 : matching(tokens, at) + 1 || tokens.length;
    const [before, after] = [textAt(start - 2) + textAt(start - 1), textAt(at) + textAt(at + 1) + textAt(at + 2)];
    const isPart = at > start + 1 || before.endsWith('*');
    if (/^=(?!=)/.test(after)) return isPart ? 'assigned' : 'updated';
    if (/^(([-+*/%&|^]|<<|>>)=|\+\+|--)/.test(after) || /^(\+\+|--)$/.test(before)) return 'updated';
    if (/(^|[^\w\]&])&$/.test(before)) return 'addressed';
    return at > start + 1 ? 'read' : 'whole';
  });
}

/** Whether the kernel may hand the pointer to an atomic operation, or wait on what it points at. One in a struct has no name. */
export function mayAccumulateIn(
  name: string | undefined,
  kernel: KernelOutline,
  unit: Unit,
  isInteger: boolean,
): boolean {
  const sign = isInteger ? /atomic|^volatile$|^".*\b(red|atom|acquire|volatile)\./i : /atomic|^".*\b(red|atom)\./i;
  if (!reachOf(kernel, unit).tokens.some(({ text }) => sign.test(text))) return false;
  const isVolatile = kernel.parameters.some((one) => one.name === name && /volatile|atomic/.test(one.text));
  return (
    name === undefined || isVolatile || usesOf(name, kernel.body).some((use) => use === 'whole' || use === 'addressed')
  );
}

/** True only if no mention could change it. An array that is named alone is passed on, and so may be changed. */
export function isOnlyRead(name: string, isArray: boolean, kernel: KernelOutline, unit: Unit): boolean {
  return usesOf(name, reachOf(kernel, unit).tokens).every((use) => use === 'read' || (use === 'whole' && !isArray));
}

export function isEverAssigned(name: string, { body }: KernelOutline): boolean {
  return usesOf(name, body).includes('assigned');
}

/** True only if every mention is like `name[i] = …` or `name[i].x = …`, and no macro could hide another. */
export function isOnlyAssigned(name: string, { body }: KernelOutline, { outlines }: Unit): boolean {
  const uses = usesOf(name, body);
  const hides = ({ text }: { text: string }): boolean => {
    const [, parameters = '', rest = ''] = /^#\s*define\s+\w+(\([^)]*\))?([^]*)/.exec(text) ?? [];
    return rest.split(/\W+/).includes(name) && !parameters.split(/\W+/).includes(name);
  };
  return (
    uses.length > 0 &&
    uses.every((use) => use === 'assigned') &&
    !outlines.some(({ tokens }) => tokens.some((token) => token.kind === 'preprocessor' && hides(token)))
  );
}

/** Whether its blocks wait for each other, which takes a cooperative launch. Many kernels ask the grid only for its size. */
export function waitsForGrid(kernel: KernelOutline, unit: Unit): boolean {
  const text = reachedText(kernel, unit);
  if (!text.includes('this_grid')) return false;
  const names = Array.from(
    text.matchAll(/(\w+) [={(] (?:\w+ :: )*this_grid|grid_group (?:const )?(?:& )*(\w+)/g),
    ([, assigned, declared]) => assigned ?? declared,
  );
  const grid = `(?:${['this_grid \\( \\)', ...names].join('|')})`;
  return new RegExp(`\\b${grid} \\. (sync|barrier_arrive)\\b|\\b(sync|synchronize) \\( (\\w+ :: )*${grid} \\)`).test(
    text,
  );
}
