// Check on the emulator. tests/device has what it shares with compute-sanitizer.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { check } from '../device/check-cases';
import { edited, errorsOf } from '../support/lab';
import { useLab } from '../support/project';

const lab = useLab();

test('each planted bug is marked on its line, no other line is, and a second run finds the same', async () => {
  const file = lab.fixture('check/bugs.cu');
  const planted = readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((text, at) => /; +\/\/ ([a-z-]+)$/.exec(text)?.[1]?.concat(` ${at + 1}`) ?? []);
  const { diagnostics, exitStatus } = await check(lab, file);
  expect(diagnostics.toSorted((a, b) => a.line! - b.line!).map(({ code, line }) => `${code} ${line!}`)).toEqual(
    planted,
  );
  expect(diagnostics.filter(({ severity }) => severity === 'warning').map(({ code }) => code)).toEqual([
    'early-return',
    'lockstep',
    'leak',
  ]);
  expect([exitStatus, diagnostics[0]!.message]).toEqual([
    1,
    'Threads 0 and 26 of block 0 both update `bins[0]`, so updates get lost. Use atomicAdd.',
  ]);
  expect((await check(lab, file)).diagnostics).toEqual(diagnostics);
});

test.for([
  [
    'the fence of a last-block reduction',
    '__threadfence();\n    isLast',
    'isLast',
    /reads `partials\[0\]` while thread 0 of block 0 writes it/,
  ],
  ['the __syncwarp of a warp reduction', '__syncwarp();', '', /`sums\[\d+\]` while thread/],
  ['a lock', 'while (atomicCAS(lock, 0, 1) != 0) {', 'if (false) {', /both update `\*guarded`/],
] as const)('sound code draws an error once it loses %s', async ([, from, to, message]) => {
  const source = edited(readFileSync(lab.fixture('check/sound.cu'), 'utf8'), from, to).replace(
    to.startsWith('if') ? 'atomicExch(lock, 0);' : '$^',
    '',
  );
  expect(errorsOf(await check(lab, lab.write('unsound.cu', source)))[0]?.message).toMatch(message);
});

test('threads at different barriers are named, with both lines', async () => {
  const source =
    '__global__ void k() {\n  if (threadIdx.x < 4) __syncthreads();\n  __syncthreads();\n}\nint main() { k<<<1, 8>>>(); }';
  const [first] = errorsOf(await check(lab, lab.write('split.cu', source)));
  expect([first!.line, first!.related![0]!.line, first!.message]).toEqual([
    2,
    3,
    expect.stringMatching(/^Thread 0 .* thread 4 of block 0 waits at another/),
  ]);
});

test('an overrun leads to its allocation, and the exit that follows leaks nothing', async () => {
  const source = `__global__ void add(float* a, float* b, float* c) { c[0] = a[0] + b[threadIdx.x]; }
int main() {
  float *large, *small;
  cudaMallocManaged(&large, 400);
  cudaMallocManaged(&small, 16);
  add<<<1, 5>>>(large, small, large + 1);
  if (cudaDeviceSynchronize() != cudaSuccess || large[1] == 0) return 1;
  cudaFree(large);
  cudaFree(small);
}`;
  const { diagnostics } = await check(lab, lab.write('overrun.cu', source));
  expect(diagnostics[0]).toMatchObject({
    message: expect.stringContaining('reads element 4 of a buffer, which has 4 elements (16 bytes).') as string,
    related: [{ line: 5, message: 'The buffer is allocated here.' }],
  });
  expect(diagnostics.map(({ code }) => code)).not.toContain('leak');
});

test.for(['groups', 'libraries', 'graphs', 'arrays', 'generator'])(
  'the %s program prints the same under Check, with no error',
  async (name) => {
    const report = await check(lab, lab.fixture(`coverage/${name}.cu`));
    expect([errorsOf(report), report.program!.stdout]).toEqual([
      [],
      readFileSync(lab.fixture(`coverage/${name}.txt`), 'utf8'),
    ]);
  },
);
