// An operation emits these events, and they are folded into its report.

import type { Blame, Diagnostic } from '../base/diagnostic';
import type { Failure } from '../base/failure';
import type { Benchmark, DeviceReport, DoctorCheck, KernelReport, Report, Tuning } from './report';

type FoldedField =
  'version' | 'ok' | 'exitStatus' | 'diagnostics' | 'device' | 'kernels' | 'tunings' | 'checks' | 'benchmarks';

export type ReportEvent =
  | { type: 'device'; device: DeviceReport }
  | { type: 'diagnostic'; diagnostic: Diagnostic; blame: Blame }
  /** Adds a kernel, or adds fields to the one of that name. */
  | { type: 'kernel'; kernel: KernelReport }
  /** Replaces the one of that series. */
  | { type: 'tuning'; tuning: Tuning }
  /** Adds the report of another file, whose kernels may have the same names. */
  | { type: 'file'; report: Report }
  /** Replaces these fields. */
  | { type: 'parts'; parts: Omit<Report, FoldedField> }
  | { type: 'check'; check: DoctorCheck }
  | { type: 'benchmark'; benchmark: Benchmark };

export const emptyReport: Report = { version: 1, ok: true, exitStatus: 0, diagnostics: [] };

const exitStatusOf = { code: 1, input: 2, machine: 3 } as const;

function withDiagnostic(report: Report, diagnostic: Diagnostic, blame: Blame): Report {
  const repeated = report.diagnostics.some(
    ({ file, line, column, message }) =>
      file === diagnostic.file &&
      line === diagnostic.line &&
      column === diagnostic.column &&
      message === diagnostic.message,
  );
  if (repeated) return report;
  const diagnostics = [...report.diagnostics, diagnostic];
  // The first error is the cause; later ones often follow from it.
  if (diagnostic.severity !== 'error' || !report.ok) return { ...report, diagnostics };
  return { ...report, diagnostics, ok: false, exitStatus: exitStatusOf[blame] };
}

function withKernel(kernels: KernelReport[], kernel: KernelReport): KernelReport[] {
  const isIt = ({ name, directive }: KernelReport): boolean => name === kernel.name && directive === kernel.directive;
  return kernels.some(isIt)
    ? kernels.map((known) => (isIt(known) ? { ...known, ...kernel } : known))
    : [...kernels, kernel];
}

function withFile(
  report: Report,
  { device, diagnostics, kernels = [], sources = [], program, exitStatus }: Report,
): Report {
  const joined = {
    ...report,
    device: report.device ?? device,
    program: program ?? report.program,
    sources: [...new Set([...(report.sources ?? []), ...sources])],
    kernels: [...(report.kernels ?? []), ...kernels],
  };
  const blame = exitStatus === 3 ? 'machine' : exitStatus === 2 ? 'input' : 'code';
  return diagnostics.reduce<Report>((sofar, one) => withDiagnostic(sofar, one, blame), joined);
}

export function reduce(report: Report, event: ReportEvent): Report {
  switch (event.type) {
    case 'device':
      return { ...report, device: event.device };
    case 'diagnostic':
      return withDiagnostic(report, event.diagnostic, event.blame);
    case 'kernel':
      return { ...report, kernels: withKernel(report.kernels ?? [], event.kernel) };
    case 'tuning':
      return {
        ...report,
        tunings: [...(report.tunings ?? []).filter(({ series }) => series !== event.tuning.series), event.tuning],
      };
    case 'file':
      return withFile(report, event.report);
    case 'parts':
      return { ...report, ...event.parts };
    case 'check':
      return { ...report, checks: [...(report.checks ?? []), event.check] };
    case 'benchmark':
      return { ...report, benchmarks: [...(report.benchmarks ?? []), event.benchmark] };
  }
}

/** With the diagnostics and the kernels that only a later build of the same source has. */
export function withLaterBuild(report: Report, { diagnostics, kernels = [], build }: Report): Report {
  const more = kernels.filter(({ name }) => !report.kernels?.some((known) => known.name === name));
  const joined = { ...report, build, kernels: [...(report.kernels ?? []), ...more] };
  const isNew = ({ file, line, code }: Diagnostic): boolean =>
    !report.diagnostics.some(
      (known) => known.file === file && known.line === line && [code, 'missing-header'].includes(known.code),
    );
  return diagnostics.filter(isNew).reduce<Report>((sofar, one) => withDiagnostic(sofar, one, 'code'), joined);
}

/** Of a run that could not start. */
export function reportOfFailure({ diagnostic, blame }: Failure): Report {
  return withDiagnostic(emptyReport, diagnostic, blame);
}
