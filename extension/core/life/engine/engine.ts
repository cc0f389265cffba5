// The built-in Life engine: native/life/engine.cu and relay.cu on a GPU, and native/life/cpu_engine.cpp on the CPU.
import { Failure } from '../../base/failure';
import type { Backend } from '../../device/backend';
import { builtInKernels } from '../../device/module';
import type { Run } from '../../device/run';
import { encodeInts, type Entry, type Launch } from '../../protocol/plan';
import type { World } from '../model/board';
import { conway, sameRule } from '../model/rule';
import { boardKernelNames, edgesCode, type DeviceStepperPlan, type StepperPlan } from '../model/stepper-plan';
import { explainMismatch } from '../model/trial';
import { groupCells, schedulesFor, type Schedule } from './schedule';

export const host: Pick<Backend, 'address'> = { address: () => Promise.resolve({ kind: 'host' }) };

const seamWords = 12;
const seamThreads = 256;

/** The device that the settings choose, if the engine runs as kernels there. The CPU's needs no compiler. */
export async function engineBackend(run: Run): Promise<Backend | undefined> {
  const backend = await run
    .aside()
    .backend()
    .catch((error: unknown) => {
      if (error instanceof Failure && error.code === 'no-compiler') return undefined;
      throw error;
    });
  const device = backend?.runsOwnKernels
    ? backend.report
    : ({ ...backend?.report, kind: 'cpu', name: 'CPU (built-in engine)' } as const);
  run.emit({ type: 'device', device });
  return backend?.runsOwnKernels ? backend : undefined;
}

export interface EngineOptions {
  guardBytes?: number;
  /** The code to run. By default, whichever is quickest on the board. */
  like?: Pick<Schedule, 'kernel' | 'warpRows'>;
}

/** The engine's kernels, compiled for the world's rule and edges, on any back end: the emulator too. */
export async function planEngine(
  run: Run,
  backend: Backend,
  world: World,
  { guardBytes = 0, like }: EngineOptions = {},
): Promise<DeviceStepperPlan> {
  const { width, height, rule, edges } = world;
  const isRagged = width % groupCells !== 0;
  const hasSeam = isRagged && edges === 'torus';
  const circuit = sameRule(rule, conway) ? 'Conway' : `CompiledRule<${rule.birth}, ${rule.survival}>`;
  const nameOf = ({ kernel, warpRows }: Schedule): string =>
    `${kernel}<${[circuit, edgesCode(edges), isRagged && edges === 'dead', ...(warpRows ? [warpRows] : [])].join(', ')}>`;
  const schedules = schedulesFor(world, backend.info, like);
  const [{ postBytes = 0 }] = schedules;
  const names = [...new Set(schedules.filter(({ kernel }) => kernel !== 'relay').map(nameOf)), 'sew_seam'];
  const [others, relay, boardKernels] = await Promise.all([
    builtInKernels(run, backend, 'life/engine.cu', names),
    postBytes > 0 ? builtInKernels(run, backend, 'life/relay.cu', [nameOf(schedules[0])]) : {},
    builtInKernels(run, backend, 'life/board.cu', boardKernelNames),
  ]);
  const kernels: Record<string, Entry> = { ...others, ...relay };

  const launch = (name: string, blocks: number, block: Launch['block'], values: Launch['arguments']): Launch[] => {
    const entry = kernels[name];
    return entry ? [{ ...entry, grid: [blocks, 1, 1], block, sharedBytes: 0, arguments: values }] : [];
  };
  const [board, next, seam] = [
    { buffer: 'board' },
    { buffer: 'next' },
    hasSeam ? { buffer: 'seam' } : new Uint8Array(8),
  ];
  const launchesOf = (schedule: Schedule): Launch[] => {
    const { kernel, bandRows, generations, blocks, warps } = schedule;
    const post = kernel === 'relay' ? [{ buffer: 'post' }] : [];
    const cut = encodeInts(width, height, bandRows, generations, 1);
    const seamBlocks = Math.ceil((height * seamWords) / seamThreads);
    return [
      ...(hasSeam ? launch('sew_seam', seamBlocks, [seamThreads, 1, 1], [board, seam, cut]) : []),
      ...launch(nameOf(schedule), blocks, [32, warps, 1], [board, next, seam, cut, ...post]),
    ];
  };
  return {
    kind: 'device',
    boardKernels,
    guardBytes,
    result: 'next',
    labels: { board: 'board', next: 'next' },
    buffers: [],
    workBytes: { seam: hasSeam ? 4 * seamWords * height : 0, post: postBytes },
    layout: {
      ...{ width, height, unitBytes: 4, packed: true, interleave: groupCells / 32, msbFirst: false },
      ...{ pad: 0, columnMajor: false, alive: encodeInts(1), dead: encodeInts(0) },
    },
    strides: schedules.map((schedule) => ({ generations: schedule.generations, launches: launchesOf(schedule) })),
  };
}

/** With no back end, the CPU's. */
export async function enginePlan(run: Run, backend: Backend | undefined, world: World): Promise<StepperPlan> {
  return backend ? planEngine(run, backend, world) : { kind: 'host', engine: 'sliced', world };
}

/** Throws unless the plan steps a soup rightly, for long enough to take its longest stride and some others. */
export async function proveEngine(
  run: Run,
  backend: Backend | undefined,
  plan: StepperPlan,
  world: World,
  timeoutSeconds?: number,
): Promise<void> {
  const steps = [(plan.kind === 'device' ? (plan.strides[0]?.generations ?? 0) : 7) + 3];
  const { mismatch } = await run.call(
    backend ?? host,
    'trial',
    { plan, world, start: { soup: 1 }, steps },
    timeoutSeconds,
  );
  if (mismatch)
    throw new Failure(
      'machine',
      'engine-wrong',
      `The built-in engine is wrong on this device. ${explainMismatch(mismatch)}`,
    );
}

/** Proves the code that `world` would run, on a small board. */
export async function proveEngineFor(run: Run, backend: Backend | undefined, world: World): Promise<void> {
  const small = { ...world, width: groupCells + (world.width % groupCells), height: 50 };
  const plan = backend
    ? await planEngine(run, backend, small, { like: schedulesFor(world, backend.info)[0] })
    : await enginePlan(run, backend, small);
  await proveEngine(run, backend, plan, small);
}
