// The life directive: its options, and the launches below it that make one step.
import type { Place } from '../../base/diagnostic';
import { listWords } from '../../base/format';
import { parserOf, type Directives, type Group, type GroupKeyword } from '../../source/directives';
import { badDirective, type Expression, type Parser } from '../../source/expression';
import type { Edges } from './report';
import { parseRule, type Rule } from './rule';

export const lifeChoices = {
  edges: ['torus', 'dead', 'frozen'],
  order: ['row', 'column'],
  cells: ['values', 'bits', 'bits_msb'],
  result: ['next', 'board'],
  next: ['any', 'dead', 'copy'],
  shape: ['any', 'square'],
  sides: ['any', 'pow2'],
} as const satisfies Record<string, readonly string[]> & { edges: readonly Edges[] };

const lifeNumbers = [
  'pad',
  'alive',
  'dead',
  'wall',
  'generations',
  'multiple',
  'min',
  'max',
  'width',
  'height',
] as const;

export type LifeOptions = { [Key in keyof typeof lifeChoices]?: (typeof lifeChoices)[Key][number] } & Partial<
  Record<(typeof lifeNumbers)[number], Expression>
> & { rule?: Rule };

export interface LifeDirective extends Group {
  options: LifeOptions;
  /** As written, by name. */
  optionTexts: ReadonlyMap<string, string>;
}

/** The names that mean something of Life's in a step, and so are never looked up in the file. */
export const stepNames = ['width', 'height', 'board', 'next', 'scratch'];

function parseLifeOption(key: string, keyPlace: Place, value: Parser): LifeOptions {
  if (key === 'rule') {
    const rule = parseRule(value.text);
    if (!rule) throw badDirective(`"${value.text}" is not a rule. Write one like B3/S23.`, value.place);
    return { rule };
  }
  if (lifeNumbers.some((name) => name === key)) {
    const expression = value.expression();
    value.expectEnd();
    return { [key]: expression };
  }
  const choices: readonly string[] | undefined = Object.entries(lifeChoices).find(([name]) => name === key)?.[1];
  if (!choices) {
    const known = listWords(['rule', ...Object.keys(lifeChoices), ...lifeNumbers], 'and');
    throw badDirective(`"${key}" is not an option of life. The options are ${known}.`, keyPlace);
  }
  if (!choices.includes(value.text))
    throw badDirective(`${key} is ${listWords(choices)}, not "${value.text}".`, value.place);
  return { [key]: value.text };
}

function parseLifeOptions(parser: Parser): Pick<LifeDirective, 'options' | 'optionTexts'> {
  const options: LifeOptions = {};
  const optionTexts = new Map<string, string>();
  while (parser.peek()) {
    const { name, place } = parser.name('an option such as edges=torus');
    parser.expect('=');
    const value = parser.untilSpace();
    Object.assign(options, parseLifeOption(name, place, value));
    optionTexts.set(name, value.text);
  }
  return { options, optionTexts };
}

export function lifeOptionsFromText(text: string, place: Place): Pick<LifeDirective, 'options' | 'optionTexts'> {
  return parseLifeOptions(parserOf(text, place));
}

export const lifeKeyword: GroupKeyword = { word: 'life', parse: parseLifeOptions };

/** A step with no launches leaves them to the binder, and is about the kernel below it. */
export function livesOf({ groups }: Directives): LifeDirective[] {
  return (groups.get(lifeKeyword.word) ?? []) as LifeDirective[];
}
