import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { runFileKernels } from '../../extension/core/operations/run';
import { errorsOf, findToolkits } from '../support/lab';
import { hasNvcc, useLab } from '../support/project';

const lab = useLab();

test('a cached build follows its headers, and nothing is written beside the source', async () => {
  const file = lab.write(
    'headers/a.cu',
    '#include "n.h"\n// glider: k<<<1, 1>>>(zeros(1))\n__global__ void k(int* p) { *p = N; }',
  );
  for (const value of [1, 2, 1]) {
    lab.write('headers/n.h', `#define N ${value}\n`);
    expect([...new Int32Array((await lab.launch(file, 'k'))[0]!)]).toEqual([value]);
  }
  expect(readdirSync(path.dirname(file))).toEqual(['a.cu', 'n.h']);
});

test('nvcc is not run again for a file that has not changed', async ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  const log = lab.write('calls', '');
  const nvccPath = lab.write(
    'counting/nvcc',
    `#!/bin/sh\necho "$*" >> "${log}"\nexec "${(await findToolkits())[0]!.nvcc}" "$@"\n`,
  );
  chmodSync(nvccPath, 0o755);
  const file = lab.write('same.cu', '__global__ void k() {}');
  const compiles = async (defines: string[]) => {
    await lab.perform(buildFile(file), { nvccPath, defines, usesNvrtc: false });
    return readFileSync(log, 'utf8').match(/source\.cu -Xcompiler=-iquote\S*glider-test/g)?.length;
  };
  expect([await compiles([]), await compiles([]), await compiles(['A=1'])]).toEqual([1, 1, 2]);
});

test('kernels that are overloaded or switched off do not break the build', async () => {
  const source = `#ifdef NEVER\n__global__ void off() {}\n#endif\n__global__ void twin(int) {}\n__global__ void twin(float) {}
    // glider: on<<<1, 1>>>()\n__global__ void on() {}`;
  const report = await lab.perform(runFileKernels(lab.write('guesses.cu', source), { isAsked: true }));
  expect([report.diagnostics, report.kernels!.filter(({ time }) => time).map(({ name }) => name)]).toEqual([
    [],
    ['on'],
  ]);
});

test('a brace that is never closed is blamed on the file', async () => {
  const file = lab.write('open.cu', '__global__ void k(int* p) {\n  if (*p) {\n}\n');
  const errors = errorsOf(await lab.perform(buildFile(file)));
  expect(errors.length).toBeGreaterThan(0);
  for (const error of errors) expect([error.file, error.line! <= 4]).toEqual([file, true]);
});

test.for([
  ['j<<<1, 1>>>(zeros(1), 1)', 'There is no kernel named j. This file has k and t.'],
  ['t<<<1, 1>>>()', 't is a template'],
  ['k<<<1, 1>>>(zeros(1))', 'k takes 2 arguments (int* p, short n), and this launch gives 1.'],
  ['k<<<1, 1>>>(5, 1)', 'The parameter p is a pointer'],
  ['k<<<1, 1>>>(zeros(1), 1 << 15)', '1 << 15 is 32768, which does not fit the parameter n'],
  ['k<<<1, 1>>>(values(1, 2, min=0), 1)', 'values has no option "min"'],
  [
    'k<<<1, 1>>>(ones(1), 1)',
    'A buffer is random(n), normal(n), zeros(n), constant(n), counting(n), values(1, 2) or npy(',
  ],
  ['k<<<1, 1>>>(random(1, low=2), 1)', 'random has no option "low"'],
  ['k<<<3 / 4, 1>>>(zeros(1), 1)', 'The launch has no blocks'],
  ['k<<<1, variable>>>(zeros(1), 1)', 'variable has no value here'],
  ['life\n// glider: k<<<1, 1>>>(board, 8)', 'uses neither width nor height'],
])('the directive %j is refused in its comment', async ([directive, message]) => {
  const source = `// glider: ${directive!}\n__global__ void k(int* p, short n) {}\ntemplate <int N> __global__ void t() {}\nint variable = 1;`;
  const [error, ...others] = errorsOf(await lab.perform(buildFile(lab.write('directive.cu', source))));
  expect([error?.line, others]).toEqual([1, []]);
  expect(error!.message).toContain(message);
});

test('a launch with two angle brackets is explained', async () => {
  const report = await lab.save('shift.cu', '__global__ void k(int* p) {}\nint main() { k<<1, 1>>(nullptr); }');
  expect(report.diagnostics[0]!.message).toContain('three angle brackets on each side: k<<<');
});
