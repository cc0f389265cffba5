// The results panel: a program's timeline, and each kernel's history, outputs and tuning. It follows the active file.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { messageOf } from '../core/base/failure';
import { isInside } from '../core/base/files';
import type { Report, Series, Tuning } from '../core/report/report';
import type { FromResults, ToResults } from '../core/text/results-protocol';
import { cudaFiles, currentCudaDocument, shorten, type Glider, type Subscription } from './glider';
import { showDiff } from './history';
import { loadPage } from './webview-page';

const viewType = 'glider.results';
/** A run emits many events, and each would redraw the page. */
const redrawMs = 80;

const fromResults: z.ZodType<FromResults> = z.union([
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.enum(['diff', 'pin']), id: z.string() }),
  z.object({ type: z.enum(['unpin', 'accept']), series: z.string() }),
  z.object({
    type: z.literal('values'),
    series: z.string(),
    buffer: z.string(),
    origin: z.tuple([z.int().min(0), z.int().min(0)]),
  }),
]);

/** What the panel keeps showing of a file while its next run is under way. */
interface Kept {
  report?: Report;
  tunings: Tuning[];
}

class ResultsPanel {
  private file?: string;
  private history: Series[] = [];
  private notice?: string;
  private focus?: string;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly glider: Glider,
    readonly panel: vscode.WebviewPanel,
    private readonly kept: ReadonlyMap<string, Kept>,
  ) {
    panel.webview.onDidReceiveMessage((data: unknown) => {
      const message = fromResults.safeParse(data).data;
      if (message) this.attempt(() => this.handle(message));
    });
    panel.onDidDispose(() => {
      clearTimeout(this.timer);
      this.file = undefined;
    });
    loadPage(panel.webview, glider.context.extensionUri, 'results');
  }

  follow(file: string, series?: string): void {
    if (file !== this.file) [this.file, this.history, this.notice] = [file, [], undefined];
    this.focus = series;
    if (series !== undefined) this.post({ type: 'focus', series });
    this.attempt(() => this.readHistory());
  }

  followRename(from: string, to: string): void {
    if (this.file !== undefined && isInside(from, this.file))
      this.follow(path.join(to, path.relative(from, this.file)));
  }

  onChange(file: string, hasEnded: boolean): void {
    if (file !== this.file) return;
    if (hasEnded) this.attempt(() => this.readHistory());
    else this.redraw();
  }

  private async handle(message: FromResults): Promise<void> {
    const { file, glider } = this;
    if (message.type === 'ready') {
      if (this.focus !== undefined) this.post({ type: 'focus', series: this.focus });
    } else if (file === undefined) return;
    else if (message.type === 'diff') await showDiff(glider, this.ownerOf(file), message.id);
    else if (message.type === 'pin') await this.readHistory({ pin: message.id });
    else if (message.type === 'unpin') await this.readHistory({ unpin: message.series });
    else if (message.type === 'accept')
      await vscode.commands.executeCommand('glider.acceptOutput', vscode.Uri.file(file), message.series);
    else {
      const { series, buffer, origin } = message;
      const { kernels } = await glider.performAside(file, { operation: 'values', file, series, origin });
      const { values } =
        kernels?.find((kernel) => kernel.series === series)?.buffers?.find(({ name }) => name === buffer) ?? {};
      if (file === this.file && values) this.post({ type: 'values', series, buffer, values });
    }
  }

  private async readHistory(options?: { pin?: string; unpin?: string }): Promise<void> {
    const { file } = this;
    if (file === undefined) return;
    const owner = this.ownerOf(file);
    const { history = [], diagnostics } = await this.glider.performAside(owner, {
      operation: 'history',
      file: owner,
      ...options,
    });
    if (file === this.file) [this.history, this.notice] = [history, diagnostics[0]?.message];
  }

  /** A program's history is that of the file with its main. */
  private ownerOf(file: string): string {
    const { program, sources = [] } = this.kept.get(file)?.report ?? {};
    return (program && sources.at(-1)) ?? file;
  }

  private attempt(work: () => Promise<void>): void {
    void work()
      .catch((error: unknown) => (this.notice = messageOf(error)))
      .finally(() => {
        this.redraw();
      });
  }

  private redraw(): void {
    this.timer ??= setTimeout(() => {
      const { file, history, notice } = this;
      this.timer = undefined;
      if (file === undefined) return;
      const { report, tunings = [] } = this.kept.get(file) ?? {};
      const isRunning = this.glider.runs.stateOf(file)?.phase === 'running';
      const shown = report && { ...report, program: report.program && { ...report.program, stdout: '', stderr: '' } };
      this.post({
        type: 'results',
        results: {
          file,
          name: shorten(file),
          isRunning,
          isProfiled: this.glider.profiled.has(file),
          report: shown,
          history,
          tunings,
          notice,
        },
      });
    }, redrawMs);
  }

  private post(message: ToResults): void {
    void this.panel.webview.postMessage(message);
  }
}

export function registerResults(glider: Glider): Subscription[] {
  const { runs } = glider;
  const kept = new Map<string, Kept>();
  let results: ResultsPanel | undefined;
  const attach = (panel: vscode.WebviewPanel): ResultsPanel => {
    results?.panel.dispose();
    const attached = new ResultsPanel(glider, panel, kept);
    panel.onDidDispose(() => {
      if (results === attached) results = undefined;
    });
    return (results = attached);
  };
  const followEditor = (document = currentCudaDocument()): void => {
    if (document?.languageId === cudaFiles.language && document.uri.scheme === cudaFiles.scheme)
      results?.follow(runs.rootOf(document.uri.fsPath));
  };
  return [
    glider.command('showResults', (uri, series) => {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      const shown = results ?? attach(vscode.window.createWebviewPanel(viewType, 'Glider Results', place));
      shown.panel.reveal(undefined, true);
      if (uri instanceof vscode.Uri) shown.follow(uri.fsPath, typeof series === 'string' ? series : undefined);
      else followEditor();
    }),
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel(panel, state: { file?: unknown } | undefined) {
        const shown = attach(panel);
        if (typeof state?.file === 'string') shown.follow(state.file);
        else followEditor();
        return Promise.resolve();
      },
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor) followEditor(editor.document);
    }),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) results?.followRename(oldUri.fsPath, newUri.fsPath);
    }),
    runs.onChange((file, state) => {
      const { report, tunings = [] } = kept.get(file) ?? {};
      // A build alone, or a Tune, has no times to put in place of the last ones.
      const isNews =
        state?.phase === 'done' &&
        (!state.report.ok || state.report.program !== undefined || state.report.kernels?.some(({ series }) => series));
      if (state) kept.set(file, { report: isNews ? state.report : report, tunings: state.report.tunings ?? tunings });
      else kept.delete(file);
      results?.onChange(file, state?.phase !== 'running');
    }),
  ];
}
