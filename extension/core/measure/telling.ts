// Whether outputs could have shown a mistake at all.
import { listWords } from '../base/format';
import type { Summary } from '../protocol/calls';
import type { ScalarType } from '../protocol/plan';
import { precisionOf } from '../protocol/tolerances';
import type { PlannedSubject } from '../subjects/subject';
import { inputsAmong } from './draws';

/** Why agreement proves nothing. */
export interface Doubt {
  /** For the lens. */
  reason: string;
  /** Sentences that end with the cure. */
  message: string;
  /** Whether the two launches were seen to do different things. */
  isDifference?: boolean;
}

export interface Seen extends Summary {
  type: ScalarType;
  largestError?: number;
}

type Blandness = 'unwritten' | 'zero' | 'infinite' | 'alike';

/** Fewer numbers than this may be alike by nature, as two copies of one sum are. */
const leastAlike = 16;

function blandnessOf(seen: Seen, hasInputs: boolean): Blandness | undefined {
  const { finite, least, most, isChanged, type, largestError = 0 } = seen;
  if (finite > 0 && least === 0 && most === 0) return 'zero';
  if (!isChanged) return 'unwritten';
  if (finite === 0) return 'infinite';
  const blur = 8 * Math.max(largestError, precisionOf(type).step) * Math.max(-least, most);
  return hasInputs && finite >= leastAlike && most - least <= blur ? 'alike' : undefined;
}

export function isTelling({ plan }: PlannedSubject, seen: readonly Seen[]): boolean {
  return seen.some((one) => blandnessOf(one, inputsAmong(plan).length > 0) === undefined);
}

export function doubtOfUnset({ unset }: PlannedSubject): Doubt | undefined {
  if (unset.length === 0) return undefined;
  const names = listWords(
    unset.map(({ name }) => name),
    'and',
  );
  const [verb, it] = unset.length === 1 ? ['is', 'it'] : ['are', 'them'];
  return {
    reason: `${names} ${verb} all zero`,
    message: `${names} ${verb} all zero, since no host code runs to fill ${it}, and that hides any mistake in using ${it}. Fill ${it} above the launch:\n${unset.map(({ example }) => example).join('\n')}`,
  };
}

/** For outputs that are not telling. */
export function doubtOfBlandness({ plan, outputs, hasChosenOutputs }: PlannedSubject, seen: readonly Seen[]): Doubt {
  const kinds = seen.map((one) => blandnessOf(one, inputsAmong(plan).length > 0));
  const cure = (forDirective: string): string => (plan.captured ? 'Capture a launch with other data.' : forDirective);
  const narrow = 'as in random(n, min=-4, max=4)';
  if (kinds.includes('alike'))
    return {
      reason: 'outputs too alike',
      message: `The outputs are so alike that a wrong index would give the same. ${cure(`Give inputs that vary and have both signs, ${narrow}, or fewer of them.`)}`,
    };
  if (kinds.includes('infinite'))
    return {
      reason: 'outputs all infinite',
      message: `Every output is infinite. ${cure(`Give smaller inputs, ${narrow}.`)}`,
    };
  if (kinds.includes('zero'))
    return {
      reason: 'outputs all zero',
      message: `Every output is zero, as it would be after a kernel that does nothing. ${cure('Give inputs that reach the work, as in random(n, min=0, max=255), and check the sizes in the launch.')}`,
    };
  return {
    reason: 'no output',
    message:
      hasChosenOutputs && outputs.length === 0
        ? 'The directive says outputs=none. Take that away to have the outputs compared.'
        : plan.captured
          ? 'In the program, this launch changed nothing: its outputs may have held the answer already. Capture an earlier launch.'
          : 'The launch changes no buffer and no variable that can be compared. Have it write its result to one.',
  };
}
