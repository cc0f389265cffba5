// What a save runs: the kernels that Glider can call, or else the program, if the user has run it before.
import type { Run } from '../device/run';
import { consoleWithInput } from '../programs/consoles';
import type { Output } from '../protocol/calls';
import type { Operation, Session } from '../session/session';
import type { Unit } from '../source/unit';
import { readSource } from '../subjects/prepare';
import { buildUnit } from './build';
import { hasSubjects } from './catalogue';
import { profileProgram } from './profile';
import { runUnitProgram } from './run';
import { runKernels, tooSlowForSaves, type KernelRunOptions } from './run-kernels';

/** How the user last ran a program. A save repeats that. */
export interface LastProgramRun {
  arguments: string[];
  input: string;
  /** How long it took, unless it waited for the keyboard. */
  seconds?: number;
}

export interface SaveOptions extends Omit<KernelRunOptions, 'isAsked'> {
  program?: LastProgramRun;
  onOutput: (output: Output) => void;
}

/** A save never queues a job. The file is still compiled, and says why it did not run. */
async function buildWithoutJob(run: Run, session: Session, unit: Unit, wouldRunProgram: boolean): Promise<void> {
  await buildUnit(run, session, unit);
  if (!run.report.ok) return;
  const skipped = 'no job is running; Run asks for one';
  if (await hasSubjects(run, session, unit))
    for (const kernel of run.report.kernels ?? []) run.emit({ type: 'kernel', kernel: { ...kernel, skipped } });
  else if (wouldRunProgram) run.emit({ type: 'parts', parts: { skipped } });
}

export function answerSave(file: string, { program, onOutput, ...options }: SaveOptions): Operation {
  return async (run, session) => {
    const unit = await readSource(run, file);
    if (run.lacksJob) return buildWithoutJob(run, session, unit, program !== undefined);
    if (!program || (await hasSubjects(run, session, unit))) {
      await runKernels(run, session, unit, { ...options, isAsked: false });
      // A kernel that looked like Life may have turned out not to be.
      if (!program || !run.report.ok || run.report.kernels?.some(({ series }) => series)) return;
    }
    const { seconds = 0, input } = program;
    if (seconds > (options.mostSeconds ?? Infinity)) {
      run.emit({ type: 'parts', parts: { skipped: tooSlowForSaves(seconds) } });
      return buildUnit(run, session, unit);
    }
    await (options.counting === 'asked' ? profileProgram : runUnitProgram)(run, session, unit, {
      arguments: program.arguments,
      isAutomatic: options.isAutomatic,
      console: consoleWithInput(input, onOutput),
    });
  };
}
