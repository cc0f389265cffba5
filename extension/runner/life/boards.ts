// The boards that a worker holds between calls.
import type { Board } from '../../core/life/model/board';
import type { LifeMethods, StepCheck } from '../../core/life/model/calls';
import type { StepperPlan } from '../../core/life/model/stepper-plan';
import { addon, deviceError } from '../device/addon';
import { Coasting } from './coast';
import { DeviceStepper } from './device-stepper';
import { HostStepper } from './host-stepper';
import { cutFrame, type Stepper } from './stepper';

interface Held {
  stepper: Stepper;
  /** Absent unless the latest step was checked. */
  wrong?: Board;
  coasting?: Coasting;
}

const boards = new Map<number, Held>();

/** With every step taken that was asked of it. */
function boardOf(id: number): Held {
  const held = boards.get(id);
  if (!held) throw deviceError('lost', 'The worker process that held the board has ended.');
  held.coasting?.result();
  return held;
}

function closeBoard({ id }: { id: number }): null {
  boards.get(id)?.coasting?.abandon();
  boards.get(id)?.stepper[Symbol.dispose]();
  boards.delete(id);
  return null;
}

/** Steps, and returns the cells that differ from the reference's. Both start from the stepper's own cells. */
function stepChecked(stepper: Stepper, { world, generations }: StepCheck): Board {
  const reference = HostStepper.reference(world);
  reference.load({ board: stepper.read() });
  for (const one of [stepper, reference]) one.step(generations);
  const [wrong, actual] = [reference.read(), stepper.read()];
  const neither = stepper instanceof DeviceStepper ? stepper.read('neither') : undefined;
  wrong.words.forEach((expected, at) => {
    wrong.words[at] = (expected ^ (actual.words[at] ?? 0)) | (neither?.words[at] ?? 0);
  });
  return wrong;
}

export function boardMethods(
  stepperFor: (plan: StepperPlan) => Stepper,
): Pick<LifeMethods, Extract<keyof LifeMethods, `${string}Board${string}`>> {
  return {
    openBoard({ id, plan, start }) {
      closeBoard({ id });
      boards.set(id, { stepper: stepperFor(plan) });
      boardOf(id).stepper.load(start);
      return null;
    },
    stepBoard({ id, generations, patches = [], check }) {
      const held = boardOf(id);
      for (const patch of patches) held.stepper.patch(patch);
      const startMs = performance.now();
      const unchecked = generations - (check?.generations ?? 0);
      if (unchecked > 0) held.stepper.step(unchecked);
      held.wrong = check && stepChecked(held.stepper, check);
      return (performance.now() - startMs) * 1e6;
    },
    previewBoard({ id, check }) {
      const held = boardOf(id);
      const board = held.stepper.read();
      held.wrong = stepChecked(held.stepper, check);
      held.stepper.load({ board });
      return null;
    },
    viewBoard({ id, window, withWrong, coast }) {
      const held = boardOf(id);
      const { stepper, coasting } = held;
      const wrong = withWrong ? held.wrong : undefined;
      const view = {
        population: stepper.population(),
        frame: window && { ...window, data: stepper.frame(window), wrong: wrong && cutFrame(wrong, window) },
        wrongCells: wrong && addon.population(wrong),
        coasted: coasting?.result(),
      };
      held.coasting = coast && new Coasting(stepper, coast);
      return view;
    },
    settleBoards() {
      for (const { coasting } of boards.values()) coasting?.finish();
      return null;
    },
    readBoard: ({ id }) => boardOf(id).stepper.read(),
    closeBoard,
  };
}
