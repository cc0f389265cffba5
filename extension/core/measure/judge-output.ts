// The verdict on a subject's output, with what the user should be told of it.
import { Failure } from '../base/failure';
import { formatCount, plural } from '../base/format';
import type { Run } from '../device/run';
import { FaultError, throwIfInterrupted } from '../device/runner';
import { keyOf, versionOf } from '../history/file-history';
import type { LaunchPlan } from '../protocol/plan';
import { mostlyUnwritten } from '../report/format';
import type { OutputReport } from '../report/report';
import type { PlannedSubject } from '../subjects/subject';
import { checkAgainstReference, checkOutput, outputVaries, type OutputCheck } from './check-output';
import { comparedOf, nanAmong, type Launched } from './first-launch';
import { doubtOfUnset, isTelling, type Doubt } from './telling';

/** The version whose output the user last accepted. It has no plan if it can no longer be built. */
export interface Accepted {
  plan?: LaunchPlan;
  isSameCode: boolean;
  /** For a program's recorded output, which cannot be made again: whether its kernel gave another each time. */
  varies?: boolean;
}

function remarksOn(subject: PlannedSubject, launched: Launched): { code: string; message: string }[] {
  const { name } = subject.entry;
  return comparedOf(launched, subject).flatMap(({ rank, report }) => {
    const { unwritten = 0, shape } = report;
    if (report.dependsOnStart && !launched.plan.buffers[rank]?.isAccumulated)
      return {
        code: 'output-depends',
        message: `The result of ${name} depends on what ${report.name} held before the launch. Here that is zeros, so a program must clear it too.`,
      };
    if (!mostlyUnwritten(report)) return [];
    return {
      code: 'output-unwritten',
      message: `${name} left ${formatCount(unwritten)} of the ${plural(
        shape.reduce((a, b) => a * b),
        'value',
      )} of ${report.name} unwritten, so no check says anything of those. If it should write them, look at the launch shape and the buffer's size.`,
    };
  });
}

export async function judgeOutput(
  run: Run,
  subject: PlannedSubject,
  launched: Launched,
  findAccepted: () => Promise<Accepted | undefined>,
): Promise<OutputReport> {
  const { place, reference, entry } = subject;
  const { name } = entry;
  const say = (severity: 'warning' | 'info', code: string, message: string): void => {
    run.diagnose({ severity, code, message, ...place });
  };
  const inconclusive = (question: string, { reason, message }: Doubt): OutputReport => {
    const isAskedFor = subject.hasChosenOutputs && subject.outputs.length === 0;
    say(isAskedFor ? 'info' : 'warning', 'output-inconclusive', `Glider cannot tell ${question}. ${message}`);
    return { verdict: 'inconclusive', reason };
  };

  const againstAccepted = async ({ plan, isSameCode, varies }: Accepted): Promise<OutputReport> => {
    const question = `if the output of ${name} has changed`;
    if (!plan) {
      const message = 'The accepted version no longer builds. Later outputs are held against this one.';
      return inconclusive(question, { reason: 'the accepted version is gone', message });
    }
    const { mismatch, doubt, ...sizes }: OutputCheck = await checkOutput(run, subject, plan, isSameCode);
    const errors = { ...sizes, ...(plan.answers && { reference: 'the program' }) };
    const change = mismatch ?? (doubt?.isDifference ? doubt.message : undefined);
    if (change === undefined) return { ...(doubt ? inconclusive(question, doubt) : { verdict: 'same' }), ...errors };
    if (varies ?? (mismatch !== undefined && (await outputVaries(run, subject, plan)))) {
      say(
        'info',
        'output-varies',
        `The output of ${name} differs from one launch to the next, so Glider cannot tell if an edit changed it. If that is no race, add tolerance= or outputs= to ${plan.captured ? 'a (captured)' : 'the'} directive.`,
      );
      return { verdict: 'varies', ...errors };
    }
    say(
      'warning',
      'output-changed',
      `The output of ${name} ${plan.answers ? 'is not what the program produced' : 'changed'}: ${change} If the new output is right, accept it.`,
    );
    return { verdict: 'changed', version: keyOf(versionOf(subject.source)), ...errors };
  };

  /** It claims nothing, but should say at once if no later check could fail. */
  const first = async (): Promise<OutputReport> => {
    const mayBeBland = subject.outputs.length > 0 && !isTelling(subject, comparedOf(launched, subject));
    const doubt =
      doubtOfUnset(subject) ?? (mayBeBland ? (await checkOutput(run, subject, subject.plan)).doubt : undefined);
    return doubt && !doubt.isDifference
      ? inconclusive(`a right output of ${name} from a wrong one`, doubt)
      : { verdict: 'first' };
  };

  const judge = async (): Promise<OutputReport> => {
    if (reference) {
      const { mismatch, doubt, ...errors } = (await checkAgainstReference(run, subject, launched)) ?? {};
      const fields = { reference: reference.name, ...errors };
      if (mismatch === undefined)
        return {
          ...(doubt ? inconclusive(`if ${name} matches ${reference.name}`, doubt) : { verdict: 'correct' }),
          ...fields,
        };
      run.fail(new Failure('code', 'wrong-output', `${name} does not match ${reference.name}: ${mismatch}`, place));
      return { verdict: 'wrong', ...fields };
    }
    const nan = nanAmong(launched, subject);
    if (nan !== undefined) {
      say(
        'warning',
        'output-nan',
        `After ${name} has run, ${nan} Look for a division by zero, or an input outside its range.`,
      );
      return { verdict: 'nan' };
    }
    const accepted = await findAccepted();
    try {
      return await (accepted ? againstAccepted(accepted) : first());
    } catch (error) {
      throwIfInterrupted(error);
      if (!(error instanceof FaultError)) throw error;
      if (!accepted) return { verdict: 'first' };
      say(
        'info',
        'output-unchecked',
        `The output of ${name} could not be held against the accepted one. ${error.message}`,
      );
      return { verdict: 'varies' };
    }
  };

  const output = await judge();
  if (output.verdict !== 'inconclusive')
    for (const { code, message } of remarksOn(subject, launched)) say('info', code, message);
  return output;
}
