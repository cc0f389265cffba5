import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { debuggers } from '../../extension/core/debuggers';
import { buildForDebugging } from '../../extension/core/operations/debug';
import { lineOf } from '../support/lab';
import type { Cases } from './case';

export const debugCases: Cases = {
  async 'a debug build stops in one thread of a kernel, and shows its variables to gdb'(lab) {
    const file = path.join(lab.distFolder, 'examples/course/04_pairwise_sum.cu');
    const { diagnostics, debug } = await lab.perform(buildForDebugging(file));
    assert.deepEqual([diagnostics, debug!.debugger], [[], lab.device === 'gpu' ? 'cuda-gdb' : 'host']);
    const commands = [
      'set breakpoint pending on',
      `break ${file}:${lineOf(readFileSync(file, 'utf8'), 'if (me < half)')}`,
      // cuda-gdb knows a kernel's variables only once it is loaded.
      ...['run', 'condition 1 me == 5 && half == 128', 'continue'],
      ...['print threadIdx.x', 'print blockDim.x', 'print numbers[me]', 'print partial[me]', 'delete', 'continue'],
    ];
    const { stdout, stderr } = spawnSync(
      debug!.debuggerPath ?? 'gdb',
      ['-batch', '-nx', ...commands.flatMap((command) => ['-ex', command]), debug!.program],
      { env: { ...process.env, ...debug!.environment }, encoding: 'utf8', timeout: 100_000 },
    );
    assert.deepEqual(stdout.match(/^\$\d = .*/gm), ['$1 = 5', '$2 = 512', '$3 = 6', '$4 = 268'], stdout + stderr);
    assert.match(stdout, /512 = 131328/);
  },

  async 'gdb passes on the arguments and the input as Nsight is told them'(lab) {
    const source = `#include <stdio.h>
int main(int count, char** words) { for (int at = 1; at < count; at++) printf("[%s]", words[at]); putchar(getchar()); }`;
    const { debug } = await lab.perform(buildForDebugging(lab.write('echo.cu', source)));
    const given = { words: ['plain', 'a b', '', `c;$HOME"'`, '>x'], inputFile: lab.write('the input', '!') };
    const { args } = debuggers['cuda-gdb'][0].configure(debug!, given) as { args: string };
    const { stdout, stderr } = spawnSync(
      debug!.debuggerPath ?? 'gdb',
      ['-batch', '-nx', '-ex', `set args ${args}`, '-ex', 'run', debug!.program],
      { encoding: 'utf8', timeout: 100_000 },
    );
    assert.ok(stdout.includes(`[plain][a b][][c;$HOME"'][>x]!`), stdout + stderr);
  },

  async "under a launch prefix, a debug build is for this machine's device, and queues no job"(lab) {
    const file = lab.write('debugged.cu', '__global__ void k() {}\nint main() { k<<<1, 1>>>(); }');
    const here = await lab.session.backend({ ...lab.settings, device: { kind: 'auto' } });
    const jobs = lab.jobStates.length;
    const report = await lab.perform(buildForDebugging(file), {
      launchPrefix: ['false'],
      device: { kind: 'gpu', index: 7 },
    });
    assert.deepEqual([report.diagnostics, report.device, lab.jobStates.length], [[], here.report, jobs]);
  },
};
