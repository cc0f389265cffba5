// Snippets, expanded into the files of fixtures/snippets and run.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { tuneFile } from '../../extension/core/operations/tune';
import { assertOk, errorsOf, type Lab } from '../support/lab';
import { expandAll } from '../support/snippets';
import type { Cases } from './case';
import { runProgram } from './program-cases';

function expanded(lab: Lab, name: string) {
  return lab.write(`snippets/${name}`, expandAll(readFileSync(lab.fixture(`snippets/${name}`), 'utf8')));
}

export const snippetCases: Cases = {
  async 'snippets: kernels and host code give the right results, and a call that fails stops the program'(lab) {
    const report = await runProgram(lab, expanded(lab, 'program.cu'));
    assert.deepEqual(report.program?.stdout.split('\n') ?? report.diagnostics, [
      ...['twice 1404', 'transpose 665', 'timed -702', 'stencil 3765', 'block 246753', 'warp 1520', 'texture 73'],
      ...['histogram 50 50', 'constant 10', 'streams 703', 'mean square 0.33', ''],
    ]);
    assert.match(report.program!.stderr, /program\.cu:\d+: out of memory/);
    assert.deepEqual(
      report.diagnostics.map(({ code }) => code),
      ['cuda-error', 'exit-status'],
    );
  },

  async 'snippets: each thread draws from its own cuRAND generator'(lab) {
    const report = await runProgram(lab, expanded(lab, 'random.cu'));
    assert.deepEqual([errorsOf(report), report.program?.stdout], [[], 'mean 0.50\n']);
  },

  async 'snippets: the templates of a new file work as they are'(lab) {
    const [program, kernel, life] = [
      await runProgram(lab, expanded(lab, 'skeleton.cu')),
      await runProgram(lab, expanded(lab, 'template.cu')),
      await runProgram(lab, expanded(lab, 'life.cu')),
    ];
    for (const { diagnostics } of [program, kernel, life]) assert.deepEqual(diagnostics, []);
    assert.equal(program.program!.stdout, 'out[999] = 998001\n');
    assert.ok(Math.abs(kernel.kernels![0]!.buffers![0]!.mean - 1) < 0.01);
    assert.equal(life.kernels![0]!.life!.verdict, 'correct');
  },

  async 'snippets: each directive takes effect'(lab) {
    const file = expanded(lab, 'kernels.cu');
    const report = await runProgram(lab, file);
    assertOk(report);
    const [, twice, tile, step] = report.kernels!;
    assert.deepEqual(report.build!.compilerFlags, ['-use_fast_math']);
    assert.deepEqual([twice!.output!.verdict, twice!.output!.tolerance], ['correct', 1e-4]);
    assert.ok(twice!.rates!.bytesPerSecond! > twice!.rates!.flopsPerSecond!);
    assert.deepEqual([tile!.life!.verdict, step!.life!.verdict, step!.life!.edges], ['correct', 'correct', 'frozen']);
    const [tuning] = (await lab.perform(tuneFile(file, { kernel: 'twice', budgetSeconds: 60 }))).tunings!;
    assert.deepEqual([tuning!.settings.length, tuning!.excluded], [2, 1]);

    lab.write('snippets/far/other.cu', 'int answer() { return 42; }');
    assertOk(await runProgram(lab, expanded(lab, 'sources.cu')));
  },
};
