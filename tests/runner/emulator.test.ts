// What only the emulator does. tests/device holds what it shares with a GPU.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { splitHeaders } from '../../extension/core/backends/emulator/precompiled';
import { buildFile } from '../../extension/core/operations/build';
import { runFileKernels } from '../../extension/core/operations/run';
import { openUnit, requestFor } from '../../extension/core/project/project';
import { check } from '../device/check-cases';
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
    /^Thread 0 of block 0 waits for ever in a warp operation, with threads 1 to 15. .* threads 16 to 31, stuck at a __syncthreads/,
  ],
  ['int big[100000]; big[zero] = 1; __syncthreads(); *p = big[*p];', 'stack-overflow', /overflows its stack/],
  ['asm("mov.u32 %0, %%smid;" : "=r"(*p));', 'unsupported', /no inline PTX `mov.u32 %0, %%smid;`; this needs a GPU/],
  ['*p = __vadd4(1, zero);', 'unsupported', /no `__vadd4`; this needs a GPU/],
  [
    'asm("{ .reg .pred p; setp.ne.b32 p, 1, 0; wgmma.fence.sync.aligned; }");',
    'unsupported',
    /no inline PTX `wgmma.fence/,
  ],
  ['asm("cp.async.bulk.commit_group;");', 'unsupported', /no inline PTX `cp.async.bulk/],
] as const)('explains %s', async ([statement, code, message]) => {
  const report = await lab.perform(runFileKernels(kernelWith(statement), { isAsked: true }));
  const [error] = errorsOf(report);
  expect([error?.code, report.exitStatus]).toEqual([code, code === 'unsupported' ? 3 : 1]);
  expect(error!.message).toMatch(message);
  if (code !== 'stack-overflow') expect(error!.line).toBe(4);
});

test.for([
  [
    '#include <mma.h>',
    'nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c{}; nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, half, nvcuda::wmma::row_major> a{}; nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, half, nvcuda::wmma::row_major> b{}; if (threadIdx.x < 8) mma_sync(c, a, b, c);',
    'need all 32 lanes',
  ],
  [
    '#include <cub/cub.cuh>',
    'cub::BlockRadixSort<int, 64, 1>::TempStorage* room = nullptr; *p = !room;',
    'no `cub::BlockRadixSort`',
  ],
  [
    '#include <cooperative_groups.h>\ntemplate <class Group> __device__ void meet(Group all) { all.sync(); }',
    'meet(cooperative_groups::this_grid());',
    'only after cudaLaunchCooperativeKernel',
  ],
])('after %s, %s ends with a message and not with a wrong answer', async ([top, statement, message]) => {
  const report = await lab.perform(runFileKernels(kernelWith(statement!, top), { isAsked: true }));
  expect(errorsOf(report)[0]!.message).toContain(message);
});

test.for([
  [
    '#ifdef __CUDA_ARCH__\nconst int side = 1;\n#else\nconst int side = 0;\n#endif\nint main() { return side; }',
    /decides on a declaration/,
  ],
  [
    'int main() { cudaStream_t s; int* p; cudaStreamCreate(&s); cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);\ncudaMallocAsync(&p, 4, s); }',
    /no allocation inside a graph/,
  ],
  ['#include <cuda.h>\nint main() { CUmodule m; cuModuleLoadData(&m, ".version 8.0"); }', /no way to load PTX/],
] as const)('refuses the program %j, at the line', async ([source, message]) => {
  const report = await runProgram(lab, lab.write('refused.cu', source));
  expect([report.exitStatus, errorsOf(report)[0]!.line]).toEqual([3, 2]);
  expect(errorsOf(report)[0]!.message).toMatch(message);
});

test.for([
  [
    'macros for its sizes above the headers',
    ['M', 'N', 'K', 'A', 'B', 'C', 'D', 'X', 'Y', 'Z'].map((name) => `#define ${name} 3\n`).join('') +
      '#include <mma.h>\n#include <cub/cub.cuh>\n#include <cublas_v2.h>',
    '*p = N;',
  ],
  ['a header that it lacks and the file does not use', '#include <cuda_fp8.h>\n#include <cuda/atomic>', '*p = 3;'],
  [
    'code that insists on a newer architecture',
    '#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error needs sm_80\n#endif',
    '*p = 3;',
  ],
  ['a parameter that is a reference', '__global__ void set(int& x) { x = 3; }\n#define k set\n#define ARGUMENT *p', ''],
])('runs a program with %s', async ([, top, statement]) => {
  const kernel = statement === '' ? '' : `__global__ void k(int* p) { ${statement!} }\n#define ARGUMENT p`;
  const source = `#include <stdio.h>\n${top!}\n${kernel}
    int main() { int* p; cudaMallocManaged(&p, 4); k<<<1, 1>>>(ARGUMENT); cudaDeviceSynchronize(); printf("%d", *p); }`;
  const report = await runProgram(lab, lab.write('runs.cu', source));
  expect([errorsOf(report), report.program?.stdout]).toEqual([[], '3']);
});

