// The subjects that captures give: each launch as the program made it, or as its `(captured)` directives change it.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import type { KernelReport } from '../report/report';
import type { Directives } from '../source/directives';
import { badDirective } from '../source/expression';
import type { LaunchDirective } from '../source/launch-directive';
import type { KernelOutline } from '../source/outline';
import { macroLets } from '../source/overrides';
import { findKernel, type Unit } from '../source/unit';
import { choicesOf } from '../subjects/launch-subjects';
import { prepareAside, preparedFor, type Prepared } from '../subjects/prepare';
import { compiledKernel } from '../subjects/reported-name';
import { instanceOf, launchRows } from '../subjects/rows';
import type { PlannedSubject, Subject } from '../subjects/subject';
import type { TableRow } from '../toolchain/table';
import type { Capture } from './format';
import { launchOf, planReplay, valuesOf } from './plan-replay';
import { layoutsOf, requireSameLaunch, staleCapture, variablesIn } from './staleness';
import { reportOf, type CaptureStore, type Stored } from './store';

interface Replay {
  kernel: KernelOutline;
  series: string;
  /** Among the kernel's replays, from 0. */
  rank: number;
  /** Absent, if a directive asks for a capture that there is not. */
  stored?: Stored;
  directive?: LaunchDirective;
}

function replaysOf(captures: readonly Stored[], unit: Unit, { launches }: Directives): Replay[] {
  return [...new Set(unit.kernels.flatMap(({ name }) => findKernel(unit, name) ?? []))].flatMap((kernel) => {
    const stored = captures.find((one) => one.kernel === kernel.name);
    const directives = launches.filter((one) => one.isCaptured && findKernel(unit, one.kernel) === kernel);
    return (directives.length === 0 && stored ? [undefined] : directives).map((directive, rank) => ({
      ...{ kernel, rank, stored, directive },
      series: `${kernel.name} (captured)${rank > 0 ? ` #${rank + 1}` : ''}`,
    }));
  });
}

export function rowsOfCaptures(captures: readonly Stored[]): (unit: Unit, directives: Directives) => TableRow[] {
  return (unit, directives) =>
    replaysOf(captures, unit, directives).flatMap(({ kernel, stored: { capture } = {}, directive }) =>
      capture ? launchRows(launchOf(capture, kernel.place, directive), unit, variablesIn(capture)) : [],
    );
}

function unusable({ name, place }: KernelOutline, problem: string): Failure {
  return new Failure(
    'code',
    'damaged-capture',
    `The capture of ${name} cannot be replayed: ${problem}. Capture it again.`,
    place,
  );
}

function captureOf({ kernel, stored, directive }: Replay): Capture {
  if (stored?.capture) return stored.capture;
  if (stored) throw unusable(kernel, stored.problem);
  const message = `${kernel.name} has no capture. Press Capture above it, or run "glider capture".`;
  throw new Failure('code', 'no-capture', message, directive?.place);
}

class CapturedSubjects {
  constructor(
    private readonly store: CaptureStore,
    private readonly captures: readonly Stored[],
    private readonly entriesBefore: (name: string) => number,
  ) {}

  in(prepared: Prepared): Subject[] {
    return this.replaysIn(prepared).map((replay) => {
      const { kernel, series, directive, stored } = replay;
      const entry = this.entryOf(replay, prepared);
      const capture = stored?.capture;
      const launch = capture && launchOf(capture, kernel.place, directive);
      const values = launch ? valuesOf(capture, launch, prepared.module) : {};
      return {
        ...{ series, entry, name: entry.name, place: directive?.place ?? kernel.place, guesses: [] },
        validate: () => {
          if (launch && directive && prepared.module.backend.replaysCaptures)
            planReplay(capture, launch, prepared.module).work();
        },
        plan: (run) => this.plan(run, replay, prepared),
        planIn: async (run, version) => {
          const { dialects, moreRows } = prepared;
          const other = await prepareAside(run, version, dialects, { only: kernel.name, moreRows });
          const same = this.replaysIn(other).find((one) => one.series === series);
          return same && this.plan(run, same, other);
        },
        choices: () =>
          directive &&
          choicesOf([directive], prepared, (name) => (Object.hasOwn(values, name) ? values[name] : undefined)),
      };
    });
  }

  private replaysIn({ module, directives }: Prepared): Replay[] {
    return replaysOf(this.captures, module.unit, directives);
  }

  private entryOf({ kernel, rank, stored, directive }: Replay, { module, kernels, source }: Prepared): KernelReport {
    const capture = stored?.capture;
    const instance = capture ? instanceOf(launchOf(capture, kernel.place, directive), module.unit) : kernel.name;
    const entry = {
      name: instance,
      file: kernel.place.file,
      line: kernel.place.line,
      ...compiledKernel(kernels, instance),
    };
    const before = this.entriesBefore(kernel.name) + rank;
    return {
      ...entry,
      ...(before > 0 && { directive: before + 1 }),
      capture: capture && reportOf(capture, source.file),
    };
  }

  /** In the build that it needs. The lets of other directives must not change what the program launched. */
  private async plan(run: Run, { series, ...given }: Replay, first: Prepared): Promise<PlannedSubject> {
    const { source, moreRows } = first;
    const isPlain = macroLets(source, first.directives.lets).length === 0;
    const prepared = given.directive
      ? await preparedFor(run, first, given.directive)
      : isPlain
        ? first
        : await prepareAside(run, source, [], { ignoresDirectives: true, moreRows });
    const replay = this.replaysIn(prepared).find((one) => one.series === series) ?? { series, ...given };
    const [{ kernel, directive }, { module }, capture] = [replay, prepared, captureOf(replay)];
    const ignored = {
      ignoredSizes: directive && (directive.configuration?.sharedBytes ? 3 : 2),
      ignoresInstance: directive?.templateArguments !== undefined,
    };
    await requireSameLaunch(capture, { file: source.file, unit: module.unit }, ignored, kernel.place);
    const launch = launchOf(capture, kernel.place, directive);
    const isBuilt = module.kernels.has(instanceOf(launch, module.unit));
    if ((!isBuilt && !ignored.ignoresInstance) || layoutsOf(launch, module).join(';') !== capture.parameters.join(';'))
      throw staleCapture(capture, 'its parameters have changed', kernel.place);
    const damage = await this.store.damageOf(capture, run.signal);
    if (damage !== undefined) throw unusable(kernel, damage);
    return { ...planReplay(capture, launch, module), source, entry: this.entryOf(replay, prepared) };
  }
}

/** `entriesBefore` counts a kernel's other entries in the report. */
export function capturedSubjects(
  prepared: Prepared,
  store: CaptureStore,
  captures: readonly Stored[],
  entriesBefore: (name: string) => number,
): Subject[] {
  const { module, directives } = prepared;
  const lost = directives.launches.find(({ isCaptured, kernel }) => isCaptured && !findKernel(module.unit, kernel));
  if (lost) throw badDirective(`There is no kernel named ${lost.kernel}.`, lost.kernelPlace);
  return new CapturedSubjects(store, captures, entriesBefore).in(prepared);
}
