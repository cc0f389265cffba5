// Which buffers a kernel might get as its boards, and which other kernels might run before it.
import type { Module } from '../../device/module';
import { guessBuffers, sizesAmong } from './guess-arguments';
import { guessExtra } from './guess-extras';
import { hintsOf, type Hints } from './hints';
import { Inputs, type Input } from './inputs';

/** One kernel's inputs, sorted out. */
export interface Call {
  inputs: Inputs;
  /** `board`, `next` and `scratch`. */
  roles: Map<Input, string>;
  sizes: Input[];
  extras: Input[];
}

export interface Wiring extends Call {
  cell: Input;
  /** The kernel that counts neighbours into `scratch`. */
  counter?: Call;
}

function callsOf(inputs: Inputs, roles: string[], written: string): Call[] {
  return guessBuffers(inputs.kernel, inputs.buffers, roles, written).map((chosen) => {
    const sizes = sizesAmong(inputs.all, [...chosen.keys()][0]);
    return {
      inputs,
      roles: chosen,
      sizes,
      extras: inputs.all.filter((one) => !chosen.has(one) && !sizes.includes(one)),
    };
  });
}

/** The lines of a call. `extraOf` gives what is neither a board nor a size. */
export function spellCall(
  { inputs, roles, sizes, extras }: Call,
  configuration: string,
  order: string[],
  extraOf: (input: Input) => string | undefined,
): string[] {
  const given = new Map<Input, string | undefined>([
    ...roles,
    ...sizes.map((one, at) => [one, order[at]] as const),
    ...extras.map((one) => [one, extraOf(one)] as const),
  ]);
  return inputs.spell(configuration, given);
}

export function spellPartner(call: Call, configuration: string, order: string[], { unit }: Module): string[] {
  return spellCall(call, configuration, order, (input) => guessExtra(input, hintsOf(call.inputs.kernel, unit)).text);
}

/** The kernel's partners that take no other buffers than these. */
function partnerCalls(hints: Hints, module: Module, roles: string[]): Call[] {
  return hints.partners.flatMap((partner) => {
    const inputs = new Inputs(hintsOf(partner, hints.unit), module);
    const [call] = callsOf(inputs, roles, roles.at(-1) ?? '');
    const isAlike = inputs.buffers.filter(({ isVariable }) => !isVariable).length <= roles.length;
    return call && isAlike ? call : [];
  });
}

/** The partners that copy a board's edges into its padding. They have one buffer, and both read and write it. */
export function ghostCalls(hints: Hints, own: Inputs, module: Module): Call[] {
  return partnerCalls(hints, module, ['board']).filter(({ inputs, roles, sizes }) => {
    if (sizes.length !== sizesAmong(own.all).length) return false;
    const { code } = hintsOf(inputs.kernel, hints.unit);
    return [...roles.keys()].some(({ name }) => code.includes(`=${name}[`)) && !/[=<>]3\b/.test(code);
  });
}

/** The likeliest first. */
export function guessWirings(hints: Hints, inputs: Inputs, module: Module): Wiring[] {
  const wire = (roles: string[], written: string, counter?: Call): Wiring[] =>
    callsOf(inputs, roles, written)
      .slice(0, 2)
      .flatMap((call) => {
        const [cell] = call.roles.keys();
        // A kernel that only applies the rule to each count may leave the sizes to its counter.
        return cell
          ? { ...call, cell, counter, sizes: (call.sizes.length === 0 && counter ? counter : call).sizes }
          : [];
      });
  const counters = (hints.isPromising ? partnerCalls(hints, module, ['board', 'scratch']) : [])
    .filter(({ sizes }) => [0, sizes.length].includes(sizesAmong(inputs.all).length))
    .filter(({ inputs: { kernel } }) => !hintsOf(kernel, hints.unit).statesRule)
    .slice(-2)
    .reverse();
  const counted = counters.flatMap((counter) => [
    ...wire(['board', 'scratch', 'next'], 'next', counter),
    ...wire(['board', 'scratch'], 'board', counter),
  ]);
  const plain = wire(['board', 'next'], 'next');
  // A third buffer is more likely another kernel's counts than nothing at all.
  const hasThird = plain[0]?.extras.some((one) => one.isBuffer && guessExtra(one, hints).trust === 'invented');
  return [...(hasThird ? [...counted, ...plain] : [...plain, ...counted]), ...wire(['board'], 'board')];
}
