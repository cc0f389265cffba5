// All that Glider can find to run in a file. A new kind of directive or of subject is added here.
import { capturedSubjects, rowsOfCaptures } from '../captures/subjects';
import type { Run } from '../device/run';
import { isLifeKernel } from '../life/binder/recognise';
import { lifeDialect } from '../life/verdict/life-kernels';
import type { Session } from '../session/session';
import { parseDirectives } from '../source/directives';
import type { Outline } from '../source/outline';
import { baseName, findKernel, namesKernel, type Unit } from '../source/unit';
import { launchSubjects } from '../subjects/launch-subjects';
import { prepare, type Prepared, type PrepareOptions } from '../subjects/prepare';
import type { Subject } from '../subjects/subject';

export const dialects = [lifeDialect];

/** Nothing, if the kernels do not build or a directive has a mistake; the report then says why. */
export async function prepareSubjects(
  run: Run,
  { captures: store }: Session,
  unit: Unit,
  options: PrepareOptions,
): Promise<(Prepared & { subjects: Subject[] }) | undefined> {
  const captures = await store.of(run.settings.captureFolder, unit.file);
  const prepared = await prepare(run, unit, dialects, { ...options, moreRows: rowsOfCaptures(captures) });
  if (!prepared) return undefined;
  const described = launchSubjects(prepared);
  const isLife = (name: string): boolean =>
    options.only === undefined &&
    unit.outlines.some((one) =>
      one.kernels.some((kernel) => kernel.name === name && isLifeKernel(kernel, one, prepared.directives)),
    );
  const entriesOf = (name: string): number =>
    described.filter((one) => baseName(one.name) === name).length + Number(isLife(name));
  return { ...prepared, subjects: [...described, ...capturedSubjects(prepared, store, captures, entriesOf)] };
}

/** By its text alone, before anything is built. */
export function hasKernelsToRun(outlines: readonly Outline[]): boolean {
  const directives = parseDirectives(outlines, dialects);
  const { launches, groups, mistakes } = directives;
  return (
    launches.length + groups.size + mistakes.length > 0 ||
    outlines.some((one) => one.kernels.some((kernel) => isLifeKernel(kernel, one, directives)))
  );
}

/** The same, with its captures. */
export async function hasSubjects(run: Run, { captures }: Session, unit: Unit): Promise<boolean> {
  const stored = await captures.of(run.settings.captureFolder, unit.file);
  return stored.some(({ kernel }) => findKernel(unit, kernel)) || hasKernelsToRun(unit.outlines);
}

/** Whether Glider can launch this kernel or host function with no program, by its text and its captures. */
export async function isSubject(run: Run, { captures }: Session, unit: Unit, name: string): Promise<boolean> {
  const directives = parseDirectives(unit.outlines, dialects);
  const stored = await captures.of(run.settings.captureFolder, unit.file);
  const life = unit.outlines.flatMap((one) => one.kernels.filter((kernel) => isLifeKernel(kernel, one, directives)));
  const names = [...[...directives.launches, ...stored].map(({ kernel }) => kernel), ...life.map((one) => one.name)];
  return names.some((one) => namesKernel(baseName(name), one) || namesKernel(baseName(one), name));
}
