import { spawnSync } from 'node:child_process';
import { chmodSync, linkSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { listFile } from '../../extension/core/operations/listing';
import { copyHeaders, intellisenseFiles } from '../../extension/core/project/intellisense';
import { companionsOf, openUnit, requestFor } from '../../extension/core/project/project';
import { mostEntries } from '../../extension/core/project/workspace';
import { noOptions } from '../../extension/core/source/unit';
import { findOnPath } from '../../extension/core/toolchain/find-program';
import { readMsvcEnvironment } from '../../extension/core/toolchain/msvc';
import { errorsOf } from '../support/lab';
import { hasNvcc, hasNvdisasm, hasNvrtc, root, useLab } from '../support/project';

const lab = useLab();

test('a header is found in the nearest folder of the repository, and a system header never', async () => {
  for (const name of [
    '.git/HEAD',
    'far/away/util.h',
    'app/inc/util.h',
    'fakes/cuda_runtime.h',
    'fakes/math.h',
    'node_modules/x/lost.h',
  ])
    lab.write(`near/${name}`, '');
  const file = lab.write(
    'near/app/src/a.cu',
    '#include "util.h"\n#include "cuda_runtime.h"\n#include <math.h>\n#include "lost.h"',
  );
  expect((await openUnit(lab.run(), file)).options.includeFolders).toEqual([path.join(lab.folder, 'near/app/inc')]);
});

test("a shared header is preferred to a nearer copy in another program's folder", async () => {
  for (const name of ['.git/HEAD', 'common/helper.h', 'samples/other/helper.h']) lab.write(`shared/${name}`, '');
  lab.write('shared/samples/other/main.cpp', 'int main() {}');
  const file = lab.write('shared/samples/mine/a.cu', '#include <helper.h>');
  expect((await openUnit(lab.run(), file)).options.includeFolders).toEqual([path.join(lab.folder, 'shared/common')]);
});

test("compile_commands.json gives the flags that change the code, and a CMake target's other sources", async () => {
  const at = (name: string) => path.join(lab.folder, 'cmake', name);
  for (const name of ['.git/HEAD', 'src/part.cu', 'src/stranger.cu']) lab.write(`cmake/${name}`, '');
  lab.write(
    'cmake/build/includes.rsp',
    `-I"${at('my include')}" -isystem /usr/local/cuda/targets/x86_64-linux/include`,
  );
  const entry = (target: string, name: string, flags = '') => ({
    directory: at('build'),
    file: `../src/${name}`,
    command: `/usr/bin/nvcc -forward-unknown-to-host-compiler ${flags} -x cu -c ../src/${name} -o CMakeFiles/${target}.dir/${name}.o`,
  });
  const flags = String.raw`-DNAME=\"x\" -D N=4 --options-file includes.rsp -I ../inc -O3 -std=c++20 "--generate-code=arch=compute_52,code=[sm_52]" --use_fast_math -Xcompiler=-fPIC -G`;
  lab.write(
    'cmake/build/compile_commands.json',
    JSON.stringify([entry('app', 'a.cu', flags), entry('app', 'part.cu'), entry('tool', 'stranger.cu')]),
  );
  const run = lab.run().aside({ defines: ['N=5'] });
  const unit = await openUnit(run, lab.write('cmake/src/a.cu', ''));
  expect(unit.options).toEqual({
    includeFolders: [at('my include'), at('inc')],
    defines: ['NAME="x"', 'N=5'],
    compilerFlags: ['-O3', '-std=c++20', '--use_fast_math'],
  });
  expect((await companionsOf(run, unit)).map(({ file }) => file)).toEqual([at('src/part.cu')]);
});

test('a compile_commands.json is used under any name, and when it reaches the file by another path', async () => {
  const real = path.dirname(lab.write('real place/a.cu', ''));
  lab.write('real place/part.cu', '');
  const link = path.join(lab.folder, 'linked place');
  symlinkSync(real, link);
  const entry = (file: string) => ({
    ...{ directory: real, file, output: `CMakeFiles/app.dir/${file}.o` },
    command: String.raw`nvcc -Iinc -DF\(x\)=x -DS=\"a\\n\" -gencode arch=compute_90a,code=sm_90a -c ${file}`,
  });
  const commands = ['a.cu', 'part.cu', 'generated.cu'].map(entry);
  const run = lab.run().aside({ compileCommandsPath: lab.write('COMMANDS.JSON', JSON.stringify(commands)) });
  const unit = await openUnit(run, path.join(link, 'a.cu'));
  expect(unit.options).toEqual({
    includeFolders: [path.join(link, 'inc')],
    defines: ['F(x)=x', 'S="a\\n"'],
    compilerFlags: ['-gencode=arch=compute_90a,code=sm_90a'],
  });
  expect((await companionsOf(run, unit)).map(({ file }) => file)).toEqual([path.join(link, 'part.cu')]);
});

test.for([
  ['spack/cuda-12.2.0-k3jf/include', 'cuda_runtime.h'],
  ['hpc_sdk/Linux_x86_64/24.1/math_libs/12.3/include', 'cublas_api.h'],
  ['envs/old/include', 'cuda_runtime.h'],
])("a toolkit's headers in %s do not reach the emulator, however they are named", async ([folder, mark]) => {
  for (const name of [mark!, 'cublas_v2.h']) lab.write(`${folder!}/${name}`, '#error for nvcc only');
  const include = path.join(lab.folder, folder!);
  const file = lab.write('with-toolkit.cu', '#include <cuda_runtime.h>\n#include <cublas_v2.h>\nint main() {}');
  const builds = async (includeFolders: string[]) => {
    const run = lab.run().aside({ includeFolders });
    const request = requestFor(run, await openUnit(run, file));
    return (await (await run.backend()).plainBuilder.buildProgram(request, [])).diagnostics;
  };
  expect(await builds([include])).toEqual([]);
  vi.stubEnv('CPATH', include);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await builds([])).toEqual([]);
});

