// Core's end of the supervisor. On this machine it starts one whenever one is needed. Under a launch prefix that
// would queue a job, so it takes leave to do so, and gives the job back when it is idle.
import { setTimeout as sleep } from 'node:timers/promises';
import { CancellationTokenSource, type CancellationToken, type MessageConnection } from 'vscode-jsonrpc/node';
import { Interruption, killGroup } from '../base/processes';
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
} from '../protocol/calls';
import type { BuildCache } from '../toolchain/cache';
import type { JobState } from './job';
import { SupervisorProcess, type JobSettings } from './supervisor-process';

export class FaultError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

/** Throws the error again if a process was killed or the disk is full. Such a failure says nothing about the user's code. */
export function throwIfInterrupted(error: unknown): void {
  if (error instanceof Interruption) throw error;
  if (error instanceof FaultError && ['killed', 'released'].includes(error.fault.kind)) throw error;
}

export interface ProgramConsole {
  onOutput(output: Output): void;
  /** Whether a person types its input. Waiting for them is then no time-out. */
  isKeyboard?: boolean;
  /** Given a function that sends text to the program, or null to end its input. Absent: no input. */
  onStart?(send: (text: string | null) => void): void;
}

export interface RunnerSetup {
  distFolder: string;
  cache: BuildCache;
  onKernelOutput: (output: Output) => void;
  onJob: (state: JobState) => void;
}

/** A job's processes are killed together, and a worker's death may be heard of this long before the job's. */
const jobEndMs = 3000;

export class Runner {
  private supervisor?: SupervisorProcess;
  private readonly dying = new Set<Promise<unknown>>();
  private lastCause = 'No job is running.';
  private readonly permits = new Set<object>();
  private requests = 0;
  private idleTimer?: NodeJS.Timeout;
  private readonly programs = new Map<number, { console: ProgramConsole; pid?: number }>();
  private nextProgram = 1;

  constructor(
    private readonly setup: RunnerSetup,
    public settings: JobSettings,
  ) {}

  /** Whether a call would need a new job. */
  get lacksJob(): boolean {
    return this.settings.launchPrefix.length > 0 && !this.supervisor;
  }

  /** Until it is disposed of, lets one job be queued if there is none now. Work whose job ends gets no second. */
  permitJob(): Disposable {
    const permit = {};
    if (this.lacksJob) this.permits.add(permit);
    return { [Symbol.dispose]: () => this.permits.delete(permit) };
  }

  /** Queues a job, unless there is one. */
  start(): SupervisorProcess {
    if (this.supervisor) return this.supervisor;
    this.permits.clear();
    const { distFolder, cache, onJob } = this.setup;
    const supervisor: SupervisorProcess = new SupervisorProcess(distFolder, this.settings, cache, () => {
      if (this.supervisor !== supervisor) return;
      if (supervisor.state.phase === 'ended') this.forget(supervisor.state.cause);
      else if (supervisor.isJob) onJob(supervisor.state);
    });
    this.supervisor = supervisor;
    const ended: Promise<unknown> = supervisor.ended.then(() => this.dying.delete(ended));
    this.dying.add(ended);
    void supervisor.ready.then((connection) => {
      if (connection) this.listen(connection);
      this.watchIdleness();
    });
    if (supervisor.isJob) onJob(supervisor.state);
    return supervisor;
  }

  /** Throws a FaultError if the call ends in a fault and gives no value. */
  async call<M extends Method>(
    device: DeviceAddress,
    method: M,
    params: ParamsOf<M>,
    { timeoutSeconds, signal }: { timeoutSeconds: number; signal?: AbortSignal },
  ): Promise<ResultOf<M>> {
    const { value, fault } = await this.request(
      (connection, token) => connection.sendRequest(callRequest, { device, method, params, timeoutSeconds }, token),
      (reply) => reply.fault?.kind === 'killed',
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
        (result) => !result.timedOut && (result.signal === 'SIGTERM' || result.signal === 'SIGKILL'),
        signal,
      );
    } finally {
      this.programs.delete(id);
    }
  }

  /** Resolves once the supervisor, and with it any job, is gone. */
  async release(cause: string): Promise<void> {
    this.permits.clear();
    this.supervisor?.stop(cause);
    if (this.supervisor) this.forget(cause);
    await Promise.all(this.dying);
  }

  private forget(cause: string): void {
    const wasJob = this.supervisor?.isJob;
    [this.supervisor, this.lastCause] = [undefined, cause];
    clearTimeout(this.idleTimer);
    if (wasJob) this.setup.onJob({ phase: 'ended', cause });
    // Under a prefix, these numbers may be another machine's.
    else for (const { pid } of this.programs.values()) killGroup(pid);
  }

  private async request<T>(
    send: (connection: MessageConnection, token: CancellationToken) => Promise<T>,
    wasKilled: (reply: T) => boolean,
    signal?: AbortSignal,
  ): Promise<T> {
    signal?.throwIfAborted();
    if (this.lacksJob && this.permits.size === 0) throw new FaultError({ kind: 'released', message: this.lastCause });
    const supervisor = this.start();
    const failIfEndsWithin = async (ms: number): Promise<void> => {
      const cause = await Promise.race([supervisor.ended, sleep(ms, undefined, { ref: false })]);
      signal?.throwIfAborted();
      if (cause !== undefined) throw new FaultError({ kind: supervisor.isJob ? 'released' : 'killed', message: cause });
    };
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => {
      cancellation.cancel();
    };
    signal?.addEventListener('abort', cancel);
    this.requests++;
    this.watchIdleness();
    try {
      const connection = await supervisor.ready;
      signal?.throwIfAborted();
      const reply = await (connection
        ? send(connection, cancellation.token)
        : Promise.reject(new Error('No supervisor.')));
      if (supervisor.isJob && wasKilled(reply) && !signal?.aborted) await failIfEndsWithin(jobEndMs);
      return reply;
    } catch (error) {
      if (error instanceof FaultError) throw error;
      signal?.throwIfAborted();
      // A request fails either because the supervisor threw, or because it is dying.
      await failIfEndsWithin(supervisor.isStopping ? 60_000 : supervisor.isJob ? jobEndMs : 500);
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.requests--;
      this.watchIdleness();
    }
  }

  private watchIdleness(): void {
    clearTimeout(this.idleTimer);
    const { idleSeconds } = this.settings;
    if (!this.supervisor?.isJob || this.supervisor.state.phase !== 'running' || this.requests > 0 || idleSeconds === 0)
      return;
    const cause = `Glider gave the job back after ${idleSeconds} s with nothing to do.`;
    this.idleTimer = setTimeout(() => void this.release(cause), idleSeconds * 1000);
  }

  private listen(connection: MessageConnection): void {
    connection.onNotification(outputNotification, ({ id, ...output }) => {
      if (id === undefined) this.setup.onKernelOutput(output);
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
  }
}
