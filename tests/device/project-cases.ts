import assert from 'node:assert/strict';
import path from 'node:path';
import { runFileProgram } from '../../extension/core/operations/run';
import { assertOk, errorsOf, type Lab } from '../support/lab';
import type { Cases } from './case';
import { runProgram } from './program-cases';

function writeProject(lab: Lab, name: string) {
  const write = (file: string, text: string) => lab.write(`${name}/${file}`, text);
  write('.git/HEAD', '');
  write('libs/common/inc/scale.cuh', '__device__ int scale(int);\n');
  write('libs/common/src/scale.cu', '#include "scale.cuh"\n__device__ int scale(int n) { return 6 * n; }\n');
  write('app/solve.h', 'int solve(int);\nextern "C" int seven(void);\n');
  write('app/seven.c', 'int seven(void) { int class = 7; return class; }\n');
  write('app/broken.cu', 'int unrelated() { this does not compile }\n');
  write('app/other.cu', 'int solve(int) { return 0; }\nint main() {}\n');
  const solve = write(
    'app/solve.cu',
    `#include <scale.cuh>\n#include "solve.h"
    // glider: apply<<<1, 1>>>(constant(1, value=2))
    __global__ void apply(int* p) { *p = scale(*p); }
    int solve(int n) { int* p; cudaMalloc(&p, 4); cudaMemcpy(p, &n, 4, cudaMemcpyHostToDevice);
      apply<<<1, 1>>>(p); cudaMemcpy(&n, p, 4, cudaMemcpyDeviceToHost); return n; }`,
  );
  return {
    solve,
    main: write('app/main.cpp', '#include <cstdio>\n#include "solve.h"\nint main() { printf("%d", solve(seven())); }'),
  };
}

export const projectCases: Cases = {
  async "finds a program's headers and other sources, and links device code across them"(lab) {
    const { main, solve } = writeProject(lab, 'project');
    const report = await runProgram(lab, main);
    assertOk(report);
    assert.deepEqual(report.build!.companions!.map((file) => path.basename(file)).sort(), [
      'scale.cu',
      'seven.c',
      'solve.cu',
    ]);
    const { file, launches } = report.kernels!.find(({ name }) => name === 'apply')!;
    assert.deepEqual([report.program!.stdout, file, launches], ['42', solve, 1]);
    const fromKernels = await lab.perform(
      runFileProgram(solve, { arguments: [], console: { onOutput: () => undefined } }),
    );
    assert.equal(fromKernels.program!.stdout, '42');
  },

  async 'runs a kernel that calls a device function in another file'(lab) {
    const [out] = await lab.launch(writeProject(lab, 'linked').solve, 'apply');
    assert.deepEqual([...new Int32Array(out!)], [12]);
  },

  async 'takes sources and flags from directives, and marks a source that is missing'(lab) {
    lab.write('named/far away/part.cpp', 'int part() { return VALUE; }');
    const text =
      '// glider: sources "far away/part.cpp"\n// glider: flags -DVALUE=5 -lm\n#include <stdio.h>\nint part();\nint main() { printf("%d", part()); }';
    assert.equal((await runProgram(lab, lab.write('named/main.cu', text))).program?.stdout, '5');
    const [error] = errorsOf(await runProgram(lab, lab.write('named/main.cu', text.replace('far ', 'not '))));
    assert.deepEqual([error!.code, error!.line, error!.column], ['bad-directive', 1, 20]);
  },

  async 'runs a main that is C or C++ as that language'(lab) {
    const source =
      '#include <stdio.h>\n#ifdef __NVCC__\n#ifdef __CUDACC__\n#error\n#endif\n#endif\nint main() { printf("plain"); }';
    for (const name of ['plain/a.c', 'plain/b.cpp'])
      assert.equal((await runProgram(lab, lab.write(name, source))).program?.stdout, 'plain');
  },

  async 'builds a program by itself if a guess at its other sources is wrong'(lab) {
    lab.write('guess/helper.cu', 'void helper() { this does not compile }');
    const report = await runProgram(lab, lab.write('guess/main.cu', 'void helper();\nint main() {}'));
    assertOk(report);
    assert.deepEqual(report.build!.companions, []);
  },

  async 'links cuBLAS for a program that calls it'(lab) {
    const source = `#include <cublas_v2.h>\n#include <stdio.h>
      int main() { float values[] = {3, 4}, *device, norm; cublasHandle_t handle; cublasCreate(&handle);
        cudaMalloc(&device, 8); cudaMemcpy(device, values, 8, cudaMemcpyHostToDevice);
        cublasSnrm2(handle, 2, device, 1, &norm); printf("%g", norm); cublasDestroy(handle); }`;
    const report = await runProgram(lab, lab.write('blas.cu', source));
    assert.deepEqual(report.build!.libraries, ['cublas']);
    assert.deepEqual([errorsOf(report), report.program!.stdout], [[], '5']);
    assert.equal(report.kernels?.some(({ launches }) => launches) ?? false, lab.device === 'gpu');
  },

  async 'draws a timeline of kernels and copies, whose size does not grow with their number'(lab) {
    const source = `__global__ void tick(char* p) { *p = 1; }
      char host[1 << 20];
      int main() { char* p; cudaMalloc(&p, sizeof host); cudaMemcpy(p, host, sizeof host, cudaMemcpyHostToDevice);
        for (int i = 0; i < 5000; i++) tick<<<1, 1>>>(p);
        cudaMemcpy(host, p, 100, cudaMemcpyDeviceToHost); }`;
    const { lanes, transferShare, durationNs } = (await runProgram(lab, lab.write('timeline.cu', source))).timeline!;
    assert.deepEqual(
      lanes.map(({ kind, count, bytes }) => [kind, count, bytes]),
      [
        ['toDevice', 1, 1 << 20],
        ['kernel', 5000, undefined],
        ['toHost', 1, 100],
      ],
    );
    const [up, ticks, down] = lanes;
    assert.ok(ticks!.spans.length <= 300);
    assert.deepEqual(
      [ticks!.spans.reduce((sum, { count }) => sum + count, 0), up!.spans[0]!.startNs, down!.spans[0]!.endNs],
      [5000, 0, durationNs],
    );
    assert.equal(transferShare, (up!.busyNs + down!.busyNs) / (up!.busyNs + ticks!.busyNs + down!.busyNs));
  },
};
