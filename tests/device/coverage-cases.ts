// Each program prints what it computes. The text beside it is what they print on an H100 or H200.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { assertOk, errorsOf } from '../support/lab';
import { needing, type Case, type Cases } from './case';
import { declaredProgram } from './declarations';
import { generatedProgram } from './generated';
import { runProgram } from './program-cases';

const programs = [
  'lockstep',
  'groups',
  'numbers',
  'halves',
  'textures',
  'libraries',
  'runtime',
  'graphs',
  'arrays',
  'habits',
  'generator',
  'nvrtc',
  'tensor',
  'staging',
  'cub',
  'products',
];

function printingCases(names: string[]): Cases {
  return Object.fromEntries(
    names.map((name): [string, Case] => [
      `prints what a GPU prints: ${name}`,
      async (lab) => {
        const report = await runProgram(lab, lab.fixture(`coverage/${name}.cu`));
        assertOk(report);
        assert.equal(report.program!.stdout, readFileSync(lab.fixture(`coverage/${name}.txt`), 'utf8'));
      },
    ]),
  );
}

export const coverageCases: Cases = {
  ...printingCases(programs),
  ...needing('Thrust', printingCases(['thrust'])),

  async 'gives the same results as the other device for generated kernels'(lab) {
    const resultsOf = async (seed: number, settings = {}) => {
      const report = await runProgram(lab, lab.write('generated.cu', generatedProgram(seed, 40)), { settings });
      assertOk(report);
      return report.program!.stdout;
    };
    assert.equal(await resultsOf(1), readFileSync(lab.fixture('coverage/generated.txt'), 'utf8'));
    for (const seed of lab.device === 'gpu' ? [2, 3, 4] : [])
      assert.equal(await resultsOf(seed), await resultsOf(seed, { device: { kind: 'cpu' } }), `seed ${seed}`);
  },

  async 'runs kernels that are declared in awkward C++'(lab) {
    for (const seed of [1, 2, 3]) {
      const report = await runProgram(lab, lab.write('declared.cu', declaredProgram(seed, 60)));
      assertOk(report);
      assert.equal(report.program!.stdout, 'right\n', `seed ${seed}`);
    }
  },

  async 'ends a kernel whose assertion fails, and lets the program go on'(lab) {
    const source = `#include <assert.h>\n#include <stdio.h>\n__global__ void k() { assert(threadIdx.x != 5); }
      int main() { k<<<1, 8>>>(); printf("%s", cudaGetErrorName(cudaDeviceSynchronize())); }`;
    const report = await runProgram(lab, lab.write('assert.cu', source));
    assert.deepEqual(
      [report.program!.stdout, errorsOf(report).map(({ code, line }) => [code, line])],
      ['cudaErrorAssert', [['crash', 3]]],
    );
    assert.match(report.program!.stderr, /block: \[0,0,0\], thread: \[5,0,0\] Assertion `threadIdx.x != 5` failed/);
  },
};
