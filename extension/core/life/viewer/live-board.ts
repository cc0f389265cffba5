// The board behind the viewer. It plays, takes new code and edits as they come, and outlives its worker.
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failure';
import { writeOutput } from '../../base/files';
import { formatCount, formatSize } from '../../base/format';
import type { Settings } from '../../base/settings';
import type { Run, RunOptions } from '../../device/run';
import { FaultError } from '../../device/runner';
import type { Fault } from '../../protocol/calls';
import type { Binding } from '../binder/binding';
import type { Area, Size } from '../model/board';
import { windowFor } from '../model/frame';
import { conway } from '../model/rule';
import { sameSize } from '../model/sizes';
import type { PatternFile } from '../patterns/pattern-files';
import type { Judgement } from '../verdict/judge';
import { BoardEditor, pauses, type Effect } from './board-editor';
import { copyAsRle } from './board-export';
import { BoardKeeper } from './board-keeper';
import { boardStatusOf, noticeOf } from './board-status';
import { engineDriver, kernelDriver, mostCarriedCells } from './drivers';
import { Feed } from './frame-queue';
import { unpackKept } from './kept-board';
import { carriedOver, storyOfPattern } from './new-stories';
import { Pace } from './pace';
import { PatternSource } from './pattern-source';
import { mostCheckpointCells, Playhead } from './playhead';
import { newStory, type Story } from './story';
import type { BoardCommand, Notice, ToViewer } from './viewer-protocol';

/** With the time to cut and carry a frame, flat out then makes just over 30 frames a second. */
const stepMs = 29;

export class LiveBoard {
  private head?: Playhead;
  /** The board until there is something to step it. */
  private opening: Story;
  /** The board as it was before a kernel that takes only a smaller one. */
  private uncropped?: Story;
  private readonly source = new PatternSource();
  private isFresh = true;
  private isPlaying = true;
  private readonly pace = new Pace(30);
  private readonly editor = new BoardEditor();
  private readonly feed: Feed;
  private notices: { code?: Notice; board?: Notice } = {};

  private isRetrying = false;
  /** Everything that touches the worker happens here, one thing at a time. */
  private readonly tasks: (() => Promise<void>)[] = [];
  private pumping?: Promise<void>;
  private readonly closing = new AbortController();
  private readonly keeper = new BoardKeeper(
    this.closing.signal,
    () =>
      this.head && {
        story: this.head.story,
        isPlaying: this.isPlaying,
        speed: this.pace.speed,
        source: this.source.hash,
      },
    this.store.bind(this),
  );

  constructor(
    private readonly openRun: (options: RunOptions) => Run,
    size: Size,
    private readonly post: (message: ToViewer) => void,
  ) {
    this.opening = newStory({ ...size, rule: conway, edges: 'torus' }, 1);
    this.feed = new Feed(post);
  }

  /** Carries on with this kernel, from the same cells and generation. */
  adopt(judgement: Judgement, binding: Binding, settings: Settings): void {
    this.enqueue(async () => {
      const old = this.head;
      // New code needs the cells whatever their number. If the old worker is gone, the checkpoint serves.
      await old
        ?.checkpoint(mostCarriedCells)
        .catch((error: unknown) =>
          error instanceof FaultError && error.fault.kind === 'lost' ? old.outliveWorker() : old.rollBack(),
        );
      await old?.close();
      const driver = kernelDriver(this.newRun(settings), judgement, binding);
      const story = old?.story ?? this.opening;
      const head = (this.head = new Playhead(driver, carriedOver(story, driver.fit(story.world))));
      // Wrong cells come on with a wrong kernel, and go with it.
      const wantsChecks = old?.isChecking === true && old.driver.isCorrect;
      head.isChecking = wantsChecks || (!driver.isCorrect && head.cells <= mostCheckpointCells);
      this.notices.board = this.isFresh ? undefined : this.guardCropped(story, head);
      await head.leastStep();
      if (!driver.isCorrect && !this.isPlaying) await head.previewWrong();
    });
  }

  /**
   * Shows a pattern, paused, or else a soup, on the built-in engine. A board that came from the same file stays, and
   * so does one that the page has kept.
   */
  openPattern(settings: Settings, read?: () => Promise<PatternFile>): void {
    this.enqueue(async () => {
      const driver = this.head?.driver ?? (await engineDriver(this.newRun(settings)));
      const isKept = !this.head && !this.isFresh;
      if (isKept || (!this.head && !read)) {
        await driver.plan(this.opening.world);
        this.head = new Playhead(driver, this.opening);
      }
      const pattern = await read?.();
      if (this.notices.board?.tone === 'error') this.notices.board = undefined;
      this.notices.code = undefined;
      if (!pattern || (!this.source.take(pattern) && this.head)) return;
      this.isPlaying = false;
      if (this.head) {
        this.notices.board = { tone: 'info', text: 'The file has changed. Undo brings back the board as it was.' };
        this.show(await this.editor.load(pattern, this.head));
        return;
      }
      const { story, focus } = storyOfPattern(pattern, this.opening.world, driver);
      await driver.plan(story.world);
      this.head = new Playhead(driver, story);
      this.show({ focus });
    });
  }

