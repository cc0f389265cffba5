import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Backend } from '../../extension/core/device/backend';
import { planStep } from '../../extension/core/life/binder/binding';
import { host, planEngine } from '../../extension/core/life/engine/engine';
import { OpenBoard } from '../../extension/core/life/engine/open-board';
import { cellAt, emptyBoard, type Board, type World } from '../../extension/core/life/model/board';
import { clipped, erasePatch, linePatch, stampPatch } from '../../extension/core/life/model/patch';
import { conway } from '../../extension/core/life/model/rule';
import { nearestSize, square } from '../../extension/core/life/model/sizes';
import type { StepperPlan } from '../../extension/core/life/model/stepper-plan';
import { judgeFile } from '../../extension/core/operations/verify';
import { edited, withBug, type Lab } from '../support/lab';
import { boardOf, picture, populationOf, stepByHand } from '../support/life';
import { Panel } from '../support/panel';
import { until } from '../support/processes';
import type { Cases } from './case';

interface LifeKernel {
  name: string;
  on: Pick<Backend, 'address'>;
  plan: StepperPlan;
  world: World;
}

/** Interleaved and plain words, the host's engine, and users' layouts: letters, ghost cells and packed bits. */
async function everyLayout(lab: Lab): Promise<LifeKernel[]> {
  const run = lab.run();
  const backend = await run.backend();
  const subjects: LifeKernel[] = [];
  for (const width of [384, 301]) {
    const world = { width, height: 141, rule: conway, edges: 'torus' } as const;
    subjects.push({ name: `engine ${width}`, on: backend, plan: await planEngine(run, backend, world), world });
    subjects.push({ name: `host ${width}`, on: host, plan: { kind: 'host', engine: 'sliced', world }, world });
  }
  const file = lab.write('layouts.cu', readFileSync(lab.fixture('life/directed.cu')));
  for (const { subject, binding, built } of await judgeFile(run, lab.session, file)) {
    const { rule, edges, claims } = binding!;
    const world = { ...nearestSize({ width: 160, height: 96 }, claims), rule, edges };
    subjects.push({ name: subject.name, on: backend, plan: planStep(binding!, built, world), world });
  }
  assert.ok(subjects.length >= 8);
  return subjects;
}

function densityByHand(board: Board, left: number, top: number, side: number) {
  let alive = 0;
  for (let y = top; y < Math.min(board.height, top + side); y++)
    for (let x = left; x < Math.min(board.width, left + side); x++) alive += cellAt(board, x, y);
  return Math.ceil((255 * alive) / side ** 2);
}

