import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { rungFile, rungNames } from '../../extension/core/life/sweep/ladder';
import { runFileKernels } from '../../extension/core/operations/run';
import { sweepLife } from '../../extension/core/operations/sweep';
import { assertOk, edited, errorsOf, withBug } from '../support/lab';
import type { Cases } from './case';

const quick = { budgetSeconds: 0.01, rungs: [] };

export const sweepCases: Cases = {
  async 'ladder: every rung is correct, and on a GPU is shown against the engine'(lab) {
    for (const rung of rungNames) {
      const report = await lab.perform(
        runFileKernels(rungFile(lab.session.devices.nativeFolder, rung), { isAsked: true }),
      );
      assert.deepEqual(report.diagnostics, [], rung);
      const { verdict, rule, edges, engineShare } = report.kernels![0]!.life!;
      assert.deepEqual([verdict, rule, edges], ['correct', 'B3/S23', rung === 'tile' ? 'dead' : 'torus']);
      assert.equal(engineShare !== undefined && engineShare > 0, lab.device === 'gpu');
    }
  },

  async 'sweep: charts a kernel and rungs beside the CPU, within the sizes that each claims'(lab) {
    const file = lab.write(
      'mine.cu',
      edited(lab.example, '__global__', '// glider: life multiple=96 max=600\n__global__'),
    );
    const outputs = [lab.write('sweep.csv', ''), lab.write('sweep.svg', '')];
    const report = await lab.perform(sweepLife({ ...quick, file, rungs: ['generations'], largestSide: 1024, outputs }));
    assertOk(report);
    const { curves, share, doing } = report.sweep!;
    assert.deepEqual([share, doing], [1, undefined]);
    const [device, sides] = [lab.device === 'gpu' ? 'gpu' : 'emulated', [256, 512, 768, 1024]];
    assert.deepEqual(
      curves.map((curve) => [curve.name, curve.device, curve.points.map(({ width }) => width)]),
      [
        ['life', device, [288, 576]],
        ['rung 5: generations', device, sides],
        ...(lab.device === 'gpu' ? [['GPU engine', 'gpu', sides]] : []),
        ['CPU engine', 'cpu', sides],
        ['CPU loop', 'cpu', sides],
      ],
    );
    for (const curve of curves) {
      for (const [at, { width, height, generations, ns, cellsPerSecond, speedup }] of curve.points.entries()) {
        assert.equal(cellsPerSecond, (width * height * generations * 1e9) / ns);
        assert.ok(generations === 10_000 || (generations < 10_000 && ns >= 0.01e9));
        const hasSpeedup = curve.kind !== 'loop' && curve.device !== 'emulated';
        assert.equal(speedup, hasSpeedup ? cellsPerSecond / curves.at(-1)!.points[at]!.cellsPerSecond : undefined);
      }
    }
    const [csv, svg] = outputs.map((output) => readFileSync(output, 'utf8'));
    const points = curves.flatMap((curve) => curve.points).length;
    assert.equal(csv!.trim().split('\n').length, 1 + points);
    assert.equal(svg!.match(/<circle/g)!.length, points);
    assert.equal(svg!.includes('life (emulated)'), lab.device === 'cpu');
  },

  async 'sweep: times no wrong kernel, even one that goes wrong only on a board that verification did not try'(lab) {
    const wrong = await lab.perform(
      sweepLife({ ...quick, file: lab.write('wrong.cu', withBug(lab.example, 'wrongCell')) }),
    );
    assert.deepEqual([wrong.exitStatus, wrong.sweep!.curves], [1, []]);

    const file = lab.write(
      'late.cu',
      edited(lab.example, 'int right = (x + 1) % size', 'int right = (x + 1) % (size == 768 ? 600 : size)'),
    );
    const late = await lab.perform(sweepLife({ ...quick, file, largestSide: 1024 }));
    const { curves } = late.sweep!;
    assert.deepEqual([curves[0]!.points.length, curves.at(-1)!.points.length], [2, 4]);
    assert.match(errorsOf(late)[0]!.message, /^life: At 768×768: /);
    assert.equal(late.exitStatus, 1);
  },

  async 'sweep: leaves what it had measured when it is stopped'(lab) {
    const [stopper, output] = [new AbortController(), lab.write('stopped.csv', '')];
    const shares: number[] = [];
    const sweeping = lab.session.perform(sweepLife({ ...quick, outputs: [output] }), {
      ...{ settings: lab.settings, signal: stopper.signal },
      onReport({ sweep }) {
        shares.push(sweep?.share ?? 0);
        if (sweep?.doing === 'CPU loop at 768×768') stopper.abort();
      },
    });
    await assert.rejects(sweeping);
    assert.deepEqual(
      shares,
      shares.toSorted((a, b) => a - b),
    );
    assert.deepEqual(readFileSync(output, 'utf8').match(/^CPU loop,cpu,\d+/gm), [
      'CPU loop,cpu,256',
      'CPU loop,cpu,512',
    ]);
  },
};
