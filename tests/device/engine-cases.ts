import assert from 'node:assert/strict';
import fc from 'fast-check';
import { engineBackend, planEngine, type EngineOptions } from '../../extension/core/life/engine/engine';
import { OpenBoard } from '../../extension/core/life/engine/open-board';
import type { EngineKernel } from '../../extension/core/life/engine/schedule';
import { cellAt, type Board, type World } from '../../extension/core/life/model/board';
import { conway, parseRule } from '../../extension/core/life/model/rule';
import { square } from '../../extension/core/life/model/sizes';
import { stepLife } from '../../extension/core/operations/step-life';
import { assertOk, errorsOf, type Lab } from '../support/lab';
import { boardOf, cropped, stepByGolly, stepByHand } from '../support/life';
import { needing, type Cases } from './case';

async function assertMatches(lab: Lab, world: World, steps: number[], like?: EngineOptions['like']) {
  const run = lab.run();
  const backend = await run.backend();
  const plan = await planEngine(run, backend, world, { like, guardBytes: backend.pinpointsFaults ? 0 : 4096 });
  const trial = await run.call(backend, 'trial', { plan, world, start: { soup: 5 }, steps }, 300);
  assert.deepEqual(
    { ...trial, mismatch: trial.mismatch && { ...trial.mismatch, wrong: 0, previous: 0 } },
    { mismatch: undefined },
    JSON.stringify({ world, steps }),
  );
}

/** Each is a build. B0 rules wake whatever lies outside the board, and one takes the longer circuit. */
const variants = [
  ['B3/S23', 'torus'],
  ['B3/S23', 'dead'],
  ['B0148/S0578', 'dead'],
  ['B36/S23', 'frozen'],
  ['B3678/S34678', 'torus'],
] as const;

/** Around a word, a group and a warp's 30 groups. */
const widths = fc.oneof(
  fc.integer({ min: 1, max: 40 }),
  fc.integer({ min: 100, max: 520 }),
  fc.integer({ min: 1, max: 4 }).map((groups) => 128 * groups),
  fc.constantFrom(3584, 3712, 3839, 3841),
);

function matchesOnAnyBoard(kernel: EngineKernel) {
  return async (lab: Lab) => {
    const heights = fc.oneof(
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 10, max: lab.device === 'gpu' ? 3000 : 90 }),
    );
    const mostSteps = lab.device !== 'gpu' ? 20 : kernel === 'relay' ? 280 : 90;
    const steps = fc.array(fc.integer({ min: 1, max: mostSteps }), { minLength: 1, maxLength: 2 });
    for (const [seed, [text, edges]] of variants.entries()) {
      const property = fc.asyncProperty(widths, heights, steps, (width, height, counts) =>
        assertMatches(lab, { width, height, edges, rule: parseRule(text)! }, counts, {
          kernel,
          warpRows: kernel === 'relay' ? [10, 14, 18][seed % 3] : undefined,
        }),
      );
      const examples: [number, number, number[]][] = [
        [1, 1, [1, 8]],
        [2, 3, [15]],
        [256, 70, [1, 70]],
      ];
      await fc.assert(property, { seed, examples, numRuns: lab.device === 'gpu' ? 40 : 14, endOnFailure: true });
    }
  };
}

