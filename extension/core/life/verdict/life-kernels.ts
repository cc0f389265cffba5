// Which of a file's kernels are to be judged as Life kernels.
import type { Place } from '../../base/diagnostic';
import type { Module } from '../../device/module';
import { everyLaunchOf, type Directives } from '../../source/directives';
import { badDirective, partsOf, type Expression } from '../../source/expression';
import type { LaunchDirective } from '../../source/launch-directive';
import type { KernelOutline } from '../../source/outline';
import { findKernel, namesKernel, type Unit } from '../../source/unit';
import type { Dialect } from '../../subjects/build-parts';
import { noSuchKernel, type Prepared } from '../../subjects/prepare';
import { instanceOf, launchRows, valueRows } from '../../subjects/rows';
import type { TableRow } from '../../toolchain/table';
import type { Step } from '../binder/binding';
import { couldBeLife } from '../binder/guesser';
import { hintsOf } from '../binder/hints';
import { launchOfAnything } from '../binder/inputs';
import { lifeKeyword, livesOf, stepNames, type LifeDirective } from '../model/directive';

export type LifeKernel = { name: string; place: Place } & (
  | { step: Step }
  /** `isAsked`: a directive says that it is Life, so finding no binding is an error. */
  | { step?: undefined; kernel: KernelOutline; written: Omit<Step, 'launches'>; isAsked: boolean }
);

export function guessedLifeKernel(kernel: KernelOutline): LifeKernel {
  const { name, place } = kernel;
  return {
    name,
    place,
    kernel,
    isAsked: false,
    written: { options: {}, optionTexts: new Map(), assignments: [], lets: [], place },
  };
}

export function lifeKernelsOf(module: Module, directives: Directives): LifeKernel[] {
  const { unit } = module;
  const lives = livesOf(directives);
  const outlineOf = (launch: LaunchDirective): KernelOutline | undefined => findKernel(unit, launch.kernel);
  const directed = lives.map(({ below, ...step }): LifeKernel => {
    const takesBoth = (launch: LaunchDirective): boolean =>
      ['board', 'next'].every((name) => launch.arguments.flatMap(partsOf).some(({ text }) => text === name));
    const main = step.launches.find(takesBoth) ?? step.launches.at(-1);
    if (main) return { name: instanceOf(main, unit), place: outlineOf(main)?.place ?? main.kernelPlace, step };
    if (below) return { name: below.name, place: below.place, kernel: below, written: step, isAsked: true };
    throw badDirective('A life directive needs a launch on the next line, or a kernel below it.', step.place);
  });
  const spokenFor = new Set([
    ...everyLaunchOf(directives).map(outlineOf),
    ...lives.map((life) => (life.launches.length === 0 ? life.below : undefined)),
  ]);
  const guessed = unit.kernels.filter(
    (kernel) =>
      !spokenFor.has(kernel) &&
      findKernel(unit, kernel.name) === kernel &&
      // An #if may have left it out.
      !/undefined|not declared|undeclared/.test(module.refusals.get(kernel.name) ?? '') &&
      (couldBeLife(hintsOf(kernel, unit), module) || hintsOf(kernel, unit).statesRule),
  );
  return [...directed, ...guessed.map(guessedLifeKernel)];
}

/** The macros, constants, members and variables that the binder may want, for the kernels that it may have to bind. */
function binderRows(unit: Unit, directives: Directives): TableRow[] {
  const lives = livesOf(directives);
  const directed = everyLaunchOf(directives).map(({ kernel }) => findKernel(unit, kernel));
  return unit.kernels.flatMap((kernel) => {
    if (directed.includes(kernel)) return [];
    const hints = hintsOf(
      kernel,
      unit,
      lives.some(({ below }) => below === kernel),
    );
    if (kernel.templateParameters && !(hints.isLikelyLife && hints.instance !== kernel.name)) return [];
    const values = hints.isPromising ? hints.wantedValues.map((text): TableRow => ({ kind: 'value', text })) : [];
    const routines = hints.isLikelyLife ? [kernel, ...hints.partners] : [];
    return [...values, ...routines.flatMap((one) => launchRows(launchOfAnything(hintsOf(one, unit)), unit))];
  });
}

/** The file's Life kernels, or the one that `wanted` names, whatever its signature. */
export function chooseLifeKernels({ module, directives }: Prepared, wanted?: string): LifeKernel[] {
  const kernels = lifeKernelsOf(module, directives);
  if (wanted === undefined) return kernels;
  const named = kernels.filter(({ name }) => namesKernel(wanted, name));
  if (named.length > 0) return named;
  const kernel = findKernel(module.unit, wanted);
  if (!kernel) throw noSuchKernel(wanted, module.unit);
  return [guessedLifeKernel(kernel)];
}

export const lifeDialect: Dialect = {
  ...lifeKeyword,
  rows(unit, directives) {
    const lives = livesOf(directives);
    const isInFile = ({ kind, text }: TableRow): boolean => kind !== 'value' || !stepNames.includes(text);
    const numbersOf = ({ options, assignments }: LifeDirective): Expression[] => [
      ...Object.values(options).filter((option) => typeof option === 'object' && 'text' in option),
      ...assignments.map(({ value }) => value),
    ];
    // The rows of a captured launch say what stored pointers lead to.
    const rowsOfLaunch = (launch: LaunchDirective): TableRow[] => [
      ...launchRows(launch, unit),
      ...(launch.assignments.length > 0 || /\brows *\(/.test(launch.text)
        ? launchRows({ ...launch, isCaptured: true }, unit)
        : []),
    ];
    return [
      ...lives.flatMap(({ launches }) => launches.flatMap(rowsOfLaunch)).filter(isInFile),
      ...binderRows(unit, directives),
      ...lives.flatMap((life) => valueRows(numbersOf(life), life.lets)).filter(isInFile),
    ];
  },
};
