// What a large capture costs, and how near a replay's time is to that of the launch in its program.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellWord } from '../core/base/shell-words';
import { captureLaunch } from '../core/operations/capture';
import type { Operation } from '../core/session/session';
import { benchFailure, Scratch } from './scratch';

const mostMegabytes = 500;
const mostRatio = 12;

/** The resident megabytes of a process and of each that descends from it. */
async function megabytesUnder(scratch: Scratch, top = 0): Promise<number[]> {
  const rows = (await scratch.tool('ps', ['-e', '-o', 'pid=,ppid=,rss=']))
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([top]);
  for (const pid of family) for (const [own = 0, parent] of rows) if (parent === pid) family.add(own);
  return rows.flatMap(([pid = 0, , kibibytes = 0]) => (family.has(pid) ? (kibibytes * 1024) / 1e6 : []));
}

/** Of a fresh `glider capture`, with its proof and its first timing. */
async function costOf(
  scratch: Scratch,
  file: string,
  command: string,
): Promise<{ ns: number; largest: number; all: number }> {
  const words = [...scratch.commandLine(), 'capture', file, '--kernel', 'triple', '--command', command];
  const env = { ...process.env, GLIDER_DATA_DIR: path.join(scratch.folder, 'data') };
  const startMs = performance.now();
  const child = spawn(process.execPath, words, {
    env,
    signal: scratch.run.signal,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let [said, largest, all, endMs] = ['', 0, 0, 0];
  child.stderr.on('data', (text) => (said += String(text)));
  for (const ending of ['close', 'error']) child.on(ending, () => (endMs = performance.now()));
  while (endMs === 0) {
    await sleep(50);
    const sizes = await megabytesUnder(scratch, child.pid);
    [largest, all] = [
      Math.max(largest, ...sizes),
      Math.max(
        all,
        sizes.reduce((a, b) => a + b, 0),
      ),
    ];
  }
  if (child.exitCode !== 0) throw benchFailure(`The capture failed: ${said.slice(0, 500)}`);
  return { ns: (endMs - startMs) * 1e6, largest, all };
}

export const benchCaptures: Operation = (run, session) =>
  Scratch.open(run, session, async (scratch) => {
    const file = await scratch.write('large.cu', await scratch.source('large.cu'));
    const program = shellWord(await scratch.plainBuild(file));
    for (const megabytes of [0.1, 4, 40, 400]) {
      const request = {
        kernel: 'triple',
        command: `${program} ${megabytes}`,
        arguments: [],
        console: { onOutput: () => undefined },
      };
      const { kernels } = await scratch.perform(captureLaunch(file, request));
      const { time, capture } = kernels?.find((one) => one.capture) ?? {};
      const [value, baseline] = [time?.medianNs ?? NaN, capture?.origin?.durationNs ?? NaN];
      scratch.report({
        ...{
          name: `A replay over ${megabytes} MB`,
          unit: 'ns',
          value,
          baseline: { name: 'that launch in its program', value: baseline },
        },
        target: { text: 'within 5% or 1 µs', met: Math.abs(value - baseline) <= Math.max(1000, 0.05 * baseline) },
      });
    }
    const [small, large] = [
      await costOf(scratch, file, `${program} 400`),
      await costOf(scratch, file, `${program} 4000`),
    ];
    scratch.report({
      ...{
        name: 'A capture of 4 GB',
        unit: 'ns',
        value: large.ns,
        baseline: { name: 'one of 400 MB', value: small.ns },
      },
      note: 'the whole command, with its proof and its first timing',
      target: { text: `at most ${mostRatio}×`, met: large.ns <= mostRatio * small.ns },
    });
    scratch.report({
      ...{
        name: 'Peak memory for a capture of 4 GB',
        unit: 'MB',
        value: large.all,
        baseline: { name: 'one of 400 MB', value: small.all },
      },
      note: `resident, summed over Glider's processes and the program; the largest has ${Math.round(large.largest)} MB`,
      target: { text: `under ${mostMegabytes} MB`, met: large.all < mostMegabytes },
    });
  });
