import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { connectAgent, stridedLauncher } from '../support/agent';
import { descendants, isAlive, until } from '../support/processes';
import { dist, useLab } from '../support/project';

const lab = useLab();
const cwd = path.dirname(lab.write('project/launcher.cu', stridedLauncher));
const connect = () =>
  connectAgent({ command: process.execPath, args: [path.join(dist, 'cli.js'), 'mcp', '--device', 'cpu'], cwd });
const scale = (value: string) =>
  lab.write(
    'project/scale.cu',
    `#include <cstdio>
    // glider: scale<<<1, 64>>>(random(64), zeros(64))
    __global__ void scale(const float* x, float* y) { float v = x[threadIdx.x]; y[threadIdx.x] = ${value}; if (!threadIdx.x) printf("OK\\n"); }`,
  );

test('an answer leads with its verdict, and a changed, NaN or inconclusive output is an error', async () => {
  const agent = await connect();
  const runs = [
    ['2 * v', 'unverified', /^RAN, NOT VERIFIED[^]*\nIt printed:\n> OK$/],
    ['v + v', 'ok', /^OK\. scale gives the same output as before/],
    ['3 * v', 'changed', /^NOT OK, OUTPUT CHANGED/],
    ['3 * v', 'changed', /^NOT OK, OUTPUT CHANGED/],
    ['sqrtf(-1 - v)', 'nan', /^NOT OK, NAN/],
    ['w', 'failed', /^FAILED \(compile\).*\bw\b/],
  ] as const;
  const workers = new Set<string>();
  for (const [value, verdict, start] of runs) {
    const answer = await agent.ask('run', { file: scale(value) });
    const ok = verdict === 'ok' || verdict === 'unverified';
    expect(answer).toMatchObject({ verdict, ok, isError: !ok });
    expect(answer.text).toMatch(start);
    workers.add(
      descendants('supervisor.js', agent.pid)
        .map(({ pid }) => pid)
        .join(),
    );
  }
  expect([...workers]).toEqual([expect.stringMatching(/^\d+$/)]);
  lab.write('project/idle.cu', '// glider: idle<<<1, 32>>>(zeros(32))\n__global__ void idle(float* y) {}');
  expect(await agent.ask('run', { file: 'idle.cu' })).toMatchObject({ verdict: 'inconclusive', isError: true });
  expect((await agent.ask('profile', { file: 'launcher.cu' })).text).toContain(
    'launcher.cu:1: info: 32 sectors a request',
  );
  expect((await agent.ask('check', { file: 'launcher.cu' })).text).toMatch(/^OK\.[^]*0 errors/);
});

test('a program is OK only against another version of itself', async () => {
  const agent = await connect();
  const verdictOf = async (value: string) => {
    const text = `#include <cstdio>
      __global__ void say() { printf("%d\\n", ${value}); }
      int main() { say<<<1, 1>>>(); cudaDeviceSynchronize(); }`;
    return (await agent.ask('run', { file: lab.write('project/say.cu', text) })).verdict;
  };
  const verdicts = [];
  for (const value of ['4', '2 + 2', '5', '5']) verdicts.push(await verdictOf(value));
  expect(verdicts).toEqual(['unverified', 'ok', 'changed', 'unverified']);
  const file = lab.write('project/host.cu', '#include <cstdio>\nint main() { puts("4"); }');
  expect(await agent.ask('run', { file })).toMatchObject({ verdict: 'unverified' });
});

test('it runs only files under its folder, and takes no command or launch prefix', async () => {
  const agent = await connect();
  const outside = lab.write('outside.cu', stridedLauncher);
  symlinkSync(outside, path.join(cwd, 'link.cu'));
  for (const file of [outside, '../outside.cu', 'link.cu', '../absent.cu'])
    expect((await agent.ask('run', { file })).text).toMatch(/^FAILED \(bad-file\): .* is outside /);
  const command = `touch ${path.join(cwd, 'ran')}`;
  for (const more of [{ command }, { launchPrefix: command }])
    expect(await agent.ask('capture', { file: 'launcher.cu', kernel: 'pick', ...more })).toMatchObject({
      isError: true,
      text: expect.stringContaining(Object.keys(more)[0]!) as string,
    });
  expect(existsSync(path.join(cwd, 'ran'))).toBe(false);
  const { tools } = await agent.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['glider_run', 'glider_tune', 'glider_doctor']));
});

test('a long call tells of its progress and can be cancelled, and the server ends with its client', async () => {
  const agent = await connect();
  lab.write('project/endless.cu', '#include <unistd.h>\nint main() { for (;;) sleep(1); }');
  const stop = new AbortController();
  const told: number[] = [];
  const asked = agent.ask(
    'run',
    { file: 'endless.cu' },
    { signal: stop.signal, onprogress: ({ progress }) => told.push(progress) },
  );
  await until('the program runs', () => descendants('/program', agent.pid).length === 1 && told.length > 1);
  stop.abort();
  await expect(asked).rejects.toThrow();
  await until('the program is gone', () => descendants('/program', agent.pid).length === 0);
  expect(await agent.ask('build', { file: 'launcher.cu' })).toMatchObject({ verdict: 'ok' });
  const [supervisor] = descendants('supervisor.js', agent.pid);
  await agent.client.close();
  await until('its runner is gone', () => !isAlive(supervisor!.pid));
});
