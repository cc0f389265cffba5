// Takes nvcc's steps, and finds out whose fault it is when one fails outside the user's files.
import path from 'node:path';
import type { Diagnostic } from '../../base/diagnostic';
import { remember } from '../../base/maps';
import type { ToolResult } from '../../base/processes';
import { filesOf, noOptions, readUnit, type Unit } from '../../source/unit';
import { errorsOf, plainSource, type Build } from '../../toolchain/builder';
import { formatCudaVersion } from '../../toolchain/discover';
import { executableName } from '../../toolchain/find-program';
import { buildWithGuesses, placingsFor, type Placing } from '../../toolchain/guessed-folders';
import { hostCompilerIn, joinValues } from '../../toolchain/nvcc-flags';
import { isInTable } from '../../toolchain/table';
import { NvccHost } from './nvcc-host';
import { NvccStep, ownFlags, type NvccSetup, type Step } from './nvcc-step';

/** It changes no code that builds without it. */
const lambdaFlag = '--extended-lambda';

export class NvccRunner {
  private host: NvccHost;
  private readonly controls = new Map<string, Promise<Diagnostic[]>>();

  constructor(private readonly setup: NvccSetup) {
    this.host = new NvccHost(setup.toolkit, setup.hostCompiler);
  }

  placingsFor(unit: Unit): Promise<Placing[]> {
    return placingsFor(unit, () => this.host.systemFolders(ownFlags(unit)));
  }

  async take(step: Step): Promise<Build> {
    const { host } = this;
    const placings = 'source' in step ? await this.placingsFor(step.unit) : [];
    const build = await buildWithGuesses(placings, (placing) => new NvccStep(this.setup, host, step, placing).take());
    const wantsLambdas = errorsOf(build).some(({ message }) => message.includes(`requires ${lambdaFlag}`));
    if (wantsLambdas && !step.mode.includes(lambdaFlag))
      return this.take({ ...step, mode: [...step.mode, lambdaFlag] });
    const [first] = errorsOf(build);
    if (!first || isInTable(first) || filesOf(step.unit).includes(first.file ?? '')) return build;

    // It is the machine's fault if a program that holds nothing of the user's fails in the same way.
    const isSame = ({ code, message }: Diagnostic): boolean =>
      message === first.message || (code === 'toolchain' && first.code === code);
    if (!(await this.controlErrors(host)).some(isSame)) return build;
    const isPinned = joinValues(step.unit.options.compilerFlags).some(hostCompilerIn);
    if (!isPinned && (await this.replace(host))) return this.take(step);
    return { ...build, diagnostics: [this.blameToolkit(first)] };
  }

  run(words: string[], folder: string, signal: AbortSignal): Promise<ToolResult> {
    return this.host.run(words, folder, signal);
  }

  /** Why the toolkit cannot build anything. Nothing, if it can. */
  async problem(): Promise<Diagnostic | undefined> {
    const [first] = await this.controlErrors(this.host);
    return first && !(await this.replace(this.host)) ? this.blameToolkit(first) : undefined;
  }

  /** Whether there is now another host compiler, with which the toolkit works. */
  private async replace(failed: NvccHost): Promise<boolean> {
    if (this.setup.hostCompiler !== undefined) return false;
    for (const other of await failed.others()) {
      if (this.host === failed && (await this.controlErrors(other)).length === 0) this.host = other;
    }
    return this.host !== failed;
  }

  /** Callers share one build, so none of them can cancel it. */
  private controlErrors(host: NvccHost): Promise<Diagnostic[]> {
    const { nativeFolder, architecture } = this.setup;
    const { PATH, CPATH, NVCC_PREPEND_FLAGS } = process.env;
    return remember(this.controls, [host.compiler, PATH, CPATH, NVCC_PREPEND_FLAGS], async () => {
      const unit = await readUnit(path.join(nativeFolder, 'doctor/control.cu'), noOptions);
      const step = {
        ...{ unit, signal: new AbortController().signal, source: plainSource(unit), sourceName: 'source.cu' },
        architecture: { virtual: String(architecture), real: String(architecture) },
        ...{ mode: [], product: executableName('program') },
      };
      return errorsOf(await new NvccStep(this.setup, host, step).take());
    });
  }

  private blameToolkit({ code, message, file, line }: Diagnostic): Diagnostic {
    const { toolkit, gpu } = this.setup;
    const said = `${file === undefined ? '' : `${file}:${line ?? 1}: `}${message.split('\n')[0] ?? ''}`;
    const cause =
      code === 'toolchain' && !message.startsWith('nvcc failed')
        ? message
        : `It cannot build even an empty program: ${said.replace(/\.?$/, '.')} Install the toolkit again, whole, or ` +
          'a version that supports this system and its C++ compiler.';
    const name = `CUDA ${formatCudaVersion(toolkit.version)} (${toolkit.nvcc})`;
    const meanwhile = gpu === undefined ? '' : ' Until then, the device "cpu" runs your code on the emulator.';
    return { severity: 'error', code: 'toolchain', message: `${name} is broken on this machine. ${cause}${meanwhile}` };
  }
}
