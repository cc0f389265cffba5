// Runs one step under Check. Cells can come out right in spite of a race, and a kernel that steps no board may still show one.
import { createHash } from 'node:crypto';
import { Failure } from '../../base/failure';
import { checkOn } from '../../check/checkers';
import { onePerLine } from '../../check/findings';
import { replayOf } from '../../check/replay';
import type { Run } from '../../device/run';
import { throwIfInterrupted } from '../../device/runner';
import type { BufferPlan, Dim3, Fill, Launch, LaunchPlan, ScalarType } from '../../protocol/plan';
import { decodeScalar } from '../../protocol/scalars';
import { reachOf } from '../../source/reach';
import { findKernel } from '../../source/unit';
import { isError } from '../../toolchain/builder';
import { generationsOf, planStep, type LifeModule, type Step } from '../binder/binding';
import { usesOf } from '../binder/step-uses';
import { cautiousClaims } from '../binder/characterise';
import type { Size } from '../model/board';
import { nearestSize, square } from '../model/sizes';
import { layoutBytes, type Layout } from '../model/stepper-plan';

const side = 64;
/** Of a board that is larger, since its size is compiled in, only the first blocks run. */
const mostCells = 2 ** 16;
const mostSentCells = 2 ** 18;
const mostSeconds = 20;

/** With two boards, one generation and no shared memory, each thread has its own cell, and a check would cost seconds for nothing. */
export function mayRace(step: Step, { module }: LifeModule): boolean {
  const [{ launches }, { unit }] = [step, module];
  const isInPlace = launches.length === 1 && usesOf('next', step, module).length === 0;
  const kernels = launches.flatMap(({ kernel }) => findKernel(unit, kernel) ?? []);
  return (
    isInPlace ||
    generationsOf(step, module) > 1 ||
    kernels.some((kernel) => reachOf(kernel, unit).names.has('__shared__'))
  );
}

/** The device draws from a range. Where that holds more than the two states, few cells would be alive and few written. */
function soupOf(layout: Layout, type: ScalarType): Fill {
  const [alive = 1, dead = 0] = [layout.alive, layout.dead].map((state) => Number(decodeScalar(state, 0, type)));
  const [min, max] = [Math.min(alive, dead), layout.packed ? 127 : Math.max(alive, dead)];
  const cells = layoutBytes(layout) / type.bytes;
  if (layout.packed || (max - min === 1 && type.kind !== 'float') || cells > mostSentCells)
    return { kind: 'random', seed: 1, min, max };
  const draws = createHash('shake128', { outputLength: cells }).digest();
  return { kind: 'bytes', bytes: Buffer.concat(Array.from(draws, (draw) => (draw & 1 ? layout.alive : layout.dead))) };
}

/** One step of a random board, as plain launches. Nothing, if it needs tables of rows. */
export function launchPlanOf(step: Step, built: LifeModule, size: Size): LaunchPlan | undefined {
  const { module } = built;
  const { layout, labels, strides, buffers, variables = [], hasRowTables } = planStep(step, built, size);
  if (hasRowTables) return undefined;
  const type = { kind: usesOf('board', step, module)[0]?.type.kind ?? 'unsigned', bytes: layout.unitBytes };
  const fill = soupOf(layout, type);
  const board = (name: string): BufferPlan => ({
    ...{ name, elementBytes: type.bytes, columns: [{ suffix: '', offset: 0, type, count: 1 }], tools: module.tools },
    ...{ shape: [layoutBytes(layout) / type.bytes], writable: true, needsRestoring: false },
    fill,
  });
  const named = { board: labels.board, next: labels.next === labels.board ? 'next' : labels.next };
  const renamed = <Named extends { buffer: string }>(one: Named): Named =>
    one.buffer === 'board' || one.buffer === 'next' ? { ...one, buffer: named[one.buffer] } : one;
  const launches = (strides[0]?.launches ?? []).map((launch): Launch => ({
    ...launch,
    arguments: launch.arguments.map((one) =>
      one instanceof Uint8Array
        ? one
        : 'buffer' in one
          ? renamed(one)
          : { ...one, pointers: one.pointers.map(renamed) },
    ),
  }));
  return {
    buffers: [board(named.board), board(named.next), ...buffers],
    launches,
    variables: variables.map((one) => (one.board ? { ...one, fill } : one)),
  };
}

/** Check's errors, on the emulator's module. None, if it cannot run the step. */
export async function checkStep(run: Run, built: LifeModule, step: Step): Promise<Failure[]> {
  const { module } = built;
  try {
    const size = nearestSize(square(side), cautiousClaims(step, module));
    const whole = launchPlanOf(step, built, size);
    if (!whole) return [];
    const cut = (launch: Launch): Launch => ({
      ...launch,
      grid: launch.grid.map((blocks) => Math.min(blocks, 2)) as Dim3,
    });
    const plan = size.width * size.height > mostCells ? { ...whole, launches: whole.launches.map(cut) } : whole;
    const options = { console: { onOutput: () => undefined }, timeoutSeconds: mostSeconds };
    const { findings } = await checkOn(
      module.backend,
      await replayOf(run, { backend: module.backend, module, plan }, options),
    );
    return onePerLine(findings.filter(isError)).map(
      ({ code, message, related, file, line, column, endColumn }) =>
        new Failure('code', code, message, { file, line, column, endColumn }, related),
    );
  } catch (error) {
    throwIfInterrupted(error);
    if (error instanceof Failure) return [];
    throw error;
  }
}
