import assert from 'node:assert/strict';
import { checkFile } from '../../extension/core/operations/check';
import { errorsOf, type Lab } from '../support/lab';
import type { Cases } from './case';

export function check(lab: Lab, file: string) {
  return lab.perform(checkFile(file, { arguments: [], console: { onOutput: () => undefined } }));
}

export const checkCases: Cases = {
  async 'checks sound code and finds nothing'(lab) {
    const { diagnostics, program } = await check(lab, lab.fixture('check/sound.cu'));
    assert.deepEqual([diagnostics, program!.stdout], [[], '256 120 1\n']);
  },

  async 'checks for bad addresses, unwritten memory and races in shared memory'(lab) {
    const bugs = [
      ['out-of-bounds', 'p[64 + threadIdx.x] = 1;'],
      ['unwritten', 'p[threadIdx.x] += 1;'],
      ['race', '__shared__ int s[64]; s[threadIdx.x] = threadIdx.x; p[threadIdx.x] = s[63 - threadIdx.x];'],
    ] as const;
    for (const [code, statement] of bugs) {
      const file = lab.write(
        'a bug.cu',
        `__global__ void k(int* p) {\n${statement}\n}\nint main() { int* p; cudaMalloc(&p, 256); k<<<1, 64>>>(p); cudaDeviceSynchronize(); cudaFree(p); }`,
      );
      const [first] = errorsOf(await check(lab, file));
      assert.deepEqual([first?.code, first?.file, first?.line], [code, file, 2]);
    }
  },
};
