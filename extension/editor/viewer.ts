// The Visualize command. A window has one viewer for kernels, and any number for pattern files.
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../core/base/failure';
import { isInside } from '../core/base/files';
import { followedIn } from '../core/life/viewer/viewer-commands';
import type { Glider, Subscription } from './glider';
import { registerPatternEditor } from './pattern-editor';
import { movedPath } from './renames';
import { SetAsideBoards } from './set-aside-boards';
import { configurationFor } from './settings';
import { ViewerPanel } from './viewer-panel';

const viewType = 'glider.life';

/** True also for a panel from the last time that the window was open, before it is restored. */
function hasViewerTab(): boolean {
  return vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType)),
  );
}

async function visualizeOnStartup(show: (file: string) => Promise<unknown>): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const file = configurationFor().life.visualizeOnStartup;
  if (folder === undefined || file === '' || hasViewerTab()) return;
  const uri = vscode.Uri.file(path.resolve(folder, file));
  await vscode.window.showTextDocument(uri, { preview: false, viewColumn: vscode.ViewColumn.One });
  await show(uri.fsPath);
}

export function registerViewer(glider: Glider): Subscription[] {
  let viewer: ViewerPanel | undefined;
  const { storageUri, globalStorageUri } = glider.context;
  const setAside = new SetAsideBoards(path.join((storageUri ?? globalStorageUri).fsPath, 'boards'), (error) => {
    void vscode.window.showWarningMessage(`Glider could not keep a Life board: ${messageOf(error)}`);
  });
  const attach = (panel: vscode.WebviewPanel, file: string, kept?: string): ViewerPanel => {
    if (viewer?.page.kept !== undefined) setAside.put(viewer.followed.file, viewer.page.kept);
    viewer?.panel.dispose();
    const attached = new ViewerPanel(glider, panel, { file });
    attached.page.kept = kept;
    panel.onDidDispose(() => {
      attached.dispose();
      if (viewer === attached) viewer = undefined;
    });
    return (viewer = attached);
  };
  const show = async (file: string, kernel?: string): Promise<'unbound' | undefined> => {
    const kept = viewer?.followed.file === file ? undefined : await setAside.take(file);
    const viewColumn = viewer?.panel.viewColumn ?? vscode.ViewColumn.Beside;
    const shown =
      viewer?.followed.file === file
        ? viewer
        : attach(vscode.window.createWebviewPanel(viewType, 'Life', { viewColumn, preserveFocus: true }), file, kept);
    shown.panel.reveal(undefined, true);
    return shown.start(kernel);
  };
  const visualize = async ({ uri }: vscode.TextDocument, kernel?: string): Promise<void> => {
    if ((await show(uri.fsPath, kernel)) === 'unbound')
      await vscode.commands.executeCommand('glider.writeBinding', uri, kernel);
  };
  const startUp = (): void => {
    visualizeOnStartup(async (file) =>
      !glider.gateway.isTrusted() || glider.lacksJob(file) ? undefined : show(file),
    ).catch((error: unknown) => {
      glider.log.error(`glider.life.visualizeOnStartup: ${String(error)}`);
    });
  };
  const timer = setTimeout(startUp);

  return [
    ...registerPatternEditor(glider),
    glider.fileCommand('visualize', visualize),
    vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel(panel, state: unknown) {
        const followed = followedIn(state);
        if (followed) void attach(panel, followed.file).resume(followed.kernel);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      const renamed = (file: string): string => {
        const move = files.find(({ oldUri }) => isInside(oldUri.fsPath, file));
        return move ? movedPath(file, move.oldUri.fsPath, move.newUri.fsPath) : file;
      };
      viewer?.moveTo(renamed(viewer.followed.file));
      setAside.follow(renamed);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (viewer) void viewer.resume();
      else startUp();
    }),
    new vscode.Disposable(() => {
      clearTimeout(timer);
    }),
  ];
}
