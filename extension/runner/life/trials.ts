// Holds a stepper against the reference, or times it. Core decides what the outcome means.
import { cellAt, emptyBoard, wordsPerRow, type Board, type World } from '../../core/life/model/board';
import { lifeChoices } from '../../core/life/model/directive';
import { conway, type Rule } from '../../core/life/model/rule';
import type { DeviceStepperPlan, Start } from '../../core/life/model/stepper-plan';
import { isBeyondReference, type Probe, type Trial } from '../../core/life/model/trial';
import type { Budget, Fault, Samples } from '../../core/protocol/calls';
import { addon } from '../device/addon';
import type { Device } from '../device/device';
import { faultOf } from '../device/fault';
import { takeSamples } from '../device/sampling';
import { DeviceStepper } from './device-stepper';
import { HostStepper } from './host-stepper';
import type { Stepper } from './stepper';

/** The reference's board one generation before a stride's end, under each kind of edge. */
function leadUpsOf(board: Board, rule: Rule, generations: number): Probe['leadUps'] {
  const { width, height } = board;
  return lifeChoices.edges.map((edges) => {
    const reference = HostStepper.reference({ width, height, rule, edges });
    reference.load({ board });
    reference.step(generations - 1);
    return { edges, board: reference.read() };
  });
}

export function probe(device: Device, plan: DeviceStepperPlan, soup: number, rule = conway): Probe {
  const generations = plan.strides[0]?.generations ?? 1;
  using stepper = new DeviceStepper(device, plan);
  stepper.load({ soup });
  const before = stepper.read();
  stepper.poisonOutput(false);
  let fault: Fault | undefined;
  try {
    stepper.step(generations);
  } catch (error) {
    fault = faultOf(error);
    // A device that can name the instruction has stopped only that thread, and the others' cells can be read.
    if (!fault.site || fault.kind === 'timeout') throw error;
  }
  return {
    before,
    leadUps: generations > 1 ? leadUpsOf(before, rule, generations) : undefined,
    after: stepper.read(),
    neither: stepper.read('neither'),
    unwritten: stepper.read('unwritten'),
    sample: stepper.sample(),
    hasLiveRing: stepper.hasLiveRing(),
    strayWrite: stepper.strayWrite(),
    fault,
  };
}

function wrongCells(expected: Board, actual: Board, neither: Board | undefined): Board {
  const wrong = emptyBoard(expected);
  for (let at = 0; at < wrong.words.length; at++)
    wrong.words[at] = ((expected.words[at] ?? 0) ^ (actual.words[at] ?? 0)) | (neither?.words[at] ?? 0);
  return wrong;
}

const mostFoundGenerations = 64;

export function generationsBetween(before: Board, after: Board): number | null {
  const { width, height } = before;
  const differences = (['torus', 'dead'] as const).flatMap((edges) => {
    const engine = new HostStepper({ engine: 'sliced', threads: 1, world: { width, height, rule: conway, edges } });
    engine.load({ board: before });
    return Array.from({ length: mostFoundGenerations }, () => {
      engine.step(1);
      return addon.population(wrongCells(engine.read(), after, undefined));
    });
  });
  // Two boards that have nothing to do with each other differ in more cells than either has alive.
  const least = Math.min(...differences);
  return least < addon.population(after) / 2 ? (differences.indexOf(least) % mostFoundGenerations) + 1 : null;
}

export function trial(stepper: Stepper, world: World, start: Start, steps: number[], canPoison: boolean): Trial {
  const device = stepper instanceof DeviceStepper ? stepper : undefined;
  const reference = new HostStepper({
    engine: device && isBeyondReference(world) ? 'sliced' : 'reference',
    world,
  });
  for (const one of [stepper, reference]) one.load(start);
  const isSmall = world.width * world.height <= 2 ** 24;
  let generation = 0;
  let last: Board | undefined;
  for (const [rank, generations] of steps.entries()) {
    const previous = generations === 1 && isSmall ? (last ?? reference.read()) : undefined;
    if (canPoison) device?.poisonOutput(world.edges === 'frozen');
    for (const one of [stepper, reference]) one.step(generations);
    generation += generations;

    const [expected, actual, neither] = [
      reference.read(),
      stepper.read(),
      canPoison ? device?.read('neither') : undefined,
    ];
    last = expected;
    const wrong = wrongCells(expected, actual, neither);
    const at = wrong.words.findIndex((word) => word !== 0);
    // The guards keep their marks, and are slower to read than a small board.
    const strayWrite = at >= 0 || rank === steps.length - 1 ? device?.strayWrite() : undefined;
    if (strayWrite !== undefined) return { strayWrite };
    if (at < 0) continue;
    const [word, columns] = [wrong.words[at] ?? 0, wordsPerRow(world.width)];
    const [x, y] = [(at % columns) * 32 + 31 - Math.clz32(word & -word), Math.floor(at / columns)];
    const isNeither = neither !== undefined && cellAt(neither, x, y) === 1;
    return {
      mismatch: {
        ...{ width: world.width, height: world.height, generation, x, y },
        expected: cellAt(expected, x, y),
        actual: isNeither ? -1 : cellAt(actual, x, y),
        wrongCells: addon.population(wrong),
        isUnwritten: isNeither && device !== undefined && cellAt(device.read('unwritten'), x, y) === 1,
        ...(isSmall && { wrong, previous }),
      },
    };
  }
  return {};
}

export function timeSteppers(
  device: Device,
  plans: DeviceStepperPlan[],
  budget: Budget,
  timeoutSeconds: number,
): Samples {
  const steppers: DeviceStepper[] = [];
  try {
    const sources = plans.flatMap((plan) => {
      const stepper = new DeviceStepper(device, plan);
      steppers.push(stepper);
      stepper.load({ soup: 1 });
      return plan.strides.slice(0, 1).map((stride) => () => stepper.takeStride(stride));
    });
    const { nanoseconds, byTimestamps } = takeSamples(device, sources, budget, timeoutSeconds);
    const perGeneration = nanoseconds.map((samples, rank) =>
      samples.map((ns) => ns / (plans[rank]?.strides[0]?.generations ?? 1)),
    );
    return { nanoseconds: perGeneration, byTimestamps };
  } finally {
    for (const stepper of steppers) stepper[Symbol.dispose]();
  }
}