export const engineCases: Cases = {
  'engine: the wavefront matches the reference for any size, edges and count': matchesOnAnyBoard('wavefront'),
  'engine: tiles match the reference for any size, edges and count': matchesOnAnyBoard('tile'),
  'engine: the relay matches the reference for any size, edges and count': matchesOnAnyBoard('relay'),

  async 'engine: compiles a circuit for any rule'(lab) {
    const counts = fc.integer({ min: 0, max: 511 });
    const property = fc.asyncProperty(counts, counts, (birth, survival) =>
      assertMatches(lab, { width: 256, height: 64, edges: 'torus', rule: { birth, survival } }, [1, 3], {
        kernel: 'tile',
      }),
    );
    await fc.assert(property, { seed: 6, numRuns: lab.device === 'gpu' ? 12 : 3, endOnFailure: true });
  },

  async 'engine: is right on boards that take several waves of blocks'(lab) {
    const sizes =
      lab.device === 'gpu'
        ? [
            [16384, 9001],
            [8191, 8193],
            [4096, 4096],
            [33, 3_000_001],
            [5_000_003, 9],
          ]
        : [
            [8191, 300],
            [33, 4001],
          ];
    for (const [width, height] of sizes)
      for (const edges of ['torus', 'dead'] as const)
        await assertMatches(lab, { width: width!, height: height!, edges, rule: conway }, [
          lab.device === 'gpu' && width! + height! < 20000 ? 279 : 23,
        ]);
  },

  ...needing('bgolly', {
    async 'engine: ends a long run with the same cells as Golly'(lab) {
      const run = lab.run();
      const backend = await run.backend();
      const generations = lab.device === 'gpu' ? 4000 : 1000;
      const worlds = [
        ['wavefront', { width: 256, height: 100, edges: 'torus', rule: conway }],
        ['relay', { width: 300, height: 97, edges: 'torus', rule: conway }],
        ['tile', { width: 301, height: 97, edges: 'dead', rule: conway }],
        ['tile', { width: 131, height: 70, edges: 'torus', rule: parseRule('B3678/S34678')! }],
      ] as const;
      for (const [kernel, world] of worlds) {
        const open = await OpenBoard.open(run, backend, await planEngine(run, backend, world, { like: { kernel } }), {
          soup: 2,
        });
        const start = await open.read();
        for (let left = generations; left > 0;) left -= (await open.stepFor(100, left)).generations;
        assert.deepEqual(cropped(await open.read()), await stepByGolly(lab.folder, start, world, generations));
        await open.close();
      }
    },
  }),

  async 'engine: refuses a board that does not fit, and is right at the corners of a huge one that does'(lab) {
    const tooLarge = { start: { soup: 1 }, size: square(2 ** 21), generations: 1 };
    const report = await lab.perform(stepLife(tooLarge));
    const [, width, height] = /The largest of this shape that fits is (\d+)×(\d+)\./
      .exec(errorsOf(report)[0]!.message)!
      .map(Number);
    assert.equal(width, height);
    assert.equal(report.exitStatus, lab.device === 'gpu' ? 3 : 2);
    const run = lab.run();
    const backend = await engineBackend(run);
    if (!backend) {
      assert.equal(width, 65536);
      return;
    }
    assert.ok(width! ** 2 / 4 > 0.5 * backend.info.memoryBytes && width! ** 2 / 4 < backend.info.memoryBytes);
    const side = 2 ** Math.floor(Math.log2(width!));
    const world = { ...square(side), edges: 'torus', rule: conway } as const;
    const open = await OpenBoard.open(run, backend, await planEngine(run, backend, world), { soup: 1 });
    // The four corners, put together as they meet on the torus.
    const corners = async () => {
      const parts: Board[] = [];
      for (const top of [side - 32, 0])
        for (const left of [side / 32 - 1, 0]) {
          const { data } = (await open.view({ left, top, columns: 1, rows: 32, side: 1 })).frame!;
          parts.push({ ...square(32), words: new Uint32Array(new Uint8Array(data).buffer) });
        }
      return boardOf(square(64), (x, y) => cellAt(parts[2 * (y >> 5) + (x >> 5)]!, x % 32, y % 32) === 1);
    };
    let expected = await corners();
    for (let left = 10; left > 0;) left -= (await open.stepFor(100, left)).generations;
    for (let generation = 0; generation < 10; generation++)
      expected = stepByHand(expected, { ...world, ...square(64) });
    const middle = (board: Board) => boardOf(square(44), (x, y) => cellAt(board, x + 10, y + 10) === 1);
    assert.deepEqual(middle(await corners()), middle(expected));
    await open.close();
    assertOk(await lab.perform(stepLife({ ...tooLarge, size: square(100) })));
  },
};
