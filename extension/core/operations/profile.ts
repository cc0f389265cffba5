// `glider profile`: runs a file as `glider run` would, and then counts by line what its kernels ask of a GPU.
import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import { listeningTo } from '../programs/consoles';
import { programOf, runProgram, type ProgramOptions } from '../programs/run-program';
import type { Operation, Session } from '../session/session';
import { findRoutine, type Unit } from '../source/unit';
import { noSuchKernel, readSource } from '../subjects/prepare';
import { isSubject } from './catalogue';
import { countProgramKernels } from './count-kernels';
import { readCountersOfProgram } from './read-counters';
import { runKernels, type KernelRunOptions } from './run-kernels';

export interface ProfileOptions extends ProgramOptions, Pick<KernelRunOptions, 'kernel'> {
  /** Whether the hardware's own counters are wanted too. */
  counters?: boolean;
}

export async function profileProgram(run: Run, session: Session, own: Unit, options: ProfileOptions): Promise<void> {
  const unit = await programOf(run, own);
  let input = '';
  const console = listeningTo(options.console, (text) => (input += text));
  await runProgram(run, session.history, unit, { ...options, console });
  await countProgramKernels(run, session, unit, { ...options, input });
  if (options.counters) await readCountersOfProgram(run, unit, { ...options, input });
}

export function profileFile(file: string, options: ProfileOptions): Operation {
  return async (run, session) => {
    const { kernel, counters } = options;
    const unit = await readSource(run, file);
    const hasMain = unit.outlines.some(({ main }) => main);
    if (kernel !== undefined && !findRoutine(unit, kernel)) throw noSuchKernel(kernel, unit);
    if (hasMain && (kernel === undefined || !(await isSubject(run, session, unit, kernel))))
      await profileProgram(run, session, unit, options);
    else if (options.arguments.length > 0)
      throw new Failure('input', 'bad-argument', 'Arguments are for a program, and this profiles kernels.');
    else await runKernels(run, session, unit, { kernel, isAsked: true, counting: 'asked', wantsCounters: counters });
  };
}
