// `glider run`, and the editor's Run and Run Program.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { programOf, runProgram, type ProgramOptions } from '../programs/run-program';
import type { Operation, Session } from '../session/session';
import type { Unit } from '../source/unit';
import { readSource } from '../subjects/prepare';
import { runKernels, type KernelRunOptions } from './run-kernels';

/** The program; or, if a kernel is named or there is no `main`, the kernels. */
export function runFile(
  file: string,
  options: ProgramOptions & Pick<KernelRunOptions, 'kernel' | 'accept' | 'counting'>,
): Operation {
  return async (run, session) => {
    const unit = await readSource(run, file);
    if (options.kernel === undefined && unit.outlines.some(({ main }) => main))
      return runProgram(run, session.history, unit, options);
    if (options.arguments.length > 0)
      throw new Failure('input', 'bad-argument', 'Arguments are for a program, and this runs kernels.');
    return runKernels(run, session, unit, {
      kernel: options.kernel,
      accept: options.accept,
      counting: options.counting,
      isAsked: true,
    });
  };
}

export function runFileKernels(file: string, options: KernelRunOptions): Operation {
  return async (run, session) => runKernels(run, session, await readSource(run, file), options);
}

export async function runUnitProgram(
  run: Run,
  { history }: Session,
  unit: Unit,
  options: ProgramOptions,
): Promise<void> {
  return runProgram(run, history, await programOf(run, unit), options);
}

export function runFileProgram(file: string, options: ProgramOptions): Operation {
  return async (run, session) => runUnitProgram(run, session, await readSource(run, file), options);
}
