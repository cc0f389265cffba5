// The calls that Life adds to a worker's.
import type { Budget, Method, Samples } from '../../protocol/calls';
import type { Board, World } from './board';
import type { Frame, FrameWindow } from './frame';
import type { Patch } from './patch';
import type { Rule } from './rule';
import type { DeviceStepperPlan, Start, StepperPlan } from './stepper-plan';
import type { Probe, Trial, TrialRequest } from './trial';

/** Asks for the last generations of a step to be held against the reference. */
export interface StepCheck {
  world: World;
  generations: number;
}

export interface Stepped {
  generations: number;
  /** By the wall clock. */
  ns: number;
}

/** Both are whole strides. */
export interface Coast {
  generations: number;
  /** The generations between two looks at the pipe. */
  slice: number;
}

export interface LifeMethods {
  /** Those of the CPU engine that this processor can run, fastest first. */
  vectorPaths: (params: null) => string[];
  /** `rule` is for the lead-ups, and by default Conway's. */
  probe: (params: { plan: DeviceStepperPlan; soup: number; rule?: Rule }) => Probe;
  /** How many of Conway's generations lead from one board to nearly the other, if a few do. */
  generationsBetween: (params: { before: Board; after: Board }) => number | null;
  /** Steps beside the reference. */
  trial: (params: TrialRequest) => Trial;
  /** Each sample is of one generation of a soup. */
  timeSteppers: (params: { plans: DeviceStepperPlan[]; budget: Budget }) => Samples;

  /** With no start, the board is empty. */
  openBoard: (params: { id: number; plan: StepperPlan; start?: Start }) => null;
  /** Draws the patches and then steps. Returns the wall time in nanoseconds. */
  stepBoard: (params: { id: number; generations: number; patches?: readonly Patch[]; check?: StepCheck }) => number;
  /** Finds the cells that the next step would get wrong, for `viewBoard`, and leaves the board as it is. */
  previewBoard: (params: { id: number; check: StepCheck }) => null;
  /**
   * With `withWrong`, and after a checked step, the frame has the wrong cells too. With `coast`, the board steps on
   * once the frame is cut. Every later call finds those steps taken, and the next view says how long they took.
   */
  viewBoard: (params: { id: number; window?: FrameWindow; withWrong?: boolean; coast?: Coast }) => {
    population: number;
    frame?: Frame;
    wrongCells?: number;
    coasted?: Stepped;
  };
  /** Returns once no board is coasting. */
  settleBoards: (params: null) => null;
  readBoard: (params: { id: number }) => Board;
  closeBoard: (params: { id: number }) => null;
}

declare module '../../protocol/calls' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface WorkerMethods extends LifeMethods {}
}

/** The only calls that leave state in a worker. */
export const boardCalls: Method[] = ['openBoard', 'stepBoard', 'previewBoard', 'viewBoard', 'readBoard', 'closeBoard'];
