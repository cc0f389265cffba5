// Runs a command under a capture, and reads what native/trace/recorder.h left in the draft folder.
import { readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Failure } from '../base/failure';
import { isFile, listFolder } from '../base/files';
import { formatBytes, formatCount, listWords, plural } from '../base/format';
import { defaultTimeoutSeconds } from '../base/settings';
import { shellWord } from '../base/shell-words';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import { explainEnd, prepareProgram, programOf, type ProgramOptions } from '../programs/run-program';
import type { TraceSummary } from '../protocol/trace';
import type { KernelOutline } from '../source/outline';
import { baseName, type Unit } from '../source/unit';
import { variablesOf } from '../source/variables';
import type { Builder } from '../toolchain/builder';
import { asWritten } from '../toolchain/symbols';
import { launchSchema, regionSchema, spanSchema, type Capture } from './format';

export interface RecordOptions extends Omit<ProgramOptions, 'isAutomatic'> {
  /** A kernel, with template arguments if only that instance is wanted. */
  kernel: string;
  /** From 1. Absent: the costliest. */
  launch?: number;
  /** For a shell. Absent: the file's own program. */
  command?: string;
}

export type Recording = Pick<
  Capture,
  'folder' | 'command' | 'launch' | 'arguments' | 'launches' | 'groups' | 'regions' | 'changes'
> & {
  /** The program's sources, if Glider built it. */
  program?: Unit;
};

const refusalSchema = z.object({
  reason: z.enum(['graph', 'driver', 'failed', 'unread', 'scattered', 'size', 'disk', 'unwritten']),
  number: z.number(),
  bytes: z.number(),
  roomBytes: z.number(),
});

const mostGroups = 50;
const mostNamedKernels = 12;

/** A process that is killed may leave half a line. */
async function recordsIn(file: string): Promise<(type: string) => unknown[]> {
  const lines = (await isFile(file)) ? (await readFile(file, 'utf8')).split('\n').slice(0, -1) : [];
  const records = lines.map((line) => z.looseObject({ type: z.string() }).parse(JSON.parse(line)));
  return (type) => records.filter((one) => one.type === type);
}

function explainRefusal(name: string, { reason, number, bytes, roomBytes }: z.infer<typeof refusalSchema>): Failure {
  const launch = `Launch ${number} of ${name}`;
  const [blame, code, message] = (
    {
      graph: [
        'code',
        'uncapturable',
        `${name} is launched inside a CUDA graph, and Glider cannot capture a launch there. Run the program with graphs turned off.`,
      ],
      driver: [
        'machine',
        'driver',
        'A capture needs an NVIDIA driver for CUDA 12.4 or later, which can say what a launch was given.',
      ],
      failed: [
        'code',
        'cuda-error',
        `${launch} failed, or the device had failed before it. Run the program, or Check it, to see why.`,
      ],
      unread: ['machine', 'driver', `The memory that ${launch.toLowerCase()} reaches could not be read.`],
      scattered: [
        'input',
        'too-large',
        `${launch} reaches more than ${formatCount(roomBytes)} allocations, which is all that a capture may have.`,
      ],
      size: [
        'input',
        'too-large',
        `${launch} reaches ${formatBytes(bytes)} of memory or more, and a capture may have ${formatBytes(roomBytes)}. Run it on less, or raise glider.captureLimitGiB (--capture-limit).`,
      ],
      disk: [
        'machine',
        'capture-storage',
        `${launch} may need ${formatBytes(bytes)} of disk, and ${formatBytes(roomBytes)} is free. Delete some captures, or name another folder in GLIDER_DATA_DIR.`,
      ],
      unwritten: ['machine', 'capture-storage', `${launch} could not be written to the disk, which may be full.`],
    } as const
  )[reason];
  return new Failure(blame, code, message);
}

