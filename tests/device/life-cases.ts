import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { host, planEngine } from '../../extension/core/life/engine/engine';
import { OpenBoard } from '../../extension/core/life/engine/open-board';
import { cellAt } from '../../extension/core/life/model/board';
import { windowFor } from '../../extension/core/life/model/frame';
import { conway } from '../../extension/core/life/model/rule';
import { runFileKernels } from '../../extension/core/operations/run';
import { stepLife } from '../../extension/core/operations/step-life';
import { verifyFile } from '../../extension/core/operations/verify';
import type { Report } from '../../extension/core/report/report';
import { assertOk, edited, errorsOf, withBug } from '../support/lab';
import { boardOf, populationOf } from '../support/life';
import type { Cases } from './case';

export function findings(report: Report) {
  const judged = report.kernels!.filter(({ life }) => life);
  return Object.fromEntries(
    judged.map(({ name, life }) => [name, [life!.verdict, life!.edges, life!.sizes].join('; ')]),
  );
}

export const lifeCases: Cases = {
  async 'binds, verifies and times the example'(lab) {
    const report = await lab.perform(runFileKernels(lab.write('example.cu', lab.example), { isAsked: true }));
    assertOk(report);
    assert.deepEqual(findings(report), { life: 'correct; torus; square, a multiple of 32, at most 46336' });
    const { life, time } = report.kernels![0]!;
    assert.equal(life!.rule, 'B3/S23');
    assert.equal(life!.cellsPerSecond, (life!.width! * life!.height! * 1e9) / time!.medianNs);
    assert.equal(time!.method === 'emulated', lab.device === 'cpu');
  },

  async 'prints a binding that can be pasted into the file'(lab) {
    const found = await lab.perform(verifyFile(lab.write('found.cu', lab.example)));
    const pasted = await lab.perform(
      verifyFile(lab.write('pasted.cu', edited(lab.example, '__global__', `${found.life!.binding!}\n__global__`))),
    );
    assertOk(pasted);
    assert.deepEqual(pasted.life, found.life);
  },

  async 'binds the common conventions by their behaviour, and leaves other kernels alone'(lab) {
    const report = await lab.perform(verifyFile(lab.fixture('life/conventions.cu')));
    assertOk(report);
    assert.deepEqual(findings(report), {
      bools: 'correct; torus; square, a multiple of 32, at most 32736',
      backwards: 'correct; dead; any shape, at most 46340',
      rows_along_x: 'correct; torus; any shape, at most 46340',
      striding: 'correct; torus; any shape, at most 46340',
      by_total: 'correct; torus; any shape, at most 46340',
      frozen_border: 'correct; frozen; square, at most 46340',
      tiled: 'correct; dead; any shape, at most 46340',
    });
  },

  async 'follows directives for other layouts and for steps of several launches'(lab) {
    const report = await lab.perform(verifyFile(lab.fixture('life/directed.cu')));
    assertOk(report);
    assert.deepEqual(findings(report), {
      letters: 'correct; torus; any shape, a multiple of 8, at most 46336',
      ghosted: 'correct; torus; square, at most 46340',
      packed: 'correct; torus; any shape, a multiple of 8, at most 8192',
      twice: 'correct; dead; exactly 80×80',
    });
  },

  async 'names the first wrong cell'(lab) {
    const report = await lab.perform(verifyFile(lab.write('edge.cu', withBug(lab.example, 'wrongCell'))));
    const { width, generation, x, expected, actual } = report.life!.firstMismatch!;
    assert.deepEqual(
      [report.exitStatus, report.life!.verdict, generation, x, expected + actual],
      [1, 'wrong', 1, width - 1, 1],
    );
    assert.match(errorsOf(report)[0]!.message, /^Cell \(127, \d+\) should be (alive|dead) in generation 1 \(it was/);
  },

  async 'calls a kernel with a common slip wrong, and never unbound'(lab) {
    const slips = [
      ['  neighbours += world[down * size + x];\n', ''],
      ['(x + 1) % size', 'x'],
      ['(x + 1) % size', '(x + 2) % size'],
      [
        'buffer[y * size + x] = neighbours == 3 || (alive && neighbours == 2);',
        'if (neighbours == 3 || (alive && neighbours == 2)) buffer[y * size + x] = 1;',
      ],
    ] as const;
    for (const [index, [from, to]] of slips.entries()) {
      const report = await lab.perform(verifyFile(lab.write(`slip${index}.cu`, edited(lab.example, from, to))));
      assert.equal(report.life!.verdict, 'wrong', to);
      assert.equal(errorsOf(report)[0]!.message.includes('never wrote it'), index === 3);
    }
  },

  async 'finds a mistake that a square board hides'(lab) {
    const source = edited(
      readFileSync(lab.fixture('life/conventions.cu'), 'utf8'),
      'fate(in, col, row, cols, rows, true)',
      'fate(in, col, row, cols, min(rows, cols), true)',
    );
    const { life } = await lab.perform(verifyFile(lab.write('oblong.cu', source), 'rows_along_x'));
    assert.equal(life!.verdict, 'wrong');
    assert.ok(life!.firstMismatch!.height > life!.firstMismatch!.width);
    assert.equal(life!.firstMismatch!.inCommon!.at(-1), 'only when width < height');
  },

  async 'accepts another rule with a warning, unless a directive names the rule'(lab) {
    const highLife = edited(lab.example, 'neighbours == 3 ||', 'neighbours == 3 || (!alive && neighbours == 6) ||');
    const verify = (directive: string) =>
      lab.perform(verifyFile(lab.write('high.cu', edited(highLife, '__global__', `${directive}\n__global__`))));
    const outcome = ({ ok, life, diagnostics }: Report) => [
      ok,
      life!.verdict,
      life!.rule,
      diagnostics.map(({ code }) => code),
    ];
    assert.deepEqual(outcome(await verify('')), [true, 'correct', 'B36/S23', ['not-conway']]);
    assert.deepEqual(outcome(await verify('// glider: life rule=B36/S23')), [true, 'correct', 'B36/S23', []]);
    assert.deepEqual(outcome(await verify('// glider: life rule=B3/S23')), [false, 'wrong', 'B3/S23', ['wrong-cell']]);
  },

  async 'calls a kernel that it cannot call unbound, and never wrong'(lab) {
    // After four turns, neither of the buffers of `twice` holds the next generation.
    const source = readFileSync(lab.fixture('life/directed.cu'), 'utf8')
      .replace(/^\/\/ glider:.*$/gm, '')
      .replace('turn < 2', 'turn < 4')
      .replaceAll('turn == 0', 'turn % 2 == 0');
    const found = [];
    for (const kernel of ['letters', 'ghosted', 'packed', 'twice'])
      found.push((await lab.perform(verifyFile(lab.write('bare.cu', source), kernel))).life!);
    assert.deepEqual(new Set(found.map(({ verdict }) => verdict)), new Set(['correct']));
    assert.match(found.at(-1)!.binding!, /generations=4 result=board/);

    const scrambled = edited(source, '[y * SIDE + threadIdx.x] = fate', '[y * SIDE + threadIdx.x * 7 % SIDE] = fate');
    const report = await lab.perform(verifyFile(lab.write('scrambled.cu', scrambled), 'twice'));
    assert.equal(report.life!.verdict, 'unbound');
    assert.equal(report.exitStatus, 1);
    assert.match(
      errorsOf(report)[0]!.message,
      /It tried \d+ launches with [^]*\/\/ glider: twice<<<.*>>>\(board, next/,
    );
  },

  async 'keeps the binding of a kernel that an edit has ruined, across a restart'(lab) {
    assertOk(await lab.perform(verifyFile(lab.write('ruined.cu', lab.example))));
    const ruined = edited(lab.example, '= neighbours == 3 || (alive && neighbours == 2)', '= neighbours + alive');
    await lab.restart();
    assert.equal((await lab.perform(verifyFile(lab.write('ruined.cu', ruined)))).life!.verdict, 'wrong');
  },

  async 'steps a soup to the same cells with the example as with the built-in engine'(lab) {
    const request = { start: { soup: 3 }, size: { width: 256, height: 256 }, generations: 75 };
    const [byKernel, byEngine] = [lab.write('kernel.rle', ''), lab.write('engine.rle', '')];
    const report = await lab.perform(
      stepLife({ ...request, file: lab.write('example.cu', lab.example), out: byKernel }),
    );
    assertOk(report);
    assertOk(await lab.perform(stepLife({ ...request, out: byEngine })));
    assert.ok(report.life!.population! > 1000);
    assert.equal(readFileSync(byKernel, 'utf8'), readFileSync(byEngine, 'utf8'));
  },

  async 'cuts frames and counts cells on the device'(lab) {
    const world = { width: 384, height: 101, rule: conway, edges: 'torus' } as const;
    const board = boardOf(world, (x, y) => (x * x + 7 * y) % 5 === 0 && x < 300);
    const run = lab.run();
    const backend = await run.backend();
    const onDevice = await OpenBoard.open(run, backend, await planEngine(run, backend, world), { board });
    const onHost = await OpenBoard.open(run, host, { kind: 'host', engine: 'reference', world }, { board });
    for (const open of [onDevice, onHost]) {
      assert.deepEqual(await open.read(), board);
      const near = await open.view(windowFor({ x: 70, y: 90, width: 40, height: 30, pixelsPerCell: 4 }, world));
      assert.equal(near.population, populationOf(board));
      const { data, ...window } = near.frame!;
      assert.deepEqual(window, { left: 2, top: 90, columns: 2, rows: 11, side: 1 });
      for (let at = 0; at < 64 * 11; at++)
        assert.equal((data[at >> 3]! >> (at % 8)) & 1, cellAt(board, 64 + (at % 64), 90 + (at >> 6)));

      const far = (await open.view(windowFor({ x: -50, y: -50, width: 900, height: 900, pixelsPerCell: 0.3 }, world)))
        .frame!;
      assert.deepEqual([far.side, far.columns, far.rows], [4, 96, 26]);
      const alive = populationOf(boardOf({ width: 4, height: 4 }, (x, y) => cellAt(board, 8 + x, 4 + y) === 1));
      assert.deepEqual([far.data[96 + 2], far.data[95]], [Math.ceil((alive * 255) / 16), 0]);
      await open.close();
    }
  },
};
