// With a toolkit but no GPU, the emulator makes the product while nvcc gives the diagnostics and resources.
import type { Diagnostic } from '../report';
import type { Build, Builder, BuildRequest } from '../toolchain/builder';
import type { TableRow } from '../toolchain/table';
import type { EmulatorBuilder } from './builder';

function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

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

export class EmulatorWithNvcc implements Builder {
  constructor(
    private readonly emulator: EmulatorBuilder,
    private readonly nvcc: Builder,
  ) {}

  buildModule(request: BuildRequest, rows: readonly TableRow[]): Promise<Build> {
    return this.combine(this.nvcc.buildModule(request, rows), this.emulator.buildModule(request, rows), () =>
      this.emulator.buildModule(request, rows, true),
    );
  }

  buildProgram(request: BuildRequest): Promise<Build> {
    return this.combine(this.nvcc.buildModule(request, []), this.emulator.buildProgram(request));
  }

  private async combine(
    checking: Promise<Build>,
    building: Promise<Build>,
    fallBack?: () => Promise<Build>,
  ): Promise<Build> {
    await Promise.allSettled([checking, building]);
    const checked = await checking;
    const broken = checked.diagnostics.find((diagnostic) => isError(diagnostic) && diagnostic.code === 'toolchain');
    if (broken) {
      const build = await building;
      return { ...build, diagnostics: [{ ...broken, severity: 'warning' }, ...build.diagnostics] };
    }
    if (checked.product === undefined) return checked;
    let build = await building;
    if (build.product === undefined && fallBack) build = await fallBack();
    return {
      ...build,
      kernels: checked.kernels,
      diagnostics: [...checked.diagnostics, ...build.diagnostics.filter(isError).slice(0, 1).map(asUnsupported)],
    };
  }
}
