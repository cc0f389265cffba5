// What to give the inputs that are neither boards nor sizes: rules, flags, offsets, counters and pictures.
import { isReal } from '../../protocol/plan';
import { formatScalar } from '../../protocol/scalars';
import { isOnlyAssigned } from '../../source/uses';
import { conway, nextState } from '../model/rule';
import type { Hints } from './hints';
import type { Input } from './inputs';
import {
  birthName,
  counterName,
  generationsName,
  offsetName,
  pictureName,
  ruleName,
  survivalName,
  wordsOf,
} from './names';

export interface Extra {
  /** Nothing, for a variable that keeps its own contents. */
  text?: string;
  /**
   * `harmless`: no cell depends on it, or it has the one value that steps a whole board once.
   * `invented`: the kernel may be meant to get another. `tied`: the program's own, which may hold for its size alone.
   */
  trust: 'harmless' | 'seen' | 'invented' | 'tied';
}

/** A longer table is taken for a board's worth of something else. */
const mostTableElements = 1024;

/** One for each count of neighbours and state, with some to spare, or for each neighbourhood. Any other may be cells. */
const isRuleLength = (elements: number): boolean => elements <= 32 || elements === 256 || elements === 512;

/** Exactly as the program gave it, but for the contents of a buffer that is no table. */
export function seenText(input: Input): string | undefined {
  const { seen, isBuffer, isPointer, isVariable, kind, count } = input;
  if (!seen) return isPointer && !isVariable ? 'nullptr' : undefined;
  const values = seen.values.map((value) => (Number.isFinite(Number(value)) ? formatScalar(value, input) : '0'));
  if (!isBuffer) return kind === 'other' ? undefined : count > 1 ? `{${values.join(', ')}}` : values[0];
  if (isVariable && (isPointer || kind === 'other' || seen.elements > mostTableElements)) return undefined;
  const isTable = kind !== 'other' && seen.elements <= mostTableElements && values.some((value) => value !== '0');
  return isTable ? `values(${values.join(', ')})` : `zeros(${Math.ceil(seen.elements / (isVariable ? 1 : count))})`;
}

/** Conway's rule, in the form that the input's name and the kernel's code suggest. */
function conwayFor({ name, isBuffer, elements }: Input, { code }: Hints): string | undefined {
  const words = wordsOf(name);
  const states = birthName.test(words) ? [0] : survivalName.test(words) ? [1] : ruleName.test(words) ? [0, 1] : [];
  const table = states.flatMap((was) => Array.from({ length: 9 }, (_, count) => nextState(conway, was, count)));
  if (isBuffer)
    return table.length > 0 && table.length <= (elements ?? Infinity) ? `values(${table.join(', ')})` : undefined;
  if (table.length > 0 && new RegExp(`${name}(>>|&)|&[\\w.]*${name}`).test(code))
    return String(table.reduce<number>((mask, lives, at) => mask + lives * 2 ** at, 0));
  if (/\b(min|low|under|lonel)/.test(words) && states[0] !== 0) return '2';
  return /\b(max|high|upper|over)/.test(words) || states.join() === '0' ? '3' : undefined;
}

function extraBuffer(input: Input, hints: Hints): Extra {
  const { name, seen, isVariable, isInitialised, bytes, count } = input;
  const isOutput =
    !hints.uses(name) ||
    pictureName.test(name) ||
    counterName.test(wordsOf(name)) ||
    isOnlyAssigned(name, hints.kernel, hints.unit);
  const text = isOutput || !seen || !isRuleLength(seen.elements) ? undefined : seenText(input);
  if (text?.startsWith('values')) return { text, trust: 'seen' };
  const table = isOutput || isInitialised || seen ? undefined : conwayFor(input, hints);
  if (table !== undefined) return { text: table, trust: 'invented' };
  const isCounter = counterName.test(wordsOf(name)) && !new RegExp(String.raw`\b${name}[[+]`).test(hints.code);
  const zeros = isCounter ? 'zeros(1)' : `zeros(${bytes * count <= 4 ? '4 * ' : ''}(width + 2) * (height + 2))`;
  return { text: isVariable ? undefined : zeros, trust: isOutput || isInitialised ? 'harmless' : 'invented' };
}

export function guessExtra(input: Input, hints: Hints): Extra {
  if (input.isBuffer) return extraBuffer(input, hints);
  const { name, seen, index, isVariable, kind, count } = input;
  const words = wordsOf(name);
  if (kind === 'other' || count > 1) {
    const text = seenText(input);
    return { text, trust: text === undefined ? 'invented' : 'seen' };
  }
  if (generationsName.test(name) && !isVariable) return { text: '1', trust: 'harmless' };
  if (offsetName.test(words))
    return { text: isVariable ? undefined : '0', trust: Number(seen?.values[0] ?? 0) === 0 ? 'harmless' : 'tied' };
  // With one for each cell, those of a last block that has more find nothing to do.
  if (!seen && /^((n|num|total) ?)?threads( total)?$/.test(words)) return { text: 'width * height', trust: 'invented' };
  if (!isVariable && !hints.uses(name)) return { text: '0', trust: 'harmless' };
  const ofRule = conwayFor(input, hints);
  if (seen) {
    const isFree =
      ofRule !== undefined ||
      isReal(input) ||
      input.bytes === 1 ||
      Number(seen.values[0]) <= 1 ||
      /rule|live|dead|seed/.test(words);
    return { text: seenText(input), trust: isFree ? 'seen' : 'tied' };
  }
  if (input.isInitialised) return { trust: 'harmless' };
  const written = index === undefined ? undefined : hints.site.fixedArgument(index);
  const literal = /^\d+$/.test(written ?? '') ? written : undefined;
  return { text: literal ?? ofRule ?? (words.includes('dead') ? '0' : '1'), trust: 'invented' };
}