test('a file may include the parts of the runtime by name', async () => {
  const names = [
    'device_launch_parameters',
    'device_types',
    'driver_functions',
    'sm_60_atomic_functions',
    'texture_types',
  ];
  const file = kernelWith('*p = 1;', names.map((name) => `#include <${name}.h>`).join('\n'));
  const report = await lab.perform(runFileKernels(file, {}));
  expect([errorsOf(report), report.kernels![0]!.time!.method]).toEqual([[], 'emulated']);
});

test('a launch of what the rewriter did not take for a kernel is refused', async () => {
  const run = lab.run();
  const request = requestFor(
    run,
    await openUnit(run, lab.write('missed.cu', 'void k() {}\nint main() { k<<<1, 2>>>(); }')),
  );
  const { product } = await (await run.backend()).plainBuilder.buildProgram(request, []);
  const { trace } = await run.runProgram(
    { command: [product!], folder: lab.folder, environment: {}, timeoutSeconds: 60 },
    { onOutput: () => undefined },
  );
  expect(trace.errors).toMatchObject([
    { kind: 'unsupported', message: expect.stringContaining('did not recognise as a kernel') as string },
  ]);
});

test.for([
  ['', 'for (volatile int n = 1; n; ) continue;', 3, 'No kernel was running'],
  ['for (;;) atomicAdd(&count, 1);', '', 1, 'The kernel k was still running'],
] as const)('a time-out says where the program was: %s%s', async ([inKernel, onHost, line, message]) => {
  const source = `__device__ int count; __global__ void k() { ${inKernel} }\nint main() { k<<<1, 1>>>();\n${onHost}\n}`;
  const [error] = errorsOf(await runProgram(lab, lab.write('endless.cu', source), { settings: { timeoutSeconds: 2 } }));
  expect(error).toMatchObject({ code: 'timeout', line, message: expect.stringContaining(message) as string });
});

test("a kernel's arithmetic that differs from a GPU's is a diagnostic, on every run", async () => {
  const file = kernelWith('p[threadIdx.x] = 1 + (1u << (32 + zero));');
  for (let turn = 0; turn < 2; turn++) {
    const { diagnostics } = await lab.perform(runFileKernels(file, { isAsked: true }));
    expect(diagnostics.filter(({ code }) => code === 'differs-from-gpu')).toMatchObject([{ file, line: 4 }]);
  }
});

test('a deadlock gives the lines of both groups of threads, in a kernel and in a program', async () => {
  const file = kernelWith(
    'if (threadIdx.x % 8 < 6) __syncwarp();\n__syncthreads();\n}\nint main() { k<<<1, 16>>>(0, 0);',
  );
  for (const report of [await lab.perform(runFileKernels(file, { isAsked: true })), await runProgram(lab, file)]) {
    expect(errorsOf(report)).toMatchObject([{ code: 'deadlock', line: 4, related: [{ line: 5 }] }]);
    expect(errorsOf(report)[0]!.message).toMatch(/threads 6 to 7(,| and) 14 to 15/);
  }
});

