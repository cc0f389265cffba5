// Builds all that a file's directives need: a module of its kernels, and a library of the host functions that they call.
import type { Diagnostic } from '../base/diagnostic';
import type { Backend } from '../device/backend';
import type { TabledBuild } from '../device/module';
import type { Run } from '../device/run';
import { includerOf } from '../project/includers';
import type { Directives, GroupKeyword } from '../source/directives';
import { isHeavyHeader } from '../source/foreign-headers';
import type { LaunchDirective } from '../source/launch-directive';
import { baseName, findRoutine, namesKernel, type Unit } from '../source/unit';
import { errorsOf } from '../toolchain/builder';
import type { TableRow } from '../toolchain/table';
import { buildPart, isSliced, type Part, type PartBuild } from './build-slice';
import { whyUncallable } from './callees';
import { buildWhole, confirm, type Confirmation } from './confirm-slices';
import { launchRows, referenceOf } from './rows';

/** What a layer above adds to the language of directives, and so to a build. */
export interface Dialect extends GroupKeyword {
  /** What it needs to ask the compiler. */
  rows(unit: Unit, directives: Directives): TableRow[];
}

export interface BuildOptions {
  directives: Directives;
  dialects: readonly Dialect[];
  /** The one kernel or host function that is wanted. */
  only?: string;
  /** For subjects that no directive describes in full. */
  moreRows?: Dialect['rows'];
  /** When the whole file is built beside its slices. By default, unless it has a header that takes seconds. */
  buildsWhole?: 'never' | 'always';
}

interface Parts {
  kernels: Part;
  library?: Part;
}

export interface Builds {
  /** For a header, this may be a file that includes it. */
  unit: Unit;
  kernels: PartBuild;
  library?: PartBuild;
  confirmation?: Confirmation;
}

export function partsOf(unit: Unit, { directives, dialects, only, moreRows }: BuildOptions): Parts {
  const withReference = (launch: LaunchDirective): LaunchDirective[] => [
    launch,
    ...[referenceOf(launch, directives.launches, unit) ?? []].flat(),
  ];
  const all = directives.launches.filter(({ isCaptured }) => !isCaptured).flatMap(withReference);
  const calls = directives.launches
    .filter(
      ({ kernel }) => only === undefined || namesKernel(baseName(only), findRoutine(unit, kernel)?.name ?? kernel),
    )
    .flatMap(withReference)
    .filter((launch) => !launch.configuration && whyUncallable(launch, unit) === undefined);
  const rows = [
    ...all.flatMap((launch) => launchRows(launch, unit).filter(({ kind }) => launch.configuration ?? kind === 'value')),
    ...dialects.flatMap((dialect) => dialect.rows(unit, directives)),
    ...(moreRows?.(unit, directives) ?? []),
  ];
  const hostRows = calls.flatMap((launch) => launchRows(launch, unit));
  const isOnlyListed = calls.length > 0 && !rows.some(({ kind }) => kind === 'kernel');
  return {
    kernels: { side: 'device', unit, rows, isBroad: true, isOnlyListed },
    library: calls.length > 0 ? { side: 'host', unit, rows: hostRows, isBroad: false } : undefined,
  };
}

async function buildParts(run: Run, { builder }: Backend, parts: Parts): Promise<Builds> {
  const [kernels, library] = await Promise.all([
    buildPart(run, builder, parts.kernels),
    parts.library && buildPart(run, builder, parts.library),
  ]);
  return { unit: parts.kernels.unit, kernels, library };
}

/** A header may lack what its includer declares before it, or name a function that is there. */
async function buildOwnOrIncluder(run: Run, backend: Backend, parts: Parts, options: BuildOptions): Promise<Builds> {
  const [{ unit }, { launches }] = [parts.kernels, options.directives];
  const own = await buildParts(run, backend, parts);
  const errorsIn = ({ kernels, library }: Builds): Diagnostic[] => [kernels, library ?? []].flat().flatMap(errorsOf);
  const names = launches.flatMap(({ kernel, options: { reference } }) =>
    reference && reference.kind !== 'npy' ? [kernel, reference.kernel] : kernel,
  );
  const lacks = errorsIn(own).length > 0 || names.some((name) => !findRoutine(unit, name));
  const includer = lacks ? await includerOf(run, unit) : undefined;
  if (!includer) return own;
  const { kernels, library } = partsOf(includer, options);
  const rows = unit.kernels.flatMap(({ name, templateParameters }): TableRow[] =>
    templateParameters ? [] : [{ kind: 'kernel', text: name }],
  );
  const through = await buildParts(run, backend, {
    kernels: { ...kernels, rows: [...rows, ...kernels.rows], isBroad: false },
    library,
  });
  const isBetter = errorsIn(through).every(({ file = '' }) => unit.contents.has(file));
  return isBetter ? through : own;
}

export async function buildUnitParts(run: Run, backend: Backend, own: Unit, options: BuildOptions): Promise<Builds> {
  const { buildsWhole } = options;
  const isStrict = buildsWhole === 'always';
  const wantsWhole = buildsWhole === undefined ? !own.foreignIncludes.some(isHeavyHeader) : isStrict;
  const parts = partsOf(own, options);
  const needless = new AbortController();
  const startWhole = (): Promise<TabledBuild> =>
    buildWhole(run.aside({}, needless.signal), backend, parts.kernels, isStrict);
  const building = wantsWhole && (await isSliced(run, parts.kernels)) ? startWhole() : undefined;
  building?.catch(() => undefined);
  try {
    const builds = await buildOwnOrIncluder(run, backend, parts, options);
    const slices = [builds.kernels, builds.library ?? []]
      .flat()
      .filter(({ slice, product }) => slice && product !== undefined);
    const whole =
      wantsWhole && slices.includes(builds.kernels) && builds.unit === own
        ? await (building ?? startWhole())
        : undefined;
    // What the rest of a header lacks, its includer may have.
    if (!whole || (whole.product === undefined && (await includerOf(run, own)))) return builds;
    const confirmation = await confirm(run, backend, own, { whole, slices, isStrict });
    return confirmation.verdict === 'differs' ? await buildParts(run, backend, parts) : { ...builds, confirmation };
  } finally {
    needless.abort();
  }
}