test('a header that is not found in a workspace too large to search says so', async () => {
  const file = lab.write('vast/a.cu', '#include "deep.h"');
  lab.write('vast/b/c/deep.h', '');
  for (let count = 0; count <= mostEntries; count++) linkSync(file, path.join(file, `../${count}`));
  const [error] = errorsOf(await lab.perform(buildFile(file)));
  expect(error!.message).toMatch(/deep\.h[^]*searched only the first 50,000 entries.*includePaths/);
});

test('with no repository, a header is found in an include folder one level up, and a missing one names the search', async () => {
  lab.write('archive/include/there.h', '');
  const file = lab.write('archive/src/a.cu', '#include "there.h"\n#include "gone.h"\nint main() {}');
  const [error] = errorsOf(await lab.perform(buildFile(file)));
  expect(error!.message).toMatch(/^gone\.h[^]*did not find it in .*archive\. .*includePaths/);
});

test('a damaged compile_commands.json earns a warning, and the file still builds, with a string in a macro', async () => {
  lab.write('damaged/compile_commands.json', '[{');
  const file = lab.write('damaged/a.cu', 'static_assert(sizeof NAME == 7, "");\nint main() {}');
  const report = await lab.perform(buildFile(file), { defines: ['NAME="a, b c"'] });
  expect([report.ok, report.diagnostics.map(({ message }) => message)]).toEqual([
    true,
    [expect.stringContaining('it is not JSON')],
  ]);
});

test('of two copies of a source beside two copies of its header, one is taken', async () => {
  lab.write('copies/.git/HEAD', '');
  for (const folder of ['app', 'common']) {
    lab.write(`copies/${folder}/threads.h`, 'void start();\nvoid never_defined();');
    lab.write(`copies/${folder}/threads.cpp`, '#include "threads.h"\nvoid start() {}');
  }
  lab.write('copies/common/helper.h', '');
  const unit = await openUnit(
    lab.run(),
    lab.write('copies/app/a.cu', '#include "threads.h"\n#include <helper.h>\nint main() {}'),
  );
  expect((await companionsOf(lab.run(), unit)).map(({ file }) => path.relative(lab.folder, file))).toEqual([
    'copies/app/threads.cpp',
  ]);
});