function sayLaunched({ kernels }: TraceSummary): string {
  const named = kernels.slice(0, mostNamedKernels).map(({ name, launches }) => {
    const text = asWritten(name);
    return `${text.length > 80 ? `${baseName(text)}<…>` : text} (${plural(launches, 'time')})`;
  });
  const more = kernels.length - named.length;
  return named.length === 0
    ? 'It launched no kernel.'
    : `It launched ${listWords([...named, ...(more > 0 ? [plural(more, 'other kernel')] : [])], 'and')}.`;
}

function groupsOf({ kernels }: TraceSummary): Capture['groups'] {
  return kernels
    .flatMap(({ name, shapes }) =>
      shapes.flatMap(({ numbers, time, ...shape }) =>
        numbers ? { kernel: asWritten(name), ...shape, count: time.samples, medianNs: time.medianNs, ...numbers } : [],
      ),
    )
    .sort((a, b) => b.medianNs - a.medianNs)
    .slice(0, mostGroups);
}

/** Each process has kept its own costliest. */
export async function costliestIn(
  draft: string,
): Promise<Omit<Recording, 'command' | 'launches' | 'groups'> | undefined> {
  let best: (Awaited<ReturnType<typeof costliestIn>> & { costNs: number }) | undefined;
  for (const folder of await listFolder(draft)) {
    const records = await recordsIn(path.join(folder, 'records'));
    const [found] = z.array(launchSchema.extend({ costNs: z.number() })).parse(records('launch'));
    if (!found || (best && best.costNs >= found.costNs)) continue;
    const { costNs, kernel, ...launch } = found;
    const given = z.array(z.object({ bytes: z.array(z.number()) })).parse(records('argument'));
    best = {
      ...{ folder, costNs, launch: { kernel: asWritten(kernel), ...launch } },
      arguments: given.map(({ bytes }) => Buffer.from(bytes).toString('base64')),
      regions: z.array(regionSchema).parse(records('region')),
      changes: z.array(spanSchema).parse(records('change')),
    };
  }
  if (!best) return undefined;
  await rm(path.join(best.folder, 'records'));
  const { folder, launch, regions, changes } = best;
  return { folder, launch, regions, changes, arguments: best.arguments };
}

/** As variables of the environment. */
export function recorderSettings(
  unit: Unit,
  { draft, kernel, launch = 0, mostBytes }: { draft: string; kernel: string; launch?: number; mostBytes: number },
): Record<string, string> {
  const variables = variablesOf(unit).filter(({ text }) => !/\bconst\b[^*]*$/.test(text));
  return {
    ...{ GLIDER_CAPTURE_FOLDER: draft, GLIDER_CAPTURE_KERNEL: kernel, GLIDER_CAPTURE_LAUNCH: String(launch) },
    GLIDER_CAPTURE_VARIABLES: variables.map(({ name }) => name).join(' '),
    GLIDER_CAPTURE_BYTES: String(Math.floor(mostBytes)),
  };
}

/** Builds a program whose kernels stay out of the report. */
export function withoutKernelList({ builder }: Backend): Builder['buildProgram'] {
  return async (request, libraries) => ({ ...(await builder.buildProgram(request, libraries)), kernels: [] });
}

async function injectionOf(backend: Backend): Promise<Record<string, string>> {
  const tracer = await backend.traceLibrary?.();
  if (!tracer) return {};
  if (tracer.path !== undefined) return { CUDA_INJECTION64_PATH: tracer.path };
  throw new Failure('machine', 'no-cupti', `Glider cannot capture on this GPU, because ${tracer.missing}.`);
}

async function ownProgramOf(run: Run, unit: Unit): Promise<Unit> {
  return programOf(run, unit).catch((error: unknown) => {
    if (!(error instanceof Failure) || error.code !== 'no-main') throw error;
    const message = `${error.message} Give the command that launches the kernel, as in --command "python train.py".`;
    throw new Failure('input', 'no-main', message, error.place);
  });
}

