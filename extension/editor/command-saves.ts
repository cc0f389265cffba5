// Tells the saves that a command or a task makes, and answers itself, from the user's.
import * as vscode from 'vscode';
import type { FileRuns } from '../core/requests/file-runs';

export class CommandSaves {
  /** Files that a command is saving. */
  private readonly saving = new Set<string>();
  /** A document may still seem dirty for a moment after it is saved. */
  private readonly savedVersions = new WeakMap<vscode.TextDocument, number>();
  /** For each file's latest run, if the user asked for it: the versions of the documents that had been saved when it started. */
  private readonly savedAtStart = new Map<string, Map<string, number>>();

  constructor(private readonly runs: FileRuns) {}

  /** Saves it and the other sources that are open, without starting the run that a save would. Returns whether the file is saved. */
  async save(document: vscode.TextDocument): Promise<boolean> {
    const { fsPath } = document.uri;
    this.saving.add(fsPath);
    try {
      // Any of them may be one of its headers or its other sources.
      const others = vscode.workspace.textDocuments.filter(
        (one) =>
          one !== document && one.isDirty && one.uri.scheme === 'file' && /^(cuda-cpp|cpp|c)$/.test(one.languageId),
      );
      for (const one of [document, ...others]) this.savedVersions.set(one, one.version);
      await Promise.all(others.map((one) => one.save()));
      return !document.isDirty || (await document.save());
    } finally {
      this.saving.delete(fsPath);
    }
  }

  noteStart(file: string, isAskedFor: boolean): void {
    const isSaved = (one: vscode.TextDocument): boolean => !one.isDirty || this.savedVersions.get(one) === one.version;
    const saved = isAskedFor ? vscode.workspace.textDocuments.filter(isSaved) : [];
    this.savedAtStart.set(file, new Map(saved.map(({ uri, version }) => [uri.toString(), version])));
  }

  /**
   * Call it as the document is saved. It gives a test of whether a command runs a file with that text, or is about to.
   * VS Code may tell of a save after the task that it saved for has started.
   */
  answersFor(document: vscode.TextDocument): (file: string) => boolean {
    const saving = new Set(this.saving);
    return (file) =>
      saving.has(file) ||
      (this.runs.stateOf(file)?.phase === 'running' &&
        this.savedAtStart.get(file)?.get(document.uri.toString()) === document.version);
  }
}