test('NVRTC compiles a file of kernels, and nvcc whatever it cannot', async ({ skip }) => {
  skip(!hasNvrtc, 'needs NVRTC');
  lab.write(
    'fast/body.h',
    '#pragma once\n#include <stdint.h>\n__global__ void k(uint64_t* p) {\n  int unused;\n  *p = 1;\n}',
  );
  const buildOf = (text: string, usesNvrtc = true) =>
    lab.perform(buildFile(lab.write('fast/a.cu', `#include <stdio.h>\n#include "body.h"\n${text}`)), { usesNvrtc });
  const [fast, slow] = [await buildOf(''), await buildOf('', false)];
  expect([fast.build!.compiler, slow.build!.compiler, fast.diagnostics.length]).toEqual(['nvrtc', 'nvcc', 1]);
  expect([fast.kernels, fast.diagnostics]).toEqual([slow.kernels, slow.diagnostics]);
  for (const [text, compiler] of [
    ['#include <vector>\nint host() { return std::vector<int>(3).size(); }', 'nvrtc'],
    ['#include <utility>\n__global__ void paired(std::pair<int, int> p) {}', 'nvcc'],
    ['#include <vector>\n#ifdef __GNUC__\n__global__ void gnu() {}\n#endif', 'nvcc'],
  ])
    expect(await buildOf(text!)).toMatchObject({ ok: true, build: { compiler } });
  // Whichever compiles it, shared memory is addressed as in a program.
  const shared =
    '__global__ void swap(int* p) { __shared__ int s[32]; s[threadIdx.x] = *p; __syncthreads(); *p = s[*p]; }';
  const { listing } = await lab.perform(listFile(lab.write('fast/shared.cu', shared), 'ptx'));
  expect(listing!.text).toMatch(/st\.shared\.\w+\s+\[%r\d/);
  expect((await buildOf('__global__ void typo() { nothing; }')).ok).toBe(false);
  expect((await buildOf('__global__ void typo() {}')).build!.compiler).toBe('nvrtc');
});

test.for([
  ['ptx', /ex2\./],
  ['sass', /MUFU\.EX2/],
] as const)(
  'a line of %s is traced through inlined calls to each of its source lines',
  async ([kind, instruction], { skip }) => {
    skip(!hasNvcc || !hasNvdisasm, 'needs nvcc and nvdisasm');
    const header = lab.write('a listing/power.h', '\n__device__ float power(float x) { return __expf(x); }');
    const file = lab.write(
      'a listing/a.cu',
      '#include "power.h"\n__global__ void k(float* p) {\n  float x = p[threadIdx.x];\n  x = power(x);\n  p[0] = x;\n}',
    );
    for (const usesNvrtc of [true, false]) {
      const { text, spans } = (await lab.perform(listFile(file, kind), { usesNvrtc })).listing!;
      const at = text.split('\n').findIndex((line) => instruction.test(line)) + 1;
      expect(
        spans.filter(({ first, last }) => at >= first && at <= last).map((span) => [span.file, span.line]),
      ).toEqual([
        [header, 2],
        [file, 4],
      ]);
      expect(text).not.toMatch(/glider_|\.loc\b/);
    }
  },
);

test('PTX is shown even while an OpenCL device is chosen', async ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  const file = lab.write('listed.cu', '__global__ void k(int* p) { *p = 1; }');
  const { listing } = await lab.perform(listFile(file, 'ptx'), { device: { kind: 'opencl', index: 0 } });
  expect(listing!.text).toContain('st.global');
});

test.for([true, false])(
  'clangd finds a real mistake and no false one (with a toolkit: %s)',
  async (hasToolkit, { skip }) => {
    const clangd = await findOnPath('clangd');
    skip(clangd === undefined || (hasToolkit && !hasNvcc), 'needs clangd, and nvcc');
    const headers = path.join(lab.folder, 'headers');
    await copyHeaders(lab.session.devices.nativeFolder, headers);
    lab.write(
      'clangd/.clangd',
      intellisenseFiles(
        hasToolkit ? (await lab.run().backend()).cuda?.toolkit : undefined,
        noOptions,
        headers,
      ).clangd.merge('CompileFlags:\n  Add: [-DOWN]'),
    );
    const source = `#include <vector>\n${readFileSync(path.join(root, 'examples/tuning/matmul.cu'), 'utf8')}
    int main() { std::vector<float> a(4); float* p; cudaMalloc(&p, 4); tiled<<<1, dim3(8, 8)>>>(p, p, p, mistake); }`;
    const { stderr } = spawnSync(clangd!, [`--check=${lab.write('clangd/a.cu', source)}`, '--check-lines=1'], {
      encoding: 'utf8',
    });
    expect(stderr.match(/^E\[.*/gm)).toEqual([expect.stringContaining("undeclared identifier 'mistake'")]);
  },
);

test("Visual Studio's environment is found through vswhere, and its absence is explained", async () => {
  const script = (name: string, text: string) => {
    const file = lab.write(`Program Files/${name}`, `#!/bin/sh\n${text}\n`);
    chmodSync(file, 0o755);
    return file;
  };
  const system = {
    'ProgramFiles(x86)': path.join(lab.folder, 'Program Files'),
    PATH: '',
    ComSpec: script('cmd', String.raw`test -f vcvars64.bat && printf 'Path=C:\\VC\\bin\r\nINCLUDE=a=b\r\n'`),
  };
  await expect(readMsvcEnvironment(system)).rejects.toThrow('Install the Visual Studio Build Tools');
  script('Microsoft Visual Studio/Installer/vswhere.exe', `printf '%s\\r\\n' "${lab.folder}/Program Files/VS"`);
  script('VS/VC/Auxiliary/Build/vcvars64.bat', '');
  expect(await readMsvcEnvironment(system)).toEqual({ PATH: 'C:\\VC\\bin', INCLUDE: 'a=b' });
});
