// The report: the one value that the editor, the viewer and the command line all read.
// Its fields are a public contract (docs/cli.md). Add freely; rename and remove nothing.

export interface Place {
  file: string;
  line: number;
  column?: number;
  endColumn?: number;
}

export interface Diagnostic extends Partial<Place> {
  severity: 'error' | 'warning' | 'info';
  code: string;
  message: string;
  related?: (Place & { message: string })[];
  /** The text that should stand from `column` to `endColumn`. */
  replacement?: string;
}

/** Whose fault an error is. It decides the exit status. */
export type Blame = 'code' | 'input' | 'machine';

export interface DeviceReport {
  kind: 'gpu' | 'cpu' | 'opencl';
  name: string;
  /** Why this device was taken, where the user might have expected another. */
  note?: string;
}

export interface Timing {
  method: 'cupti' | 'events' | 'opencl' | 'emulated' | 'wall';
  medianNs: number;
  minNs: number;
  iqrNs: number;
  samples: number;
  /** Whether the data stayed in the GPU's L2 cache from one sample to the next. */
  fitsInCache?: boolean;
}

export type Edges = 'torus' | 'dead' | 'frozen';

export interface Mismatch {
  width: number;
  height: number;
  generation: number;
  x: number;
  y: number;
  expected: 0 | 1;
  /** -1 for a cell that is neither alive nor dead. */
  actual: 0 | 1 | -1;
}

export interface LifeReport {
  verdict: 'correct' | 'wrong' | 'unbound';
  rule?: string;
  edges?: Edges;
  binding?: string;
  /** The board sizes that the kernel claims, in words. */
  sizes?: string;
  firstMismatch?: Mismatch;
  width?: number;
  height?: number;
  generation?: number;
  population?: number;
  cellsPerSecond?: number;
  /** How `cellsPerSecond` was measured. */
  method?: Timing['method'];
}

export interface Resources {
  registers: number;
  sharedBytes: number;
  spillBytes: number;
  stackBytes: number;
  /** The architecture that these figures are for, such as sm_90. */
  architecture: string;
}

export interface KernelReport extends Partial<Resources> {
  name: string;
  file?: string;
  line?: number;
  launches?: number;
  time?: Timing;
  /** In a program, if it was launched in several shapes: the costliest few. `time` is that of the first. */
  shapes?: { grid: number[]; block: number[]; sharedBytes: number; time: Timing }[];
  life?: LifeReport;
  /** The code of the diagnostic that ended this kernel's run. */
  failure?: string;
}

export interface ProgramReport {
  /** 128 plus the signal's number if one ended it, as in a shell. */
  exitCode: number;
  stdout: string;
  stderr: string;
  wallNs: number;
}

export interface Benchmark {
  name: string;
  unit: string;
  value: number;
  baseline?: { name: string; value: number };
  target?: { text: string; met: boolean };
  note?: string;
}

/** One of the doctor's findings. */
export interface Check {
  name: string;
  /** `absent` is no fault: many machines have no GPU. */
  status: 'ok' | 'limited' | 'absent' | 'failed';
  detail: string;
}

export interface Report {
  version: 1;
  ok: boolean;
  exitStatus: 0 | 1 | 2 | 3;
  device?: DeviceReport;
  diagnostics: Diagnostic[];
  /** The file and the local headers that it includes. */
  sources?: string[];
  program?: ProgramReport;
  kernels?: KernelReport[];
  life?: LifeReport;
  benchmarks?: Benchmark[];
  checks?: Check[];
}

export type ReportEvent =
  | { type: 'device'; device: DeviceReport }
  | { type: 'diagnostic'; diagnostic: Diagnostic; blame: Blame }
  /** Adds a kernel, or adds fields to the one of that name. */
  | { type: 'kernel'; kernel: KernelReport }
  | { type: 'sources'; sources: string[] }
  | { type: 'life'; life: LifeReport }
  | { type: 'program'; program: ProgramReport }
  | { type: 'check'; check: Check }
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
  if (!kernels.some(({ name }) => name === kernel.name)) return [...kernels, kernel];
  return kernels.map((known) => (known.name === kernel.name ? { ...known, ...kernel } : known));
}

export function reduce(report: Report, event: ReportEvent): Report {
  switch (event.type) {
    case 'device':
      return { ...report, device: event.device };
    case 'diagnostic':
      return withDiagnostic(report, event.diagnostic, event.blame);
    case 'kernel':
      return { ...report, kernels: withKernel(report.kernels ?? [], event.kernel) };
    case 'sources':
      return { ...report, sources: event.sources };
    case 'life':
      return { ...report, life: event.life };
    case 'program':
      return { ...report, program: event.program };
    case 'check':
      return { ...report, checks: [...(report.checks ?? []), event.check] };
    case 'benchmark':
      return { ...report, benchmarks: [...(report.benchmarks ?? []), event.benchmark] };
  }
}
