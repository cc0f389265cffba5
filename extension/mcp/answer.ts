// A report as an agent reads it: short, with the verdict first.
import { bySeverity } from '../core/base/diagnostic';
import { objectionsTo } from '../core/report/gate';
import type { KernelReport, Report } from '../core/report/report';
import { formatDiagnostic, formatResults, type Shorten } from '../core/text/report-text';
import { isError } from '../core/toolchain/builder';

const most = { diagnostics: 8, lines: 60, lineCharacters: 600, outputCharacters: 2000 };

export interface Answer {
  /** `unverified`: it ran, and nothing says that its output is right. */
  verdict: 'ok' | 'unverified' | 'slower' | 'inconclusive' | 'changed' | 'nan' | 'failed';
  isSuccess: boolean;
  text: string;
}

/** The gravest first. */
const headlines = {
  nan: 'NOT OK, NAN IN THE OUTPUT',
  changed: 'NOT OK, OUTPUT CHANGED',
  inconclusive: 'NOT OK, INCONCLUSIVE',
  slower: 'SLOWER',
} as const;

/** What shows its output to be right, if anything does. */
function groundOf({ name, output, life }: KernelReport): string | undefined {
  const { verdict, reference } = output ?? {};
  if (life?.verdict === 'correct') return `${name} steps every cell right`;
  if (verdict === 'correct') return `${name} matches ${reference ?? ''}`;
  return verdict === 'same' ? `${name} gives the same output as ${reference ?? 'before'}` : undefined;
}

function verdictOf(report: Report): Pick<Answer, 'verdict' | 'isSuccess'> & { headline: string } {
  const [error, kernels = []] = [report.diagnostics.find(isError), report.kernels];
  if (error)
    return {
      verdict: 'failed',
      isSuccess: false,
      headline: `FAILED (${error.code}): ${error.message.split('\n')[0] ?? ''}`,
    };
  const tuned = (report.tunings ?? []).map(({ series, output }) => ({ name: series, output }));
  const objections = [...kernels, ...tuned].flatMap((kernel) =>
    objectionsTo(kernel).map((one) => ({ ...one, name: kernel.name })),
  );
  for (const verdict of ['nan', 'changed', 'inconclusive', 'slower'] as const) {
    const reasons = objections.flatMap((one) => (one.verdict === verdict ? `${one.name}: ${one.why}` : []));
    if (reasons.length > 0)
      return { verdict, isSuccess: verdict === 'slower', headline: `${headlines[verdict]}. ${reasons.join('; ')}.` };
  }
  // Each run of a program is the next one's baseline, so running a changed one twice must not clear it.
  const isRerun = ({ launches, comparison }: KernelReport): boolean =>
    launches !== undefined && comparison?.isSameCode === true && comparison.baseline.commit === undefined;
  const grounds = new Map(kernels.map((kernel) => [kernel, isRerun(kernel) ? undefined : groundOf(kernel)]));
  const given = [...grounds.values()].filter((ground) => ground !== undefined);
  const isProgram = report.program && !report.checkedBy && !report.captures;
  const unverified = kernels.flatMap((kernel) =>
    !isProgram && kernel.time && !grounds.get(kernel) ? kernel.name : [],
  );
  // A program's kernels share its output, so one of them speaks for all.
  if (isProgram && given.length === 0) unverified.push('the program');
  if (unverified.length === 0)
    return { verdict: 'ok', isSuccess: true, headline: given.length > 0 ? `OK. ${given.join('; ')}.` : 'OK.' };
  return {
    verdict: 'unverified',
    isSuccess: true,
    headline: `RAN, NOT VERIFIED. There is no reference for ${unverified.join(', ')}, and no output of another version.`,
  };
}

function cut(lines: string[], count: number): string[] {
  return lines.length > count ? [...lines.slice(0, count), `… and ${lines.length - count} more`] : lines;
}

/** `printed` is what the user's code wrote. It comes last, and quoted, so that it cannot pass for a verdict. */
export function answerOf(report: Report, printed: string, shorten: Shorten): Answer {
  const { headline, ...verdict } = verdictOf(report);
  const results = formatResults(
    { ...report, kernels: report.kernels?.map((one) => ({ ...one, occupancy: undefined })) },
    shorten,
  );
  const tail = printed.trimEnd().slice(-most.outputCharacters);
  const lines = [
    headline,
    ...cut(
      bySeverity(report.diagnostics).map((one) => formatDiagnostic(one, shorten)),
      most.diagnostics,
    ),
    ...cut(results.join('\n').split('\n'), most.lines),
  ].map((line) => (line.length > most.lineCharacters ? `${line.slice(0, most.lineCharacters)}…` : line));
  if (tail !== '')
    lines.push(printed.trimEnd() === tail ? 'It printed:' : 'The end of what it printed:', tail.replace(/^/gm, '> '));
  return { ...verdict, text: lines.join('\n').trimEnd() };
}