  /** Says how the file's latest run went. */
  announce(notice: Notice | undefined): void {
    this.notices.code = notice;
    if (notice) this.notices.board = undefined;
    this.postStatus();
  }

  loadPattern(read: () => Promise<PatternFile>): void {
    this.onBoard(async (head) => {
      this.show(await this.editor.load(await read(), head));
    });
  }

  copy(area: Area | undefined, take: (text: string) => PromiseLike<void>): void {
    this.onBoard(async (head) => {
      const { text, size } = await copyAsRle(head, area);
      await take(text);
      this.notices.board = { tone: 'info', text: `Copied a ${formatSize(size)} pattern as RLE.` };
    });
  }

  /** As RLE or plaintext, by the file's name. */
  save(file: string): void {
    this.onBoard(async (head) => {
      const { world, generation } = head.story;
      await this.source.save(file, world, () => head.read());
      const saved = `Saved generation ${formatCount(generation)} as ${file}.`;
      this.notices.board =
        world.edges === 'frozen'
          ? {
              tone: 'warning',
              text: `${saved} No pattern format has a frozen border, so choose that again under Board… when you open it.`,
            }
          : { tone: 'info', text: saved };
    });
  }

  savePicture(file: string, png: Uint8Array): void {
    this.onBoard(async () => {
      await writeOutput(file, png);
      this.notices.board = { tone: 'info', text: `Saved the picture as ${file}.` };
    });
  }

  handle(command: BoardCommand): void {
    switch (command.type) {
      case 'ready':
        if (this.isFresh && command.kept !== undefined) this.restore(command.kept);
        this.feed.handle(command);
        this.postStatus();
        break;
      case 'frameDrawn':
      case 'view':
        this.feed.handle(command);
        break;
      case 'speed':
        this.pace.setSpeed(command.speed);
        this.postStatus();
        this.keeper.keepSoon();
        break;
      case 'dismiss':
        this.notices[this.notices.board ? 'board' : 'code'] = undefined;
        this.postStatus();
        break;
      case 'play':
      case 'pause':
        this.enqueue(async () => {
          this.isPlaying = command.type === 'play';
          if (this.isPlaying) this.notices.board = undefined;
          if (this.isPlaying) await this.head?.ensureJob();
          this.pace.reset();
          await this.head?.checkpoint();
        });
        break;
      case 'showWrong':
      case 'step':
      case 'back':
      case 'reset':
      case 'soup':
      case 'undo':
      case 'redo':
      case 'draw':
      case 'clear':
      case 'paste':
      case 'settings':
        this.onBoard(async (head) => {
          if (pauses(command)) this.isPlaying = false;
          if (command.type === 'step') await head.ensureJob();
          this.show(await this.editor.apply(command, head));
        });
    }
    this.pump();
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await this.pumping;
    await this.head?.close();
  }

  private newRun(settings: Settings): Run {
    return this.openRun({ settings, signal: this.closing.signal });
  }

  private restore(text: string): void {
    const kept = unpackKept(text);
    if (!kept) return;
    [this.opening, this.isPlaying, this.isFresh] = [kept.story, kept.isPlaying, false];
    this.pace.setSpeed(kept.speed);
    this.source.hash = kept.source;
    this.onBoard((head) => head.moveTo(carriedOver(kept.story, head.driver.fit(kept.story.world))));
  }

  /** Sets aside a board that no longer fits, and offers it once it does again. */
  private guardCropped(before: Story, { driver, story: { world } }: Playhead): Notice | undefined {
    const { uncropped } = this;
    if (uncropped && sameSize(driver.fit(uncropped.world), uncropped.world)) {
      this.editor.undos.push(uncropped);
      this.uncropped = undefined;
      return {
        tone: 'info',
        text: `Undo brings back the ${formatSize(uncropped.world)} board as it was before it was cropped.`,
      };
    }
    if (world.width >= before.world.width && world.height >= before.world.height) return undefined;
    this.uncropped ??= before;
    return {
      tone: 'info',
      text: `The board is cropped to ${formatSize(world)}. All of it is kept for when the kernel takes ${formatSize(this.uncropped.world)} again.`,
    };
  }

  /** A verdict speaks only for the sizes that were tried, so the one that is drawn is tried too. */
  private async checkSize(): Promise<void> {
    const { head } = this;
    const doubt =
      head && head.cells <= mostCheckpointCells ? await head.driver.doubtAbout?.(head.story.world) : undefined;
    if (!head || doubt === undefined) return;
    head.isChecking = true;
    if (!this.isPlaying) await head.previewWrong();
    this.notices.board = { tone: 'error', text: `The kernel is wrong on a board of this size. ${doubt}` };
  }

