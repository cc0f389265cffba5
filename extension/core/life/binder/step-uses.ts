// Where a step's own names go: into arguments, members of structs, and variables.
import type { Place } from '../../base/diagnostic';
import { formatCount, formatSize, plural } from '../../base/format';
import { ensure } from '../../base/maps';
import type { Module } from '../../device/module';
import { badDirective, type Expression } from '../../source/expression';
import type { LaunchDirective } from '../../source/launch-directive';
import { planVariable, requireVariables } from '../../subjects/plan-launch';
import { kernelOf, type Planner } from '../../subjects/planner';
import { slotsOf, variableSlotsOf, type Slot, type VariableSlot } from '../../subjects/rows';
import { readInnermost, type ParameterType } from '../../toolchain/table';
import { bytesOf } from '../../protocol/plan';
import { boardNames, layoutBytes, rowsOf, type Layout, type StepVariable } from '../model/stepper-plan';

interface Launches {
  launches: LaunchDirective[];
}

export interface Use {
  /** For a table of rows, or a variable that is a pointer, `kind` and `bytes` are those of a cell. */
  type: ParameterType;
  label: string;
  place: Place;
  /** Whether it is in memory that holds addresses. */
  isAddress: boolean;
}

/** With what its pointers lead to in the end. */
export function innermostTypeOf(type: ParameterType, { innermost = '' }: Slot, module: Module): ParameterType {
  const found = type.pointsAtPointers ? module.values.get(innermost) : undefined;
  return found === undefined ? type : { ...type, ...readInnermost(found), count: 1 };
}

function usesIn(name: string, given: Expression, type: ParameterType, slot: Slot, module: Module): Use[] {
  const { place } = given;
  if (given.kind === 'braces')
    return slot.members.flatMap((member, index) => {
      const [value, found] = [given.named.get(member.name) ?? given.operands[index], module.members.get(member.row)];
      return value && found ? usesIn(name, value, found, member, module) : [];
    });
  const isRows = given.text.replaceAll(' ', '') === rowsOf(name);
  if (given.text !== name && !isRows) return [];
  const [isAddress, isVariable] = [type.pointsAtPointers ?? false, 'outline' in slot];
  if (isRows && (isVariable || !isAddress))
    throw badDirective(`${given.text} is a table of pointers, for a parameter such as int** ${slot.name}.`, place);
  if (!isRows && isAddress && !isVariable)
    throw badDirective(`${slot.name} points at pointers. Give it ${rowsOf(name)}.`, place);
  return [{ type: innermostTypeOf(type, slot, module), label: slot.name, place, isAddress }];
}

/** Each variable that is set for one of the launches, once. */
function setFor(
  { launches }: Launches,
  module: Module,
): { slot: VariableSlot; value: Expression; launch: LaunchDirective }[] {
  const all = launches
    .filter(({ assignments }) => assignments.length > 0)
    .flatMap((launch) =>
      variableSlotsOf(launch, module.unit).flatMap((slot) => (slot.value ? { slot, value: slot.value, launch } : [])),
    );
  return [...new Map(all.map((one) => [one.slot.name, one])).values()];
}

/** A step is planned for every board that it is tried on. */
const knownSlots = new WeakMap<LaunchDirective, Slot[]>();

/** Each place that gets exactly `name`, or its rows. */
export function usesOf(name: string, step: Launches, module: Module): Use[] {
  const inArguments = step.launches.flatMap((launch) => {
    const slots = ensure(knownSlots, launch, () => slotsOf(launch, module.unit));
    return launch.arguments.flatMap((given, index) => {
      const [type, slot] = [kernelOf(launch, module).parameters[index], slots[index]];
      return type && slot ? usesIn(name, given, type, slot, module) : [];
    });
  });
  const inVariables = setFor(step, module).flatMap(({ slot, value, launch }) => {
    // This says why a variable cannot be set, if it cannot.
    if (!module.variables.has(slot.row)) planVariable(slot, launch, module);
    const type = module.variables.get(slot.row)?.type;
    return type ? usesIn(name, value, type, slot, module) : [];
  });
  return [...inArguments, ...inVariables];
}

export function planStepVariables(step: Launches, module: Module, planner: Planner, layout: Layout): StepVariable[] {
  for (const launch of step.launches) requireVariables(launch, module);
  return setFor(step, module).flatMap(({ slot, value, launch }): StepVariable | [] => {
    const name = boardNames.find((one) => one === value.text);
    const plan = planVariable(name ? { ...slot, value: undefined } : slot, launch, module, planner);
    if (!plan || !name) return plan ?? [];
    const isPointer = module.variables.get(slot.row)?.type.pointsAtPointers ?? false;
    if (bytesOf(plan) !== (isPointer ? 8 : layoutBytes(layout)))
      throw badDirective(
        `${slot.name} has ${plural(bytesOf(plan), 'byte')}, and a ${formatSize(layout)} board ${formatCount(layoutBytes(layout))}. Give its size, as in: life width=N height=N`,
        value.place,
      );
    return { ...plan, board: { name, isPointer } };
  });
}
