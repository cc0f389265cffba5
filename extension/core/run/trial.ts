// What a worker finds when it tries a stepper.
import type { Board, World } from '../life/board';
import type { Mismatch } from '../report';
import type { Start, StepperPlan } from './plan';
import type { Fault } from './protocol';

/** What a stride made of a soup, with its output poisoned first. */
export interface Probe {
  before: Board;
  after: Board;
  /** Cells that are neither alive nor dead, and those of them that were never written. */
  neither: Board;
  unwritten: Board;
  strayWrite?: string;
  fault?: Fault;
}

export interface Trial {
  mismatch?: Mismatch & {
    wrongCells: number;
    isUnwritten: boolean;
    /** The cell one generation earlier, unless the kernel does several at once. */
    before?: { alive: boolean; neighbours: number };
  };
  strayWrite?: string;
}

export interface TrialRequest {
  plan: StepperPlan;
  world: World;
  start: Start;
  /** Each is a number of generations, after which the boards are compared. */
  steps: number[];
}
