// Runs a plan or a program once more on the GPU, with probes in its PTX. That run is never the one that is timed.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { probeTableName } from '../backends/cuda/probed-build';
import { dataBytes, dataName, recordBytes } from '../backends/probes/layout';
import { groupsOf } from '../base/maps';
import { rebuilt, replayOf } from '../check/replay';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { consoleWithInput } from '../programs/consoles';
import { prepareProgram } from '../programs/run-program';
import type { ProgramResult } from '../protocol/calls';
import { probeTable } from '../protocol/counts';
import { memoryOf, totalBytes } from '../protocol/plan';
import type { Unit } from '../source/unit';
import { isError } from '../toolchain/builder';
import {
  librariesCalledBy,
  requireFinished,
  uncountable,
  type Countable,
  type CountedProgram,
  type ProgramInput,
} from './count';
import { kernelsOf } from './probed-sites';
import type { CountedKernel } from './sites';
import { summarise, type Counted } from './summary';

/** What takes longer than this on the GPU is sampled. */
const mostCountedNs = 500e3;

function strideFor(gpuNs: number): number {
  return 2 ** Math.min(20, Math.max(0, Math.ceil(Math.log2(gpuNs / mostCountedNs))));
}

async function kernelsIn({ trace }: ProgramResult, unit: Unit, bufferBytes?: number): Promise<CountedKernel[]> {
  const files = groupsOf(trace.probed, ({ table }) => table).map((sets) =>
    kernelsOf(
      { table: sets[0].table, records: sets.map(({ records }) => Buffer.from(records, 'hex')) },
      unit,
      bufferBytes,
    ),
  );
  return (await Promise.all(files)).flat();
}

/** `gpuNs` is how long it takes with no probes. */
export async function probePlan(run: Run, planned: Countable, gpuNs: number): Promise<Counted> {
  const { backend, module, plan } = planned;
  const how = { builder: backend.builder, probeStride: strideFor(gpuNs) };
  const bufferBytes = totalBytes(memoryOf(plan));
  let kernels: CountedKernel[];
  if (plan.call) {
    const { timeoutSeconds } = run;
    const replay = await replayOf(run, planned, { ...how, console: { onOutput: () => undefined }, timeoutSeconds });
    kernels = await kernelsIn(requireFinished(await replay.start({}), timeoutSeconds), module.unit, bufferBytes);
  } else {
    const { executable, plan: moved } = await rebuilt(run, planned, how);
    const table = probeTable.parse(JSON.parse(await readFile(path.join(executable, '..', probeTableName), 'utf8')));
    const records = await run.call(backend, 'probePlan', {
      ...{ plan: moved, counts: { module: executable, entry: dataName } },
      ...{ bytes: dataBytes, readBytes: table.records * recordBytes },
    });
    kernels = await kernelsOf({ table, records: [Buffer.from(records)] }, module.unit, bufferBytes);
  }
  if (kernels.length === 0) throw uncountable('It launches no kernel of its own.');
  return summarise(kernels, librariesCalledBy(planned));
}

export async function probeProgram(
  run: Run,
  backend: Backend,
  unit: Unit,
  options: ProgramInput,
  gpuNs: number,
): Promise<CountedProgram> {
  const { timeoutSeconds } = run;
  const program = await prepareProgram(run, backend, unit, {
    ...options,
    console: consoleWithInput(options.input),
    make: (request, libraries) =>
      backend.builder.buildProgram({ ...request, probeStride: strideFor(gpuNs) }, libraries),
    defaultSeconds: timeoutSeconds,
  });
  if (!program)
    throw uncountable(`It does not build with probes: ${run.report.diagnostics.find(isError)?.message ?? ''}`);
  const result = await program.start({});
  if (result.trace.probed.length === 0) {
    requireFinished(result, timeoutSeconds);
    throw uncountable('It ended without handing over its counts.');
  }
  return { kernels: await kernelsIn(result, program.unit) };
}
