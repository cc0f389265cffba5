// What a worker finds when it tries a stepper.
import { plural } from '../../base/format';
import type { Fault } from '../../protocol/calls';
import type { ArithmeticCaveat } from '../../protocol/trace';
import { cellAt, liveNeighbours, type Board, type World } from './board';
import type { Edges, Mismatch } from './report';
import type { Start, StepperPlan } from './stepper-plan';

/** What a stride made of a soup, with its output poisoned first. */
export interface Probe {
  before: Board;
  /** For a stride of several generations: what its last one should have started from. */
  leadUps?: { edges: Edges; board: Board }[];
  after: Board;
  /** Cells that are neither alive nor dead, and those of them that were never written. */
  neither: Board;
  unwritten: Board;
  /** Some of the output as it lies in memory, from the middle of the board. */
  sample: Uint8Array;
  /** Whether the padding of its output has live cells. */
  hasLiveRing: boolean;
  strayWrite?: string;
  fault?: Fault;
}

export interface Trial {
  mismatch?: Mismatch & {
    wrongCells: number;
    isUnwritten: boolean;
    /** Absent on a large board. */
    wrong?: Board;
    /** One generation earlier. Absent on a large board, or if the kernel does several at once. */
    previous?: Board;
  };
  strayWrite?: string;
  caveats?: ArithmeticCaveat[];
}

/** On such a board the reference would slow a save, so a device is held against the CPU engine. */
export function isBeyondReference({ width, height }: World): boolean {
  return width * height > 2 ** 20;
}

export interface TrialRequest {
  plan: StepperPlan;
  world: World;
  start: Start;
  /** Each is a number of generations, after which the boards are compared. */
  steps: number[];
}

/** Of the first wrong cell alone. */
export function explainMismatch(
  { x, y, generation, expected, actual, isUnwritten, previous }: NonNullable<Trial['mismatch']>,
  edges?: Edges,
): string {
  const state = (alive: number): string => (alive === 1 ? 'alive' : 'dead');
  const reason =
    previous && edges
      ? ` (it was ${state(cellAt(previous, x, y))}, with ${plural(liveNeighbours(previous, x, y, edges), 'live neighbour')})`
      : '';
  const outcome = isUnwritten
    ? 'never wrote it'
    : actual === -1
      ? 'gave it a value that is neither alive nor dead'
      : `made it ${state(actual)}`;
  return `Cell (${x}, ${y}) should be ${state(expected)} in generation ${generation}${reason}, but the kernel ${outcome}.`;
}
