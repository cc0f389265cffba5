// `glider run --baseline` and `--fail-on`: judges files against a commit, and turns chosen verdicts into failures.
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../base/failure';
import type { Settings } from '../base/settings';
import type { Run } from '../device/run';
import type { ProgramOptions } from '../programs/run-program';
import { commitOf } from '../project/revision';
import { objectionsTo, type GateVerdict } from '../report/gate';
import type { Report } from '../report/report';
import type { Operation, Session } from '../session/session';
import { readSource } from '../subjects/prepare';
import { againstCommit } from './against-commit';
import { hasSubjects } from './catalogue';
import { checkFile } from './check';
import { profileProgram } from './profile';
import { runUnitProgram } from './run';
import { runKernels } from './run-kernels';

export interface GateOptions extends Omit<ProgramOptions, 'console'> {
  files: string[];
  kernel?: string;
  /** A commit, in any way that Git can name one. Absent: the history has the baselines. */
  baseline?: string;
  failOn: GateVerdict[];
}

/** A program gets no input, since it runs several times. */
const console = { onOutput: () => undefined };

/** Its subjects or, if it has none, its program. With no GPU they are counted too. */
function runVersion(file: string, { kernel, ...options }: GateOptions): Operation {
  return async (run, session) => {
    const unit = await readSource(run, file);
    const isCounted = !(await run.backend()).hasRealTimes;
    const isProgram =
      kernel === undefined && unit.outlines.some(({ main }) => main) && !(await hasSubjects(run, session, unit));
    if (isProgram) return (isCounted ? profileProgram : runUnitProgram)(run, session, unit, { ...options, console });
    return runKernels(run, session, unit, { kernel, isAsked: true, counting: isCounted ? 'asked' : undefined });
  };
}

async function gateFile(
  run: Run,
  session: Session,
  file: string,
  commit: string | undefined,
  options: GateOptions,
): Promise<void> {
  const perform = (operation: Operation, changes: Partial<Settings> = {}): Promise<Report> =>
    session.perform(operation, { settings: { ...run.settings, ...changes }, signal: run.signal });
  let report: Report;
  if (commit === undefined) report = await perform(runVersion(file, options));
  else {
    // The commit's run is the whole of a history of its own, which the present source is then judged by.
    const historyFolder = await mkdtemp(path.join(os.tmpdir(), 'glider-'));
    try {
      const old = await perform(runVersion(file, options), { historyFolder, commit });
      const now = await perform(runVersion(file, options), { historyFolder });
      report = againstCommit(now, old, { file, commit, name: options.baseline ?? commit });
    } finally {
      await rm(historyFolder, { recursive: true, force: true });
    }
  }
  run.emit({ type: 'file', report });

  const { kernels = [] } = report;
  // A Life kernel's verdict includes Check.
  if (report.ok && kernels.some(({ time, life }) => time?.method === 'emulated' && !life)) {
    const isProgram = report.program !== undefined;
    const checked = await perform(checkFile(file, { ...options, console, skipsProgram: !isProgram }));
    run.emit({ type: 'file', report: { ...checked, kernels: [], program: undefined } });
  }
  for (const kernel of kernels)
    for (const { verdict, why } of objectionsTo(kernel))
      if (options.failOn.includes(verdict))
        run.fail(
          new Failure('code', `gate-${verdict}`, `${kernel.name} fails on "${verdict}": ${why}.`, {
            file: kernel.file ?? file,
            line: kernel.line,
          }),
        );
}

export function gateFiles(options: GateOptions): Operation {
  return async (run, session) => {
    const { files, baseline, failOn } = options;
    run.emit({ type: 'parts', parts: { gate: { baseline, failOn } } });
    // A mistake in the arguments shows before anything runs.
    const commits = new Map<string, string | undefined>();
    for (const file of new Set(files)) {
      await readSource(run.aside(), file);
      commits.set(file, baseline === undefined ? undefined : await commitOf(baseline, file));
    }
    for (const [file, commit] of commits) await gateFile(run, session, file, commit, options);
  };
}
