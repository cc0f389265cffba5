// Reports the kernels of a whole program. It ran once, so each is held against its own history.
import type { Backend } from '../device/backend';
import { occupancyOf } from '../device/occupancy';
import type { Run } from '../device/run';
import { isSameCode, type FileHistory } from '../history/file-history';
import { judgeRuns, sameCode } from '../measure/speed';
import type { TracedKernel } from '../protocol/trace';
import { formatShape } from '../report/format';
import type { KernelReport, Timing } from '../report/report';
import { codeOf } from '../source/reach';
import { findKernel, type Unit } from '../source/unit';
import { compiledKernel, reportedName } from '../subjects/reported-name';
import { hashOf } from '../toolchain/cache';
import { hashOfPrinted, outputOfPrinted } from './printed';

export interface ProgramRun {
  unit: Unit;
  backend: Backend;
  method: Timing['method'];
  arguments: string[];
  inputHash: string;
  stdout: string;
  isAutomatic: boolean;
}

export async function reportTracedKernels(
  run: Run,
  history: FileHistory,
  kernels: TracedKernel[],
  program: ProgramRun,
): Promise<void> {
  const { unit, backend, method, isAutomatic } = program;
  const printed = hashOfPrinted(program.stdout);
  const code = hashOf(codeOf(unit));
  for (const { name, launches, totalNs, shapes: traced } of kernels) {
    const shapes = traced.map((shape) => ({ ...shape, time: { ...shape.time, method } }));
    if (!shapes[0]) continue;
    const { time, ...launch } = shapes[0];
    const place = findKernel(unit, name)?.place;
    const occupancy = occupancyOf(compiledKernel(run.report.kernels ?? [], name) ?? {}, launch, backend.info);
    const kernel: KernelReport = {
      ...reportedName(run, name, place),
      launches,
      totalNs,
      time,
      launch,
      occupancy,
      ...(shapes.length > 1 && { shapes }),
    };
    // A library's kernels are not the user's to edit.
    if (place && run.report.ok) {
      const inputs = hashOf(JSON.stringify([program.arguments, program.inputHash, launch]));
      const timed = {
        series: `${name} (program)`,
        backend,
        code,
        inputs,
        inputsText: [formatShape(launch), ...program.arguments].join(' '),
      };
      const alike = history
        .alike(timed)
        .filter((point) => point.compiler === backend.compilerName && point.time.method === method);
      const baseline = history.baselineOf(timed, alike);
      kernel.series = timed.series;
      if (typeof baseline === 'object') {
        kernel.comparison = {
          ...(isSameCode(baseline, timed, unit) ? sameCode : judgeRuns(time, baseline.time)),
          baseline: history.describe(baseline, baseline.time.medianNs),
        };
        kernel.output = outputOfPrinted(program.stdout, baseline.printed);
      } else kernel.notCompared = baseline?.replace('inputs', 'arguments, input or launch shape');
      await history.record(timed, unit, time, { isAutomatic, isAccepted: true, printed });
    }
    run.emit({ type: 'kernel', kernel });
  }
}
