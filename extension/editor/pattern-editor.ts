// Pattern files open in the viewer, on the built-in engine. Drawing on one never changes the file.
import path from 'node:path';
import * as vscode from 'vscode';
import { withoutJob } from '../core/base/settings';
import { readPatternFile } from '../core/life/patterns/pattern-files';
import { noticeOf } from '../core/life/viewer/board-status';
import type { FromViewer } from '../core/life/viewer/viewer-protocol';
import { BoardPage, untrustedNotice } from './board-page';
import type { Glider, Subscription } from './glider';
import { browseForPattern } from './pattern-picker';
import { settingsFor } from './settings';

const viewType = 'glider.pattern';
const changesCells: FromViewer['type'][] = ['draw', 'clear', 'paste', 'pasteClipboard', 'settings'];

function showPattern(glider: Glider, uri: vscode.Uri, panel: vscode.WebviewPanel): void {
  const file = uri.fsPath;
  const read = (): ReturnType<typeof readPatternFile> => readPatternFile(file);
  const open = (): void => {
    try {
      const settings = glider.lacksJob(file) ? withoutJob(settingsFor(file)) : settingsFor(file);
      if (glider.gateway.isTrusted()) page.board.openPattern(settings, read);
      else page.board.announce(untrustedNotice);
    } catch (error) {
      page.board.announce(noticeOf(error));
    }
  };
  let hasLoaded = false;
  const page = new BoardPage(glider, panel.webview, file, ({ type }) => {
    // A preview tab would be replaced by the next file that is clicked, and the drawing with it.
    if (changesCells.includes(type) && panel.active) void vscode.commands.executeCommand('workbench.action.keepEditor');
    if (type !== 'ready') return;
    if (!hasLoaded) open();
    hasLoaded = true;
  });
  // A name could read as a glob, so the whole folder is watched.
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(path.dirname(file), '*'));
  const onWritten = ({ fsPath }: vscode.Uri): void => {
    if (fsPath === file && hasLoaded) open();
  };
  const subscriptions = vscode.Disposable.from(
    ...[page, watcher, watcher.onDidChange(onWritten), watcher.onDidCreate(onWritten)],
    vscode.workspace.onDidGrantWorkspaceTrust(open),
  );
  panel.onDidDispose(() => void subscriptions.dispose());
}

export function registerPatternEditor(glider: Glider): Subscription[] {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor({ uri }, panel) {
      showPattern(glider, uri, panel);
    },
  };
  return [
    vscode.window.registerCustomEditorProvider(viewType, provider),
    glider.command('openPattern', async (given) => {
      const uri = given instanceof vscode.Uri ? given : await browseForPattern();
      if (uri) await vscode.commands.executeCommand('vscode.openWith', uri, viewType);
    }),
  ];
}
