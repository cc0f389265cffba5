// The Life viewer's panel. It follows one kernel of one file from save to save.
import path from 'node:path';
import * as vscode from 'vscode';
import type { Settings } from '../core/base/settings';
import type { Judgement } from '../core/life/verdict/judge';
import type { LiveBoard } from '../core/life/viewer/live-board';
import type { Followed, Notice } from '../core/life/viewer/viewer-protocol';
import type { FileState } from '../core/requests/file-runs';
import { namesKernel } from '../core/source/unit';
import { BoardPage, untrustedNotice } from './board-page';
import type { Glider, Subscription } from './glider';

const noJobNotice: Notice = { tone: 'info', text: 'No job is running. Visualize asks for one.' };

export class ViewerPanel implements vscode.Disposable {
  readonly page: BoardPage;
  private readonly board: LiveBoard;
  private readonly subscriptions: Subscription[];
  private hasCode = false;
  /** The Life kernels of the file's current run. */
  private judgements: Judgement[] = [];
  private adopted?: Judgement;

  constructor(
    private readonly glider: Glider,
    readonly panel: vscode.WebviewPanel,
    readonly followed: Followed,
  ) {
    this.page = new BoardPage(glider, panel.webview, followed.file, ({ type }) => {
      if (type === 'ready') this.page.post({ type: 'follow', followed });
    });
    this.board = this.page.board;
    this.moveTo(followed.file);
    this.subscriptions = [
      this.page,
      glider.onJudged(({ file, judgement, settings }) => {
        if (file === followed.file) this.consider(judgement, settings);
      }),
      glider.runs.onChange((file, state) => {
        if (file === followed.file && state) this.follow(state);
      }),
    ];
  }

  /** The file has this name now. */
  moveTo(file: string): void {
    this.followed.file = this.page.file = file;
    this.panel.title = `Life: ${path.basename(file)}`;
    this.page.post({ type: 'follow', followed: this.followed });
  }

  /** Switches to another kernel of the same file, on the same board. Says so if a kernel could not be bound. */
  async start(kernel = this.followed.kernel): Promise<'unbound' | undefined> {
    this.followed.kernel = kernel;
    if (!this.glider.gateway.isTrusted()) {
      this.board.announce(untrustedNotice);
      return undefined;
    }
    const report = await this.glider.runKernels(this.followed.file);
    const isUnbound = report?.diagnostics.some(({ code, line }) => code === 'unbound' && line !== undefined);
    const isGuessUnbound = report !== undefined && this.judgements.some(({ life }) => life?.verdict === 'unbound');
    return !this.judgements.some(({ binding }) => binding) && (isUnbound === true || isGuessUnbound)
      ? 'unbound'
      : undefined;
  }

  /** For a panel that came back with the window, which is no reason to queue a job. */
  async resume(kernel = this.followed.kernel): Promise<void> {
    this.followed.kernel = kernel;
    if (!this.glider.lacksJob(this.followed.file)) await this.start();
    else this.board.announce(noJobNotice);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private consider(judgement: Judgement, settings: Settings): void {
    const { subject, binding, isSafe } = judgement;
    const { kernel } = this.followed;
    const launched = [subject.name, ...(subject.step?.launches ?? []).map((launch) => launch.kernel)];
    // A kernel that was renamed is still the one to follow.
    const isGone =
      kernel !== undefined &&
      !judgement.built.module.unit.kernels.some(({ name }) => namesKernel(kernel.replace(/<.*/, ''), name));
    if (kernel !== undefined && !isGone && !launched.some((name) => namesKernel(kernel, name))) return;
    this.judgements.push(judgement);
    if (!binding || !isSafe || this.adopted) return;
    this.adopted = judgement;
    this.hasCode = true;
    this.followed.kernel = subject.name;
    this.page.post({ type: 'follow', followed: this.followed });
    this.board.adopt(judgement, binding, settings);
  }

  private follow({ phase, report }: FileState): void {
    if (phase !== 'running') this.board.announce(this.noticeFor({ phase, report }));
    else if (!report.sources) {
      [this.judgements, this.adopted] = [[], undefined];
      if (!this.hasCode) this.board.announce(undefined);
    }
  }

  private noticeFor({ phase, report }: FileState): Notice | undefined {
    const judgement = this.adopted ?? this.judgements[0];
    const error = judgement
      ? judgement.failure?.diagnostic
      : report.diagnostics.find(({ severity }) => severity === 'error');
    if (this.adopted) return error && { tone: 'error', text: `This kernel is wrong. ${error.message}` };
    if (error && !report.program) {
      const line = error.line === undefined ? '' : `Line ${error.line}: `;
      return {
        tone: 'error',
        text: `${line}${error.message}${this.hasCode ? '\nThe board carries on with your last code that ran.' : ''}`,
      };
    }
    if (this.hasCode) return undefined;
    if (this.glider.lacksJob(this.followed.file)) return noJobNotice;
    const text =
      phase === 'stopped'
        ? 'Stopped. Save the file to try again.'
        : 'No Life kernel was found. One takes two buffers of cells and a size, or has a "// glider: life" directive.';
    return { tone: 'warning', text };
  }
}
