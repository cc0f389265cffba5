// A board in a worker, seen from core.
import type { Backend } from '../../device/backend';
import type { Run } from '../../device/run';
import type { ResultOf } from '../../protocol/calls';
import type { Board, World } from '../model/board';
import type { Stepped } from '../model/calls';
import type { FrameWindow } from '../model/frame';
import type { Patch } from '../model/patch';
import type { Start, StepperPlan } from '../model/stepper-plan';

let nextId = 1;

/** Glider's own bulk work on a large board is not held to the time-out for a user's kernel. */
const choreSeconds = 300;

/** Short enough that a frame soon leaves the worker, and long enough that the device seldom waits for a launch. */
const sliceMs = 2;

/** A long run goes in steps of about this length, so that Stop need not kill the worker to be prompt. */
export const stopCheckMs = 40;

export type BoardView = Omit<ResultOf<'viewBoard'>, 'coasted'>;

export class OpenBoard {
  /** In the latest step. */
  nsPerGeneration = Infinity;
  private lastGenerations = 0;

  private constructor(
    private readonly run: Run,
    private readonly on: Pick<Backend, 'address'>,
    readonly plan: StepperPlan,
    private readonly id: number,
  ) {}

  static async open(run: Run, on: Pick<Backend, 'address'>, plan: StepperPlan, start?: Start): Promise<OpenBoard> {
    const id = nextId++;
    await run.call(on, 'openBoard', { id, plan, start }, choreSeconds);
    return new OpenBoard(run, on, plan, id);
  }

  /** The fewest generations that it can step. */
  get leastStep(): number {
    return (this.plan.kind === 'device' ? this.plan.strides.at(-1)?.generations : undefined) ?? 1;
  }

  /**
   * Steps towards `most` generations on, for about `milliseconds`. `most` is a multiple of `leastStep`.
   * With `checkIn`, the last of them is held against the reference in that world.
   */
  async stepFor(milliseconds: number, most: number, checkIn?: World): Promise<Stepped> {
    const generations = Math.min(most, this.generationsIn(milliseconds));
    const check = checkIn && { world: checkIn, generations: this.leastStep };
    const ns = await this.run.call(this.on, 'stepBoard', { id: this.id, generations, check });
    [this.nsPerGeneration, this.lastGenerations] = [ns / generations, generations];
    return { generations, ns };
  }

  /** Cuts a frame, and has the board step on for about `milliseconds` while that is on its way. */
  async viewAndCoast(window: FrameWindow, milliseconds: number): Promise<{ view: BoardView; generations: number }> {
    const generations = this.generationsIn(milliseconds);
    const coast = { generations, slice: this.generationsIn(sliceMs) };
    const { coasted, ...view } = await this.run.call(
      this.on,
      'viewBoard',
      { id: this.id, window, coast },
      choreSeconds,
    );
    if (coasted) [this.nsPerGeneration, this.lastGenerations] = [coasted.ns / coasted.generations, coasted.generations];
    return { view, generations };
  }

  async previewWrong(world: World): Promise<void> {
    await this.run.call(this.on, 'previewBoard', { id: this.id, check: { world, generations: this.leastStep } });
  }

  async draw(patches: readonly Patch[]): Promise<void> {
    if (patches.length > 0)
      await this.run.call(this.on, 'stepBoard', { id: this.id, generations: 0, patches }, choreSeconds);
  }

  view(window?: FrameWindow, withWrong = false): Promise<BoardView> {
    return this.run.call(this.on, 'viewBoard', { id: this.id, window, withWrong }, choreSeconds);
  }

  read(): Promise<Board> {
    return this.run.call(this.on, 'readBoard', { id: this.id }, choreSeconds);
  }

  /** Never fails: a board that cannot be closed went with its worker. */
  async close(): Promise<void> {
    await this.run
      .uncancellable()
      .call(this.on, 'closeBoard', { id: this.id })
      .catch(() => undefined);
  }

  /** In whole strides, and at least one. */
  private generationsIn(milliseconds: number): number {
    const stride = (this.plan.kind === 'device' ? this.plan.strides[0]?.generations : undefined) ?? 1;
    // A short step is a poor guide to a long one, so they lengthen by degrees.
    const affordable = Math.min((milliseconds * 1e6) / this.nsPerGeneration, 8 * this.lastGenerations);
    return Math.max(1, Math.floor(affordable / stride)) * stride;
  }
}
