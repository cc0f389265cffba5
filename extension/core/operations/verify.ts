import { Failure } from '../base/failure';
import type { Run } from '../device/run';
import type { Judgement } from '../life/verdict/judge';
import { isFailedGuess, judgeAll, overlookedAmong, reportJudgement } from '../life/verdict/judge-all';
import { chooseLifeKernels, guessedLifeKernel } from '../life/verdict/life-kernels';
import { judgeOwnLaunch } from '../life/verdict/own-launch';
import type { Operation, Session } from '../session/session';
import { prepare, readSource } from '../subjects/prepare';
import { dialects } from './catalogue';

/** Judges a file's Life kernels and reports them. The report's own `life` is the first that fails. */
export async function judgeFile(run: Run, { bindings }: Session, file: string, kernel?: string): Promise<Judgement[]> {
  const unit = await readSource(run, file);
  const prepared = await prepare(run, unit, dialects, { mustRun: true });
  if (!prepared) return [];
  const subjects = chooseLifeKernels(prepared, kernel);
  const judgements = await judgeAll(
    run,
    prepared,
    subjects.length > 0 ? subjects : unit.kernels.slice(0, 1).map(guessedLifeKernel),
    bindings,
  );
  const overlooked = overlookedAmong(judgements);
  const found = judgements.filter((judgement) => !isFailedGuess(judgement) || overlooked.includes(judgement));
  const shown = found.length > 0 ? found : judgements;
  for (const judgement of shown) reportJudgement(run, judgement);
  const chief = shown.find(({ failure }) => failure) ?? shown[0];
  const life = chief ? chief.life : ({ verdict: 'unbound' } as const);
  if (life) run.emit({ type: 'parts', parts: { life } });
  if (!chief) throw new Failure('code', 'unbound', 'The file has no kernel (no __global__ function).', { file });
  return shown;
}

export function verifyFile(file: string, kernel?: string): Operation {
  return async (run, session) => {
    for (const judgement of await judgeFile(run, session, file, kernel))
      if (judgement.life?.verdict === 'correct') await judgeOwnLaunch(run, session.bindings, judgement);
  };
}
