// The subjects that directives describe: kernels' launches and host functions' calls.
import { listWords } from '../base/format';
import type { Run } from '../device/run';
import type { KernelReport } from '../report/report';
import { evaluateAmount, type Scope } from '../source/evaluate';
import { badDirective, type Expression } from '../source/expression';
import { memoryOf, type LaunchPlan } from '../protocol/plan';
import type { LaunchDirective } from '../source/launch-directive';
import { combinationsOf, letsBehind, listsOf } from '../source/lists';
import { codeOf } from '../source/reach';
import { baseName } from '../source/unit';
import { hashOf } from '../toolchain/cache';
import { calleeOf } from './callees';
import { planLaunch, unsetVariablesOf } from './plan-launch';
import { Planner } from './planner';
import { moduleFor, prepareAside, preparedFor, type Prepared } from './prepare';
import { planReference } from './references';
import { compiledKernel } from './reported-name';
import { instanceOf, referenceOf } from './rows';
import type { Choices, PlannedSubject, Subject } from './subject';

/** Those that give their own arguments. */
function launchesOf({ directives }: Prepared): LaunchDirective[] {
  return directives.launches.filter(({ isCaptured }) => !isCaptured);
}

/** A directive's name in the history. It stays the same when its template arguments are edited. */
function seriesOf(directive: LaunchDirective, prepared: Prepared): string {
  const { unit } = prepared.module;
  const nameOf = (launch: LaunchDirective): string => baseName(instanceOf(launch, unit));
  const rank = launchesOf(prepared)
    .filter((launch) => nameOf(launch) === nameOf(directive))
    .indexOf(directive);
  return rank < 1 ? nameOf(directive) : `${nameOf(directive)} #${rank + 1}`;
}

/** The start of the report's entry for a directive. */
function entryOf(directive: LaunchDirective, prepared: Prepared): KernelReport {
  const [{ kernels }, { unit }] = [prepared, prepared.module];
  const name = instanceOf(directive, unit);
  const rank = launchesOf(prepared)
    .filter((launch) => instanceOf(launch, unit) === name)
    .indexOf(directive);
  const place = calleeOf(directive, unit)?.place;
  return {
    name,
    file: place?.file,
    line: place?.line,
    ...(directive.configuration && compiledKernel(kernels, name)),
    ...(rank > 0 && { directive: rank + 1 }),
  };
}

/** The names of those that the directive chooses, or else of all that can be written. */
export function outputsOf({ options }: LaunchDirective, plan: LaunchPlan): string[] {
  const writable = memoryOf(plan).flatMap(({ name, writable: isOutput }) => (isOutput ? name : []));
  for (const { name, place } of options.outputs ?? [])
    if (!writable.includes(name))
      throw badDirective(
        `${name} is not a buffer that the ${plan.call ? 'function' : 'kernel'} can write.${writable.length > 0 ? ` Use ${listWords([...writable, 'none'])}.` : ''}`,
        place,
      );
  return options.outputs?.map(({ name }) => name) ?? writable;
}

function planDirective(run: Run, directive: LaunchDirective, prepared: Prepared): PlannedSubject {
  const [{ source }, module] = [prepared, moduleFor(directive, prepared)];
  const { options } = directive;
  const amountOf = (expression?: Expression): number | undefined =>
    expression && evaluateAmount(expression, new Planner(module).scope(directive.lets));
  const plan = planLaunch(directive, module);
  const tolerance = amountOf(options.tolerance);
  const chosen = outputsOf(directive, plan);
  const reference = planReference(run, directive, prepared, { plan, outputs: chosen });
  const outputs = reference?.plan.answers?.map(({ buffer }) => buffer) ?? chosen;
  const { unit } = module;
  const kernel = calleeOf(directive, unit);
  const launches = [directive, referenceOf(directive, prepared.directives.launches, unit) ?? []].flat();
  const unset = launches.flatMap((launch) => unsetVariablesOf(launch, prepared.module));
  return {
    ...{ backend: module.backend, module, source, plan, outputs, tolerance, entry: entryOf(directive, prepared) },
    code: hashOf(instanceOf(directive, unit) + codeOf(unit, kernel)),
    hasChosenOutputs: options.outputs !== undefined,
    unset: [...new Map(unset.map((one) => [one.name, one])).values()],
    place: kernel?.place ?? directive.place,
    reference,
    work: () => ({ bytes: amountOf(options.bytes), flops: amountOf(options.flops) }),
  };
}

/** In the build that it needs, which is another if a later `let` gives a macro a new value. */
async function planSeries(run: Run, prepared: Prepared, series: string): Promise<PlannedSubject | undefined> {
  const find = (within: Prepared): LaunchDirective | undefined =>
    launchesOf(within).find((launch) => seriesOf(launch, within) === series);
  const first = find(prepared);
  const own = first && (await preparedFor(run, prepared, first));
  const directive = own && find(own);
  return own && directive && planDirective(run, directive, own);
}

export function choicesOf(
  launches: readonly LaunchDirective[],
  { source, module }: Prepared,
  given: Scope = () => undefined,
): Choices | undefined {
  const lists = listsOf(launches, source);
  if (lists.length === 0) return undefined;
  return {
    source,
    lists,
    place: launches[0]?.place,
    list: () => combinationsOf(launches, source, (name) => given(name) ?? module.values.get(name)),
  };
}

function guessesOf(directive: LaunchDirective, { source }: Prepared): Subject['guesses'] {
  const lets = letsBehind([directive], source).flatMap(({ name, values, guess }) =>
    guess ? { text: `${name} = ${values[0]?.text ?? ''}`, place: guess } : [],
  );
  return [...(directive.guess ? [{ text: 'the sizes in this launch', place: directive.guess }] : []), ...lets];
}

export function launchSubjects(prepared: Prepared): Subject[] {
  return launchesOf(prepared).map((directive) => {
    const series = seriesOf(directive, prepared);
    return {
      ...{ series, entry: entryOf(directive, prepared), place: directive.place },
      name: instanceOf(directive, prepared.module.unit),
      guesses: guessesOf(directive, prepared),
      validate: (run) => void planDirective(run, directive, prepared).work(),
      plan: async (run) => (await planSeries(run, prepared, series)) ?? planDirective(run, directive, prepared),
      planIn: async (run, version) =>
        planSeries(run, await prepareAside(run, version, prepared.dialects, { only: directive.kernel }), series),
      choices: () => choicesOf([directive], prepared),
    };
  });
}
