// What a launch directive needs to ask the compiler, as rows of the table.
import type { Expression } from '../source/expression';
import { builtInValues } from '../source/evaluate';
import { expressionsOf, type LaunchDirective, type Let } from '../source/launch-directive';
import { namesIn, resolveNames, spellLet } from '../source/lets';
import { spell, splitAtCommas } from '../source/lexer';
import { lastName, reachOf } from '../source/reach';
import { membersOf } from '../source/structs';
import { findHostFunction, findKernel, namesKernel, type Unit } from '../source/unit';
import { isOnlyAssigned } from '../source/uses';
import { variablesOf, type VariableOutline } from '../source/variables';
import { kernelTypeOf, type TableRow } from '../toolchain/table';
import { argumentsOf, calleeOf } from './callees';

/** These are never looked up in the file. */
const reservedNames = ['nullptr', 'NULL', ...builtInValues.keys()];
const mostDepth = 4;

/** The macros and constants that the expressions take from the file. */
export function valueRows(expressions: readonly Expression[], lets: readonly Let[]): TableRow[] {
  return [...resolveNames(namesIn(expressions), lets).free].flatMap((text): TableRow[] =>
    reservedNames.includes(text) ? [] : [{ kind: 'value', text }],
  );
}

function templateArgumentsOf({ templateArguments = [], lets }: LaunchDirective): string[] {
  return splitAtCommas(templateArguments, true).map((tokens) =>
    spell(
      tokens.map((token) => ({
        ...token,
        text: (token.kind === 'word' ? spellLet(token.text, lets) : undefined) ?? token.text,
      })),
    ),
  );
}

/** The kernel as C++ names it at the end of the file, with `let` values in its template arguments. */
export function instanceOf(launch: LaunchDirective, unit: Unit): string {
  const name = calleeOf(launch, unit)?.name ?? launch.kernel;
  return launch.templateArguments ? `${name}<${templateArgumentsOf(launch).join(', ')}>` : name;
}

/** A parameter or a member of one, with what is known of the struct that it is or points at. */
export interface Slot {
  name: string;
  /** For a member, the text of its row. */
  row: string;
  members: Slot[];
  /** For a parameter, whether the kernel surely never reads through it. */
  isOnlyAssigned?: boolean;
  /** For one that holds or leads to stored pointers, the text of the row that says what those point at in the end. */
  innermost?: string;
}

