// The supervisor's hold on one worker: it makes one call at a time, and kills the worker when it must.
import { spawn, type ChildProcess } from 'node:child_process';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import type { CancellationToken, MessageConnection } from 'vscode-jsonrpc/node';
import { killGroup, ownGroup } from '../../core/base/processes';
import { callRequest, type Call, type Fault, type Output, type Reply } from '../../core/protocol/calls';
import { MuteFilter, muteMarks } from '../../core/protocol/mute';
import { connect } from '../../core/protocol/wire';
import { OutputCap } from './output-cap';
import { environmentOf, type WorkerRuntime } from './worker-runtime';

/** The emulator stops a kernel itself, and can then say where it was. */
const timeoutGraceMs = 1000;
/** A cancelled call that is about to end anyway is not worth a new CUDA context. */
const cancelGraceMs = 150;
/** An idle worker gives the GPU's memory back. */
const idleMs = 10 * 60_000;
const mostOutputPerCall = 16 * 1024;

export class WorkerProcess {
  readonly ended: Promise<Fault>;
  isAlive = true;
  private readonly child: ChildProcess;
  private readonly connection: MessageConnection;
  private cause?: Fault;
  private cap = new OutputCap(mostOutputPerCall);
  private lastWords = '';
  private readonly filters = { stdout: new MuteFilter(), stderr: new MuteFilter() };
  private idleTimer?: NodeJS.Timeout;

  constructor(
    readonly runtime: WorkerRuntime,
    onOutput: (output: Output) => void,
  ) {
    this.child = spawn(runtime.node, [path.join(__dirname, 'worker.js')], {
      ...ownGroup,
      env: environmentOf(runtime),
      stdio: ['pipe', 'pipe', 'pipe', 'overlapped'],
    });
    const pipe = this.child.stdio[3] as Duplex;
    this.connection = connect(pipe, pipe);
    this.connection.listen();
    for (const stream of ['stdout', 'stderr'] as const) {
      const filter = this.filters[stream];
      this.child[stream]?.setEncoding('utf8').on('data', (all: string) => {
        if (stream === 'stderr') this.lastWords = (this.lastWords + all).slice(-600);
        const text = this.cap.admit(filter.admit(all));
        if (text !== '') onOutput({ stream, text });
      });
    }
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => {
        resolve({ kind: 'killed', message: `The worker process could not start: ${error.message}.` });
      });
      this.child.on('exit', () => {
        this.kill();
      });
      this.child.on('close', (code, signal) => {
        this.connection.dispose();
        const { isInHostCode, isSubjects } = this.filters.stdout;
        const fault = this.cause ?? this.explainDeath(code, signal);
        resolve(isInHostCode ? { ...fault, isInHostCode, isSubjects } : fault);
      });
    });
  }

  async call(call: Call, token: CancellationToken, graceMs = cancelGraceMs): Promise<Reply> {
    clearTimeout(this.idleTimer);
    this.cap = new OutputCap(mostOutputPerCall);
    this.lastWords = '';
    const killAfter = (ms: number, cause?: Fault): NodeJS.Timeout =>
      setTimeout(
        () => {
          this.kill(cause);
        },
        Math.min(ms, 2 ** 31 - 1),
      );
    const timers = [killAfter(call.timeoutSeconds * 1000 + timeoutGraceMs, { kind: 'timeout', message: '' })];
    const cancellation = token.onCancellationRequested(() =>
      timers.push(killAfter(graceMs, { kind: 'killed', message: 'The run was stopped.' })),
    );
    try {
      const reply: Reply = await this.send(call);
      // A fault leaves a CUDA context unusable, and the emulator's memory in doubt.
      if (reply.fault && (reply.fault.site ?? !['launch', 'lost'].includes(reply.fault.kind))) this.kill();
      return reply;
    } finally {
      cancellation.dispose();
      timers.forEach(clearTimeout);
      if (this.isAlive) this.idleTimer = killAfter(idleMs);
    }
  }

  kill(cause?: Fault): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.cause = cause;
    clearTimeout(this.idleTimer);
    killGroup(this.child.pid);
  }

  private async send(call: Call): Promise<Reply> {
    try {
      return await this.connection.sendRequest(callRequest, call);
    } catch (error) {
      // A request fails either because the worker threw, or because it is dying.
      const fault = await Promise.race([
        this.ended,
        new Promise<undefined>((resolve) => setTimeout(resolve, 500, undefined)),
      ]);
      if (!fault) throw error;
      return { fault };
    }
  }

  private explainDeath(code: number | null, signal: string | null): Fault {
    const said = this.lastWords.replace(muteMarks.from, '').trim();
    if (signal === 'SIGKILL' || signal === 'SIGTERM') {
      return {
        kind: 'killed',
        message: `The worker process that runs kernels was killed (${signal}), perhaps because memory ran out.`,
      };
    }
    if (this.filters.stdout.isInHostCode) {
      const last = (said || this.filters.stdout.hostWords).trim().split('\n').slice(-3).join(' ');
      const words = last === '' ? '' : ` Its last words were: ${last}`;
      if (signal === null) return { kind: 'exit', message: `The function called exit(${code ?? 0}).${words}` };
      const cause =
        signal === 'SIGSEGV'
          ? ' Host code cannot use a pointer to device memory, as those of a directive are unless they have on=host.'
          : '';
      return { kind: 'crash', message: `The function crashed (${signal}).${cause}${words}` };
    }
    if (signal !== null) return { kind: 'crash', message: `The kernel crashed (${signal}). ${said}`.trim() };
    return {
      kind: 'killed',
      message: `The worker process that runs kernels ended with status ${code ?? 0}. ${said}`.trim(),
    };
  }
}
