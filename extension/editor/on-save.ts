// What a save sets off. It never opens a notification or takes the focus.
import path from 'node:path';
import * as vscode from 'vscode';
import { cudaFiles, currentCudaDocument, type Glider, type Subscription } from './glider';

/** How long the user must stop typing before an auto-saved file is run. */
const autoSavePauseMs = 1500;
const toggledKey = 'onSaveToggled.v1';

export function registerOnSave(glider: Glider): Subscription[] {
  const { runs, context } = glider;
  const autoSaved = new Set<string>();
  const savedDuringCapture = new Set<string>();
  const waiting = new Map<string, NodeJS.Timeout>();
  const toggled = (): string[] => context.workspaceState.get(toggledKey, []);

  const modeOf = (file: string): string => {
    const mode = vscode.workspace.getConfiguration('glider', vscode.Uri.file(file)).get<string>('onSave', 'time');
    return !toggled().includes(file) ? mode : mode === 'off' ? 'time' : 'off';
  };
  const rootsOf = ({ uri, languageId }: vscode.TextDocument, isCaptured: boolean): string[] => {
    const includers = runs.includersOf(uri.fsPath);
    const standsAlone =
      isCaptured ||
      path.extname(uri.fsPath) !== '.cuh' ||
      (includers.length === 0 && runs.stateOf(uri.fsPath) !== undefined);
    return languageId === cudaFiles.language && standsAlone ? [uri.fsPath, ...includers] : includers;
  };
  const cancelWait = (file: string): void => {
    clearTimeout(waiting.get(file));
    waiting.delete(file);
  };
  const time = (file: string, isAutomatic: boolean): void => {
    cancelWait(file);
    void glider.answerSave(file, isAutomatic);
  };

  const onSaved = (file: string, isUnasked: boolean): void => {
    const { phase, operation } = runs.stateOf(file) ?? {};
    // Typing is no wish to end a Tune, which has its own copy of the source. Nor is a save a wish to end a capture's command.
    if (phase === 'running' && operation === 'capture') savedDuringCapture.add(file);
    if (phase === 'running' && (operation === 'capture' || (isUnasked && operation === 'tune'))) return;
    const isAutomatic = !glider.justTuned.delete(file) && isUnasked;
    const mode = modeOf(file);
    cancelWait(file);
    // Its last results are about code that is gone.
    if (mode === 'off') runs.forget(file);
    else if (mode === 'time' && !isAutomatic) time(file, false);
    else {
      void glider.start(file, { operation: 'build', file }, { mayQueue: false });
      if (mode === 'time') waiting.set(file, setTimeout(time, autoSavePauseMs, file, true));
    }
  };

  return [
    runs.onChange((file, state) => {
      // A command that follows an auto-save has that text, and must not be ended by its run.
      if (state?.phase === 'running' && state.operation !== 'build') cancelWait(file);
      if (state?.phase !== 'running' && savedDuringCapture.delete(file) && state?.phase === 'done' && state.report.ok)
        waiting.set(file, setTimeout(onSaved, 0, file, false));
    }),
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      if (reason === vscode.TextDocumentSaveReason.AfterDelay) autoSaved.add(document.uri.fsPath);
    }),
    vscode.workspace.onDidSaveTextDocument(async (document) => {
      const isAutomatic = autoSaved.delete(document.uri.fsPath);
      if (document.uri.scheme !== cudaFiles.scheme) return;
      const [{ fsPath }, isAnswered] = [document.uri, glider.commandSaves.answersFor(document)];
      const isCaptured = fsPath.endsWith('.cuh') && (await glider.gateway.capturesOf(fsPath)).length > 0;
      for (const file of rootsOf(document, isCaptured)) if (!isAnswered(file)) onSaved(file, isAutomatic);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) cancelWait(document.uri.fsPath);
    }),
    glider.command('toggleOnSave', async () => {
      const file = currentCudaDocument()?.uri.fsPath;
      if (file === undefined) throw new Error('Open a CUDA file (.cu) first.');
      await context.workspaceState.update(
        toggledKey,
        toggled().includes(file) ? toggled().filter((one) => one !== file) : [...toggled(), file],
      );
      vscode.window.setStatusBarMessage(
        `Glider ${modeOf(file) === 'off' ? 'ignores' : 'answers'} saves of this file.`,
        4000,
      );
    }),
    new vscode.Disposable(() => {
      waiting.forEach(clearTimeout);
    }),
  ];
}
