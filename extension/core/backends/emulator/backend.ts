// The CPU emulator as a back end.
import os from 'node:os';
import path from 'node:path';
import type { Settings } from '../../base/settings';
import type { Backend, BuildTools } from '../../device/backend';
import type { DeviceInfo } from '../../protocol/calls';
import type { Machine } from '../../toolchain/architectures';
import { readPreludes } from '../../toolchain/builder';
import { findHostCompiler, surveyToolkits, type Toolkit } from '../../toolchain/discover';
import { findThrust } from '../../toolchain/toolkit-parts';
import { cudaBuilder } from '../cuda/backend';
import { EmulatorBuilder } from './builder';
import { EmulatorWithNvcc } from './with-nvcc';

/** With no GPU, resources are reported for the nearest to the one that the emulator has the limits of. */
export function withoutGpu(toolkit: Toolkit): Machine {
  const { computeCapability } = emulatorInfo();
  return { toolkit, architecture: toolkit.architectures.find((one) => one >= computeCapability) ?? computeCapability };
}

/** The emulator enforces a real GPU's limits; native/emulator/runtime/launch.cpp has the same figures. */
function emulatorInfo(): DeviceInfo {
  return {
    name: 'CPU emulator',
    memoryBytes: os.totalmem(),
    processors: os.availableParallelism(),
    computeCapability: 75,
    cacheBytes: 0,
    hasWatchdog: false,
    processor: { threads: 1024, blocks: 16, registers: 65536, sharedBytes: 64 * 1024, reservedSharedBytes: 0 },
    limits: {
      threadsPerBlock: 1024,
      block: [1024, 1024, 64],
      grid: [2 ** 31 - 1, 65535, 65535],
      sharedBytes: 227 * 1024,
    },
  };
}

export async function emulatorBackend(
  tools: BuildTools,
  settings: Settings,
  why?: string,
): Promise<Backend & { emulator: EmulatorBuilder }> {
  const { cache, nativeFolder } = tools;
  const [compiler, { toolkits, problems }, preludes] = await Promise.all([
    findHostCompiler(settings.hostCompilerPath, why),
    surveyToolkits(settings.nvccPath),
    readPreludes(tools.nativeFolder),
  ]);
  const [toolkit] = toolkits;
  const unsaid = toolkit ? [] : problems.filter((problem) => !why?.includes(problem));
  const note = [why ?? [], ...unsaid].flat().join(' ');
  const info = emulatorInfo();
  const emulator = new EmulatorBuilder({
    compiler,
    cache,
    folder: path.join(nativeFolder, 'emulator'),
    preludes,
    thrustFolder: toolkit && (await findThrust(toolkit)),
  });
  const machine = toolkit && withoutGpu(toolkit);
  const cuda = machine && { ...machine, builder: await cudaBuilder(tools, settings, machine) };
  let runtime: string | undefined;
  return {
    choice: { kind: 'cpu' },
    report: { kind: 'cpu', name: info.name, ...(note === '' ? {} : { note }) },
    info,
    builder: cuda ? new EmulatorWithNvcc(emulator, cuda.builder) : emulator,
    cuda,
    compilerName: compiler.banner.split('\n')[0] ?? '',
    emulator,
    plainBuilder: emulator,
    checkedBuilder: emulator.observedBy('check'),
    countedBuilder: emulator.observedBy('profile'),
    // Each build makes sure again that the library is there.
    address: async () => ({ kind: 'emulator', runtime: (runtime ??= await emulator.runtime()) }),
    programEnvironment: {
      GLIDER_JIT_NODE: (settings.launchPrefix.length > 0 ? settings.nodePath : undefined) ?? process.execPath,
      GLIDER_JIT_SCRIPT: path.join(nativeFolder, '../jit.js'),
      GLIDER_JIT_COMPILER: compiler.path,
    },
    // On one core, threads reach a breakpoint in order.
    debugging: { debugger: 'host', environment: { GLIDER_EMULATOR_CORES: '1' } },
    timingMethod: 'emulated',
    replaysCaptures: true,
    pinpointsFaults: true,
    needsRehearsal: false,
    runsOwnKernels: false,
    hasRealTimes: false,
    sharesHostCores: true,
    limitsOwner: 'a GPU',
    busyThreads: 512 ** 2,
    bufferShape: { grid: [4 * info.processors, 1, 1], block: [1, 1, 1], sharedBytes: 0 },
  };
}
