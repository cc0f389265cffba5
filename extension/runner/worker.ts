// A worker: the only kind of process that loads the addon and a user's kernels. It serves one device.
import { Socket } from 'node:net';
import type { StepperPlan } from '../core/run/plan';
import { callRequest, type Call, type Probe, type Reply, type WorkerMethods } from '../core/run/protocol';
import { connect } from '../core/run/wire';
import { addon, deviceError } from './addon';
import { Device } from './device';
import { DeviceStepper } from './device-stepper';
import { faultOf } from './fault';
import { runPlan, timePlan } from './plans';
import { takeSamples } from './sampling';
import { HostStepper, type Stepper } from './stepper';
import { probe, trial } from './trials';

let opened: Device | undefined;
const boards = new Map<number, Stepper>();

function boardOf(id: number): Stepper {
  const stepper = boards.get(id);
  if (!stepper) throw deviceError('lost', 'The worker process that held the board has ended.');
  return stepper;
}

function closeBoard(id: number): null {
  boards.get(id)?.[Symbol.dispose]();
  boards.delete(id);
  return null;
}

function methodsFor({ device: address, timeoutSeconds }: Call): WorkerMethods {
  const device = (): Device => {
    if (address.kind === 'host') throw new Error('This worker has no device.');
    opened ??= new Device(new addon.Device(address.kind === 'gpu' ? address.index : address.runtime));
    opened.native.setDeadline(timeoutSeconds);
    return opened;
  };
  const stepperFor = (plan: StepperPlan): Stepper =>
    plan.kind === 'host' ? new HostStepper(plan.engine, plan.world) : new DeviceStepper(device(), plan);
  if (opened) device().trimModules();

  return {
    surveyGpus: () => addon.surveyGpus(),
    readSymbols: ({ module, symbols }) =>
      symbols.map(({ name, bytes }) => {
        const content = new Uint8Array(bytes);
        device().native.readSymbol(device().module(module), name, content);
        return content;
      }),
    runPlan: ({ plan, read }) => runPlan(device(), plan, read),
    timePlan: ({ plan, budget }) => timePlan(device(), plan, budget, timeoutSeconds),

    probe: ({ plan, soup }) => probe(device(), plan, soup),
    trial({ plan, world, start, steps }) {
      using stepper = stepperFor(plan);
      // Packed cells have no value that could stand for "never written".
      return trial(stepper, world, start, steps, plan.kind === 'device' && !plan.layout.packed);
    },
    timeStepper({ plan, budget }) {
      using stepper = new DeviceStepper(device(), plan);
      const [stride] = plan.strides;
      if (!stride) throw new Error('The plan has no stride.');
      stepper.load({ soup: 1 });
      const samples = takeSamples(
        device(),
        () => ({ prepare: [], timed: stepper.takeStride(stride) }),
        budget,
        timeoutSeconds,
      );
      return { ...samples, nanoseconds: samples.nanoseconds.map((ns) => ns / stride.generations) };
    },

    openBoard({ id, plan, start }) {
      closeBoard(id);
      boards.set(id, stepperFor(plan));
      boardOf(id).load(start);
      return null;
    },
    stepBoard({ id, generations }) {
      const startMs = performance.now();
      boardOf(id).step(generations);
      return (performance.now() - startMs) * 1e6;
    },
    viewBoard: ({ id, window }) => ({
      population: boardOf(id).population(),
      frame: window && { ...window, data: boardOf(id).frame(window) },
    }),
    readBoard: ({ id }) => boardOf(id).read(),
    closeBoard: ({ id }) => closeBoard(id),
  };
}

function answer(call: Call): Reply {
  try {
    const value = (methodsFor(call)[call.method] as (params: unknown) => unknown)(call.params);
    return { value, fault: call.method === 'probe' ? (value as Probe).fault : undefined };
  } catch (error) {
    return { fault: faultOf(error) };
  } finally {
    addon.flushOutput();
  }
}

addon.exitWithParent();
// Standard output belongs to the kernels' printf.
const pipe = new Socket({ fd: 3 });
const connection = connect(pipe, pipe);
connection.onRequest(callRequest, answer);
connection.listen();
