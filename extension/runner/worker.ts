// A worker: the only kind of process that loads the addon and a user's kernels. It serves one device.
import { Socket } from 'node:net';
import type { Probe } from '../core/life/model/trial';
import { callRequest, type Call, type Reply, type WorkerMethods } from '../core/protocol/calls';
import { connect } from '../core/protocol/wire';
import { addon, markOutput } from './device/addon';
import { comparePlans, widenGrid } from './device/comparisons';
import { Device } from './device/device';
import { faultOf } from './device/fault';
import { readOutputs } from './device/outputs';
import { probePlan, runPlan, timePlans } from './device/plans';
import { lifeMethods } from './life/methods';

let opened: Device | undefined;

function methodsFor({ device: address, timeoutSeconds }: Call): WorkerMethods {
  const device = (): Device => {
    if (address.kind === 'host' || address.kind === 'compiler') throw new Error('This worker has no device.');
    opened ??= new Device(new addon.Device(address), 'runtime' in address ? address.runtime : undefined);
    opened.native.setDeadline(timeoutSeconds);
    return opened;
  };
  if (opened) device().trimModules();

  return {
    surveyGpus: () => ({ ...addon.surveyGpus(), visibleDevices: process.env.CUDA_VISIBLE_DEVICES }),
    surveyOpencl: () => addon.surveyOpencl(),
    buildOpencl: ({ source, binaryPath }) => device().native.compile(source, binaryPath),

    freeBytes: () => device().native.freeBytes(),
    readSymbols: ({ module, isLibrary, symbols }) =>
      symbols.map(({ name, bytes }) => {
        const content = new Uint8Array(bytes);
        device().native.readSymbol(isLibrary ? device().stage.open(module) : device().module(module), name, content);
        return content;
      }),
    runPlan: ({ plan, read }) => runPlan(device(), plan, read),
    probePlan: (params) => probePlan(device(), params),
    readOutputs: (params) => readOutputs(device(), params),
    comparePlans: (params) => comparePlans(device(), params),
    widenGrid: (params) => widenGrid(device(), params),
    timePlans: ({ plans, budget }) => timePlans(device(), plans, budget, timeoutSeconds),
    compile: (request) => addon.compile(request),

    ...lifeMethods(device, timeoutSeconds),
  };
}

function answer(call: Call): Reply {
  if (opened?.isSpoilt) return { isSpoilt: true };
  try {
    const value = (methodsFor(call)[call.method] as (params: unknown) => unknown)(call.params);
    return { value, fault: call.method === 'probe' ? (value as Probe).fault : undefined };
  } catch (error) {
    return { fault: faultOf(error, opened?.stage.originals) };
  } finally {
    addon.flushOutput();
  }
}

addon.exitWithParent();
markOutput();
// Standard output belongs to the kernels' printf.
const pipe = new Socket({ fd: 3 });
const connection = connect(pipe, pipe);
connection.onRequest(callRequest, (call) => ({ ...answer(call), loaderError: addon.takeLoaderError() || undefined }));
connection.listen();
