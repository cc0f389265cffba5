// The Life viewer's panel. It follows one kernel of one file from save to save.
import path from 'node:path';
import * as vscode from 'vscode';
import { square } from '../core/life/claims';
import type { Judgement } from '../core/life/judge';
import { LiveBoard } from '../core/life/live-board';
import { fromViewerSchema } from '../core/life/viewer-commands';
import type { Notice, Followed, ToViewer } from '../core/life/viewer-protocol';
import type { Settings } from '../core/settings';
import { namesKernel } from '../core/source/unit';
import type { FileState } from '../core/workbench';
import type { Glider, Subscription } from './glider';
import { pickPattern } from './pattern-picker';
import { configurationFor } from './settings';
import { loadPage } from './webview-page';

export class ViewerPanel implements vscode.Disposable {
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
    const { webview } = panel;
    const post = (message: ToViewer): void => void webview.postMessage(message);
    this.board = new LiveBoard(glider.workbench.session, square(configurationFor(followed.file).life.boardSize), post);
    panel.title = `Life: ${path.basename(followed.file)}`;
    this.subscriptions = [
      webview.onDidReceiveMessage(async (data: unknown) => {
        const message = fromViewerSchema.safeParse(data).data;
        if (message?.type === 'ready') post({ type: 'follow', followed });
        if (message?.type === 'choosePattern') await this.choosePattern();
        else if (message) this.board.handle(message);
      }),
      glider.onJudged(({ file, judgement, settings }) => {
        if (file === followed.file) this.consider(judgement, settings);
      }),
      glider.workbench.onChange((file, state) => {
        if (file === followed.file && state) this.follow(state);
      }),
    ];
    loadPage(webview, glider.context.extensionUri, 'viewer');
  }

  /** Switches to another kernel of the same file, on the same board. */
  async start(kernel = this.followed.kernel): Promise<void> {
    this.followed.kernel = kernel;
    if (vscode.workspace.isTrusted) await this.glider.runKernels(this.followed.file, { isAsked: true });
    else this.board.announce({ tone: 'warning', text: 'Glider runs code only in a workspace that you trust.' });
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    void this.board.dispose();
  }

  private async choosePattern(): Promise<void> {
    const read = await pickPattern();
    if (read) this.board.loadPattern(read);
  }

  private consider(judgement: Judgement, settings: Settings): void {
    const { subject, binding, isSafe } = judgement;
    const { kernel } = this.followed;
    const launched = [subject.name, ...(subject.step?.launches ?? []).map((launch) => launch.kernel)];
    // A kernel that was renamed is still the one to follow.
    const isGone =
      kernel !== undefined &&
      !judgement.bench.module.unit.kernels.some(({ name }) => namesKernel(kernel.replace(/<.*/, ''), name));
    if (kernel !== undefined && !isGone && !launched.some((name) => namesKernel(kernel, name))) return;
    this.judgements.push(judgement);
    if (!binding || !isSafe || this.adopted) return;
    this.adopted = judgement;
    this.hasCode = true;
    this.followed.kernel = subject.name;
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
    const text =
      phase === 'stopped'
        ? 'Stopped. Save the file to try again.'
        : 'No Life kernel was found. One takes two buffers of cells and a size, or has a "// glider: life" directive.';
    return { tone: 'warning', text };
  }
}
