// Each toolkit, by its path and from an activated conda environment.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildTraceLibrary } from '../../extension/core/backends/cuda/cupti';
import { findToolkits } from '../support/lab';
import { useLab } from '../support/project';
import { activated, example, glider, script, toolkitVersions, tools } from './tools';

const lab = useLab();
const kernelFile = (name: string, body: string) =>
  lab.write(
    name,
    `#include <cuda_fp16.h>\n// glider: turn<<<1, 32>>>(random(32), zeros(32))
    __global__ void turn(const __half* in, float* out) { ${body} }`,
  );
const direct = kernelFile('direct.cu', 'out[threadIdx.x] = __half2float(in[31 - threadIdx.x]);');
const tiled = kernelFile(
  'tiled.cu',
  '__shared__ float tile[32]; tile[threadIdx.x] = __half2float(in[threadIdx.x]); __syncthreads(); out[threadIdx.x] = tile[31 - threadIdx.x];',
);
const called = lab.write(
  'called.cu',
  `__global__ void turn(float* x) { __shared__ float tile[32]; tile[threadIdx.x] = x[threadIdx.x]; __syncthreads(); x[threadIdx.x] = tile[31 - threadIdx.x]; }
  // glider: solve(random(32))
  void solve(float* x) { turn<<<1, 32>>>(x); }`,
);
/** Their NVRTC gives shared memory wider addresses than their nvcc does, so nvcc builds a kernel that uses it. */
const addressesSharedWidely = ['12.1', '13.0'];

describe.for(toolkitVersions)('CUDA %s', (version) => {
  const prefix = tools[`cuda${version}`];
  const nvcc = path.join(prefix, 'bin/nvcc');

  test.for(['by its path', 'activated'])('builds with NVRTC and nvcc, and reports resources: %s', (how) => {
    const isActivated = how === 'activated';
    const builds = [
      { words: [direct], compiler: 'nvrtc', sharedBytes: 0 },
      { words: [tiled], compiler: addressesSharedWidely.includes(version) ? 'nvcc' : 'nvrtc', sharedBytes: 128 },
      { words: [tiled, '--no-nvrtc'], compiler: 'nvcc', sharedBytes: 128 },
    ];
    for (const { words, compiler, sharedBytes } of builds) {
      const report = glider(['build', ...words, ...(isActivated ? [] : ['--nvcc', nvcc])], {
        environment: isActivated ? activated(prefix) : {},
      });
      expect(report).toMatchObject({
        diagnostics: [],
        build: { compiler },
        kernels: [{ name: 'turn', sharedBytes, architecture: 'sm_75' }],
      });
      expect(report.kernels![0]!.registers).toBeGreaterThan(0);
    }
  });

  test('does not wait for a second nvcc when only a host function launches the kernel', () => {
    expect(glider(['build', called, '--nvcc', nvcc])).toMatchObject({ diagnostics: [], build: { compiler: 'nvrtc' } });
  });

  test("activated, runs the example on the emulator with the toolkit's headers in compile_commands.json", () => {
    const environment = activated(prefix);
    expect(environment.NVCC_PREPEND_FLAGS).toContain('-ccbin');
    const file = lab.write(`${version}/life.cu`, `#include <cuda_runtime.h>\n${lab.example}`);
    const command = `nvcc -isystem ${prefix}/targets/x86_64-linux/include -c life.cu`;
    lab.write(`${version}/compile_commands.json`, JSON.stringify([{ directory: path.dirname(file), file, command }]));
    expect(glider(['run', file], { environment })).toMatchObject({
      diagnostics: [],
      kernels: [{ life: { verdict: 'correct' } }],
    });
  });

  test('compiles the CUPTI library with no warning', async ({ skip }) => {
    const toolkit = (await findToolkits(version === '13.0' ? undefined : nvcc)).find(({ banner }) =>
      banner.includes(`release ${version},`),
    );
    skip(!toolkit, 'needs CUDA 13.0 installed');
    const strict = script(lab, 'strict-c++', 'exec c++ -Wall -Wextra -Werror "$@"');
    const library = await buildTraceLibrary(
      toolkit!,
      strict,
      lab.session.devices.cache,
      lab.session.devices.nativeFolder,
    );
    expect(library).not.toHaveProperty('missing');
    expect(String(execFileSync('nm', ['-D', '--defined-only', library.path!]))).toContain('InitializeInjection');
  });
});

describe('CUDA 12.1 on a system whose compiler is GCC 15', () => {
  const words = ['run', example, '--no-nvrtc', '--nvcc', path.join(tools['cuda12.1'], 'bin/nvcc')];
  const CXX = path.join(tools.gcc15, 'bin/g++');

  test('finds an older compiler by itself', () => {
    const environment = { NVCC_PREPEND_FLAGS: `-ccbin ${CXX}`, PATH: `${path.dirname(CXX)}:${process.env.PATH!}` };
    expect(glider(words, { environment })).toMatchObject({ diagnostics: [], build: { compiler: 'nvcc' } });
  });

  test('if held to that one, is named as broken, and the emulator runs', () => {
    const { diagnostics, kernels: ran } = glider([...words, '--host-compiler', CXX]);
    expect([diagnostics, ran![0]!.life!.verdict]).toMatchObject([
      [{ severity: 'warning', code: 'toolchain' }],
      'correct',
    ]);
    expect(diagnostics[0]!.message).toMatch(/^CUDA 12\.1 .*Install an older g\+\+/);
  });
});
