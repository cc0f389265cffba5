// A capture holds only while the host would make the same launch.
import path from 'node:path';
import { Failure, ignoreFailure } from '../base/failure';
import type { Module } from '../device/module';
import { nameOfType } from '../protocol/scalars';
import { readText } from '../source/content';
import type { LaunchDirective } from '../source/launch-directive';
import { outline, type Outline } from '../source/outline';
import { lastName } from '../source/reach';
import { baseName, outlineOf, type Unit } from '../source/unit';
import { kernelOf } from '../subjects/planner';
import { slotsOf, type Slot } from '../subjects/rows';
import type { ParameterType } from '../toolchain/table';
import type { Capture } from './format';
import { firstChange, hasSameHostCode, launchingCodeOf, type LaunchingRequest } from './launching-code';

export function staleCapture(
  { launch }: Capture,
  why: string,
  place: Failure['place'],
  related?: Failure['related'],
): Failure {
  const message = `The capture of ${baseName(launch.kernel)} is out of date: ${why}, so the program may launch it differently. Capture it again.`;
  return new Failure('code', 'stale-capture', message, place, related);
}

export function variablesIn({ regions }: Pick<Capture, 'regions'>): string[] {
  return regions.flatMap(({ variable }) => variable || []);
}

function requestOf(capture: Pick<Capture, 'launch' | 'regions'>): LaunchingRequest {
  return { kernel: lastName(baseName(capture.launch.kernel)), variables: variablesIn(capture).map(lastName) };
}

/** Names and `const` change nothing of what the host passes. */
export function layoutsOf(launch: LaunchDirective, module: Module): string[] {
  const layoutOf = (type: ParameterType, { members = [] }: Partial<Slot> = {}): string => {
    const inner = members.flatMap((slot) => {
      const found = module.members.get(slot.row);
      return found ? `${found.offset}: ${layoutOf(found, slot)}` : [];
    });
    const element = type.kind === 'other' ? `${type.bytes} {${inner.join(', ')}}` : nameOfType(type);
    return `${element}${type.count > 1 ? `[${type.count}]` : ''}${type.isPointer ? '*' : ''}`;
  };
  const slots = slotsOf(launch, module.unit);
  return kernelOf(launch, module).parameters.map((type, rank) => layoutOf(type, slots[rank]));
}

/** Those of the `outlines` that have some of the launching code. */
export function sourcesOf(
  capture: Pick<Capture, 'launch' | 'regions'>,
  file: string,
  outlines: readonly Outline[],
): Capture['sources'] {
  const used = new Set(
    [...launchingCodeOf(outlines, [], requestOf(capture)).values()].flatMap(({ places }) =>
      places.map((one) => one.file),
    ),
  );
  return Object.fromEntries(
    outlines.flatMap(({ source }) =>
      source.file === file
        ? [['', source.text]]
        : used.has(source.file)
          ? [[path.relative(path.dirname(file), source.file), source.text]]
          : [],
    ),
  );
}

async function presentOutline(file: string, unit: Unit): Promise<Outline> {
  const known = unit.outlines.find(({ source }) => source.file === file);
  return known ?? outlineOf(file, (await readText(file).catch(ignoreFailure)) ?? '');
}

/** Throws if the code that launches the kernel is not what it was. */
export async function requireSameLaunch(
  capture: Capture,
  { file, unit }: { file: string; unit: Unit },
  ignored: Pick<LaunchingRequest, 'ignoredSizes' | 'ignoresInstance'>,
  place: Failure['place'],
): Promise<void> {
  const sources = Object.entries(capture.sources);
  const now = await Promise.all(
    sources.map(([name]) => presentOutline(name === '' ? file : path.resolve(file, '..', name), unit)),
  );
  const then = now.map((one, at) => {
    const text = sources[at]?.[1] ?? '';
    return text === one.source.text ? one : outline(one.source.file, text);
  });
  const { defines } = unit.options;
  if (then.every((one, at) => hasSameHostCode(one, now[at] ?? one)) && defines.join() === capture.defines.join())
    return;
  const request = { ...requestOf(capture), ...ignored };
  const change = firstChange(launchingCodeOf(then, capture.defines, request), launchingCodeOf(now, defines, request));
  if (!change) return;
  const related = change.place && [{ ...change.place, message: 'This has changed.' }];
  throw staleCapture(capture, `${change.name} has changed`, place, related);
}
