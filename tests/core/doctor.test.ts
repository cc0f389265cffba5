import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildFile } from '../../extension/core/operations/build';
import { doctor } from '../../extension/core/operations/doctor';
import type { Report } from '../../extension/core/report/report';
import { advise } from '../../extension/core/toolchain/advice';
import { findOnPath } from '../../extension/core/toolchain/find-program';
import { parseMessages } from '../../extension/core/toolchain/messages';
import { errorsOf } from '../support/lab';
import { hasNvcc, useLab } from '../support/project';

const lab = useLab();

function statuses({ checks }: Report) {
  return Object.fromEntries(checks!.map(({ name, status }) => [name, status]));
}

/** The real g++, claiming to be a version that no toolkit knows. */
async function futureCompiler(name: string) {
  const file = lab.write(
    `future/${name}`,
    `#!/bin/sh\nexec "${(await findOnPath('g++'))!}" -U__GNUC__ -D__GNUC__=99 "$@"\n`,
  );
  chmodSync(file, 0o755);
  return file;
}

test('the doctor fails, with the cure, when the chosen device cannot work', async () => {
  const report = await lab.perform(doctor, { hostCompilerPath: 'absent-c++' });
  expect([report.exitStatus, statuses(report)]).toMatchObject([
    3,
    { 'C++ compiler': 'failed', 'CPU emulator': 'failed' },
  ]);
  expect(errorsOf(report)[0]!.message).toContain('absent-c++ is set as the host compiler');
});

test('a compiler that nvcc refuses is passed over for one that it takes', async ({ skip }) => {
  skip(!hasNvcc, 'needs nvcc');
  vi.stubEnv('PATH', `${path.dirname(await futureCompiler('gcc'))}${path.delimiter}${process.env.PATH!}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  lab.session.devices.forgetMachine();
  const report = await lab.perform(buildFile(lab.write('new.cu', '__global__ void k() {}')));
  expect([report.diagnostics, report.kernels![0]!.registers! > 0]).toEqual([[], true]);
});

test.for([
  ['int main() { cudaThreadSynchronize(); }', /removed cudaThreadSynchronize\. Use cudaDeviceSynchronize/],
  ['int main() { return cudaDeviceProp{}.clockRate; }', /Ask cudaDeviceGetAttribute/],
  ['texture<float, 1> image;', /removed texture references/],
  ['int main() { cudaMemPrefetchAsync(nullptr, 4, 0); }', /take a location in place of a device/],
  ['__global__ void k(int* p) { *p = __shfl_down(*p, 1); }', /now end in _sync/],
] as const)('code from an old course is explained: %s', async ([source, advice]) => {
  const report = await lab.perform(buildFile(lab.write('old.cu', source)));
  expect([report.exitStatus, errorsOf(report)[0]!.line]).toEqual([1, 1]);
  expect(errorsOf(report)[0]!.message).toMatch(advice);
});

test.for([
  ["nvcc fatal   : Unsupported gpu architecture 'sm_11'", 'compile', 'Remove the -arch'],
  [
    '/c/crt/host_config.h:137:2: error: #error -- unsupported GNU version! gcc versions later than 15 are not supported! The nvcc flag',
    'toolchain',
    'not supported! This toolkit',
  ],
  [
    '/usr/include/bits/mathcalls.h(79): error: exception specification is incompatible with that of previous function "cospi" (declared at line 9)',
    'toolchain',
    'glibc 2.41',
  ],
  [
    "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with '...':",
    'toolchain',
    'Install g++-10',
  ],
  [
    'C:\\CUDA\\include\\crt/host_config.h(153): fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version! Only the versions between 2017 and 2022 (inclusive) are supported! The nvcc flag',
    'toolchain',
    'Add the Build Tools',
  ],
])('gives the cause of: %s', ([line, code, advice]) => {
  const advised = advise(parseMessages(line!)[0]!);
  expect([advised?.code, advised?.file]).toEqual([code, undefined]);
  expect(advised!.message).toContain(advice);
});
