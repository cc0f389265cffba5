// What only the emulator does. tests/device holds what it shares with a GPU.
import { expect, test } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { runFileKernels } from '../../extension/core/operations/run';
import { openUnit, requestFor } from '../../extension/core/project/project';
import { runProgram } from '../device/program-cases';
import { errorsOf } from '../support/lab';
import { hasNvcc, useLab } from '../support/project';

const lab = useLab();

function kernelWith(statement: string, top = '') {
  return lab.write(
    'k.cu',
    `${top}\n// glider: k<<<2, 64>>>(zeros(64), 0)\n__global__ void k(int* p, int zero) {\n${statement}\n}\n`,
  );
}

test.for([
  ['p[0] = 5 / zero;', 'division-by-zero', /^Thread 0 of block 0 divides an integer by zero/],
  [
    'p[threadIdx.x + blockIdx.x] = 1;',
    'out-of-bounds',
    /^Thread 63 of block 1 (writes|touches) byte 256, past the end of `p` \(256 bytes\)/,
  ],
  [
    '__shared__ int tile[32]; tile[threadIdx.x] = 1; __syncthreads(); *p = tile[zero];',
    'out-of-bounds',
    /^Thread 32 .* past the end of shared `tile`/,
  ],
  [
    'extern __shared__ int s[]; s[threadIdx.x] = 1;',
    'out-of-bounds',
    /dynamic shared memory, but the launch asked for 0 bytes/,
  ],
  [
    'if (threadIdx.x < 16) *p = __shfl_sync(~0u, 1, 0); __syncthreads();',
    'deadlock',
    /^Thread 0 of block 0 waits for ever in a warp operation/,
  ],
  ['int big[100000]; big[zero] = 1; __syncthreads(); *p = big[*p];', 'stack-overflow', /overflows its stack/],
  ['asm("mov.u32 %0, %%smid;" : "=r"(*p));', 'unsupported', /no inline PTX other than lop3; this needs a GPU/],
  ['*p = __vadd4(1, zero);', 'unsupported', /no `__vadd4`; this needs a GPU/],
  ['*p = (volatile int&)p[1];', 'unsupported', /no casts to a volatile reference; this needs a GPU/],
] as const)('explains %s', async ([statement, code, message]) => {
  const report = await lab.perform(runFileKernels(kernelWith(statement), { isAsked: true }));
  const [error] = errorsOf(report);
  expect([error?.code, report.exitStatus]).toEqual([code, code === 'unsupported' ? 3 : 1]);
  expect(error!.message).toMatch(message);
  if (code !== 'stack-overflow') expect(error!.line).toBe(statement.includes('volatile') ? 3 : 4);
});

test.for([
  ['struct Flag { volatile int up; };', '((Flag*)p)->up = 1;', 'no volatile members'],
  ['typedef volatile int Word;', 'Word* v = p; *v = 1;', 'no volatile types behind a typedef'],
  [
    '#include <cooperative_groups.h>',
    'cooperative_groups::this_grid().sync();',
    'only after cudaLaunchCooperativeKernel',
  ],
])('after %s, %s ends with a message and not with a wrong answer', async ([top, statement, message]) => {
  const report = await lab.perform(runFileKernels(kernelWith(statement!, top), { isAsked: true }));
  expect(errorsOf(report)[0]!.message).toContain(message);
});

test('refuses a program whose host code tests __CUDA_ARCH__, at the line', async () => {
  const file = lab.write(
    'arch.cu',
    '__host__ __device__ int f() {\n#ifdef __CUDA_ARCH__\nreturn 1;\n#endif\nreturn 0; }\nint main() { return f(); }',
  );
  expect(errorsOf(await runProgram(lab, file))).toMatchObject([{ code: 'unsupported', line: 2 }]);
});

test('runs the kernels of a file whose host code needs what it lacks, or other files', async () => {
  const file = kernelWith(
    '*p = 1;',
    'void draw(); int main() { cudaGraph_t graph; cudaGraphCreate(&graph, 0); draw(); }',
  );
  expect((await lab.perform(runFileKernels(file, { isAsked: true }))).kernels![0]!.time!.method).toBe('emulated');
});

test("gives nvcc's resources, and builds what only a GPU could run", async ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  const file = kernelWith('__shared__ int s[8]; s[*p] = __vadd4(1, zero); __syncthreads(); *p = s[zero];');
  const { ok, kernels, diagnostics } = await lab.perform(buildFile(file));
  expect([ok, diagnostics.map(({ severity }) => severity)]).toEqual([true, ['warning']]);
  expect(kernels).toMatchObject([{ name: 'k', line: 3, sharedBytes: 32, spillBytes: 0 }]);
  expect(kernels![0]!.registers).toBeGreaterThan(0);
});

test('cuts endless output, visibly', async () => {
  const file = lab.write('chatty.cu', '#include <stdio.h>\nint main() { for (;;) printf("%01000d\\n", 1); }');
  const { program } = await runProgram(lab, file, { settings: { timeoutSeconds: 2 } });
  expect(program!.stdout.slice(1_000_000)).toMatch(/^\n\[Glider cut the output here/);
});

test.for([
  ['__device__ int own() { return 1; }\nint main() { return own(); }', /^own is a __device__ function/],
  ['int own() { return 1; }\n__global__ void k(int* p) { *p = 2 * own(); }', /^own is a host function/],
  [
    '__host__ __device__ int own() { return 1; }\n__global__ void k(int* p) { *p = own(); } int main() { own(); }',
    undefined,
  ],
  ['__device__ float abs(float2 v) { return v.x; }\nint main() { return abs(0); }', undefined],
] as const)('without nvcc, holds %j to the host and device divide', async ([source, message]) => {
  const run = lab.run();
  const request = requestFor(run, await openUnit(run, lab.write('divide.cu', source)));
  const { diagnostics } = await (await run.backend()).plainBuilder.buildModule(request, []);
  expect(diagnostics).toMatchObject(
    message ? [{ severity: 'error', line: 2, message: expect.stringMatching(message) as string }] : [],
  );
});
