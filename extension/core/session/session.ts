// What outlives a run: the devices, the history, the captures and the bindings found so far.
import * as z from 'zod';
import { Failure, messageOf } from '../base/failure';
import { withoutJob } from '../base/settings';
import { CaptureStore } from '../captures/store';
import { failureOf } from '../device/faults';
import { Run, type RunOptions } from '../device/run';
import { FaultError } from '../device/runner';
import { FileHistory } from '../history/file-history';
import { HistoryStore } from '../history/store';
import type { FailedSearch } from '../life/binder/binder';
import { BindingMemory } from '../life/binder/memory';
import type { Baselines } from '../measure/compare-timings';
import { PlanCache } from '../measure/plan-cache';
import type { CountMemory } from '../profile/count';
import type { Report } from '../report/report';
import { Devices, type DeviceOptions } from './devices';

// The extension host forbids the generated code that zod would otherwise use.
z.config({ jitless: true });

/** Only an operation gets the session. It hands each layer below the parts that it needs. */
export type Operation = (run: Run, session: Session) => Promise<void>;

export class Session {
  readonly devices: Devices;
  /** The step found for each file, kernel and signature. A kernel that an edit breaks is then wrong, and not unbound. */
  readonly bindings = new BindingMemory<FailedSearch>();
  readonly history = new HistoryStore();
  readonly captures = new CaptureStore();
  readonly counts: CountMemory = new Map();
  /** How long a save is expected to take over each kernel, by file, series and inputs. */
  readonly runSeconds = new Map<string, number>();
  private readonly plans: PlanCache;

  constructor(options: DeviceOptions) {
    this.devices = new Devices(options);
    this.plans = new PlanCache(this.devices.cache);
  }

  async baselinesOf(run: Run, file: string): Promise<Baselines> {
    return { history: await FileHistory.of(run, this.history, file), plans: this.plans, cache: this.devices.cache };
  }

  /** Resolves with the report however the operation ends. It rejects only if `options.signal` aborts. */
  async perform(operation: Operation, options: RunOptions): Promise<Report> {
    const runner = this.devices.runner(options.settings);
    const lacksJob = options.mayQueue === false && runner.lacksJob;
    const run = new Run(
      this.devices,
      lacksJob ? { ...options, lacksJob, settings: withoutJob(options.settings) } : options,
    );
    const permit = lacksJob ? undefined : runner.permitJob();
    try {
      await operation(run, this);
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
    } finally {
      permit?.[Symbol.dispose]();
    }
    return run.report;
  }
}
