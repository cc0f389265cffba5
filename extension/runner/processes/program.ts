// One run of a whole program, with pipes of its own.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { killGroup, ownGroup } from '../../core/base/processes';
import type { Output, ProgramRequest, ProgramResult } from '../../core/protocol/calls';
import { pack } from '../../core/protocol/wire';
import { OutputCap } from './output-cap';
import { summariseTrace } from './trace';
import { environmentOf, type WorkerRuntime } from './worker-runtime';

const mostOutputCharacters = 1_000_000;
/** At its time-out, a program on the emulator has this long to say where it is. Any other ignores the signal. */
const lastWordsMs = 500;

export interface Program {
  pid?: number;
  result: Promise<ProgramResult>;
  /** Null ends its input. */
  write(text: string | null): void;
  kill(): void;
}

/** If the supervisor is killed, this shell's input ends with no line, and it kills the program. Returns its release. */
function guard(pid: number | undefined): () => void {
  if (pid === undefined || !ownGroup.detached) return () => undefined;
  const shell = spawn('/bin/sh', ['-c', 'read -r _ || kill -s KILL -- "-$0"', String(pid)], {
    ...ownGroup,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  for (const emitter of [shell, shell.stdin]) emitter.on('error', () => undefined);
  return () => shell.stdin.end('\n');
}

/** Linux counts it in hundredths of a second. Elsewhere it is not known, and Stop is the only end. */
function processorSecondsOf(pid: number | undefined): number {
  const file = `/proc/${pid ?? 0}/stat`;
  const fields = existsSync(file)
    ? readFileSync(file, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ')
    : [];
  return (Number(fields[11] ?? 0) + Number(fields[12] ?? 0)) / 100;
}

export function startProgram(
  request: ProgramRequest,
  runtime: WorkerRuntime,
  onOutput: (output: Output) => void,
): Program {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'glider-'));
  const traceFile = path.join(folder, 'trace');
  writeFileSync(traceFile, '');
  const { replay } = request;
  const env = { ...(replay ? environmentOf(runtime) : process.env), ...request.environment, GLIDER_TRACE: traceFile };
  const command = [...request.command];
  if (replay) {
    command.push(runtime.node, path.join(__dirname, 'replay.js'), path.join(folder, 'replay'));
    writeFileSync(path.join(folder, 'replay'), pack(replay));
  } else Reflect.deleteProperty(env, 'ELECTRON_RUN_AS_NODE');
  const [executable = '', ...given] = command;

  const startMs = performance.now();
  const child = spawn(executable, given, { ...ownGroup, cwd: request.folder, env });
  child.stdin.on('error', () => undefined);
  child.on('exit', guard(child.pid));
  const kill = (): void => {
    killGroup(child.pid);
  };
  const kept = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    const cap = new OutputCap(mostOutputCharacters);
    child[stream].setEncoding('utf8').on('data', (all: string) => {
      const text = cap.admit(all);
      kept[stream] += text;
      if (text !== '') onOutput({ stream, text });
    });
  }
  let [timedOut, wallNs] = [false, 0];
  const expire = (): void => {
    // One that was kept from the processor by other work has still had a good part of its time.
    if (request.mayAwaitKeys && child.stdin.writable && processorSecondsOf(child.pid) < request.timeoutSeconds / 2) {
      timer = setTimeout(expire, 1000);
      return;
    }
    timedOut = true;
    if (process.platform !== 'win32') child.kill('SIGURG');
    timer = setTimeout(kill, lastWordsMs);
  };
  let timer = setTimeout(expire, Math.min(request.timeoutSeconds * 1000, 2 ** 31 - 1));
  child.on('exit', () => {
    wallNs = Math.round((performance.now() - startMs) * 1e6);
    // What it left running would hold the pipes open.
    kill();
  });

  const ended = new Promise<{ exitCode: number; signal?: string }>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, signal) => {
      resolve(signal ? { exitCode: 128 + os.constants.signals[signal], signal } : { exitCode: code ?? 0 });
    });
  }).finally(() => {
    clearTimeout(timer);
  });
  return {
    pid: child.pid,
    kill,
    write: (text) => (text === null ? child.stdin.end() : child.stdin.write(text)),
    result: ended
      .then(async (ending) => ({ ...ending, ...kept, wallNs, timedOut, trace: await summariseTrace(traceFile) }))
      .finally(() => {
        rmSync(folder, { recursive: true, force: true });
      }),
  };
}
