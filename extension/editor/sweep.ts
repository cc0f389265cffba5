// Sweep: asks what to measure, and charts it in a panel as it comes.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { messageOf } from '../core/base/failure';
import { rungNames, rungs, rungTitle, type Rung } from '../core/life/sweep/ladder';
import type { FromSweep, SweepView } from '../core/life/sweep/protocol';
import type { Report } from '../core/report/report';
import { formatDiagnostic } from '../core/text/report-text';
import { isError } from '../core/toolchain/builder';
import { currentCudaDocument, shorten, withoutLinks, type Glider, type Subscription } from './glider';
import { configurationFor, settingsFor } from './settings';
import { loadPage } from './webview-page';

const viewType = 'glider.sweep';

const fromSweep: z.ZodType<FromSweep> = z.union([
  z.object({ type: z.enum(['ready', 'stop']) }),
  z.object({ type: z.literal('export'), format: z.enum(['csv', 'svg']), text: z.string() }),
]);

async function exportTo({ format, text }: Extract<FromSweep, { type: 'export' }>): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const target = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, `sweep.${format}`),
    filters: { [format.toUpperCase()]: [format] },
  });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(text));
}

interface Choice {
  file?: string;
  rungs: Rung[];
}

class SweepPanel {
  /** Absent after a reload, when the page shows what it kept. */
  private view?: SweepView;
  private stopper = new AbortController();

  constructor(
    private readonly glider: Glider,
    readonly panel: vscode.WebviewPanel,
  ) {
    panel.webview.onDidReceiveMessage((data: unknown) => {
      const message = fromSweep.safeParse(data).data;
      if (message?.type === 'ready') this.show({});
      if (message?.type === 'stop') this.stop();
      if (message?.type === 'export')
        exportTo(message).catch((error: unknown) => vscode.window.showErrorMessage(withoutLinks(messageOf(error))));
    });
    panel.onDidDispose(() => {
      this.stopper.abort();
    });
    loadPage(panel.webview, glider.context.extensionUri, 'sweep');
  }

  async run(request: Choice & { budgetSeconds: number }): Promise<Report | undefined> {
    const settings = settingsFor(request.file);
    this.stopper.abort();
    const { signal } = (this.stopper = new AbortController());
    this.view = { phase: 'running', errors: [] };
    this.show({});
    const onReport = ({ sweep, device, diagnostics }: Report): void => {
      this.show({
        sweep,
        device: device?.name,
        errors: diagnostics.filter(isError).map((one) => formatDiagnostic(one, shorten)),
      });
    };
    const report = await this.glider.gateway
      .perform({ operation: 'sweep', ...request }, { settings, signal, onReport })
      .catch(() => undefined);
    if (!signal.aborted) this.show({ phase: 'done' });
    return report;
  }

  stop(): void {
    this.stopper.abort();
    if (this.view?.phase === 'running') this.show({ phase: 'stopped' });
  }

  private show(change: Partial<SweepView>): void {
    this.view &&= { ...this.view, ...change };
    if (this.view) void this.panel.webview.postMessage(this.view);
  }
}

async function ask(document: vscode.TextDocument | undefined): Promise<Choice | undefined> {
  const file = document?.uri.scheme === 'file' ? document.uri.fsPath : undefined;
  const items: (vscode.QuickPickItem & { rung?: Rung })[] = [
    ...(file === undefined ? [] : [{ label: path.basename(file), description: 'its Life kernels', picked: true }]),
    ...rungNames.map((rung) => ({
      rung,
      label: rungTitle(rung),
      description: rungs[rung].idea,
      picked: file === undefined,
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    canPickMany: true,
    title: 'Sweep Board Sizes',
    placeHolder: 'What to chart beside a plain CPU loop and the built-in engines',
  });
  return (
    picked && {
      file: picked.some(({ rung }) => !rung) ? file : undefined,
      rungs: picked.flatMap(({ rung }) => rung ?? []),
    }
  );
}

export function registerSweep(glider: Glider): Subscription[] {
  let shown: SweepPanel | undefined;
  const attach = (panel: vscode.WebviewPanel): SweepPanel => {
    shown?.panel.dispose();
    const attached = new SweepPanel(glider, panel);
    panel.onDidDispose(() => {
      if (shown === attached) shown = undefined;
    });
    return (shown = attached);
  };
  return [
    glider.command('sweep', async () => {
      const document = currentCudaDocument();
      const choice = await ask(document);
      if (!choice || (choice.file !== undefined && document && !(await glider.commandSaves.save(document))))
        return undefined;
      const sweeping =
        shown ?? attach(vscode.window.createWebviewPanel(viewType, 'Glider Sweep', vscode.ViewColumn.Beside));
      sweeping.panel.reveal();
      return sweeping.run({ ...choice, budgetSeconds: configurationFor(choice.file).sweepSeconds });
    }),
    glider.onStop(() => shown?.stop()),
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel(panel) {
        attach(panel);
        return Promise.resolve();
      },
    }),
    { dispose: () => shown?.stop() },
  ];
}
