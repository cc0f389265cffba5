// The built-in GPU engine: at three sizes, on awkward ones, for other rules, and on the largest board.
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, formatRate, formatShare, formatSize } from '../core/base/format';
import { planEngine, proveEngine } from '../core/life/engine/engine';
import { OpenBoard } from '../core/life/engine/open-board';
import { measureRate } from '../core/life/engine/rate';
import type { Size, World } from '../core/life/model/board';
import { describeEdges } from '../core/life/model/describe';
import { conway, formatRule, parseRule } from '../core/life/model/rule';
import { square } from '../core/life/model/sizes';
import { isBeyondReference } from '../core/life/model/trial';
import { rungs } from '../core/life/sweep/ladder';
import { stepLife } from '../core/operations/step-life';
import { rungContender } from '../core/operations/sweep';
import type { Benchmark } from '../core/report/report';
import type { Operation } from '../core/session/session';
import { elapsedNs, Scratch } from './scratch';

/** Cells a second on an H100, by the board's side. */
const targets = new Map([
  [4096, 26e12],
  [16384, 34e12],
  [65536, 42e12],
]);
/** The second has the longer of the two circuits. */
const otherRules = ['B36/S23', 'B3678/S34678'].flatMap((text) => parseRule(text) ?? []);
const hugeSide = 524288;
const proofSeconds = 600;

function describe(world: World): string {
  return `${formatSize(world)} ${describeEdges(world.edges)}${world.rule === conway ? '' : `, ${formatRule(world.rule)}`}`;
}

/** Whether two boards of a bit a cell take at most that share of the memory. */
function fits({ backend }: Scratch, { width, height }: Size, share: number): boolean {
  return (width * height) / 4 < share * backend.info.memoryBytes;
}

/** Proves the engine on the whole board, and then times it for a second. */
async function benchWorld(
  scratch: Scratch,
  world: World,
  baseline: Required<Benchmark>['baseline'],
  least: number,
  text: string,
): Promise<number> {
  const { run, backend } = scratch;
  const plan = await planEngine(run, backend, world);
  await proveEngine(run, backend, plan, world, proofSeconds);
  const { cellsPerSecond: value } = await measureRate(run, backend, plan, 1);
  scratch.report({
    ...{ name: `GPU engine, ${describe(world)}`, unit: 'cells/s', value, baseline },
    note: `matches the ${isBeyondReference(world) ? 'CPU engine' : 'reference'} cell for cell`,
    target: { text, met: value >= least },
  });
  return value;
}

async function benchRates(scratch: Scratch): Promise<void> {
  const { run, backend } = scratch;
  const plain = await rungContender(run, scratch.session, 'plain');
  const sides = [...targets.keys()].filter((side) => fits(scratch, square(side), 0.5));
  for (const [side, least] of targets) {
    if (!sides.includes(side)) continue;
    const size = square(Math.min(side, 16384));
    const { cellsPerSecond } = await measureRate(run, backend, await plain.plan(size), 1);
    const baseline = { name: `${rungs.plain.idea}, ${formatSize(size)}`, value: cellsPerSecond };
    for (const edges of ['torus', 'dead'] as const) {
      const world = { ...square(side), rule: conway, edges };
      const value = await benchWorld(scratch, world, baseline, least, formatRate(least, 'cells'));
      if (side !== sides.at(-1)) continue;
      const against = (other: World, share: number): Promise<number> =>
        benchWorld(scratch, other, { name: describe(world), value }, share * value, `${formatShare(share)} of that`);
      await against({ ...world, width: side - 15, height: side + 1 }, 0.7);
      for (const rule of otherRules) await against({ ...world, rule }, 0.5);
    }
  }
}

async function benchLargest(scratch: Scratch): Promise<void> {
  const { run, backend } = scratch;
  let side = hugeSide;
  while (!fits(scratch, square(side), 0.9)) side /= 2;
  const world = { ...square(side), rule: conway, edges: 'torus' } as const;
  const plan = await planEngine(run, backend, world);
  const freeBytes = await run.call(backend, 'freeBytes', null);
  const board = await OpenBoard.open(run, backend, plan, { soup: 1 });
  let bits: number;
  try {
    await board.stepFor(0, Infinity);
    await board.view();
    bits = (8 * (freeBytes - (await run.call(backend, 'freeBytes', null)))) / side ** 2;
  } finally {
    await board.close();
  }
  const { cellsPerSecond } = await measureRate(run, backend, plan, 1);
  scratch.report({
    ...{ name: `GPU engine's memory, ${describe(world)}`, unit: 'bits a cell', value: bits },
    note: `it steps at ${formatRate(cellsPerSecond, 'cells')}`,
    target: { text: `at most 2.2, at ${formatSize(square(hugeSide))}`, met: bits <= 2.2 && side === hugeSide },
  });

  // The early stops find it still filling the board.
  const stops: number[] = [];
  for (const afterMs of [100, 200, 350, 700, 1130, 1520]) {
    const stopper = new AbortController();
    const endless = stepLife({ start: { soup: 1 }, size: square(side), generations: 2 ** 40 });
    const running = scratch.session
      .perform(endless, { settings: scratch.settings, signal: stopper.signal })
      .catch(() => undefined);
    await sleep(afterMs);
    stopper.abort();
    stops.push(await elapsedNs(() => running));
    run.signal.throwIfAborted();
  }
  scratch.report({
    ...{ name: `Stop, ${describe(world)}`, unit: 'ns', value: Math.max(...stops) },
    note: `the slowest of ${stops.map(formatDuration).join(', ')}, until the operation has ended and its memory is free`,
    target: { text: 'at most 200 ms', met: Math.max(...stops) <= 200e6 },
  });
}

export const benchGpuLife: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    await benchRates(scratch);
    await benchLargest(scratch);
  });
