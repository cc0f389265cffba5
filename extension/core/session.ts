// What outlives a run: the supervisor, the build cache, the history, the back ends and the bindings found so far.
import path from 'node:path';
import * as z from 'zod';
import type { FailedSearch } from './binder/binder';
import { BindingMemory } from './binder/memory';
import { Failure, messageOf } from './failure';
import { HistoryStore } from './history/store';
import { Versions } from './history/versions';
import { remember } from './maps';
import { HeaderFinder } from './project/workspace';
import type { Report } from './report';
import { emulatorBackend, gpuBackend, whyNoGpu, type Backend, type Workshop } from './run/backend';
import { failureOf } from './run/faults';
import type { GpuSurvey, Output } from './run/protocol';
import { Run, type RunOptions } from './run/run';
import { FaultError, Runner } from './run/runner';
import type { Settings } from './settings';
import { BuildCache } from './toolchain/cache';

// The extension host forbids the generated code that zod would otherwise use.
z.config({ jitless: true });

export interface SessionOptions {
  /** The folder that holds supervisor.js, the addon and native/. */
  distFolder: string;
  cache?: BuildCache;
  onKernelOutput?: (output: Output) => void;
}

export type Operation = (run: Run) => Promise<void>;

export class Session implements Workshop {
  readonly cache: BuildCache;
  readonly nativeFolder: string;
  /** The step found for each file, kernel and signature. A kernel that an edit breaks is then wrong, and not unbound. */
  readonly bindings = new BindingMemory<FailedSearch>();
  readonly headers = new HeaderFinder();
  readonly history = new HistoryStore();
  readonly versions = new Versions();
  /** How long a save is expected to take over each kernel, by file and series. */
  readonly runSeconds = new Map<string, number>();
  private readonly runners = new Map<string, Runner>();
  private readonly surveys = new Map<string, Promise<GpuSurvey>>();
  private readonly backends = new Map<string, Promise<Backend>>();

  constructor(private readonly options: SessionOptions) {
    this.cache = options.cache ?? new BuildCache();
    this.nativeFolder = path.join(options.distFolder, 'native');
  }

  /** Resolves with the report however the operation ends. It rejects only if `options.signal` aborts. */
  async perform(operation: Operation, options: RunOptions): Promise<Report> {
    const run = new Run(this, options);
    try {
      await operation(run);
    } catch (error) {
      run.signal.throwIfAborted();
      if (error instanceof FaultError) run.fail(await failureOf(error.fault, run));
      else if (error instanceof Failure) run.fail(error);
      else
        run.fail(
          new Failure(
            'machine',
            'internal',
            `Glider itself failed: ${(error instanceof Error ? error.stack : undefined) ?? messageOf(error)}`,
          ),
        );
    }
    return run.report;
  }

  /** Builds happen on this machine, whatever the launch prefix. */
  readonly compileWithNvrtc: Workshop['compileWithNvrtc'] = (request, signal) =>
    this.runner({ launchPrefix: [] })
      .call({ kind: 'compiler' }, 'compile', request, { timeoutSeconds: 300, signal })
      .catch(() => {
        signal.throwIfAborted();
        return undefined;
      });

  runner({ launchPrefix }: Pick<Settings, 'launchPrefix'>): Runner {
    const key = JSON.stringify(launchPrefix);
    const runner =
      this.runners.get(key) ??
      new Runner(
        path.join(this.options.distFolder, 'supervisor.js'),
        launchPrefix,
        this.options.onKernelOutput ?? (() => undefined),
      );
    this.runners.set(key, runner);
    return runner;
  }

  survey(settings: Settings): Promise<GpuSurvey> {
    return remember(this.surveys, settings.launchPrefix, () =>
      this.runner(settings).call({ kind: 'gpu', index: 0 }, 'surveyGpus', null, { timeoutSeconds: 60 }),
    );
  }

  backend(settings: Settings): Promise<Backend> {
    const { device, launchPrefix, nvccPath, hostCompilerPath, usesNvrtc } = settings;
    return remember(this.backends, [device, launchPrefix, nvccPath, hostCompilerPath, usesNvrtc], async () => {
      if (device.kind === 'opencl')
        throw new Failure('machine', 'no-device', 'Glider cannot run on OpenCL devices. Use auto, gpu or cpu.');
      if (device.kind === 'cpu') return emulatorBackend(this, settings);
      const survey = await this.survey(settings);
      if (device.kind === 'gpu') return gpuBackend(this, settings, survey, device.index);
      if (survey.status !== 'ready') return emulatorBackend(this, settings, `No GPU: ${whyNoGpu(survey)}.`);
      return gpuBackend(this, settings, survey, 0).catch((error: unknown) => {
        if (error instanceof Failure && error.code === 'no-toolkit')
          return emulatorBackend(this, settings, error.message);
        throw error;
      });
    });
  }

  /** The next run looks afresh for GPUs and compilers, which the user may have just installed. */
  forgetMachine(): void {
    this.surveys.clear();
    this.backends.clear();
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.runners.values()].map((runner) => runner.dispose()));
  }
}
