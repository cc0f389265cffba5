// A subject is a thing to check and time. Verdicts, the history and Tune take one, and never ask where it came from.
import type { Place } from '../base/diagnostic';
import type { Failure } from '../base/failure';
import type { Backend } from '../device/backend';
import type { Module } from '../device/module';
import type { Run } from '../device/run';
import type { Fault } from '../protocol/calls';
import type { LaunchPlan } from '../protocol/plan';
import type { KernelReport } from '../report/report';
import type { Let } from '../source/launch-directive';
import type { combinationsOf } from '../source/lists';
import type { Unit } from '../source/unit';

export interface Subject {
  /** As C++ names it. */
  name: string;
  /** Its name in the history. */
  series: string;
  /** The start of its entry in the report. */
  entry: KernelReport;
  /** Where the user asked for it. */
  place: Place;
  /** What Glider guessed of it, and the user has yet to confirm. Each place is that of a mark. */
  guesses: { text: string; place: Place }[];
  /** Throws if it is described wrongly. It builds and launches nothing. */
  validate(run: Run): void;
  /** Builds what more it needs, and launches nothing. */
  plan(run: Run): Promise<PlannedSubject>;
  /** The same in another version of its source, such as a baseline. Nothing, if that version lacks it. */
  planIn(run: Run, version: Unit): Promise<PlannedSubject | undefined>;
  /** Nothing, if Tune has nothing to try. */
  choices(): Choices | undefined;
}

/** In one launch. */
export interface Work {
  bytes?: number;
  flops?: number;
}

/** An input that is all zero, since the host code that would fill it does not run. */
export interface UnsetVariable {
  name: string;
  /** A directive that fills it. */
  example: string;
}

/** What gives the right output. */
export interface Reference {
  name: string;
  plan: LaunchPlan;
  /** Whether it runs on the device, so that its time means something beside the subject's. */
  isTimed: boolean;
  /** If it has no launch shape of its own, but the subject's: the axes of the grid that it looks at. */
  borrowedAxes?: number[];
  /** Puts a fault in it into words. */
  explain(fault: Fault, run: Run): Promise<Failure>;
}

export interface PlannedSubject {
  backend: Backend;
  /** As the user wrote it, and as the history keeps it. */
  source: Unit;
  entry: KernelReport;
  /** Where its verdicts are shown. */
  place: Place;
  plan: LaunchPlan;
  /** What its own kernels are in. */
  module: Pick<Module, 'unit' | 'path' | 'request' | 'rows'>;
  /** The same for two versions that surely run the same instructions. */
  code: string;
  /** The names of the buffers and variables that are compared. */
  outputs: string[];
  /** Whether the user named those. */
  hasChosenOutputs: boolean;
  /** Its own and its reference's. */
  unset: UnsetVariable[];
  /** Absent: each type has its own. */
  tolerance?: number;
  reference?: Reference;
  /** For a capture: what the program's own launch gave, which is the accepted output until the user accepts another. */
  recorded?: { plan: LaunchPlan; varies: boolean };
  work(): Work;
}

/** The versions of a source that Tune may try. */
export interface Choices {
  source: Unit;
  /** Where they are listed. */
  place?: Place;
  lists: readonly Let[];
  /** Throws if there are too many. */
  list(): ReturnType<typeof combinationsOf>;
}
