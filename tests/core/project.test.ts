import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { listFile } from '../../extension/core/operations/listing';
import { copyHeaders, intellisenseFiles } from '../../extension/core/project/intellisense';
import { companionsOf, openUnit } from '../../extension/core/project/project';
import { noOptions } from '../../extension/core/source/unit';
import { findOnPath } from '../../extension/core/toolchain/discover';
import { readMsvcEnvironment } from '../../extension/core/toolchain/msvc';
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
  expect((await companionsOf(run, unit)).units.map(({ file }) => file)).toEqual([at('src/part.cu')]);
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
  expect((await companionsOf(lab.run(), unit)).units.map(({ file }) => path.relative(lab.folder, file))).toEqual([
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
  for (const text of ['#include <vector>', 'int host() { return 1; }'])
    expect(await buildOf(text)).toMatchObject({ ok: true, build: { compiler: 'nvcc' } });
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
    await copyHeaders(lab.session.nativeFolder, headers);
    lab.write(
      'clangd/.clangd',
      intellisenseFiles(hasToolkit ? (await lab.run().backend()).cuda : undefined, noOptions, headers).clangd.merge(
        'CompileFlags:\n  Add: [-DOWN]',
      ),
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
