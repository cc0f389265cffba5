// One operation in progress: its settings, its report, and a way to the devices. It reaches nothing that is stored for good.
import { setMaxListeners } from 'node:events';
import type { Blame, Diagnostic } from '../base/diagnostic';
import type { Failure } from '../base/failure';
import { defaultTimeoutSeconds, type Settings } from '../base/settings';
import type { ProjectContext } from '../project/project';
import type { HeaderFinder } from '../project/workspace';
import type { Method, ParamsOf, ProgramRequest, ProgramResult, ResultOf } from '../protocol/calls';
import { emptyReport, reduce, type ReportEvent } from '../report/reducer';
import type { Report } from '../report/report';
import type { BuildCache } from '../toolchain/cache';
import type { Backend } from './backend';
import type { ProgramConsole, Runner } from './runner';

export interface RunOptions {
  settings: Settings;
  signal?: AbortSignal;
  /** False for work that the user did not ask for. If it would need a new job, it runs on this machine's CPU. */
  mayQueue?: boolean;
  /** Set for such work. */
  lacksJob?: boolean;
  /** Called after each event, and never once the run is cancelled. */
  onReport?: (report: Report) => void;
}

/** What a run is lent by its session. */
export interface RunHost {
  nativeFolder: string;
  headers: HeaderFinder;
  cache: BuildCache;
  backend(settings: Settings): Promise<Backend>;
  runner(settings: Settings): Runner;
}

export function blameFor({ code }: Pick<Diagnostic, 'code'>): Blame {
  return ['toolchain', 'unsupported', 'untranslatable'].includes(code) ? 'machine' : 'code';
}

export class Run implements ProjectContext {
  readonly settings: Settings;
  readonly signal: AbortSignal;
  /** Where native/ was installed. */
  readonly nativeFolder: string;
  readonly headers: HeaderFinder;
  readonly cache: Pick<BuildCache, 'folderFor'>;
  report = emptyReport;

  constructor(
    private readonly host: RunHost,
    private readonly options: RunOptions,
  ) {
    this.settings = options.settings;
    this.nativeFolder = host.nativeFolder;
    this.headers = host.headers;
    this.cache = host.cache;
    this.signal = options.signal ?? new AbortController().signal;
    // Tune has many builds under way at once, and each listens.
    setMaxListeners(0, this.signal);
  }

  get lacksJob(): boolean {
    return this.options.lacksJob ?? false;
  }

  /** For one call to a device, which may hold several launches. */
  get timeoutSeconds(): number {
    return this.settings.timeoutSeconds ?? defaultTimeoutSeconds.kernel;
  }

  emit(event: ReportEvent): void {
    this.report = reduce(this.report, event);
    if (!this.signal.aborted) this.options.onReport?.(this.report);
  }

  diagnose(diagnostic: Diagnostic): void {
    this.emit({ type: 'diagnostic', diagnostic, blame: blameFor(diagnostic) });
  }

  fail({ diagnostic, blame }: Failure): void {
    this.emit({ type: 'diagnostic', diagnostic, blame });
  }

  /** The back end of `device`, or of the one that the settings choose. The report names it. */
  async backend(device = this.settings.device): Promise<Backend> {
    const backend = await this.host.backend({ ...this.settings, device });
    this.emit({ type: 'device', device: backend.report });
    return backend;
  }

  async call<M extends Method>(
    on: Pick<Backend, 'address'>,
    method: M,
    params: ParamsOf<M>,
    timeoutSeconds = this.timeoutSeconds,
  ): Promise<ResultOf<M>> {
    return this.host
      .runner(this.settings)
      .call(await on.address(), method, params, { timeoutSeconds, signal: this.signal });
  }

  runProgram(request: Omit<ProgramRequest, 'id'>, console: ProgramConsole): Promise<ProgramResult> {
    return this.host.runner(this.settings).runProgram(request, console, this.signal);
  }

  /** The job of its launch prefix. */
  get job(): Pick<Runner, 'lacksJob' | 'start'> {
    return this.host.runner(this.settings);
  }

  /** For work on the side, with a report of its own. It is cancelled with this run, and by `stop`. */
  aside(changes: Partial<Settings> = {}, stop?: AbortSignal): Run {
    const signal = stop ? AbortSignal.any([this.signal, stop]) : this.signal;
    return new Run(this.host, { settings: { ...this.settings, ...changes }, signal });
  }

  /** For tidying up after this run, even if it was cancelled. Its events go nowhere. */
  uncancellable(): Run {
    return new Run(this.host, { settings: this.settings });
  }
}
