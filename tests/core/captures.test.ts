import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { firstChange, launchingCodeOf, type LaunchingRequest } from '../../extension/core/captures/launching-code';
import { listCaptures } from '../../extension/core/operations/capture';
import { findCompileCommand } from '../../extension/core/project/compile-commands';
import { outline } from '../../extension/core/source/outline';
import { hashOf } from '../../extension/core/toolchain/cache';
import { asWritten } from '../../extension/core/toolchain/symbols';
import { edited } from '../support/lab';
import { useLab } from '../support/project';

const lab = useLab();

test.each([
  ['void (anonymous namespace)::k<float, 16u, (Mode)1>(float*, int)', 'k<float, 16, (Mode)1>'],
  ['void k<&(_INTERNAL_1a_3_cu_9::twice(float)), __half>(__half*)', 'k<&twice, __half>'],
  ['void k<&(float ops::scale<3>(float))>(int)', 'k<&ops::scale<3>>'],
  ['k<{anonymous}::Add, Pair<int, int> >', 'k<Add, Pair<int, int>>'],
])('the launched %s is written %s', (name, written) => {
  expect(asWritten(name)).toBe(written);
});

const program = `#define WIDE 1
#if WIDE
#define SIDE 64
#else
#define SIDE 32
#endif
#define UNROLL 4
#define LAUNCH(T) step<T><<<blocks, SIDE, kBytes>>>(cells, Rule{2}, N)
const int kBytes = 128;
__constant__ int table[2] = {1, 2};
struct Rule {
  int born;
  __device__ int next(int cell) const { return cell + born; }
};
template <class T> __global__ void step(T* cells, Rule rule, int n) { *cells = rule.next(UNROLL) + table[0]; }
void advance(int* cells, int blocks) { LAUNCH(int); }
void report(int total) { printf("%d", total); }
int main() {
  int total = 0;
  for (int turn = 0; turn < 9; turn++) {
    advance(nullptr, 2);
    total += 1;
  }
  report(total);
}`;

test.each<[string, string, string | undefined, Partial<LaunchingRequest>?]>([
  ['WIDE 1', 'WIDE 0', 'WIDE'],
  ['{1, 2}', '{1, 3}', 'table'],
  ['int born;', 'int born, dies;', 'Rule'],
  ['Rule{2}', 'Rule{3}', 'LAUNCH'],
  ['total += 1', 'total += 2', 'main'],
  ['cell + born', 'cell - born', undefined],
  ['UNROLL 4', 'UNROLL 8', undefined],
  ['"%d"', '"%d!"', undefined],
  ['report(total);', 'return total;', undefined],
  ['SIDE 64', 'SIDE 16', undefined, { ignoredSizes: 2 }],
  ['kBytes = 128', 'kBytes = 256', 'kBytes', { ignoredSizes: 2 }],
  ['kBytes = 128', 'kBytes = 256', undefined, { ignoredSizes: 3 }],
])('an edit of "%s" to "%s" changes the launching code at %s', (from, to, name, ignored = {}) => {
  const codeOf = (text: string) =>
    launchingCodeOf([outline('a.cu', text)], [], { kernel: 'step', variables: ['table'], ...ignored });
  expect(firstChange(codeOf(program), codeOf(edited(program, from, to)))?.name).toBe(name);
});

test('a macro from the flags is part of the launching code, if that uses it', () => {
  const codeOf = (...defines: string[]) =>
    launchingCodeOf([outline('a.cu', program)], defines, { kernel: 'step', variables: [] });
  expect(firstChange(codeOf('N=1', 'M=1'), codeOf('N=2', 'M=1'))?.name).toBe('N');
  expect(firstChange(codeOf('N=1', 'M=1'), codeOf('N=1', 'M=2'))).toBeUndefined();
});

test("a PyTorch extension's flags are taken from its Ninja file", async () => {
  const file = lab.write('my ops/csrc/op.cu', '');
  const flags =
    'cuda_cflags = -DTORCH_EXTENSION_NAME=op -isystem /venv/torch/include -I/opt/mine\ncuda_post_cflags = --use_fast_math -O3';
  lab.write(
    'my ops/build/temp.linux/build.ninja',
    `${flags}\nbuild op.o: cuda_compile ${file.replaceAll(' ', '$ ')}\n`,
  );
  expect((await findCompileCommand(file, lab.folder))?.options).toEqual({
    ...{ includeFolders: ['/opt/mine'], defines: ['TORCH_EXTENSION_NAME=op'] },
    compilerFlags: ['--use_fast_math', '-O3'],
  });
  expect(await findCompileCommand(lab.write('my ops/csrc/other.cu', ''), lab.folder)).toBeUndefined();
});

test('a capture stored in format 1 is replayed, and follows its file when that is renamed', async () => {
  const text = readFileSync(lab.fixture('stored/capture-1/rows.cu'), 'utf8');
  const [file, top] = [lab.write('rows.cu', text), lab.settings.captureFolder!];
  cpSync(lab.fixture('stored/capture-1/captures'), path.join(top, hashOf(file)), { recursive: true });
  const verdictOf = async (name: string, source: string) => (await lab.save(name, source)).kernels![0]!.output?.verdict;
  expect(await verdictOf('rows.cu', text)).toBe('same');

  const renamed = lab.write('renamed.cu', text);
  await lab.session.captures.follow(top, file, renamed);
  expect((await lab.perform(listCaptures({}))).captures!.map((one) => [one.file, one.kernel])).toEqual([
    [renamed, 'add'],
  ]);
  expect(await verdictOf('renamed.cu', edited(text, '+= step', '-= step'))).toBe('changed');
});
