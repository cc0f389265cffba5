// The viewer's page, joined to a live board. It also gives the page what only the editor has: dialogs and the clipboard.
import path from 'node:path';
import * as vscode from 'vscode';
import { square } from '../core/life/model/sizes';
import type { LiveBoard } from '../core/life/viewer/live-board';
import { packFrame } from '../core/life/viewer/packed-frames';
import { fromViewerSchema } from '../core/life/viewer/viewer-commands';
import type { FromViewer, Notice, ToViewer } from '../core/life/viewer/viewer-protocol';
import type { Glider } from './glider';
import { pickPattern } from './pattern-picker';
import { configurationFor } from './settings';
import { loadPage } from './webview-page';

export const untrustedNotice: Notice = {
  tone: 'warning',
  text: 'Glider runs code only in a workspace that you trust.',
};

export class BoardPage implements vscode.Disposable {
  readonly board: LiveBoard;
  private readonly listener: vscode.Disposable;
  /** The board as it was last packed. A page that has kept none starts from this. */
  kept?: string;
  private isDisposed = false;

  /** `file` is the kernel's or the pattern's. `onHandled` hears of each message from the page. */
  constructor(
    glider: Glider,
    private readonly webview: vscode.Webview,
    public file: string,
    onHandled: (message: FromViewer) => void,
  ) {
    this.board = glider.gateway.openBoard(square(configurationFor(file).life.boardSize), (message) => {
      this.post(message);
    });
    this.listener = webview.onDidReceiveMessage(async (data: unknown) => {
      const message = fromViewerSchema.safeParse(data).data;
      if (!message) return;
      await this.handle(message);
      onHandled(message);
    });
    loadPage(webview, glider.context.extensionUri, 'viewer');
  }

  post(message: ToViewer): void {
    if (message.type === 'keep') this.kept = message.kept;
    if (!this.isDisposed) void this.webview.postMessage(message.type === 'frame' ? packFrame(message) : message);
  }

  dispose(): void {
    this.isDisposed = true;
    this.listener.dispose();
    void this.board.dispose();
  }

  private async handle(message: FromViewer): Promise<void> {
    const { board } = this;
    const { clipboard } = vscode.env;
    if (message.type === 'choosePattern') {
      const read = await pickPattern();
      if (read) board.loadPattern(read);
    } else if (message.type === 'savePattern') {
      // So that the board is saved as it was seen.
      board.handle({ type: 'pause' });
      const file = await this.askWhere('rle', { RLE: ['rle'], Plaintext: ['cells'] });
      if (file !== undefined) board.save(file);
    } else if (message.type === 'savePicture') {
      const file = await this.askWhere('png', { PNG: ['png'] });
      if (file !== undefined) board.savePicture(file, Buffer.from(message.base64, 'base64'));
    } else if (message.type === 'copy') board.copy(message.area, (text) => clipboard.writeText(text));
    else if (message.type === 'pasteClipboard')
      board.handle({ type: 'paste', text: await clipboard.readText(), at: message.at });
    else board.handle(message.type === 'ready' ? { ...message, kept: message.kept ?? this.kept } : message);
  }

  private async askWhere(ending: string, filters: Record<string, string[]>): Promise<string | undefined> {
    const { dir, name } = path.parse(this.file);
    const defaultUri = vscode.Uri.file(path.join(dir, `${name}-board.${ending}`));
    return (await vscode.window.showSaveDialog({ defaultUri, filters }))?.fsPath;
  }
}
