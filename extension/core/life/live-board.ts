// The board behind the viewer. It plays, takes new code as it comes, and outlives its worker.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeEdges } from '../describe';
import { Failure, messageOf } from '../failure';
import { formatCount, formatSize } from '../format';
import { failureOf } from '../run/faults';
import type { Start } from '../run/plan';
import type { Fault } from '../run/protocol';
import { Run } from '../run/run';
import { FaultError } from '../run/runner';
import type { Session } from '../session';
import type { Settings } from '../settings';
import { planStep, type Binding } from './binding';
import { placeOn, type Size } from './board';
import { nearestSize, sameSize } from './claims';
import { windowFor, type View } from './frame';
import type { Judgement } from './judge';
import { OpenBoard } from './open-board';
import { Pace } from './pace';
import { boardFor, gridOf, ruleOf, type PatternFile } from './pattern-files';
import { formatRule, sameRule } from './rule';
import type { BoardCommand, Notice, ToViewer } from './viewer-protocol';

/** A larger board is not copied out of its worker, and starts again from its seed if that dies. */
const mostCheckpointCells = 2 ** 26;
const checkpointMs = 1000;
const frameMs = 25;

interface Code {
  judgement: Judgement;
  binding: Binding;
  run: Run;
}

function noticeOf(error: unknown): Notice {
  const line = error instanceof Failure ? error.place?.line : undefined;
  return { tone: 'error', text: `${line === undefined ? '' : `Line ${line}: `}${messageOf(error)}` };
}

export class LiveBoard {
  private code?: Code;
  private open?: OpenBoard;
  /** What the board is opened from: its seed, or a later checkpoint. */
  private saved: { start: Start; generation: number; atMs: number } = { start: { soup: 1 }, generation: 0, atMs: 0 };
  private generation = 0;
  private isPlaying = true;
  private readonly pace = new Pace(30);
  private notices: { code?: Notice; board?: Notice } = {};

  private view?: View;
  private panelIsWaiting = false;
  private needsFrame = true;
  private isRetrying = false;
  /** Everything that touches the worker happens here, one thing at a time. */
  private readonly tasks: (() => Promise<void>)[] = [];
  private pumping?: Promise<void>;
  private readonly closing = new AbortController();

  constructor(
    private readonly session: Session,
    private size: Size,
    private readonly post: (message: ToViewer) => void,
  ) {}

  /** Carries on with this kernel, from the same cells and generation. */
  adopt(judgement: Judgement, binding: Binding, settings: Settings): void {
    this.enqueue(async () => {
      const size = nearestSize(this.size, binding.claims);
      // New code needs the cells whatever their number. If the old worker is gone, the checkpoint serves.
      await this.checkpoint(Infinity).catch(() => undefined);
      await this.closeBoard();
      const { start } = this.saved;
      if ('board' in start && !sameSize(size, this.size)) this.saved.start = { board: placeOn(start.board, size) };
      this.size = size;
      this.code = { judgement, binding, run: new Run(this.session, { settings, signal: this.closing.signal }) };
      this.notices.board = undefined;
    });
  }

  /** Says how the file's latest run went. */
  announce(notice: Notice | undefined): void {
    this.notices.code = notice;
    this.postStatus();
  }

  loadPattern(read: () => Promise<PatternFile>): void {
    this.enqueue(async () => {
      const pattern = await read();
      if (!this.code) return;
      const { rule, claims } = this.code.binding;
      const { width, height } = pattern.board;
      const size = nearestSize(
        gridOf(pattern) ?? { width: Math.max(this.size.width, width), height: Math.max(this.size.height, height) },
        claims,
      );
      const wanted = ruleOf(pattern) ?? rule;
      if (size.width * size.height > 2 ** 30)
        throw new Failure(
          'input',
          'too-large',
          `The pattern needs a ${formatSize(size)} board, which is too large for the viewer.`,
        );
      await this.restart({ board: boardFor(pattern, size) });
      this.size = size;
      if (sameRule(wanted, rule)) return;
      this.notices.board = {
        tone: 'warning',
        text: `The pattern is meant for ${formatRule(wanted)}, but this kernel follows ${formatRule(rule)}.`,
      };
    });
  }

  handle(command: BoardCommand): void {
    switch (command.type) {
      case 'ready':
        this.panelIsWaiting = this.needsFrame = true;
        this.view = undefined;
        this.postStatus();
        break;
      case 'frameDrawn':
        this.panelIsWaiting = true;
        break;
      case 'view':
        this.view = command.view;
        this.needsFrame = true;
        break;
      case 'speed':
        this.pace.setSpeed(command.speed);
        this.postStatus();
        break;
      case 'soup':
        this.enqueue(() => this.restart({ soup: randomInt(2 ** 32) }));
        break;
      case 'play':
      case 'pause':
      case 'step':
        this.enqueue(() => this.control(command.type));
    }
    this.pump();
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await this.pumping;
    await this.closeBoard();
  }