function innermostOf(element: string, declaration: string): Pick<Slot, 'innermost'> {
  return /\*.*[*[]/s.test(declaration) ? { innermost: `glider_table::Innermost<${element}>::value` } : {};
}

/** `given` is a directive's argument, or "captured" for one whose pointers may lead anywhere. */
function slotsIn(
  type: string,
  declaration: string,
  given: Expression | 'captured' | undefined,
  unit: Unit,
  depth: number,
): Slot[] {
  const braces = typeof given === 'object' && given.kind === 'braces' ? given : undefined;
  const seen = depth > mostDepth ? [] : membersOf(declaration, unit);
  const named = [...(braces?.named.keys() ?? [])];
  const members = [
    ...seen,
    ...named.filter((name) => !seen.some((one) => one.name === name)).map((name) => ({ name, text: '' })),
  ];
  return members.map(({ name, text }, index) => {
    const value = braces?.named.get(name) ?? braces?.operands[index];
    // A pointer that gets no buffer is null, and its struct may well be this one.
    const isFollowed = !text.includes('*') || value?.kind === 'call' || given === 'captured';
    const inner = `glider_table::ElementOf<decltype(${type}::${name})>`;
    return {
      name,
      row: `${type}::${name}`,
      members: isFollowed ? slotsIn(inner, text, value, unit, depth + 1) : [],
      ...innermostOf(inner, text),
    };
  });
}

export function slotsOf(launch: LaunchDirective, unit: Unit): Slot[] {
  const kernel = calleeOf(launch, unit);
  const { parameters = [], templateParameters = [] } = kernel ?? {};
  const types = templateArgumentsOf(launch);
  const all = launch.isCaptured ? parameters.map(() => 'captured' as const) : argumentsOf(launch, unit);
  return all.map((given, index) => {
    const { name = '', text = '' } = parameters[index] ?? {};
    const declaration = text
      .replace(/=.*/s, '')
      .replace(/\w+/g, (word) => types[templateParameters.findIndex((one) => one.name === word)] ?? word);
    const type = `glider_table::ParameterOf<${kernelTypeOf(instanceOf(launch, unit))}, ${index}>`;
    // A name is a number, or a buffer that is given.
    const isStruct = given === 'captured' || given.kind !== 'name';
    return {
      name: name || `argument ${index + 1}`,
      row: '',
      isOnlyAssigned: kernel && isOnlyAssigned(name, kernel, unit),
      members: isStruct ? slotsIn(type, declaration, given, unit, 0) : [],
      ...innermostOf(type, declaration),
    };
  });
}

/** A variable that a launch may touch, with what the directives put in it. */
export interface VariableSlot extends Slot {
  outline: VariableOutline;
  value?: Expression;
}

/** A host function looks after its own variables, so it gets only those that are `set`. A kernel also gets the `named`. */
export function variableSlotsOf(launch: LaunchDirective, unit: Unit, named: readonly string[] = []): VariableSlot[] {
  const kernel = calleeOf(launch, unit);
  if (launch.takesHostCopies) return [];
  return variablesOf(unit).flatMap((outline) => {
    const { name, text } = outline;
    const value = launch.assignments.findLast((one) => namesKernel(one.name, name))?.value;
    const isReached = named.includes(name) || (kernel !== undefined && reachOf(kernel, unit).names.has(lastName(name)));
    if (launch.configuration ? !value && !isReached : !value || !isReached) return [];
    const type = `glider_table::ElementOf<decltype(&${name})>`;
    const members = slotsIn(type, text, value, unit, 0);
    return { name, row: name, members, outline, value, ...innermostOf(type, `${text}*`) };
  });
}

/** The launch of a directive's reference, if it names a kernel or a function. */
export function referenceOf(
  launch: LaunchDirective,
  all: readonly LaunchDirective[],
  unit: Unit,
): LaunchDirective | undefined {
  const { reference } = launch.options;
  if (!reference || reference.kind === 'npy') return undefined;
  const { kind, configuration, arguments: given = launch.arguments, ...callee } = reference;
  const isKernel =
    kind === 'device' && (configuration ?? findKernel(unit, callee.kernel) ?? !findHostFunction(unit, callee.kernel));
  const borrowed = {
    ...{ ...launch, ...callee, arguments: given, options: {}, takesHostCopies: kind === 'cpu' },
    configuration: isKernel ? (configuration ?? launch.configuration) : undefined,
  };
  const isBare = kind === 'device' && !configuration && !reference.arguments;
  const own = all.find(
    (other) =>
      other !== launch &&
      !other.isCaptured &&
      !other.configuration === !isKernel &&
      namesKernel(instanceOf(borrowed, unit), instanceOf(other, unit)),
  );
  return isBare && own ? { ...own, assignments: [...own.assignments, ...launch.assignments] } : borrowed;
}

export function launchRows(launch: LaunchDirective, unit: Unit, variables?: readonly string[]): TableRow[] {
  const innerRows = ({ members, innermost }: Slot): TableRow[] => [
    ...(launch.isCaptured && innermost !== undefined ? [{ kind: 'value' as const, text: innermost }] : []),
    ...members.flatMap((member) => [{ kind: 'member' as const, text: member.row }, ...innerRows(member)]),
  ];
  const slots = slotsOf(launch, unit);
  const given = launch.isCaptured ? [] : argumentsOf(launch, unit);
  const values = valueRows([...expressionsOf({ ...launch, arguments: given }), ...launch.conditions], launch.lets);
  return [
    { kind: launch.configuration ? 'kernel' : 'function', text: instanceOf(launch, unit) },
    // The shape of a captured launch may use its arguments by name.
    ...values.filter(({ text }) => !launch.isCaptured || !slots.some(({ name }) => name === text)),
    ...slots.flatMap(innerRows),
    ...variableSlotsOf(launch, unit, variables).flatMap((slot): TableRow[] => [
      { kind: 'variable', text: slot.row },
      ...innerRows(slot),
    ]),
  ];
}
