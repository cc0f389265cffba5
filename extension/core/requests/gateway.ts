// The one way from a front end into core, and so the one place where trust is checked.
import * as z from 'zod';
import { Failure } from '../base/failure';
import type { Settings } from '../base/settings';
import { defaultCaptureFolder } from '../captures/store';
import { Run, type RunOptions } from '../device/run';
import { defaultHistoryFolder } from '../history/store';
import type { Size } from '../life/model/board';
import { LiveBoard } from '../life/viewer/live-board';
import type { ToViewer } from '../life/viewer/viewer-protocol';
import { reportOfFailure } from '../report/reducer';
import type { CaptureReport, Report } from '../report/report';
import type { DeviceOptions } from '../session/devices';
import { Session, type Operation } from '../session/session';
import { operationOf, requestSchema, type Listeners, type Request } from './request';

export class UntrustedError extends Error {
  constructor() {
    super('Glider compiles and runs code only in a workspace that you trust.');
  }
}

export type RequestOptions = RunOptions & Listeners;

export class Gateway {
  private readonly session: Session;

  /** Settings name the compiler and the launch prefix, so even a request that runs none of the user's code needs trust. */
  constructor(
    options: DeviceOptions,
    readonly isTrusted: () => boolean,
  ) {
    this.session = new Session(options);
  }

  /** Throws what a request would. A front end may ask first, before it saves a file or opens a panel for one. */
  requireTrust(): void {
    if (!this.isTrusted()) throw new UntrustedError();
  }

  /** Resolves with the report however the request ends. It rejects only without trust, or if `options.signal` aborts. */
  async perform(request: Request, options: RequestOptions): Promise<Report> {
    const { data, error } = requestSchema.safeParse(request);
    if (error) return reportOfFailure(new Failure('input', 'bad-argument', z.prettifyError(error)));
    return this.performOperation(operationOf(data, options), options);
  }

  /** For the benchmarks, which measure core from inside. */
  async performOperation(operation: Operation, options: RunOptions): Promise<Report> {
    this.requireTrust();
    return this.session.perform(operation, options);
  }

  /** A viewer's board. It can be opened without trust, and cannot be stepped. */
  openBoard(size: Size, post: (message: ToViewer) => void): LiveBoard {
    const openRun = (options: RunOptions): Run => {
      this.requireTrust();
      return new Run(this.session.devices, options);
    };
    return new LiveBoard(openRun, size, post);
  }

  /** Whether running anything would queue a job. */
  lacksJob(settings: Settings): boolean {
    return this.session.devices.runner(settings).lacksJob;
  }

  releaseJobs(cause: string): Promise<void> {
    return this.session.devices.releaseJobs(cause);
  }

  /** A file that is renamed keeps its history and its captures. */
  async followRename(from: string, to: string): Promise<void> {
    await this.session.history.follow(defaultHistoryFolder(), from, to);
    await this.session.captures.follow(defaultCaptureFolder(), from, to);
  }

  /** For lenses. It starts nothing, and so needs no trust. */
  capturesOf(file: string): Promise<CaptureReport[]> {
    return this.session.captures.list(defaultCaptureFolder(), file);
  }

  dispose(): Promise<void> {
    return this.session.devices.dispose();
  }
}