  private async control(action: string): Promise<void> {
    this.isPlaying = action === 'play';
    this.pace.reset();
    if (action !== 'pause') this.notices.board = undefined;
    const open = action === 'step' ? await this.openBoard() : undefined;
    if (open) this.generation += (await open.stepFor(0, open.leastStep)).generations;
    await this.checkpoint(mostCheckpointCells);
  }

  private async restart(start: Start): Promise<void> {
    await this.closeBoard();
    this.saved = { start, generation: 0, atMs: 0 };
    this.generation = 0;
    this.notices.board = undefined;
  }

  private enqueue(task: () => Promise<void>): void {
    this.tasks.push(task);
    this.pump();
  }

  private get owesFrame(): boolean {
    return (
      this.code !== undefined && this.view !== undefined && this.panelIsWaiting && (this.isPlaying || this.needsFrame)
    );
  }

  private pump(): void {
    if (this.pumping || this.closing.signal.aborted || (this.tasks.length === 0 && !this.owesFrame)) return;
    const task = this.tasks.shift();
    const work = async (): Promise<void> => {
      if (!task) return this.tick();
      await task();
      this.needsFrame = true;
      this.postStatus();
    };
    this.pumping = work()
      .catch((error: unknown) => this.recover(error))
      .finally(() => {
        this.pumping = undefined;
        this.pump();
      });
  }

  private async tick(): Promise<void> {
    const open = await this.openBoard();
    if (!open || !this.view) return;
    const due = this.isPlaying ? this.pace.due(open.leastStep) : 0;
    if (due === 0 && !this.needsFrame) return sleep(Math.min(frameMs, this.pace.waitMs(open.leastStep)));
    if (due > 0) {
      const { generations } = await open.stepFor(frameMs, due);
      this.generation += generations;
      this.pace.played(generations);
    }
    this.needsFrame = false;
    const { frame, population } = await open.view(windowFor(this.view, this.size));
    this.panelIsWaiting = this.isRetrying = false;
    if (frame)
      this.post({
        type: 'frame',
        // A Node Buffer would reach the page as a plain object.
        frame: { ...frame, data: new Uint8Array(frame.data) },
        population,
        generation: this.generation,
        generationsPerSecond: this.isPlaying ? this.pace.rate : undefined,
      });
    if (performance.now() - this.saved.atMs > checkpointMs) await this.checkpoint(mostCheckpointCells);
  }

  private async openBoard(): Promise<OpenBoard | undefined> {
    if (this.open || !this.code) return this.open;
    const { judgement, binding, run } = this.code;
    this.open = await OpenBoard.open(
      run,
      judgement.bench.module.backend,
      planStep(binding, judgement.bench, this.size),
      this.saved.start,
    );
    this.generation = this.saved.generation;
    return this.open;
  }

  private async closeBoard(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    await open?.close();
  }

  private async checkpoint(mostCells: number): Promise<void> {
    if (!this.open || this.saved.generation === this.generation || this.size.width * this.size.height > mostCells)
      return;
    this.saved = { start: { board: await this.open.read() }, generation: this.generation, atMs: performance.now() };
  }

  private async recover(error: unknown): Promise<void> {
    if (this.closing.signal.aborted) return;
    // A board gets one more try after each good frame. Without that limit, a lasting fault would loop.
    const mayRetry = !this.isRetrying;
    const isBadPattern = error instanceof Failure && error.blame === 'input';
    const notice = error instanceof FaultError ? await this.rollBack(error.fault, mayRetry) : noticeOf(error);
    if (!isBadPattern) {
      if (notice?.tone === 'error') this.isPlaying = false;
      this.needsFrame = mayRetry;
      this.isRetrying = true;
    }
    this.notices.board = notice;
    this.postStatus();
  }

  /** The worker is gone, and the board will be opened again from its checkpoint. */
  private async rollBack(fault: Fault, mayRetry: boolean): Promise<Notice | undefined> {
    await this.closeBoard();
    const back = `The board is back at generation ${formatCount(this.saved.generation)}.`;
    if (!this.code || (mayRetry && (fault.kind === 'killed' || fault.kind === 'lost'))) {
      const lostNothing = this.saved.generation === this.generation && !this.isPlaying;
      return lostNothing ? undefined : { tone: 'info', text: `${fault.message} ${back}` };
    }
    const { judgement, run } = this.code;
    const { text } = noticeOf(
      await failureOf(fault, run, { unit: judgement.bench.module.unit, place: judgement.subject.place }),
    );
    return { tone: 'error', text: `${text} ${back}` };
  }

  private postStatus(): void {
    const { code, isPlaying, notices } = this;
    const backend = code?.judgement.bench.module.backend;
    const board = code &&
      backend && {
        ...this.size,
        kernel: code.judgement.subject.name,
        device: backend.report.name,
        isEmulated: backend.timingMethod === 'emulated',
        world: `${formatRule(code.binding.rule)}, ${describeEdges(code.binding.edges)}`,
      };
    const notice = notices.board?.tone === 'error' ? notices.board : (notices.code ?? notices.board);
    this.post({ type: 'status', status: { board, isPlaying, speed: this.pace.speed, notice } });
  }
}