  private show({ warning, isNew, focus }: Effect): void {
    if (warning !== undefined) this.notices.board = { tone: 'warning', text: warning };
    if (isNew) this.feed.startCensus();
    if (focus) this.post({ type: 'focus', area: focus });
  }

  private onBoard(task: (head: Playhead) => Promise<void>): void {
    this.enqueue(async () => {
      if (!this.head) return;
      this.notices.board = undefined;
      await task(this.head);
    });
  }

  private enqueue(task: () => Promise<void>): void {
    this.tasks.push(task);
    this.pump();
  }

  private pump(): void {
    const { head } = this;
    const owesFrame = head !== undefined && this.feed.wantsFrame(this.isPlaying);
    if (this.pumping || this.closing.signal.aborted || (this.tasks.length === 0 && !owesFrame)) return;
    const task = this.tasks.shift();
    const work = async (): Promise<void> => {
      if (!task) return head && this.tick(head);
      this.feed.outdate();
      await task();
      await this.checkSize();
      this.postStatus();
    };
    this.pumping = work()
      .catch((error: unknown) => this.recover(error, task !== undefined))
      .finally(() => {
        if (task) this.keeper.keepSoon();
        this.pumping = undefined;
        this.pump();
      });
  }

  private async tick(head: Playhead): Promise<void> {
    const leastStep = await head.leastStep();
    const due = this.isPlaying ? this.pace.due(leastStep) : 0;
    if (due === 0 && !this.feed.isStale) return sleep(Math.min(stepMs, this.pace.waitMs(leastStep)));
    // A user's kernel may hang or fault, so it runs only within a call, which has a time-out.
    const coasts = this.isPlaying && this.pace.speed === 0 && head.driver.kernel === undefined;
    if (due > 0 && !coasts) this.pace.played(await head.stepFor(stepMs, due));
    const view = this.feed.takeView();
    if (!view) return;
    const { world, generation } = head.story;
    const window = windowFor(view, world, head.isChecking ? 2 : 1);
    const { frame, ...counts } = await (coasts ? head.viewAndCoast(window, stepMs) : head.view(window));
    if (coasts) this.pace.played(head.story.generation - generation);
    this.isRetrying = this.isFresh = false;
    const generationsPerSecond = this.isPlaying ? this.pace.rate : undefined;
    if (frame) this.feed.offer({ type: 'frame', frame, ...counts, generation, generationsPerSecond });
    if (this.isPlaying) await head.checkpointIfDue();
  }

  private async recover(error: unknown, wasAsked: boolean): Promise<void> {
    if (this.closing.signal.aborted) return;
    // A board gets one more try after each good frame. Without that limit, a lasting fault would loop.
    const mayRetry = !this.isRetrying;
    const isRefusal = wasAsked && error instanceof Failure && error.blame === 'input';
    const notice = error instanceof FaultError ? await this.rollBack(error.fault, mayRetry) : noticeOf(error);
    if (!isRefusal) {
      if (notice?.tone === 'error') this.isPlaying = false;
      this.feed.outdate(mayRetry);
      this.isRetrying = true;
    }
    this.notices.board = notice;
    this.postStatus();
  }

  /** The worker is gone, and the board will be opened again from its story. */
  private async rollBack(fault: Fault, mayRetry: boolean): Promise<Notice | undefined> {
    const { head } = this;
    if (!head) return { tone: 'error', text: fault.message };
    if (fault.kind === 'released') {
      await head.outliveWorker();
      return { tone: 'error', text: `${fault.message}\nThe board is kept, and Play asks for a new job.` };
    }
    const reached = head.story.generation;
    await head.rollBack();
    const back = `The board is back at generation ${formatCount(head.story.generation)}.`;
    if (mayRetry && (fault.kind === 'killed' || fault.kind === 'lost')) {
      const lostNothing = head.story.generation === reached && !this.isPlaying;
      return lostNothing ? undefined : { tone: 'info', text: `${fault.message} ${back}` };
    }
    return { tone: 'error', text: `${noticeOf(await head.driver.explain(fault)).text} ${back}` };
  }

  private store(kept: string | undefined, isNewlyTooLarge: boolean): void {
    this.post({ type: 'keep', kept });
    if (!isNewlyTooLarge) return;
    this.notices.board ??= {
      tone: 'warning',
      text: 'This board is too large to survive a reload. Save it to keep it.',
    };
    this.postStatus();
  }

  private postStatus(): void {
    if (this.closing.signal.aborted) return;
    const { head, isPlaying, notices } = this;
    const board = head && boardStatusOf(head, this.editor.undos);
    this.post({
      type: 'status',
      status: { board, isPlaying, speed: this.pace.speed, notice: notices.board ?? notices.code },
    });
  }
}
