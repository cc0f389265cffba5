// A file's `__device__` and `__constant__` variables, as its text shows them. The compiler gives their types.
import { ensure } from '../base/maps';
import { spell, splitAtCommas, type Token } from './lexer';
import type { Outline } from './outline';
import { declarationsIn, declaredName, hasWord } from './syntax';
import type { Unit } from './unit';

export interface VariableOutline {
  /** With its namespaces. */
  name: string;
  /** Its type and its name, without sides or a value. */
  text: string;
  isConstant: boolean;
  isInitialised: boolean;
  /** Its declaration, up to the semicolon or the first brace. */
  head: Token[];
}

const attributes = /\[\[.*?\]\]|\b(__align__|alignas|decltype) ?\([^()]*\)|\b__attribute__ ?\(\(.*?\)\)(?!\))/g;
const known = new WeakMap<Outline, VariableOutline[]>();

export function variablesIn({ code }: Pick<Outline, 'code'>): VariableOutline[] {
  return [...declarationsIn(code)].flatMap(({ head, body, scopes, isMember }) => {
    if (isMember || !head.some(({ text }) => /^__(device|constant|managed)__$/.test(text))) return [];
    const text = spell(head).replace(attributes, '');
    if (/^[^[=]*\(|\b(template|operator|typedef|constexpr|__shared__)\b/.test(text)) return [];
    const declarators = splitAtCommas(head, true);
    return declarators.flatMap((declarator) => {
      const name = declaredName(declarator)?.text;
      if (name === undefined) return [];
      return {
        name: [...scopes, name].join('::'),
        text: text.replace(/ ?[[=,].*/, ''),
        head,
        isConstant: hasWord(head, '__constant__'),
        isInitialised: hasWord(declarator, '=') || (body !== undefined && declarator === declarators.at(-1)),
      };
    });
  });
}

/** Each name once, though it may be declared `extern` and then defined. */
export function variablesOf({ outlines }: Pick<Unit, 'outlines'>): VariableOutline[] {
  const all = outlines.flatMap((one) => ensure(known, one, () => variablesIn(one)));
  return [...new Map(all.map((one) => [one.name, one])).values()];
}
