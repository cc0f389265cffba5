// A worker's answers to Life's calls.
import type { LifeMethods } from '../../core/life/model/calls';
import type { StepperPlan } from '../../core/life/model/stepper-plan';
import { addon, muted } from '../device/addon';
import { withCaveats } from '../device/caveats';
import type { Device } from '../device/device';
import { boardMethods } from './boards';
import { DeviceStepper } from './device-stepper';
import { HostStepper } from './host-stepper';
import type { Stepper } from './stepper';
import { generationsBetween, probe, timeSteppers, trial } from './trials';

export function lifeMethods(device: () => Device, timeoutSeconds: number): LifeMethods {
  const stepperFor = (plan: StepperPlan): Stepper =>
    plan.kind === 'host' ? new HostStepper(plan) : new DeviceStepper(device(), plan);
  return {
    vectorPaths: () => addon.vectorPaths(),
    // What a kernel prints under a guess, or with blocks to spare, would mislead its author.
    probe: ({ plan, soup, rule }) => withCaveats(device(), () => muted(() => probe(device(), plan, soup, rule))).result,
    generationsBetween: ({ before, after }) => generationsBetween(before, after),
    trial({ plan, world, start, steps }) {
      using stepper = stepperFor(plan);
      if (plan.kind === 'host') return trial(stepper, world, start, steps, false);
      // Packed cells have no value that could stand for "never written".
      const { result, caveats } = withCaveats(device(), () => trial(stepper, world, start, steps, !plan.layout.packed));
      return caveats.length > 0 ? { ...result, caveats } : result;
    },
    timeSteppers: ({ plans, budget }) => timeSteppers(device(), plans, budget, timeoutSeconds),

    ...boardMethods(stepperFor),
  };
}
