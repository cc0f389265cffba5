import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OpenBoard } from '../../extension/core/life/open-board';
import { conway } from '../../extension/core/life/rule';
import { host } from '../../extension/core/operations/step-life';
import { boardOf, stepByHand } from '../support/life';
import { useLab } from '../support/project';

const lab = useLab();

const side = fc.integer({ min: 1, max: 70 });
const neighbourCounts = fc.integer({ min: 0, max: 511 });
const worlds = fc.record({
  width: side,
  height: side,
  edges: fc.constantFrom('torus', 'dead', 'frozen'),
  rule: fc.oneof(fc.constant(conway), fc.record({ birth: neighbourCounts, survival: neighbourCounts })),
});

test.for(['reference', 'sliced'] as const)('the %s stepper follows the rules on any board', async (engine) => {
  const cells = fc.array(fc.boolean(), { minLength: 50, maxLength: 200 });
  const property = fc.asyncProperty(worlds, cells, async (world, bits) => {
    let expected = boardOf(world, (x, y) => bits[(x * 7 + y * y) % bits.length]!);
    const open = await OpenBoard.open(lab.run(), host, { kind: 'host', engine, world }, { board: expected });
    for (let generation = 0; generation < 3; generation++) {
      expect((await open.stepFor(0, Infinity)).generations).toBe(1);
      expected = stepByHand(expected, world);
      expect(await open.read()).toEqual(expected);
    }
    await open.close();
  });
  await fc.assert(property, { seed: 3 });
});

test('a board large enough to be shared among threads comes out the same', async () => {
  const world = { width: 2100, height: 1100, edges: 'torus', rule: conway } as const;
  const open = await OpenBoard.open(lab.run(), host, { kind: 'host', engine: 'reference', world }, { soup: 1 });
  const start = await open.read();
  await open.stepFor(0, 1);
  expect(Buffer.from((await open.read()).words.buffer).equals(Buffer.from(stepByHand(start, world).words.buffer))).toBe(
    true,
  );
  const trial = { plan: { kind: 'host', engine: 'sliced', world } as const, start: { soup: 1 }, steps: [3] };
  expect(await lab.run().call(host, 'trial', { ...trial, world })).toEqual({});
  expect(await lab.run().call(host, 'trial', { ...trial, world: { ...world, edges: 'dead' } })).toHaveProperty(
    'mismatch',
  );
});
