// A scratch folder with a history of its own, in which the benchmarks edit and run files as a user would.
import { mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../core/base/failure';
import { runTool } from '../core/base/processes';
import type { Settings } from '../core/base/settings';
import type { Backend } from '../core/device/backend';
import type { Run } from '../core/device/run';
import { runFileProgram } from '../core/operations/run';
import type { Benchmark, Report } from '../core/report/report';
import type { Operation, Session } from '../core/session/session';
import { isError } from '../core/toolchain/builder';
import { executableName } from '../core/toolchain/find-program';
import { readMsvcEnvironment } from '../core/toolchain/msvc';

export function benchFailure(message: string): Failure {
  return new Failure('machine', 'bench', message);
}

export async function elapsedNs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return (performance.now() - startMs) * 1e6;
}

export class Scratch {
  private constructor(
    readonly run: Run,
    readonly session: Session,
    readonly backend: Backend,
    readonly folder: string,
    readonly settings: Settings,
  ) {}

  static async open(
    run: Run,
    session: Session,
    work: (scratch: Scratch) => Promise<void>,
    device = run.settings.device,
  ): Promise<void> {
    const settings = { ...run.settings, device };
    const backend = await session.devices.backend(settings);
    if (!run.report.device) run.emit({ type: 'device', device: backend.report });
    const folder = await realpath(await mkdtemp(path.join(os.tmpdir(), 'glider-bench-')));
    try {
      await work(new Scratch(run, session, backend, folder, settings));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** For a benchmark whose baseline runs a program that plain nvcc built. */
  requireGpu(): NonNullable<Backend['cuda']> {
    if (this.backend.cuda && this.backend.runsOwnKernels) return this.backend.cuda;
    throw new Failure(
      'machine',
      'no-gpu',
      'This benchmark runs a plain CUDA program beside Glider, so it needs a GPU.',
    );
  }

  /** The text of a file of native/bench. */
  source(name: string): Promise<string> {
    return readFile(path.join(this.run.nativeFolder, 'bench', name), 'utf8');
  }

  async write(name: string, text: string): Promise<string> {
    const file = path.join(this.folder, name);
    await writeFile(file, text);
    return file;
  }

  async perform(operation: Operation, changes: Partial<Settings> = {}): Promise<Report> {
    const { signal } = this.run;
    const report = await this.session.perform(operation, {
      settings: {
        ...this.settings,
        historyFolder: this.folder,
        captureFolder: path.join(this.folder, 'captures'),
        ...changes,
      },
      signal,
    });
    if (!report.ok)
      throw benchFailure(`A benchmark's own code failed: ${report.diagnostics.find(isError)?.message ?? ''}`);
    return report;
  }

  /** For Node, to start the command line with this device and these tools. */
  commandLine(): string[] {
    const { device, nvccPath, hostCompilerPath } = this.settings;
    return [
      path.join(this.run.nativeFolder, '../cli.js'),
      ...['--device', device.kind === 'gpu' ? `gpu:${device.index}` : device.kind],
      ...(nvccPath === undefined ? [] : ['--nvcc', nvccPath]),
      ...(hostCompilerPath === undefined ? [] : ['--host-compiler', hostCompilerPath]),
    ];
  }

  runProgram(file: string): Promise<Report> {
    return this.perform(runFileProgram(file, { arguments: [], console: { onOutput: () => undefined } }));
  }

  /** Runs a tool or a plain program on the chosen GPU, and returns what it printed. */
  async tool(command: string, words: string[] = []): Promise<string> {
    const msvc = process.platform === 'win32' ? await readMsvcEnvironment(process.env) : {};
    const environment = {
      ...msvc,
      TMPDIR: '.',
      TMP: this.folder,
      TEMP: this.folder,
      ...this.backend.programEnvironment,
    };
    const { ok, output } = await runTool(command, words, { folder: this.folder, signal: this.run.signal, environment });
    if (!ok) throw benchFailure(`${command} failed: ${output.trim().slice(-500)}`);
    return output;
  }

  /** Builds a program as one would by hand. */
  async plainBuild(file: string): Promise<string> {
    const { toolkit, architecture } = this.backend.cuda ?? this.requireGpu();
    const { hostCompilerPath } = this.run.settings;
    const executable = path.join(this.folder, executableName('plain'));
    await this.tool(toolkit.nvcc, [
      `-arch=sm_${architecture}`,
      path.basename(file),
      '-o',
      path.basename(executable),
      ...(hostCompilerPath ? ['-ccbin', hostCompilerPath] : []),
    ]);
    return executable;
  }

  /** The targets are stated for an H100. */
  report({ target, ...benchmark }: Benchmark): void {
    const name = this.backend.runsOwnKernels ? benchmark.name : `${benchmark.name} (emulated)`;
    this.run.emit({
      type: 'benchmark',
      benchmark: { ...benchmark, name, ...(this.backend.info.name.includes('H100') && { target }) },
    });
  }
}
