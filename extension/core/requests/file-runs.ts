// The latest run of each file. A newer run cancels the older one, whose results are never seen again.
import type { Failure } from '../base/failure';
import { isInside } from '../base/files';
import type { RunOptions } from '../device/run';
import { emptyReport, reportOfFailure, withLaterBuild } from '../report/reducer';
import type { Report } from '../report/report';
import type { Gateway, RequestOptions } from './gateway';
import type { Request } from './request';

export interface FileState {
  report: Report;
  phase: 'running' | 'done' | 'stopped';
  operation?: Request['operation'];
}

/** `state` is absent once the file is forgotten. */
export type Listener = (file: string, state: FileState | undefined) => void;

export class FileRuns {
  private readonly files = new Map<string, { state: FileState; controller: AbortController; sources: string[] }>();
  private readonly listeners = new Set<Listener>();

  constructor(private readonly gateway: Gateway) {}

  onChange(listener: Listener): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  }

  stateOf(file: string): FileState | undefined {
    return this.files.get(file)?.state;
  }

  /** Those that have had a run, and are this path or lie under it. */
  filesAt(place: string): string[] {
    return [...this.files.keys()].filter((file) => isInside(place, file));
  }

  /** The other files whose last run included this header, the latest first. */
  includersOf(header: string): string[] {
    return [...this.files]
      .flatMap(([file, { sources }]) => (file !== header && sources.includes(header) ? file : []))
      .reverse();
  }

  /** The file whose run has the news of this one: itself, or the program or the includer that it last ran in. */
  rootOf(file: string): string {
    const { ok = true, program, kernels } = this.stateOf(file)?.report ?? {};
    const hasNews = !ok || program !== undefined || kernels?.some(({ series }) => series !== undefined);
    return hasNews && file.endsWith('.cu') ? file : (this.includersOf(file)[0] ?? file);
  }

  /** Resolves with nothing if the run is stopped, by `stop` or by `options.signal`, or if it is overtaken. */
  async start(file: string, request: Request, options: RequestOptions): Promise<Report | undefined> {
    const perform = (): Promise<Report | undefined> =>
      this.track(file, request.operation, options.signal, (own) =>
        this.gateway.perform(request, { ...options, ...own }),
      );
    const report = await perform();
    const isDeferred =
      ['save', 'runKernels'].includes(request.operation) && report?.build?.slice?.isConfirmed === false;
    if (isDeferred) this.buildWhole(file, options, perform).catch(() => undefined);
    return report;
  }

  /** After a slice's results: adds what the whole file's build says. If that had other code, the run is repeated. */
  private async buildWhole(file: string, { settings }: RequestOptions, repeat: () => Promise<unknown>): Promise<void> {
    const entry = this.files.get(file);
    if (!entry) return;
    const { signal } = entry.controller;
    const whole = await this.gateway.perform({ operation: 'build', file }, { settings, signal, mayQueue: false });
    if (signal.aborted || !whole.build) return;
    if (whole.ok && !whole.build.slice) {
      await repeat();
      return;
    }
    entry.state = { ...entry.state, report: withLaterBuild(entry.state.report, whole) };
    this.notify(file);
  }

  /** For a run that could not even be asked for, as with a bad setting. */
  refuse(file: string, failure: Failure): Promise<Report | undefined> {
    return this.track(file, undefined, undefined, () => Promise.resolve(reportOfFailure(failure)));
  }

  private async track(
    file: string,
    operation: FileState['operation'],
    stopper: AbortSignal | undefined,
    perform: (own: Pick<RunOptions, 'signal' | 'onReport'>) => Promise<Report>,
  ): Promise<Report | undefined> {
    this.gateway.requireTrust();
    const previous = this.files.get(file);
    previous?.controller.abort();
    const entry = {
      state: { report: emptyReport, phase: 'running' } as FileState,
      controller: new AbortController(),
      sources: previous?.sources ?? [],
    };
    this.files.delete(file);
    this.files.set(file, entry);
    const { signal } = entry.controller;
    stopper?.addEventListener('abort', () => {
      // By now a newer run of this file may have taken over, and that one must go on.
      if (!signal.aborted) this.stop(file);
    });
    const publish = (report: Report, phase: FileState['phase'] = 'running'): void => {
      entry.state = { report, phase, operation };
      entry.sources = report.sources ?? entry.sources;
      this.notify(file);
    };
    publish(emptyReport);
    const report = await perform({ signal, onReport: publish }).catch(() => undefined);
    if (!report || signal.aborted) return undefined;
    publish(report, 'done');
    return report;
  }

  /** Stops one file's run, or every run. A job stays. */
  stop(only?: string): void {
    for (const [file, entry] of this.files) {
      if (only !== undefined && file !== only) continue;
      entry.controller.abort();
      if (entry.state.phase !== 'running') continue;
      entry.state = { ...entry.state, phase: 'stopped' };
      this.notify(file);
    }
  }

  forget(file: string): void {
    this.files.get(file)?.controller.abort();
    if (this.files.delete(file)) this.notify(file);
  }

  async dispose(): Promise<void> {
    this.listeners.clear();
    this.stop();
    await this.gateway.dispose();
  }

  private notify(file: string): void {
    for (const listener of this.listeners) listener(file, this.stateOf(file));
  }
}
