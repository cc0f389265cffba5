// A slow reference's outputs, kept on disk so that it runs once for each set of inputs.
// A file has their bytes one after another, and its name has a hash of them.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { systemCodeOf } from '../../core/base/failure';
import { bytesOf, totalBytes, type Draw, type LaunchPlan } from '../../core/protocol/plan';
import type { Device } from './device';
import type { PlacedPlan } from './placed-plan';

const mostBytes = 256 << 20;
/** A GPU's first call of a library may take a second, and its later ones next to nothing. */
const leastMs = { onCpu: 50, onDevice: 2000 };
const readBytesPerMs = 500_000;

const hashOf = (content: string | Uint8Array): string => createHash('sha1').update(content).digest('hex');

/** Without the folder, the reference just runs again. */
function tolerating<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (systemCodeOf(error) === undefined) throw error;
    return undefined;
  }
}

function recall(folder: string, key: string): Buffer | undefined {
  for (const name of readdirSync(folder).filter((one) => one.startsWith(key))) {
    const content = readFileSync(path.join(folder, name));
    utimesSync(folder, new Date(), new Date());
    if (name === `${key}-${hashOf(content)}`) return content;
  }
  return undefined;
}

export function launchOrRecall(device: Device, placed: PlacedPlan, { keptIn, call }: LaunchPlan, draw?: Draw): void {
  const outputs = placed.memory.filter(({ plan }) => plan.writable);
  const bytes = totalBytes(outputs.map(({ plan }) => plan));
  const key = hashOf(JSON.stringify(draw ?? null));
  const folder = bytes <= mostBytes ? keptIn : undefined;
  const kept = folder === undefined ? undefined : tolerating(() => recall(folder, key));
  if (kept?.length === bytes) {
    let offset = 0;
    for (const { plan, pointer } of outputs)
      device.native.write(pointer.buffer, pointer.offset, kept.subarray(offset, (offset += bytesOf(plan))));
    return;
  }
  const startMs = performance.now();
  placed.launch();
  const worthMs = (call?.hostCopies ? leastMs.onCpu : leastMs.onDevice) + bytes / readBytesPerMs;
  if (folder === undefined || performance.now() - startMs < worthMs) return;
  const content = Buffer.concat(outputs.map(({ plan, pointer }) => device.read(pointer, bytesOf(plan))));
  tolerating(() => {
    const partial = path.join(folder, `partial-${process.pid}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(partial, content);
    renameSync(partial, path.join(folder, `${key}-${hashOf(content)}`));
  });
}