export const viewerCases: Cases = {
  async 'viewer: counts cells and cuts density frames at every scale, in every layout'(lab) {
    for (const { name, on, plan, world } of await everyLayout(lab)) {
      const board = boardOf(world, (x, y) => (x * x + 3 * y * y + x * y) % 11 < (x + y) % 7);
      const open = await OpenBoard.open(lab.run(), on, plan, { board });
      assert.equal((await open.view()).population, populationOf(board), name);
      for (let side = 2; side <= 512; side *= 2) {
        const [across, down] = [Math.ceil(world.width / side), Math.ceil(world.height / side)];
        const [left, top] = [across > 2 ? 1 : 0, down > 2 ? 1 : 0];
        const window = { left, top, columns: across - left, rows: down - top, side };
        const expected = Array.from({ length: window.columns * window.rows }, (_, at) =>
          densityByHand(
            board,
            (left + (at % window.columns)) * side,
            (top + Math.floor(at / window.columns)) * side,
            side,
          ),
        );
        assert.deepEqual([...(await open.view(window)).frame!.data], expected, `${name}, side ${side}`);
      }
      await open.close();
    }
  },

  async 'viewer: draws on an empty board and erases, in every layout'(lab) {
    for (const { name, on, plan, world } of await everyLayout(lab)) {
      const isStamped = (x: number, y: number) => (x + 2 * y) % 3 !== 0;
      const open = await OpenBoard.open(lab.run(), on, plan);
      assert.deepEqual(await open.read(), emptyBoard(world), name);
      await open.draw([
        stampPatch(boardOf({ width: 500, height: 20 }, isStamped), { x: 29, y: 5 }, world)!,
        erasePatch(clipped({ x: 60, y: 10, width: 70, height: 4 }, world)!),
        linePatch({ x: -5, y: -5 }, { x: 40, y: 40 }, true, world)!,
      ]);
      const expected = boardOf(world, (x, y) => {
        if (x === y && x <= 40) return true;
        return x >= 29 && y >= 5 && y < 25 && isStamped(x - 29, y - 5) && !(x >= 60 && x < 130 && y >= 10 && y < 14);
      });
      assert.deepEqual(picture(await open.read()), picture(expected), name);
      let stepped = expected;
      const { generations } = await open.stepFor(0, open.leastStep);
      for (let step = 0; step < generations; step++) stepped = stepByHand(stepped, world);
      assert.deepEqual(picture(await open.read()), picture(stepped), name);
      await open.close();
    }
  },

  async 'viewer: counts a large soup as the host does'(lab) {
    const world = { ...square(lab.device === 'gpu' ? 16384 : 1024), rule: conway, edges: 'torus' } as const;
    const run = lab.run();
    const backend = await run.backend();
    const onDevice = await OpenBoard.open(run, backend, await planEngine(run, backend, world), { soup: 9 });
    const onHost = await OpenBoard.open(run, host, { kind: 'host', engine: 'sliced', world }, { soup: 9 });
    const window = { left: 0, top: 0, columns: world.width / 128, rows: world.height / 128, side: 128 };
    const [actual, expected] = [await onDevice.view(window), await onHost.view(window)];
    assert.equal(actual.population, expected.population);
    assert.ok(Math.abs(actual.population / world.width ** 2 - 0.5) < 0.01);
    assert.deepEqual([...actual.frame!.data], [...expected.frame!.data]);
    for (const open of [onDevice, onHost]) await open.close();
  },

  async 'viewer: paints exactly the cells that a kernel gets wrong'(lab) {
    await using panel = new Panel(lab);
    await panel.adopt(withBug(lab.example, 'wrongCell'));
    await panel.after({ type: 'reset' });
    const before = panel.cells;
    const { wrongCells, frame } = await panel.after({ type: 'step' });
    const right = stepByHand(before, { ...before, rule: conway, edges: 'torus' });
    const wrong = boardOf(before, (x, y) => cellAt(right, x, y) !== cellAt(panel.cells, x, y));
    assert.ok(wrongCells! > 10);
    assert.equal(wrongCells, populationOf(wrong));
    assert.deepEqual(new Uint32Array(new Uint8Array(frame.wrong!).buffer), wrong.words);

    await panel.adopt(lab.example);
    assert.equal(panel.status.board!.showsWrong, false);
    assert.equal((await panel.after({ type: 'showWrong', isOn: true }, { type: 'step' })).wrongCells, 0);
  },

  async 'viewer: paints on a paused board the cells that a new kernel is about to get wrong'(lab) {
    await using panel = new Panel(lab);
    await panel.adopt(lab.example);
    const { generation } = await panel.after({ type: 'step' });
    const before = panel.cells;
    await panel.adopt(withBug(lab.example, 'wrongCell'));
    const { wrongCells, frame } = panel.frame;
    assert.deepEqual([panel.frame.generation, panel.cells], [generation, before]);
    assert.ok(wrongCells! > 0);
    assert.deepEqual((await panel.after({ type: 'step' })).frame.wrong, frame.wrong);
  },

  async 'viewer: tries the size that it draws, and says so if the kernel is wrong there'(lab) {
    await using panel = new Panel(lab);
    await panel.adopt(edited(lab.example, '(x + 1) % size', '(x + 1) % (size == 416 ? 415 : size)'));
    assert.deepEqual([panel.status.notice, panel.status.board!.showsWrong], [undefined, false]);
    await panel.after({ type: 'settings', settings: { ...square(416), rule: 'B3/S23', edges: 'torus', seed: 1 } });
    assert.match(panel.status.notice!.text, /wrong on a board of this size.*random 416×416 board/);
    assert.ok((await panel.after({ type: 'step' })).wrongCells! > 0);
  },

  async 'viewer: steps back through changes of code to the generations as they were'(lab) {
    await using panel = new Panel(lab);
    const seen = new Map<number, Board>();
    for (const source of [lab.example, withBug(lab.example, 'wrongCell'), edited(lab.example, '== 2', '== 4')]) {
      await panel.adopt(source);
      const from = seen.size;
      if (from === 0) await panel.after({ type: 'reset' });
      panel.board.handle({ type: 'speed', speed: 5 });
      await panel.after({ type: 'play' });
      await until('it has played', () => seen.set(panel.frame.generation, panel.cells).size > from + 3);
      await panel.after({ type: 'pause' });
    }
    let compared = 0;
    while (panel.frame.generation > 0) {
      const { generation } = await panel.after({ type: 'back' });
      if (!seen.has(generation)) continue;
      assert.deepEqual(panel.cells, seen.get(generation), `generation ${generation}`);
      compared++;
    }
    assert.ok(compared > 5);
  },

  async 'viewer: offers the whole board again after a kernel that took a smaller one'(lab) {
    const sized = (side: number) =>
      edited(lab.example, '__global__', `// glider: life width=${side} height=${side}\n__global__`);
    await using panel = new Panel(lab);
    await panel.adopt(sized(256));
    await panel.after({ type: 'step' });
    const whole = panel.cells;
    await panel.adopt(sized(64));
    assert.match(panel.status.notice!.text, /cropped to 64×64/);
    await panel.adopt(sized(256));
    await panel.after({ type: 'undo' });
    assert.deepEqual(panel.cells, whole);
  },

  async 'viewer: a board that coasts is at the generation that its frames say'(lab) {
    const world = { ...square(256), rule: conway, edges: 'torus' } as const;
    const run = lab.run();
    const backend = await run.backend();
    const coasting = await OpenBoard.open(run, backend, await planEngine(run, backend, world), { soup: 4 });
    const plain = await OpenBoard.open(run, host, { kind: 'host', engine: 'reference', world }, { soup: 4 });
    const window = { left: 0, top: 0, columns: 8, rows: 256, side: 1 };
    for (let turn = 0; turn < 6; turn++) {
      const { view, generations } = await coasting.viewAndCoast(window, 5);
      assert.deepEqual(view, await plain.view(window));
      for (let left = generations; left > 0;) left -= (await plain.stepFor(100, left)).generations;
    }
    assert.deepEqual(await coasting.read(), await plain.read());
    await coasting.viewAndCoast(window, 5);
    for (const open of [coasting, plain]) await open.close();
  },

  async 'viewer: steps back and undoes on the built-in engine'(lab) {
    await using panel = new Panel(lab);
    await panel.openPattern(lab.write('acorn.rle', 'x = 7, y = 3\nbo$3bo$2o2b3o!'));
    const seen = [panel.cells];
    for (let step = 0; step < 9; step++) {
      await panel.after({ type: 'step' });
      seen.push(panel.cells);
    }
    await panel.after({ type: 'draw', from: { x: 3, y: 3 }, to: { x: 9, y: 3 }, alive: true, startsStroke: true });
    assert.equal(panel.frame.population, populationOf(seen[9]!) + 7);
    await panel.after({ type: 'undo' });
    for (let generation = 9; generation >= 0; generation--) {
      assert.deepEqual([panel.frame.generation, panel.cells], [generation, seen[generation]]);
      await panel.after({ type: 'back' });
    }
  },
};
