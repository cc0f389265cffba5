// What a file's own program gives a kernel. It runs on the emulator, in an empty folder, until it first launches that.
import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { throwIfInterrupted } from '../device/runner';
import { prepareProgram } from '../programs/run-program';
import type { LaunchShape } from '../protocol/plan';
import type { KernelOutline } from '../source/outline';
import type { Unit } from '../source/unit';
import type { Region } from './format';
import { costliestIn, recorderSettings, withoutKernelList, type Recording } from './record';

export interface Glimpse extends LaunchShape {
  arguments: Buffer[];
  /** Each with its first bytes. Of very many, those that only a stored pointer leads to have none. */
  regions: (Region & { head: Buffer })[];
}

const mostSeconds = 5;
const mostBytes = 256 * 2 ** 20;
const headBytes = 64 * 2 ** 10;
const mostHeads = 32;

async function withHeads({ folder, regions }: Pick<Recording, 'folder' | 'regions'>): Promise<Glimpse['regions']> {
  await using before = await open(path.join(folder, 'before'));
  const read = [];
  let offset = 0;
  for (const region of regions) {
    const head = Buffer.alloc(
      regions.length <= mostHeads || region.pointedFrom === 0 ? Math.min(headBytes, region.bytes) : 0,
    );
    await before.read(head, 0, head.length, offset);
    read.push({ ...region, head });
    offset += region.bytes;
  }
  return read;
}

/** Nothing, if the program does not build there, or does not get so far with no arguments and no input. */
export async function glimpse(
  outer: Run,
  program: Unit,
  unit: Unit,
  kernel: KernelOutline,
): Promise<Glimpse | undefined> {
  const run = outer.aside({ device: { kind: 'cpu' }, timeoutSeconds: mostSeconds });
  const draft = path.join(run.cache.folderFor('glimpses'), randomUUID());
  try {
    const [backend, folder] = [await run.backend(), path.join(draft, 'work')];
    const built = await prepareProgram(run, backend, program, {
      ...{ arguments: [], folder, console: { onOutput: () => undefined }, defaultSeconds: mostSeconds },
      make: withoutKernelList(backend),
    });
    if (!built) return undefined;
    await mkdir(folder, { recursive: true });
    const settings = recorderSettings(unit, { draft, kernel: kernel.name, launch: 1, mostBytes });
    await built.start({ environment: { ...settings, GLIDER_CAPTURE_STOPS: '1' } });
    const recording = await costliestIn(draft);
    if (!recording) return undefined;
    const { grid, block, sharedBytes } = recording.launch;
    const given = recording.arguments.map((text) => Buffer.from(text, 'base64'));
    return { grid, block, sharedBytes, arguments: given, regions: await withHeads(recording) };
  } catch (error) {
    throwIfInterrupted(error);
    if (error instanceof Failure) return undefined;
    throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