/** Nothing, if the file's program does not build; the report then says why. */
export async function record(
  run: Run,
  backend: Backend,
  { unit, kernel, draft }: { unit: Unit; kernel: KernelOutline; draft: string },
  options: RecordOptions,
): Promise<Recording | undefined> {
  const timeoutSeconds = run.settings.timeoutSeconds ?? defaultTimeoutSeconds.capture;
  const [injection, program] = await Promise.all([
    injectionOf(backend),
    options.command === undefined
      ? prepareProgram(run, backend, await ownProgramOf(run, unit), {
          ...{ ...options, defaultSeconds: timeoutSeconds },
          make: withoutKernelList(backend),
        })
      : undefined,
  ]);
  if (!program && options.command === undefined) return undefined;
  const command = [
    options.command ?? path.basename(program?.unit.file ?? ''),
    ...options.arguments.map(shellWord),
  ].join(' ');
  const wanted = kernel.name + options.kernel.slice(baseName(options.kernel).length);
  const environment = {
    ...{ ...backend.programEnvironment, ...injection },
    ...recorderSettings(unit, {
      draft,
      kernel: wanted,
      launch: options.launch,
      mostBytes: run.settings.mostCaptureBytes,
    }),
  };
  const folder = options.folder ?? path.dirname(unit.file);
  const request = { command: program?.command ?? ['/bin/sh', '-c', command], folder, environment, timeoutSeconds };
  const result = await run.runProgram(request, options.console);
  const { exitCode, stdout, stderr, wallNs, trace } = result;
  // A run that is stopped has no report.
  if (run.signal.aborted)
    options.console.onOutput({ stream: 'stderr', text: `\nNothing was captured. ${sayLaunched(trace)}\n` });
  run.signal.throwIfAborted();
  run.emit({ type: 'parts', parts: { program: { exitCode, stdout, stderr, wallNs } } });

  const nothing = ({ blame, code, message }: Failure): Failure =>
    new Failure(blame, code, `Nothing was captured. ${message}`, kernel.place);
  const end = await explainEnd(result, timeoutSeconds, { executable: program?.executable ?? '', unit });
  if (end) throw nothing(new Failure(end.blame, end.code, `${end.message} ${sayLaunched(trace)}`));
  const refusals = z.array(refusalSchema).parse((await recordsIn(path.join(draft, 'refusals')))('refusal'));
  const launches = (await stat(path.join(draft, 'count')).catch(() => undefined))?.size ?? 0;
  const best = await costliestIn(draft);
  for (const refusal of best ? refusals : [])
    run.diagnose({ ...explainRefusal(wanted, refusal).diagnostic, severity: 'warning', ...kernel.place });
  if (best) return { ...best, command, launches, groups: groupsOf(trace), program: program?.unit };

  // A node that is added to a graph by hand passes through no launch call.
  const isInGraph = launches === 0 && trace.kernels.some(({ name }) => asWritten(name) === wanted);
  const refusal =
    refusals[0] ?? (isInGraph ? { reason: 'graph' as const, number: 0, bytes: 0, roomBytes: 0 } : undefined);
  if (refusal) throw nothing(explainRefusal(wanted, refusal));
  if (trace.untraced !== undefined)
    throw nothing(new Failure('machine', 'no-cupti', `CUPTI did not start (${trace.untraced}).`));
  if (launches > 0)
    throw nothing(
      new Failure(
        'input',
        'bad-argument',
        `There is no launch ${options.launch ?? 0}: ${wanted} was launched ${plural(launches, 'time')}.`,
      ),
    );
  const limit = program || backend.traceLibrary ? '' : " On the emulator, only a file's own program can be captured.";
  throw nothing(
    new Failure(
      'code',
      'not-launched',
      `The ${program ? 'program' : 'command'} never launched ${wanted}. ${sayLaunched(trace)}${limit}`,
    ),
  );
}
