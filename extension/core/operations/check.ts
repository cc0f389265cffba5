// `glider check`: runs a program or a file's subjects under the emulator's tracing or, on the device "gpu", under
// compute-sanitizer.
import { Failure } from '../base/failure';
import { defaultTimeoutSeconds, deviceForCheck } from '../base/settings';
import { checkOn } from '../check/checkers';
import { onePerLine } from '../check/findings';
import { replayOf } from '../check/replay';
import type { Explained } from '../check/scene';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { explainEnd, prepareProgram, programOf, type ProgramOptions } from '../programs/run-program';
import { guessMainFile } from '../project/companions';
import type { Operation, Session } from '../session/session';
import { draftDirective, likeliestSubject } from '../source/draft';
import { findRoutine, namesKernel, type Unit } from '../source/unit';
import { noSuchKernel, readSource } from '../subjects/prepare';
import { isError } from '../toolchain/builder';
import { hasSubjects, prepareSubjects } from './catalogue';

export interface CheckOptions extends ProgramOptions {
  /** Check this kernel's subjects, and not the program. */
  kernel?: string;
  /** Check all the subjects, though there is a `main`. */
  skipsProgram?: boolean;
}

function report(run: Run, { checkedBuilder }: Backend, findings: Explained[], checked?: string[]): void {
  run.emit({ type: 'parts', parts: { checkedBy: checkedBuilder ? 'emulator' : 'compute-sanitizer', checked } });
  for (const finding of onePerLine(findings)) run.diagnose(finding);
}

async function checkProgram(run: Run, backend: Backend, unit: Unit, options: CheckOptions): Promise<void> {
  const builder = backend.checkedBuilder ?? backend.builder;
  const program = await prepareProgram(run, backend, unit, {
    ...options,
    make: async (request, libraries) => ({ ...(await builder.buildProgram(request, libraries)), kernels: [] }),
    defaultSeconds: defaultTimeoutSeconds.traced,
  });
  if (!program) return;
  const { result, findings } = await checkOn(backend, program);
  report(run, backend, findings);
  await program.conclude(result);
}

function nothingToCheck(unit: Unit, name?: string): Failure {
  const kernel = name === undefined ? likeliestSubject(unit) : findRoutine(unit, name);
  if (name !== undefined && !kernel) return noSuchKernel(name, unit);
  const lack =
    name === undefined
      ? 'this file has no main, and no kernel with a launch directive'
      : `${name} has no launch directive`;
  const cure = kernel ? ` Say how to launch it, in comments above it:\n${draftDirective(kernel, unit).join('\n')}` : '';
  const message = `Check has nothing to run: ${lack}.${cure}`;
  return new Failure(
    'input',
    name === undefined ? 'no-main' : 'unbound',
    message,
    kernel?.place ?? { file: unit.file },
  );
}

async function checkSubjects(
  run: Run,
  session: Session,
  backend: Backend,
  unit: Unit,
  { kernel, console }: CheckOptions,
): Promise<void> {
  const prepared = await prepareSubjects(run, session, unit, { mustRun: true, backend, only: kernel });
  if (!prepared) return;
  const subjects = prepared.subjects.filter(({ name }) => kernel === undefined || namesKernel(kernel, name));
  if (subjects.length === 0) throw nothingToCheck(unit, kernel);
  const timeoutSeconds = run.settings.timeoutSeconds ?? defaultTimeoutSeconds.traced;
  const all: Explained[] = [];
  const outputOnly = { onOutput: console.onOutput.bind(console) };
  const planning = run.aside({ device: backend.choice });
  for (const subject of subjects) {
    const replay = await replayOf(run, await subject.plan(planning), { console: outputOnly, timeoutSeconds });
    const { result, findings } = await checkOn(backend, replay);
    const failure = await explainEnd(result, timeoutSeconds, replay);
    all.push(...findings);
    if (result.timedOut && failure) all.push(failure.diagnostic);
    else if (failure && !findings.some(isError))
      all.push({
        severity: 'error',
        code: 'crash',
        message: result.stderr.trim() || failure.message,
        ...subject.place,
      });
  }
  report(run, backend, all, [...new Set(subjects.map(({ name }) => name))]);
}

export function checkFile(file: string, options: CheckOptions): Operation {
  return async (run, session) => {
    const unit = await readSource(run, file);
    const backend = await run.backend(deviceForCheck(run.settings));
    const mayBeProgram = options.kernel === undefined && !options.skipsProgram;
    const isProgram =
      mayBeProgram &&
      (unit.outlines.some(({ main }) => main) ||
        (!(await hasSubjects(run, session, unit)) && (await guessMainFile(unit)) !== undefined));
    await (isProgram
      ? checkProgram(run, backend, await programOf(run, unit), options)
      : checkSubjects(run, session, backend, unit, options));
  };
}