test('a block that skips a grid sync is a deadlock, under Check too', async () => {
  const file = lab.write(
    'grid.cu',
    `#include <cooperative_groups.h>
     __global__ void k() { if (blockIdx.x != 1) cooperative_groups::this_grid().sync(); }
     int main() { cudaLaunchCooperativeKernel((void*)k, 3, 32, nullptr); }`,
  );
  for (const report of [await runProgram(lab, file), await check(lab, file)]) {
    expect(errorsOf(report)).toMatchObject([{ code: 'deadlock', line: 2 }]);
    expect(errorsOf(report)[0]!.message).toMatch(/^Thread 0 of block 0 waits for ever at the grid's barrier/);
  }
});

test("warns where the host's arithmetic parts from a GPU's, and only in device code", async () => {
  const source = `__global__ void k(int* p, int by, float big) {
    p[0] = 1u << by;
    p[1] = big;
    p[2] = (1u << (by - 1)) + int(big / big);
  }
  int main(int n, char**) { int* p; cudaMallocManaged(&p, 12); k<<<2, 8>>>(p, 32, 1e20f); cudaDeviceSynchronize(); *p = 1 << (40 + n); }`;
  const { ok, diagnostics } = await runProgram(lab, lab.write('wide.cu', source));
  expect([ok, diagnostics.map(({ code, line }) => `${code} ${line!}`).sort()]).toEqual([
    true,
    ['differs-from-gpu 2', 'differs-from-gpu 3'],
  ]);
});

test('warns of each launch that is given host memory, and of no other pointer', async () => {
  const source = `struct Pair { int first; };
    __device__ int fixed[4];
    __global__ void k(const int* __restrict__ a, int b[], int Pair::* = nullptr, int Pair::* m = nullptr) {}
    int main() {
      int onStack[4], *onHeap = new int[4], *own, *freed, *pinned, *symbol;
      cudaMalloc(&own, 16), cudaMallocHost(&pinned, 16), cudaGetSymbolAddress((void**)&symbol, fixed);
      for (int i = 0; i < 3; ++i) k<<<1, 1>>>(onStack, onHeap);
      k<<<1, 1>>>(own, onHeap);
      k<<<1, 1>>>(own - 1, own + 5);
      k<<<1, 1>>>(pinned, symbol);
      cudaMalloc(&freed, 16), cudaFree(freed);
      k<<<1, 1>>>(nullptr, freed);
      cudaHostRegister(onHeap, 16, 0);
      k<<<1, 1>>>(onHeap, onHeap + 1);
    }`;
  const { ok, diagnostics } = await runProgram(lab, lab.write('given.cu', source));
  const warnings = diagnostics.filter(({ code }) => code === 'differs-from-gpu');
  expect([ok, warnings.map(({ line, message }) => `${line!} ${message.split('.')[0]!}`)]).toEqual([
    true,
    ['7 k is given host memory as a and b', '8 k is given host memory as b'],
  ]);
});

test('says when the pointers of a copy look swapped', async () => {
  const source = `int main() {
    int host[4], other[4], *device;
    cudaMalloc(&device, 16);
    cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice);
    cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost);
    cudaMemcpy(host, other, 16, cudaMemcpyHostToDevice);
  }`;
  const errors = errorsOf(await runProgram(lab, lab.write('swapped.cu', source)));
  expect(errors.map(({ line, message }) => [line, message.includes('Swap the pointers')])).toEqual([
    [4, true],
    [5, true],
    [6, false],
  ]);
});

test('fuses multiply-adds in a kernel, as a GPU does', async ({ skip }) => {
  skip(
    process.platform === 'linux' && process.arch === 'x64' && !/\bfma\b/.test(readFileSync('/proc/cpuinfo', 'utf8')),
    'needs a processor with FMA',
  );
  const source = `__global__ void k(float a, float b) { printf("%g", a * a + b); }
    int main() { k<<<1, 1>>>(1 + 0x1p-13f, -1 - 0x1p-12f); }`;
  expect((await runProgram(lab, lab.write('fused.cu', source))).program!.stdout).toBe('1.49012e-08');
});

test('shares precompiled headers between files, but not across a macro that changes them', () => {
  const preprocessed = (file: string, header: string) =>
    `# 1 "${file}"\n\n# 1 "/usr/a.h" 1 3\n${header}\n# 2 "${file}" 2\n# 1 "/own.h" 1\nint own;\n# 3 "${file}" 2\nint x;\n`;
  const [one, two, changed] = [
    ['/1.cu', 'int a;'],
    ['/2.cu', 'int a;'],
    ['/1.cu', 'int b;'],
  ].map(([file, header]) => splitHeaders(preprocessed(file!, header!)));
  expect([one!.headers === two!.headers, one!.headers === changed!.headers]).toEqual([true, false]);
  expect(one!.rest).toBe('# 2 "/1.cu"\n# 1 "/own.h" 1\nint own;\n# 3 "/1.cu" 2\nint x;\n');
});

test('runs the kernels of a file whose host code needs what it lacks, or other files', async () => {
  const file = kernelWith(
    '*p = 1;',
    'void draw(); int main() { cudaIpcMemHandle_t handle; cudaIpcGetMemHandle(&handle, 0); draw(); }',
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

test('a mistake that nvcc finds only in host code is not blamed on the emulator', async ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  const file = lab.write('host-side.cu', '__device__ int own() { return 1; }\nint main() { return own(); }');
  for (const report of [await lab.perform(buildFile(file)), await runProgram(lab, file)])
    expect(report.diagnostics).toMatchObject([
      {
        severity: 'error',
        code: 'compile',
        line: 2,
        message: expect.stringMatching(/^calling a __device__ function/) as string,
      },
    ]);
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
