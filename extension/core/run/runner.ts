// Core's end of the supervisor. It starts one when first needed, and a new one after a death.
import { spawn } from 'node:child_process';
import { CancellationTokenSource, type CancellationToken, type MessageConnection } from 'vscode-jsonrpc/node';
import { messageOf } from '../failure';
import { killGroup } from '../processes';
import {
  callRequest,
  outputNotification,
  programInput,
  programRequest,
  programStarted,
  type DeviceAddress,
  type Fault,
  type Method,
  type Output,
  type ParamsOf,
  type ProgramRequest,
  type ProgramResult,
  type ResultOf,
} from './protocol';
import { connect } from './wire';

export class FaultError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export interface ProgramConsole {
  onOutput(output: Output): void;
  /** Given a function that sends text to the program, or null to end its input. Absent: no input. */
  onStart?(send: (text: string | null) => void): void;
}

interface Supervisor {
  connection: MessageConnection;
  /** Resolves, with the cause, once the process is gone. */
  ended: Promise<string>;
  stop(): void;
}

export class Runner {
  private supervisor?: Supervisor;
  private readonly programs = new Map<number, { console: ProgramConsole; pid?: number }>();
  private nextProgram = 1;

  constructor(
    private readonly script: string,
    private readonly launchPrefix: readonly string[],
    private readonly onKernelOutput: (output: Output) => void,
  ) {}

  /** Throws a FaultError if the call ends in a fault and gives no value. */
  async call<M extends Method>(
    device: DeviceAddress,
    method: M,
    params: ParamsOf<M>,
    { timeoutSeconds, signal }: { timeoutSeconds: number; signal?: AbortSignal },
  ): Promise<ResultOf<M>> {
    const { value, fault } = await this.request(
      (connection, token) => connection.sendRequest(callRequest, { device, method, params, timeoutSeconds }, token),
      signal,
    );
    signal?.throwIfAborted();
    if (fault && value === undefined) throw new FaultError(fault);
    return value as ResultOf<M>;
  }

  /** Aborting stops the program, and what it did until then is still returned. */
  async runProgram(
    request: Omit<ProgramRequest, 'id'>,
    console: ProgramConsole,
    signal: AbortSignal,
  ): Promise<ProgramResult> {
    const id = this.nextProgram++;
    this.programs.set(id, { console });
    try {
      return await this.request(
        (connection, token) => connection.sendRequest(programRequest, { ...request, id }, token),
        signal,
      );
    } finally {
      this.programs.delete(id);
    }
  }

  async dispose(): Promise<void> {
    const { supervisor } = this;
    supervisor?.stop();
    await supervisor?.ended;
  }

  private async request<T>(
    send: (connection: MessageConnection, token: CancellationToken) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    signal?.throwIfAborted();
    const supervisor = (this.supervisor ??= this.start());
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => {
      cancellation.cancel();
    };
    signal?.addEventListener('abort', cancel);
    try {
      return await send(supervisor.connection, cancellation.token);
    } catch (error) {
      // A request fails either because the supervisor threw, or because it is dying.
      const cause = await Promise.race([
        supervisor.ended,
        new Promise<undefined>((resolve) => setTimeout(resolve, 500, undefined)),
      ]);
      signal?.throwIfAborted();
      throw cause === undefined ? error : new FaultError({ kind: 'killed', message: cause });
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  private start(): Supervisor {
    const [command, ...words] = [...this.launchPrefix, process.execPath, this.script];
    const child = spawn(command, words, { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, windowsHide: true });
    const connection = connect(child.stdout, child.stdin);
    let complaints = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaints = (complaints + text).slice(-2000)));
    const ended = new Promise<string>((resolve) => {
      child.on('error', (error) => {
        resolve(`Glider could not start ${command}: ${messageOf(error)}.`);
      });
      child.on('close', (code, signal) => {
        resolve(`Glider's supervisor process ended (${signal ?? `status ${code ?? 0}`}). ${complaints}`.trim());
      });
    }).finally(() => {
      if (this.supervisor?.connection === connection) this.supervisor = undefined;
      connection.dispose();
      // Under a prefix, these numbers may be another machine's.
      if (this.launchPrefix.length === 0) for (const { pid } of this.programs.values()) killGroup(pid);
    });

    connection.onNotification(outputNotification, ({ id, ...output }) => {
      if (id === undefined) this.onKernelOutput(output);
      else this.programs.get(id)?.console.onOutput(output);
    });
    connection.onNotification(programStarted, ({ id, pid }) => {
      const program = this.programs.get(id);
      if (!program) return;
      program.pid = pid;
      const send = (text: string | null): void => {
        if (this.programs.has(id)) connection.sendNotification(programInput, { id, text }).catch(() => undefined);
      };
      if (program.console.onStart) program.console.onStart(send);
      else send(null);
    });
    connection.listen();
    const stop = (): void => {
      child.stdin.end();
      setTimeout(() => child.kill('SIGTERM'), 2000).unref();
    };
    return { connection, ended, stop };
  }
}
