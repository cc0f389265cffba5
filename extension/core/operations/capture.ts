// `glider capture`: runs a command, and keeps one launch of a kernel. `glider captures` lists and deletes them.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { Failure, ignoreFailure } from '../base/failure';
import { formatDuration } from '../base/format';
import type { Capture } from '../captures/format';
import { prove, requireCapturable } from '../captures/prove';
import { record, type RecordOptions } from '../captures/record';
import { sourcesOf } from '../captures/staleness';
import { reportOf, sha1Of } from '../captures/store';
import type { Run } from '../device/run';
import { includerOf } from '../project/includers';
import { programOf } from '../programs/run-program';
import type { Operation } from '../session/session';
import type { KernelOutline } from '../source/outline';
import { findKernel, joinUnits, type Unit } from '../source/unit';
import { noSuchKernel, prepareAside, readSource } from '../subjects/prepare';
import { runKernels } from './run-kernels';

function folderOf({ settings }: Run): string {
  if (settings.captureFolder !== undefined) return settings.captureFolder;
  throw new Failure('input', 'bad-argument', 'No folder is set for captures.');
}

/** For a command, whose sources Glider does not know: the file that includes a header, and a `main` nearby that uses it. */
async function likelyCallersOf(run: Run, unit: Unit): Promise<Unit[]> {
  const includer = await includerOf(run, unit);
  const program = await programOf(run.aside(), includer ?? unit).catch(ignoreFailure);
  return [includer, program].filter((one) => one !== undefined);
}

/** Not every launch is saved, and one that was not may have been the costliest. */
function noteCostlier(run: Run, { groups, launch, isEmulated }: Capture, { place }: KernelOutline): void {
  const [costliest] = groups;
  if (!costliest || costliest.medianNs < 2 * launch.durationNs + (isEmulated ? 1e7 : 1e4)) return;
  const message = `Launch ${costliest.slowest} took longer than the one that was kept: ${formatDuration(costliest.slowestNs)} against ${formatDuration(launch.durationNs)}${isEmulated ? ' (emulated)' : ''}. To keep that one, choose it by its number.`;
  run.diagnose({ severity: 'info', code: 'costlier-launch', message, ...place });
}

export function captureLaunch(file: string, options: RecordOptions & { withPictures?: boolean }): Operation {
  return async (run, session) => {
    const [top, unit] = [folderOf(run), await readSource(run, file)];
    const kernel = findKernel(unit, options.kernel);
    if (!kernel) throw noSuchKernel(options.kernel, unit);
    requireCapturable(kernel, unit);
    const backend = await run.backend();
    if (!backend.replaysCaptures)
      throw new Failure(
        'machine',
        'untranslatable',
        'Glider captures on a GPU or on the emulator, and not on this device.',
        kernel.place,
      );
    // A mistake in the kernel should not wait for the command to end.
    const { module } = await prepareAside(run, unit, [], { ignoresDirectives: true });
    const refusal = module.refusals.get(kernel.name);
    if (refusal !== undefined)
      throw new Failure('code', 'uncapturable', `Glider cannot call ${kernel.name}: ${refusal}`, kernel.place);

    await using draft = await session.captures.draft(top);
    const recording = await record(run, backend, { unit: module.unit, kernel, draft: draft.folder }, options);
    if (!recording) return;
    const { program, ...recorded } = recording;
    const { outlines } = joinUnits(module.unit, program ? [program] : await likelyCallersOf(run, unit));
    const [before = '', after = ''] = await Promise.all(
      ['before', 'after'].map((name) => sha1Of(path.join(recorded.folder, name), run.signal)),
    );
    const unproven: Capture = {
      ...{ ...recorded, id: randomUUID().slice(0, 8), at: new Date().toISOString(), sha1: { before, after } },
      ...{
        device: backend.report.name,
        isEmulated: !backend.hasRealTimes,
        sources: sourcesOf(recorded, file, outlines),
      },
      ...{ parameters: [], defines: [], isLoose: false, varies: false },
    };
    // The command may have built the project for the first time, and so have written down its flags.
    const latest = await readSource(run, file);
    const isUnedited = [...latest.contents].every(
      ([name, content]) => unit.contents.get(name)?.equals(content) ?? true,
    );
    const proven = await prove(run, unproven, isUnedited ? latest : unit, kernel);
    run.signal.throwIfAborted();
    const capture = await session.captures.keep(top, file, proven);
    run.emit({ type: 'parts', parts: { captures: [reportOf(capture, file)] } });
    if (options.launch === undefined) noteCostlier(run, capture, kernel);
    // This gives the first edit its baseline.
    await runKernels(run, session, latest, {
      kernel: kernel.name,
      isAsked: true,
      defersWhole: true,
      withPictures: options.withPictures,
    });
  };
}

/** `remove` is an id, or "all". */
export function listCaptures({ file, remove }: { file?: string; remove?: string }): Operation {
  return async (run, { captures }) => {
    const top = folderOf(run);
    if (remove !== undefined) {
      const all = await captures.list(top, file);
      const chosen = remove === 'all' ? all : all.filter(({ id }) => id === remove);
      if (chosen.length === 0 && remove !== 'all')
        throw new Failure('input', 'bad-argument', `There is no capture ${remove}. "glider captures" lists them.`);
      for (const { id } of chosen) await captures.remove(top, id);
    }
    run.emit({ type: 'parts', parts: { captures: await captures.list(top, file) } });
  };
}
