// A real session with a scratch folder. It uses nothing of vitest, so the GPU bundle can use it too.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { defaultSettings, parseDeviceChoice, type Settings } from '../../extension/core/base/settings';
import type { JobState } from '../../extension/core/device/job';
import { Run } from '../../extension/core/device/run';
import { dialects } from '../../extension/core/operations/catalogue';
import { runFileKernels } from '../../extension/core/operations/run';
import type { KernelRunOptions } from '../../extension/core/operations/run-kernels';
import type { Report } from '../../extension/core/report/report';
import { Session, type Operation } from '../../extension/core/session/session';
import { planLaunch } from '../../extension/core/subjects/plan-launch';
import { prepare, readSource } from '../../extension/core/subjects/prepare';
import { surveyToolkits, type Toolkit } from '../../extension/core/toolchain/discover';

export class Lab {
  readonly folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'glider-test-')));
  session;
  readonly settings: Settings;
  kernelOutput = '';
  readonly jobStates: JobState[] = [];

  constructor(
    readonly distFolder: string,
    readonly device: 'cpu' | 'gpu',
    private readonly fixtures = path.join(distFolder, 'test/fixtures'),
  ) {
    this.session = this.newSession();
    this.settings = {
      ...defaultSettings,
      device: parseDeviceChoice(device),
      historyFolder: path.join(this.folder, '.data'),
      captureFolder: path.join(this.folder, '.data/captures'),
    };
  }

  fixture(name: string) {
    return path.join(this.fixtures, name);
  }

  /** The text of examples/life/life.cu. */
  get example() {
    return readFileSync(path.join(this.distFolder, 'examples/life/life.cu'), 'utf8');
  }

  write(name: string, content: string | Uint8Array) {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  perform(operation: Operation, settings: Partial<Settings> = {}) {
    return this.session.perform(operation, { settings: { ...this.settings, ...settings } });
  }

  /** Writes a file and runs its kernels, as a save does. */
  save(name: string, text: string, options: Partial<KernelRunOptions> = {}, settings: Partial<Settings> = {}) {
    return this.perform(runFileKernels(this.write(name, text), { isAsked: false, ...options }), settings);
  }

  /** Nothing that was in memory survives this. */
  async restart() {
    await this.session.devices.dispose();
    this.session = this.newSession();
  }

  private newSession() {
    return new Session({
      distFolder: this.distFolder,
      onKernelOutput: ({ text }) => (this.kernelOutput += text),
      onJob: (state) => this.jobStates.push(state),
    });
  }

  run() {
    return new Run(this.session.devices, { settings: this.settings });
  }

  /** Launches a kernel once, as its directive says, and returns each of its buffers. */
  async launch(file: string, kernel: string, settings: Partial<Settings> = {}) {
    const run = this.run().aside(settings);
    const prepared = await prepare(run, await readSource(run, file), dialects, { mustRun: true });
    assert.ok(prepared, JSON.stringify(run.report.diagnostics));
    const plan = planLaunch(
      prepared.directives.launches.find((launch) => launch.kernel === kernel)!,
      prepared.module,
    );
    const read = plan.buffers.map(({ name }) => name);
    const contents = await run.call(prepared.module.backend, 'runPlan', { plan, read });
    return contents.map((bytes) => new Uint8Array(bytes).buffer);
  }

  async dispose() {
    await this.session.devices.dispose();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** `text` with one edit, which must apply. */
export function edited(text: string, from: string, to: string) {
  assert.ok(text.includes(from), `The source has no "${from}".`);
  return text.replace(from, () => to);
}

export function lineOf(text: string, part: string) {
  assert.ok(text.includes(part), `The source has no "${part}".`);
  return text.slice(0, text.indexOf(part)).split('\n').length;
}

export function timingMethod({ device }: Lab) {
  return device === 'cpu' ? 'emulated' : 'cupti';
}

export function errorsOf(report: Report) {
  return report.diagnostics.filter(({ severity }) => severity === 'error');
}

export function assertOk(report: Report) {
  assert.deepEqual(errorsOf(report), []);
  assert.equal(report.ok, true);
}

/** Edits of the example that break it, each in one way. */
export const bugs = {
  wrongCell: ['(x + 1) % size', 'min(x + 1, size - 1)'],
  outOfBounds: ['(y + size - 1) % size', 'y - 1'],
  endless: [
    'int neighbours = 0;',
    'int neighbours = 0;\n  while (atomicAdd((int*)buffer, 0) != 123456789) neighbours++;',
  ],
  typo: ['world[up * size + x]', 'wrold[up * size + x]'],
} as const;

export function withBug(text: string, bug: keyof typeof bugs) {
  return edited(text, bugs[bug][0], bugs[bug][1]);
}

/** A version 1 .npy file. */
export function npy(descr: string, shape: number[], data: ArrayBufferView, order = 'False') {
  const header =
    `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${shape.join(', ')},), }`.padEnd(117) + '\n';
  return Buffer.concat([Buffer.from('\x93NUMPY\x01\x00\x76\x00' + header, 'latin1'), Buffer.from(data.buffer)]);
}

export async function findToolkits(configured?: string): Promise<Toolkit[]> {
  return (await surveyToolkits(configured)).toolkits;
}
