// A back end is a builder and a device. Core asks it what it can do, never what kind it is.
import os from 'node:os';
import path from 'node:path';
import { EmulatorBuilder } from '../emulator/builder';
import { EmulatorWithNvcc } from '../emulator/second-opinion';
import { Failure } from '../failure';
import { listWords, plural } from '../format';
import type { DeviceReport, Timing } from '../report';
import type { Settings } from '../settings';
import { readPreludes, type Builder } from '../toolchain/builder';
import type { BuildCache } from '../toolchain/cache';
import { buildTraceLibrary, type TraceLibrary } from '../toolchain/cupti';
import {
  architectureFor,
  findHostCompiler,
  findToolkits,
  formatCudaVersion,
  type Toolkit,
} from '../toolchain/discover';
import { NvccBuilder } from '../toolchain/nvcc';
import type { DeviceAddress, DeviceInfo, GpuSurvey } from './protocol';

export interface Backend {
  report: DeviceReport;
  info: DeviceInfo;
  builder: Builder;
  /** For Glider's own kernels, which need no second opinion. */
  plainBuilder: Builder;
  address(): Promise<DeviceAddress>;
  /** What a whole program needs in its environment to run on this device. */
  programEnvironment: Record<string, string>;
  /** How times are taken where there is no trace library. */
  timingMethod: Timing['method'];
  /** For the device's own timestamps. Absent if its runtime traces programs by itself. */
  traceLibrary?(): Promise<TraceLibrary>;
  /** Whether an access just outside a buffer faults, and a fault comes with its line. */
  pinpointsFaults: boolean;
  /** Whether the built-in Life engine runs as kernels on this device, or natively on the host. */
  runsEngineKernels: boolean;
  /** The side of a board on which a Life kernel keeps the device busy. */
  timingSide: number;
}

export interface Workshop {
  cache: BuildCache;
  /** Where native/ was installed. */
  nativeFolder: string;
}

export function whyNoGpu({ status, detail }: GpuSurvey): string {
  if (status === 'noDriver')
    return process.platform === 'darwin' ? 'macOS has no CUDA' : 'no NVIDIA driver is installed';
  return status === 'noDevice' ? 'the NVIDIA driver sees no GPU' : `the NVIDIA driver does not start (${detail})`;
}

/** Machine code runs on any driver of the toolkit's major version, or a newer one. */
function suitsDriver(toolkit: Toolkit, driverVersion: number): boolean {
  return Math.floor(toolkit.version / 1000) <= Math.floor(driverVersion / 1000);
}

function whyNoToolkit(toolkits: Toolkit[], gpu: DeviceInfo, driverVersion: number): string {
  if (toolkits.length === 0)
    return `${gpu.name} is here, but nvcc was not found. Install the CUDA Toolkit, or set the path of nvcc.`;
  const reasons = toolkits.map((toolkit) => {
    const name = `CUDA ${formatCudaVersion(toolkit.version)} (${toolkit.nvcc})`;
    return suitsDriver(toolkit, driverVersion)
      ? `${name} cannot build for sm_${gpu.computeCapability}`
      : `${name} is newer than the driver, which supports up to CUDA ${formatCudaVersion(driverVersion)}`;
  });
  return `No toolkit suits ${gpu.name}: ${listWords(reasons, 'and')}.`;
}

/** Makes the chosen GPU a program's device 0. With the first one chosen, the program sees them all. */
function onlyGpu(index: number): Record<string, string> {
  return index === 0
    ? {}
    : { CUDA_VISIBLE_DEVICES: process.env.CUDA_VISIBLE_DEVICES?.split(',')[index] ?? String(index) };
}

export async function gpuBackend(
  workshop: Workshop,
  settings: Settings,
  survey: GpuSurvey,
  index: number,
): Promise<Backend> {
  const info = survey.gpus[index];
  if (!info) {
    const why =
      survey.status === 'ready'
        ? `this machine has ${plural(survey.gpus.length, 'GPU')}, counted from 0`
        : whyNoGpu(survey);
    throw new Failure(
      'machine',
      'no-gpu',
      `There is no GPU ${survey.status === 'ready' ? String(index) : 'to run on'}: ${why}. The device "cpu" is the emulator.`,
    );
  }
  const toolkits = await findToolkits(settings.nvccPath);
  for (const toolkit of toolkits) {
    const architecture = architectureFor(toolkit, info.computeCapability);
    if (architecture === undefined || !suitsDriver(toolkit, survey.driverVersion)) continue;
    const preludes = await readPreludes(workshop.nativeFolder);
    const builder = new NvccBuilder({
      toolkit,
      architecture,
      hostCompiler: settings.hostCompilerPath,
      cache: workshop.cache,
      preludes,
    });
    let tracing: Promise<TraceLibrary> | undefined;
    return {
      report: { kind: 'gpu', name: info.name },
      info,
      builder,
      plainBuilder: builder,
      address: () => Promise.resolve({ kind: 'gpu', index }),
      programEnvironment: onlyGpu(index),
      timingMethod: 'events',
      traceLibrary: () =>
        (tracing ??= buildTraceLibrary(
          toolkit,
          settings.hostCompilerPath,
          workshop.cache,
          workshop.nativeFolder,
        ).finally(() => (tracing = undefined))),
      pinpointsFaults: false,
      runsEngineKernels: true,
      timingSide: 4096,
    };
  }
  throw new Failure('machine', 'no-toolkit', whyNoToolkit(toolkits, info, survey.driverVersion));
}

/** The emulator enforces a real GPU's limits; native/emulator/runtime/launch.cpp has the same figures. */
function emulatorInfo(): DeviceInfo {
  return {
    name: 'CPU emulator',
    memoryBytes: os.totalmem(),
    processors: os.availableParallelism(),
    computeCapability: 75,
    cacheBytes: 0,
    limits: {
      threadsPerBlock: 1024,
      block: [1024, 1024, 64],
      grid: [2 ** 31 - 1, 65535, 65535],
      sharedBytes: 48 * 1024,
    },
  };
}

export async function emulatorBackend(workshop: Workshop, settings: Settings, note?: string): Promise<Backend> {
  const { cache, nativeFolder } = workshop;
  const [compiler, [toolkit], preludes] = await Promise.all([
    findHostCompiler(settings.hostCompilerPath),
    findToolkits(settings.nvccPath),
    readPreludes(workshop.nativeFolder),
  ]);
  const info = emulatorInfo();
  const emulator = new EmulatorBuilder({ compiler, cache, folder: path.join(nativeFolder, 'emulator'), preludes });
  const architecture = toolkit?.architectures.find((one) => one >= info.computeCapability) ?? info.computeCapability;
  const nvcc =
    toolkit && new NvccBuilder({ toolkit, architecture, hostCompiler: settings.hostCompilerPath, cache, preludes });
  let runtime: string | undefined;
  return {
    report: { kind: 'cpu', name: info.name, ...(note === undefined ? {} : { note }) },
    info,
    builder: nvcc ? new EmulatorWithNvcc(emulator, nvcc) : emulator,
    plainBuilder: emulator,
    // Each build makes sure again that the library is there.
    address: async () => ({ kind: 'emulator', runtime: (runtime ??= await emulator.runtime()) }),
    programEnvironment: {},
    timingMethod: 'emulated',
    pinpointsFaults: true,
    runsEngineKernels: false,
    timingSide: 512,
  };
}
