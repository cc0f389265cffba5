// The built-in Life engine, beside the plain way to do it.
import path from 'node:path';
import { Failure } from '../failure';
import { formatSize } from '../format';
import { planStep } from '../life/binding';
import type { World } from '../life/board';
import { square } from '../life/claims';
import { OpenBoard } from '../life/open-board';
import { conway } from '../life/rule';
import { engineBackend, enginePlan, host, proveEngine } from '../operations/step-life';
import { judgeFile } from '../operations/verify';
import type { Backend } from '../run/backend';
import type { StepperPlan } from '../run/plan';
import type { Run } from '../run/run';
import type { Operation } from '../session';

const h100Target = { side: 65536, cellsPerSecond: 25e12 };
const proofSeconds = 600;

/** Real cell updates a second on a live soup, by the wall clock, over at least a second. */
async function sustainedRate(run: Run, on: Pick<Backend, 'address'>, plan: StepperPlan, world: World): Promise<number> {
  const board = await OpenBoard.open(run, on, plan, { soup: 1 });
  try {
    await board.stepFor(0, Infinity);
    let [totalGenerations, totalNs] = [0, 0];
    while (totalNs < 1e9) {
      const { generations, ns } = await board.stepFor(250, Infinity);
      [totalGenerations, totalNs] = [totalGenerations + generations, totalNs + ns];
    }
    return (world.width * world.height * totalGenerations * 1e9) / totalNs;
  } finally {
    await board.close();
  }
}

function torus(side: number): World {
  return { ...square(side), rule: conway, edges: 'torus' };
}

/** The plain way to do it on the same device: the example kernel on a GPU, the reference on the CPU. */
async function lifeBaseline(
  run: Run,
  backend: Backend | undefined,
  side: number,
): Promise<{ name: string; value: number }> {
  const world = torus(side);
  if (!backend)
    return {
      name: `the reference stepper, ${formatSize(world)}`,
      value: await sustainedRate(run, host, { kind: 'host', engine: 'reference', world }, world),
    };
  const aside = run.aside();
  const [judgement] = await judgeFile(aside, path.join(run.session.nativeFolder, 'bench', 'life.cu'));
  if (!judgement?.binding || judgement.failure)
    throw new Failure('machine', 'bench', `The baseline kernel failed: ${aside.report.diagnostics[0]?.message ?? ''}`);
  const plan = planStep(judgement.binding, judgement.bench, world);
  const { mismatch } = await run.call(backend, 'trial', { plan, world, start: { soup: 1 }, steps: [2] }, proofSeconds);
  if (mismatch) throw new Failure('machine', 'bench', `The baseline kernel is wrong at ${formatSize(world)}.`);
  return {
    name: `one byte and one thread a cell, ${formatSize(world)}`,
    value: await sustainedRate(run, backend, plan, world),
  };
}

export const benchLife: Operation = async (run) => {
  const backend = await engineBackend(run);
  // Two boards of a bit a cell, in half the memory.
  const sides = backend
    ? [4096, 16384, 65536].filter((side) => (side * side) / 4 < backend.info.memoryBytes / 2)
    : [4096];
  for (const side of sides) {
    const world = torus(side);
    // Eight generations take both of the wavefront's kernels.
    await proveEngine(run, backend, world, [8], proofSeconds);
    const baseline = await lifeBaseline(run, backend, Math.min(side, 16384));
    const value = await sustainedRate(run, backend ?? host, await enginePlan(run, backend, world), world);
    const hasTarget = side === h100Target.side && backend?.info.name.includes('H100');
    run.emit({
      type: 'benchmark',
      benchmark: {
        ...{ name: `Life engine, ${formatSize(world)} torus`, unit: 'cells/s', value, baseline },
        note: 'matches the reference cell for cell',
        ...(hasTarget && { target: { text: '25 T cells/s', met: value >= h100Target.cellsPerSecond } }),
      },
    });
  }
};
