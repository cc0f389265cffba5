import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import type { Report } from '../../extension/core/report/report';
import { edited } from '../support/lab';
import { dist, useLab } from '../support/project';

const lab = useLab();
const files = {
  'include/gain.h': '#define GAIN 2\n',
  'a.cu': `#include "gain.h"
    // glider: apply<<<256, 256>>>(random(65536), zeros(65536))
    __global__ void apply(const float* x, float* y) {
      int i = blockIdx.x * 256 + threadIdx.x;
      y[i] = GAIN * x[i];
    }`,
  'b|@c.cu': `// glider: apply<<<1, 64>>>(random(64), zeros(64))
    __global__ void apply(const int* x, int* y) {
      __shared__ int tile[64];
      tile[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      y[threadIdx.x] = tile[threadIdx.x / 2];
    }`,
  'app/main.cu': '#include <cstdio>\nint answer();\nint main() { printf("%d\\n", answer()); }',
  'app/answer.cu': `__global__ void fill(int* p) { *p = 42; }
    int answer() { int *p, n; cudaMalloc(&p, 4); fill<<<1, 1>>>(p); cudaMemcpy(&n, p, 4, cudaMemcpyDeviceToHost); cudaFree(p); return n; }`,
};
const folder = path.join(lab.folder, 'repository');
const write = (name: string, text: string) => lab.write(`repository/${name}`, text);
const change = (name: keyof typeof files, from: string, to: string) => write(name, edited(files[name], from, to));
const git = (...words: string[]) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...words], { cwd: folder });

beforeEach(() => {
  rmSync(folder, { recursive: true, force: true });
  for (const [name, text] of Object.entries(files)) write(name, text);
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
});

const data = path.join(lab.folder, 'data');
const all = ['--baseline', 'HEAD', '--fail-on', 'slower,changed,nan,inconclusive'];

function gate(...words: string[]) {
  const { stdout, status } = spawnSync(
    process.execPath,
    [path.join(dist, 'cli.js'), '--json', '--device', 'cpu', 'run', ...words],
    {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, GLIDER_DATA_DIR: data },
    },
  );
  const report = JSON.parse(stdout) as Report;
  return {
    status,
    report,
    errors: report.diagnostics.flatMap(({ severity, code }) => (severity === 'error' ? code : [])),
  };
}

test('unchanged, rewritten and new files pass with no history, and leave none', () => {
  change('a.cu', 'GAIN * x[i]', 'x[i] * GAIN');
  write('new.cu', files['a.cu']);
  const { status, report } = gate('a.cu', 'b|@c.cu', 'new.cu', ...all);
  expect([status, report.kernels!.map(({ output }) => output!.verdict)]).toEqual([0, ['same', 'same', 'first']]);
  expect(report.kernels![0]!.comparison!.baseline.commit).toBe(String(git('rev-parse', 'HEAD')).trim());
  expect(existsSync(path.join(data, 'history'))).toBe(false);
});

test('a change in a header fails on "changed" each time, and only if that is asked for', () => {
  change('include/gain.h', '2', '3');
  for (const words of [all, all]) expect(gate('a.cu', ...words)).toMatchObject({ status: 1, errors: ['gate-changed'] });
  expect(gate('a.cu', '--baseline', 'HEAD')).toMatchObject({
    status: 0,
    report: { kernels: [{ output: { verdict: 'changed' } }] },
  });
});

test('with no GPU, more counted work is slower and a race is an error, and the summary keeps names as text', () => {
  change('a.cu', 'blockIdx.x * 256 + threadIdx.x', 'threadIdx.x * 256 + blockIdx.x');
  change('b|@c.cu', '__syncthreads();', '');
  expect(gate('a.cu', 'b|@c.cu', ...all, '--summary', 'summary.md')).toMatchObject({
    status: 1,
    errors: ['gate-slower', 'race'],
  });
  const summary = readFileSync(path.join(folder, 'summary.md'), 'utf8');
  expect(summary).toMatch(
    /^### Glider: failed\n[^]*\| apply \| a\.cu \| more work for a GPU than commit \w{7} · new uncoalesced accesses.* \| \*\*slower\*\* \|/,
  );
  expect(summary).toContain('| b&#124;&#64;c.cu |');
});

test.for([
  ['nan', 'GAIN * x[i]', 'sqrtf(-1 - x[i])'],
  ['inconclusive', 'zeros(65536)', 'zeros(65537)'],
] as const)('it fails on %s', ([verdict, from, to]) => {
  change('a.cu', from, to);
  expect(gate('a.cu', ...all)).toMatchObject({ status: 1, errors: [`gate-${verdict}`] });
});

test("a program is held against the commit's other sources too", () => {
  expect(gate('app/main.cu', ...all)).toMatchObject({ status: 0, errors: [] });
  for (const shape of ['1, 1', '1, 2']) {
    write('app/answer.cu', edited(edited(files['app/answer.cu'], '42', '41'), '1, 1', shape));
    expect(gate('app/main.cu', ...all)).toMatchObject({ status: 1, errors: ['gate-changed'] });
  }
});

test("a program's output counts when its kernel is renamed, and when it has none", () => {
  write('app/answer.cu', edited(files['app/answer.cu'], '42', '41').replaceAll('fill', 'put'));
  const { errors, report } = gate('app/main.cu', ...all);
  expect(errors).toEqual(['gate-changed']);
  expect(report.diagnostics[0]!.message).toMatch(/^In HEAD: fill ran, and now it does not/);
  write('app/answer.cu', 'int answer() { return 42; }');
  expect(gate('app/main.cu', ...all)).toMatchObject({
    status: 0,
    report: { kernels: [{ name: 'main', output: { verdict: 'same' } }] },
  });
  write('app/answer.cu', 'int answer() { return 41; }');
  expect(gate('app/main.cu', ...all)).toMatchObject({ status: 1, errors: ['gate-changed'] });
});

test.for([
  [['a.cu', '--baseline', 'nowhere'], /has no commit "nowhere"/],
  [['a.cu', '--baseline=--all'], /has no commit "--all"/],
  [['a.cu', 'absent.cu', '--baseline', 'HEAD'], /absent\.cu/],
  [['a.cu', '--fail-on', 'slow'], /some of slower,changed,nan,inconclusive/],
  [[lab.write('loose.cu', files['b|@c.cu']), '--baseline', 'HEAD'], /in no Git repository/],
] as const)('bad arguments are refused before anything runs: %s', ([words, message]) => {
  const { status, report } = gate(...words);
  expect([status, report.kernels]).toEqual([2, undefined]);
  expect(report.diagnostics[0]!.message).toMatch(message);
});
