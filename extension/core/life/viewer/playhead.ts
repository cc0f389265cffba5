// Keeps a board in a worker at the latest generation of its story, and makes it again when either changes.
import { Failure } from '../../base/failure';
import { formatCount, formatSize } from '../../base/format';
import { OpenBoard, type BoardView } from '../engine/open-board';
import type { Board } from '../model/board';
import type { FrameWindow } from '../model/frame';
import type { LaunchMap } from '../model/launch-map';
import type { Patch } from '../model/patch';
import type { Driver } from './drivers';
import {
  checkpointGeneration,
  firstGeneration,
  markedGeneration,
  rewound,
  takenOver,
  withCheckpoint,
  withPatch,
  type Story,
} from './story';

/** A larger board is not copied out of its worker as it plays, nor held against the reference. */
export const mostCheckpointCells = 2 ** 26;
const checkpointMs = 1000;
const mostReplaySeconds = 10;
/** A long replay leaves a checkpoint this many steps before its end, so that the next step back is quick. */
const runUpSteps = 32;

export class Playhead {
  /** Whether each step is held against the reference. */
  isChecking = false;
  launchMap?: LaunchMap;
  private open?: OpenBoard;
  private checkpointAtMs = 0;

  constructor(
    readonly driver: Driver,
    public story: Story,
  ) {
    this.story = takenOver(story, driver);
  }

  get cells(): number {
    return this.story.world.width * this.story.world.height;
  }

  async leastStep(): Promise<number> {
    return (await this.board()).leastStep;
  }

  /** Steps for about `milliseconds`, and returns how many generations that was. */
  async stepFor(milliseconds: number, most: number): Promise<number> {
    const { generations } = await (await this.board()).stepFor(milliseconds, most, this.checkedWorld);
    this.story = { ...this.story, generation: this.story.generation + generations };
    return generations;
  }

  async view(window: FrameWindow): Promise<BoardView> {
    return (await this.board()).view(window, this.isChecking);
  }

  /** The view is of the story's present generation, and the story then moves on. */
  async viewAndCoast(window: FrameWindow, milliseconds: number): Promise<BoardView> {
    const { view, generations } = await (await this.board()).viewAndCoast(window, milliseconds);
    this.story = { ...this.story, generation: this.story.generation + generations };
    return view;
  }

  /** Until the next step, the wrong cells are those that it will get wrong. */
  async previewWrong(): Promise<void> {
    if (this.checkedWorld) await (await this.board()).previewWrong(this.checkedWorld);
  }

  async read(): Promise<Board> {
    return (await this.board()).read();
  }

  /** The story has the patch first, so it is safe even if the worker is gone. */
  async draw(patch: Patch): Promise<void> {
    this.story = withPatch(this.story, patch);
    await this.open?.draw([patch]);
  }

  /** The story one step earlier. */
  async stepBefore(): Promise<Story> {
    const { leastStep, nsPerGeneration } = await this.board();
    const { story } = this;
    const earlier = rewound(story, Math.max(firstGeneration(story), story.generation - leastStep));
    const seconds = ((earlier.generation - checkpointGeneration(earlier)) * nsPerGeneration) / 1e9;
    if (this.cells > mostCheckpointCells && Number.isFinite(seconds) && seconds > mostReplaySeconds) {
      const message = `A ${formatSize(story.world)} board has no checkpoints, so a step back would take ${Math.round(seconds)} s.`;
      throw new Failure('input', 'too-large', message);
    }
    return earlier;
  }

  /** Takes another story. If its board cannot be made, the present one stays. */
  async moveTo(story: Story): Promise<void> {
    await this.driver.plan(story.world);
    const before = this.story;
    await this.close();
    this.story = takenOver(story, this.driver);
    try {
      await this.board();
    } catch (error) {
      await this.close();
      this.story = before;
      throw error;
    }
  }

  /** After a fault, the board goes back to its latest checkpoint or drawing. */
  async rollBack(): Promise<void> {
    await this.close();
    this.story = rewound(this.story, markedGeneration(this.story));
  }

  /** The worker has gone through no fault of the kernel's. The way from a checkpoint is short, and is stepped again. */
  async outliveWorker(): Promise<void> {
    await (this.cells <= mostCheckpointCells ? this.close() : this.rollBack());
  }

  /** Queues a job, if the board is under a launch prefix and has none. */
  async ensureJob(): Promise<void> {
    const { job } = this.driver.run;
    if (!job.lacksJob) return;
    await this.outliveWorker();
    job.start();
  }

  async checkpoint(mostCells = mostCheckpointCells): Promise<void> {
    const last = this.story.marks.at(-1);
    this.checkpointAtMs = performance.now();
    if (!this.open || this.cells > mostCells || (last?.cells && last.generation === this.story.generation)) return;
    this.story = withCheckpoint(this.story, await this.open.read());
  }

  async checkpointIfDue(): Promise<void> {
    if (performance.now() - this.checkpointAtMs > checkpointMs) await this.checkpoint();
  }

  async close(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await open?.close();
  }

  private get checkedWorld(): Story['world'] | undefined {
    return this.isChecking && this.cells <= mostCheckpointCells ? this.story.world : undefined;
  }

  /** Has whatever made the story's past make it again, if a replay would otherwise start there. */
  private async bridgePast(): Promise<void> {
    const { story } = this;
    if (!story.past || checkpointGeneration(story) >= story.past.until) return;
    const { until, steppedBy, past } = story.past;
    if (!steppedBy) {
      const message = `Generation ${formatCount(story.generation)} came from code or a rule that has changed since, so it cannot be shown again.`;
      throw new Failure('input', 'bad-argument', message);
    }
    const then = {
      ...story,
      steppedBy,
      past,
      world: { ...story.world, rule: steppedBy.world.rule, edges: steppedBy.world.edges },
    };
    const old = new Playhead(steppedBy.driver, rewound(then, until));
    const cells = await old.read().finally(() => old.close());
    const later = story.marks.filter(({ generation }) => generation > until);
    this.story = { ...story, marks: [...withCheckpoint(old.story, cells).marks, ...later] };
  }

  private async board(): Promise<OpenBoard> {
    if (this.open) return this.open;
    await this.bridgePast();
    const { driver, story } = this;
    const plan = await driver.plan(story.world);
    const marks = story.marks.slice(
      Math.max(
        0,
        story.marks.findLastIndex(({ cells }) => cells),
      ),
    );
    const cells = marks[0]?.cells;
    const start = cells ? { board: cells } : story.soup === undefined ? undefined : { soup: story.soup };
    const open = (this.open = await OpenBoard.open(driver.run, driver.on, plan, start));
    this.launchMap = driver.launchMap(plan);

    let at = marks[0]?.generation ?? 0;
    const replayTo = async (generation: number, checkIn?: Story['world']): Promise<void> => {
      const { leastStep } = open;
      while (generation - at >= leastStep)
        at += (await open.stepFor(100, Math.floor((generation - at) / leastStep) * leastStep, checkIn)).generations;
    };
    for (const mark of marks) {
      await replayTo(mark.generation);
      if (!mark.cells) await open.draw(mark.patches);
    }
    const runUp = runUpSteps * open.leastStep;
    if (story.generation - at > 2 * runUp && this.cells <= mostCheckpointCells) {
      await replayTo(story.generation - runUp);
      this.story = { ...story, marks: withCheckpoint(rewound(story, at), await open.read()).marks };
    }
    await replayTo(story.generation, this.checkedWorld);
    return open;
  }
}
