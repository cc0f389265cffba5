// A capture is kept only once the unedited source has given the program's output.
import { Failure } from '../base/failure';
import { listWords } from '../base/format';
import { failureOf } from '../device/faults';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import { checkOutput, outputVaries } from '../measure/check-output';
import type { LaunchDirective } from '../source/launch-directive';
import type { KernelOutline } from '../source/outline';
import { reachedText } from '../source/reach';
import type { Unit } from '../source/unit';
import { kernelOf } from '../subjects/planner';
import { prepareAside, type Prepared } from '../subjects/prepare';
import { launchRows, slotsOf } from '../subjects/rows';
import type { Capture } from './format';
import { launchOf, planReplay } from './plan-replay';
import { layoutsOf, variablesIn } from './staleness';

const triesForVariation = 3;

/** Throws for what the text already shows. A handle or a function's address means nothing in another process. */
export function requireCapturable(kernel: KernelOutline, unit: Unit): void {
  const refuse = (message: string): never => {
    throw new Failure('code', 'uncapturable', `${kernel.name} ${message}`, kernel.place);
  };
  const used = /\b(tex|surf)(1D|2D|3D|Cubemap)\w* [(<]/.exec(reachedText(kernel, unit))?.[1];
  const cure =
    'which Glider cannot capture. Write a host function that launches the kernel, and give that a directive.';
  if (used !== undefined) refuse(`uses a ${used === 'tex' ? 'texture' : 'surface'}, ${cure}`);
  if (kernel.parameters.some(({ text }) => /\( ?\*[\w ]*\) ?\(/.test(text)))
    refuse(`takes a pointer to a function, ${cure}`);
}

/** The pointers among its arguments that lead to nothing that was captured. */
function strayPointers(
  { arguments: given, regions }: Capture,
  launch: LaunchDirective,
  { module }: Prepared,
): string[] {
  const slots = slotsOf(launch, module.unit);
  return kernelOf(launch, module).parameters.flatMap(({ isPointer }, rank) => {
    const bytes = Buffer.from(given[rank] ?? '', 'base64');
    const address = isPointer && bytes.length === 8 ? Number(bytes.readBigUInt64LE()) : 0;
    const isKnown =
      address === 0 || regions.some((one) => address >= one.address && address <= one.address + one.bytes);
    return isKnown ? [] : (slots[rank]?.name ?? []);
  });
}

/** What is wrong with the replay, in sentences. With `varies`, it differs from itself as well. */
async function replay(
  run: Run,
  capture: Capture,
  launch: LaunchDirective,
  { module, source }: Prepared,
): Promise<{ problem?: string; varies?: boolean }> {
  const planned = { ...planReplay(capture, launch, module), source, entry: { name: capture.launch.kernel } };
  try {
    const { mismatch, doubt } = await checkOutput(run, planned, planned.recorded?.plan ?? planned.plan);
    const problem = mismatch ?? (doubt?.isDifference ? doubt.message : undefined);
    for (let tries = 0; problem !== undefined && tries < triesForVariation; tries++)
      if (await outputVaries(run, planned, planned.plan)) return { problem, varies: true };
    return { problem };
  } catch (error) {
    throwIfInterrupted(error);
    if (!(error instanceof FaultError)) throw error;
    const failure = await failureOf(error.fault, run);
    if (failure.blame !== 'code') throw failure;
    return { problem: error.fault.message || failure.message };
  }
}

/** Returns it with all that the proof found. */
export async function prove(run: Run, recorded: Capture, source: Unit, kernel: KernelOutline): Promise<Capture> {
  const name = recorded.launch.kernel;
  const refuse = (code: string, message: string): Failure =>
    new Failure('code', code, `Nothing was captured. ${message}`, kernel.place);
  if (/lambda|\{unnamed/.test(name))
    throw refuse(
      'uncapturable',
      `${kernel.name} is launched with a lambda as a template argument, whose type has no name outside its function. A named struct can be captured.`,
    );
  const launch = launchOf(recorded, kernel.place);
  const moreRows = (unit: Unit): ReturnType<typeof launchRows> => launchRows(launch, unit, variablesIn(recorded));
  const prepared = await prepareAside(run, source, [], { ignoresDirectives: true, moreRows });
  const { module } = prepared;
  const sizes = kernelOf(launch, module).parameters.map(({ isPointer, bytes, count }) =>
    isPointer ? 8 : bytes * count,
  );
  const given = recorded.arguments.map((one) => Buffer.byteLength(one, 'base64'));
  const rebuild =
    'Rebuild the program if it is older than this source, and give Glider the flags that it is built with.';
  if (sizes.length !== given.length || given.some((bytes, rank) => bytes !== 0 && bytes !== sizes[rank]))
    throw refuse(
      'unproven-capture',
      `The ${name} that was launched has other parameters than the one in this file. ${rebuild}`,
    );

  const capture = { ...recorded, parameters: layoutsOf(launch, module), defines: module.unit.options.defines };
  const { problem, varies } = await replay(run, capture, launch, prepared);
  if (problem === undefined) return capture;
  // That an allocation stands alone, and that numbers are no pointers, were guesses.
  const loose = { ...capture, isLoose: true };
  const mayHelp = capture.regions.some(
    (one, at, all) => one.holdsPointers || one.address + one.bytes === all[at + 1]?.address,
  );
  if (mayHelp && (await replay(run, loose, launch, prepared)).problem === undefined) return loose;
  if (varies) return { ...capture, varies };
  const strays = strayPointers(capture, launch, prepared);
  const advice =
    strays.length > 0
      ? `${listWords(strays, 'and')} ${strays.length > 1 ? 'point' : 'points'} outside all that CUDA's calls allocated: at a function, at the heap of malloc or, on the emulator, at Thrust's memory. Glider cannot capture those.`
      : rebuild;
  throw refuse(
    'unproven-capture',
    `The unedited ${name} does not reproduce the program's output: ${problem} ${advice}`,
  );
}
