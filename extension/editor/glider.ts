// What the editor's features share. Every run starts here, so this is where trust is checked.
import * as vscode from 'vscode';
import { Failure, messageOf } from '../core/failure';
import type { Judgement } from '../core/life/judge';
import { runFileKernels } from '../core/operations/run';
import type { KernelRunOptions } from '../core/operations/run-kernels';
import type { Report } from '../core/report';
import type { Operation } from '../core/session';
import { defaultSettings, type Settings } from '../core/settings';
import type { Workbench } from '../core/workbench';
import { settingsFor } from './settings';

export const cudaFiles = { language: 'cuda-cpp', scheme: 'file' } satisfies vscode.DocumentFilter;

export type Subscription = Pick<vscode.Disposable, 'dispose'>;

export class Glider implements vscode.Disposable {
  private readonly judged = new vscode.EventEmitter<{ file: string; judgement: Judgement; settings: Settings }>();
  /** A Life kernel has its verdict, in a run that is still the latest. */
  readonly onJudged = this.judged.event;
  /** Files that a command is saving. It runs them itself. */
  readonly savingForCommand = new Set<string>();

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly workbench: Workbench,
    readonly log: vscode.LogOutputChannel,
  ) {}

  async start(file: string, operation: Operation): Promise<Report | undefined> {
    if (!vscode.workspace.isTrusted) return undefined;
    try {
      return await this.workbench.start(file, operation, settingsFor(file));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return this.workbench.start(file, () => Promise.reject(error), defaultSettings);
    }
  }

  runKernels(file: string, options: Omit<KernelRunOptions, 'onJudged'>): Promise<Report | undefined> {
    return this.start(file, (run) => {
      const onJudged = (judgement: Judgement): void => {
        if (!run.signal.aborted) this.judged.fire({ file, judgement, settings: run.settings });
      };
      return runFileKernels(file, { ...options, onJudged })(run);
    });
  }

  /** Registers a command that needs a trusted workspace. What it throws is shown to the user. */
  command(name: string, action: (...given: unknown[]) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(`glider.${name}`, async (...given: unknown[]) => {
      if (!vscode.workspace.isTrusted) {
        void vscode.window
          .showWarningMessage('Glider compiles and runs code only in a workspace that you trust.', 'Manage Trust')
          .then((choice) => {
            if (choice) void vscode.commands.executeCommand('workbench.trust.manage');
          });
        return undefined;
      }
      try {
        return await action(...given);
      } catch (error) {
        this.log.error(error instanceof Error ? error : String(error));
        void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
        return undefined;
      }
    });
  }

  /** Registers a command on a CUDA file, which is saved first. A lens passes the file and a kernel. */
  fileCommand(name: string, action: (document: vscode.TextDocument, kernel?: string) => unknown): vscode.Disposable {
    return this.command(name, async (uri?: unknown, kernel?: unknown) => {
      const document = uri instanceof vscode.Uri ? await vscode.workspace.openTextDocument(uri) : currentCudaDocument();
      if (document?.uri.scheme !== 'file')
        throw new Error('Open a CUDA file (.cu) first. A new file must be saved once before it can run.');
      const { fsPath } = document.uri;
      this.savingForCommand.add(fsPath);
      try {
        if (document.isDirty && !(await document.save())) return undefined;
      } finally {
        this.savingForCommand.delete(fsPath);
      }
      return action(document, typeof kernel === 'string' ? kernel : undefined);
    });
  }

  dispose(): void {
    this.judged.dispose();
  }
}

/** The active CUDA file or, if the viewer has the focus, one that is on screen. */
export function currentCudaDocument(): vscode.TextDocument | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor?.document.languageId === cudaFiles.language)
    ?.document;
}

/** Notifications make a link of [text](target), and messages quote the user's names and files. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
