// What a run shows beside that of a commit, beyond what the commit's history could tell it.
import type { Diagnostic } from '../base/diagnostic';
import { hashOfPrinted, outputOfPrinted } from '../programs/printed';
import type { KernelReport, OutputReport, Report } from '../report/report';
import { isError } from '../toolchain/builder';

interface Baseline {
  file: string;
  commit: string;
  /** As the user gave it. */
  name: string;
}

const failed = 'the baseline failed';

function uncompared(why: string): OutputReport {
  return { verdict: 'inconclusive', reason: `its output was not compared (${why})` };
}

/** What a program prints still tells when its kernels have other names or shapes, or are all a library's. */
function printedAgainst({ ok, program }: Report, old: Report): OutputReport | undefined {
  if (!ok || !program || !old.sources) return undefined;
  if (!old.ok) return uncompared(failed);
  return old.program
    ? outputOfPrinted(program.stdout, hashOfPrinted(old.program.stdout))
    : uncompared('the baseline ran no program');
}

/** One that the commit has, and that was held against nothing, is inconclusive. */
function kernelAgainst(kernel: KernelReport, old: Report, commit: string, printed?: OutputReport): KernelReport {
  const { comparison, series, life, output } = kernel;
  if (series === undefined) return kernel;
  if (comparison) return { ...kernel, comparison: { ...comparison, baseline: { ...comparison.baseline, commit } } };
  const notCompared = kernel.notCompared ?? (old.ok || !old.sources ? undefined : failed);
  if (life || (output && output.verdict !== 'first')) return { ...kernel, notCompared };
  return { ...kernel, notCompared, output: printed ?? (notCompared === undefined ? output : uncompared(notCompared)) };
}

/** `old` has no sources if the commit lacks the file. */
export function againstCommit(now: Report, old: Report, { file, commit, name }: Baseline): Report {
  const printed = printedAgainst(now, old);
  const kernels = (now.kernels ?? []).map((kernel) => kernelAgainst(kernel, old, commit, printed));
  if (printed && !kernels.some(({ output }) => output)) kernels.push({ name: 'main', file, output: printed });

  const problem = old.diagnostics.find(isError);
  const gone = (now.ok ? (old.kernels ?? []) : []).filter(
    ({ series }) => series !== undefined && !kernels.some((one) => one.series === series),
  );
  const remarks = [
    ...(problem ? [problem.message] : []),
    ...gone.map((one) => `${one.name} ran, and now it does not. So nothing was held against it.`),
  ].map((message): Diagnostic => ({
    severity: old.sources ? 'warning' : 'info',
    code: 'baseline',
    message: `In ${name}: ${message}`,
    file,
  }));
  return { ...now, kernels, diagnostics: [...remarks, ...now.diagnostics] };
}
