// An NVIDIA GPU as a back end.
import path from 'node:path';
import { Failure } from '../../base/failure';
import { isFile } from '../../base/files';
import { plural } from '../../base/format';
import { remember } from '../../base/maps';
import type { Settings } from '../../base/settings';
import type { Backend, BuildTools, TraceLibrary } from '../../device/backend';
import type { GpuSurvey } from '../../protocol/calls';
import type { Machine } from '../../toolchain/architectures';
import { readPreludes, type Builder } from '../../toolchain/builder';
import { formatCudaVersion, surveyToolkits, type Toolkit } from '../../toolchain/discover';
import { findNvrtc } from '../../toolchain/toolkit-parts';
import { arithmeticIn } from './arithmetic';
import { NvccBuilder } from './builder';
import { buildTraceLibrary } from './cupti';
import { readPtx } from './gpu-result';
import type { NvccSetup } from './nvcc-step';
import { NvrtcBuilder } from './nvrtc';
import { Ptx } from './ptx';
import { chooseToolkit } from './toolkit-choice';

export async function nvccSetup(
  { cache, nativeFolder }: BuildTools,
  settings: Settings,
  machine: Machine,
): Promise<NvccSetup> {
  const preludes = await readPreludes(nativeFolder);
  return { ...machine, cache, nativeFolder, preludes, hostCompiler: settings.hostCompilerPath };
}

export async function cudaBuilder(tools: BuildTools, settings: Settings, machine: Machine): Promise<Builder> {
  const setup = await nvccSetup(tools, settings, machine);
  const nvcc = new NvccBuilder(setup);
  const library = settings.usesNvrtc ? await findNvrtc(machine.toolkit) : undefined;
  return library === undefined ? nvcc : new NvrtcBuilder({ ...setup, library, compile: tools.compileWithNvrtc }, nvcc);
}

/** The result is kept for as long as its file is in the cache. */
function traceLibraryOf(
  { cache, nativeFolder }: BuildTools,
  settings: Settings,
  toolkit: Toolkit,
): () => Promise<TraceLibrary> {
  const known = new Map<string, Promise<TraceLibrary>>();
  const get = (): Promise<TraceLibrary> =>
    remember(known, null, () => buildTraceLibrary(toolkit, settings.hostCompilerPath, cache, nativeFolder));
  return async () => {
    const { path: file } = await get();
    if (file !== undefined && !(await isFile(file))) known.clear();
    return get();
  };
}

export function whyNoGpu({ status, detail }: GpuSurvey): string {
  if (status === 'noDriver')
    return process.platform === 'darwin' ? 'macOS has no CUDA' : 'no NVIDIA driver is installed';
  return status === 'noDevice' ? 'the NVIDIA driver sees no GPU' : `the NVIDIA driver does not start (${detail})`;
}

/** Makes the chosen GPU a program's device 0. With the first one chosen, the program sees them all. */
function onlyGpu(index: number, { visibleDevices }: GpuSurvey): Record<string, string> {
  return index === 0 ? {} : { CUDA_VISIBLE_DEVICES: visibleDevices?.split(',')[index] ?? String(index) };
}

export async function cudaBackend(
  tools: BuildTools,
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
  const { toolkit, architecture, note } = chooseToolkit(
    await surveyToolkits(settings.nvccPath),
    info,
    survey.driverVersion,
  );
  const otherGpus = index === 0 ? survey.gpus.slice(1).map(({ computeCapability }) => computeCapability) : [];
  const builder = await cudaBuilder(tools, settings, {
    toolkit,
    architecture,
    gpu: info.computeCapability,
    otherGpus,
  });
  return {
    choice: { kind: 'gpu', index },
    report: { kind: 'gpu', name: info.name, ...(note === undefined ? {} : { note }) },
    info,
    builder,
    plainBuilder: builder,
    cuda: { toolkit, builder, architecture },
    compilerName: `CUDA ${formatCudaVersion(toolkit.version)}`,
    address: () => Promise.resolve({ kind: 'gpu', index }),
    programEnvironment: onlyGpu(index, survey),
    debugging: { debugger: 'cuda-gdb', environment: {} },
    timingMethod: 'events',
    traceLibrary: traceLibraryOf(tools, settings, toolkit),
    arithmeticOf: async ({ module, entry }) => arithmeticIn(new Ptx(await readPtx(path.dirname(module))).codeOf(entry)),
    takesProbes: true,
    replaysCaptures: true,
    pinpointsFaults: false,
    needsRehearsal: false,
    runsOwnKernels: true,
    hasRealTimes: true,
    sharesHostCores: false,
    limitsOwner: 'this GPU',
    shortcoming: note,
    busyThreads: 4096 ** 2,
    bufferShape: { grid: [info.processors, 1, 1], block: [128, 1, 1], sharedBytes: 0 },
  };
}
