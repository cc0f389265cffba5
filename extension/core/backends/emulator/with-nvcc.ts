// With a toolkit but no GPU, the emulator makes the product while nvcc gives the diagnostics and resources.
import type { Diagnostic } from '../../base/diagnostic';
import { Failure } from '../../base/failure';
import { Interruption } from '../../base/processes';
import { errorsOf, isError, type Build, type Builder, type BuildRequest } from '../../toolchain/builder';
import { missingHeaderOf } from '../../toolchain/messages';
import { isInTable, type TableRow } from '../../toolchain/table';
import { sourceNameOf } from '../cuda/builder';
import type { EmulatorBuilder } from './builder';

/** nvcc accepts the file, so whatever the host compiler objects to is the emulator's limit. */
function asUnsupported(diagnostic: Diagnostic): Diagnostic {
  if (diagnostic.code === 'unsupported')
    return { ...diagnostic, message: diagnostic.message.replace(/ Or did you mean.*/, '') };
  if (diagnostic.code !== 'compile') return diagnostic;
  return {
    ...diagnostic,
    code: 'unsupported',
    message: `nvcc accepts this, but the emulator does not, so it needs a GPU: ${diagnostic.message}`,
  };
}

function failsToCompile({ diagnostics }: Build): boolean {
  return diagnostics.some((diagnostic) => isError(diagnostic) && diagnostic.code === 'compile');
}

/** An nvcc that cannot even be started is as broken as one that cannot compile. */
function asBuild(error: unknown): Build {
  if (!(error instanceof Failure) || error instanceof Interruption || error.code !== 'toolchain') throw error;
  return { diagnostics: [error.diagnostic], kernels: [], entries: {} };
}

export class EmulatorWithNvcc implements Builder {
  constructor(
    private readonly emulator: EmulatorBuilder,
    private readonly nvcc: Builder,
  ) {}

  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    if (request.library) {
      const kernelsOnly = this.nvcc.buildModule({ ...request, library: undefined }, []);
      return this.combine(request, kernelsOnly, this.emulator.buildModule(request, rows));
    }
    return this.combine(request, this.nvcc.buildModule(request, rows), this.emulator.buildModule(request, rows), () =>
      this.emulator.buildModule(request, rows, { dropsHostCode: true }),
    );
  }

  buildProgram(request: BuildRequest, libraries: readonly string[]): Promise<Build> {
    if (sourceNameOf(request.unit) !== 'source.cu') return this.emulator.buildProgram(request, libraries);
    return this.combine(request, this.nvcc.buildModule(request, []), this.emulator.buildProgram(request, libraries));
  }

  private async combine(
    request: BuildRequest,
    checking: Promise<Build>,
    building: Promise<Build>,
    fallBack?: () => Promise<Build>,
  ): Promise<Build> {
    await Promise.allSettled([checking, building]);
    const checked = await checking.catch(asBuild);
    const broken = checked.diagnostics.find((diagnostic) => isError(diagnostic) && diagnostic.code === 'toolchain');
    if (broken) {
      const build = await building;
      return { ...build, diagnostics: [{ ...broken, severity: 'warning' }, ...build.diagnostics] };
    }
    // A toolkit may have been installed without a header that the emulator has.
    const lacked = checked.diagnostics.map(missingHeaderOf).find(Boolean);
    if (lacked !== undefined && (await this.emulator.standsInFor(lacked))) return building;
    if (checked.product === undefined) return checked;
    let build = await building;
    if (request.library && errorsOf(build).some(isInTable)) return build;
    if (build.product === undefined && fallBack) build = await fallBack();
    if (failsToCompile(build)) {
      // A module is only device code, and nvcc finds some mistakes only when it compiles for the host.
      const whole = await this.nvcc.buildProgram(request, []);
      if (failsToCompile(whole)) return whole;
    }
    return {
      ...build,
      compiler: checked.compiler,
      kernels: checked.kernels,
      diagnostics: [...checked.diagnostics, ...build.diagnostics.filter(isError).slice(0, 1).map(asUnsupported)],
    };
  }
}
