// An OpenCL device as a back end. Users' kernels run on it. Glider's own, which fill, compare and cut buffers, need
// C++ and doubles, so they run on the emulator with those buffers mapped.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../base/failure';
import { plural } from '../../base/format';
import type { Settings } from '../../base/settings';
import type { Backend, BuildTools } from '../../device/backend';
import type { Runner } from '../../device/runner';
import type { OpenclSurvey } from '../../protocol/calls';
import { emulatorBackend } from '../emulator/backend';
import { OpenclBuilder } from './builder';

export function whyNoOpencl({ detail }: OpenclSurvey): string {
  return detail === '' ? 'no OpenCL driver has a device of version 1.2 or later' : detail;
}

export async function openclBackend(
  tools: BuildTools,
  settings: Settings,
  runner: Runner,
  survey: OpenclSurvey,
  index: number,
): Promise<Backend> {
  const info = survey.devices[index];
  if (!info) {
    const { length } = survey.devices;
    const why =
      length > 0 ? `this machine has ${plural(length, 'OpenCL device')}, counted from 0` : whyNoOpencl(survey);
    throw new Failure(
      'machine',
      'no-device',
      `There is no OpenCL device ${index}: ${why}. The device "cpu" is the emulator.`,
    );
  }
  const { emulator, bufferShape } = await emulatorBackend(tools, settings);
  const address: Backend['address'] = async () => ({ kind: 'opencl', index, runtime: await emulator.runtime() });
  return {
    choice: { kind: 'opencl', index },
    report: { kind: 'opencl', name: `${info.name} (OpenCL)` },
    info,
    builder: new OpenclBuilder({
      emulator,
      cache: tools.cache,
      prelude: await readFile(path.join(tools.nativeFolder, 'opencl/prelude.cl'), 'utf8'),
      identity: `${info.name} ${info.driver}`,
      compile: async (source, binaryPath, signal) =>
        runner.call(await address(), 'buildOpencl', { source, binaryPath }, { timeoutSeconds: 300, signal }),
    }),
    plainBuilder: emulator,
    compilerName: info.driver,
    address,
    programEnvironment: {},
    timingMethod: 'opencl',
    replaysCaptures: false,
    pinpointsFaults: false,
    needsRehearsal: true,
    runsOwnKernels: false,
    hasRealTimes: true,
    sharesHostCores: false,
    limitsOwner: 'this device',
    busyThreads: (info.isCpu ? 1024 : 4096) ** 2,
    bufferShape,
  };
}
