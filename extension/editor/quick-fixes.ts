// A quick fix for each diagnostic that knows the text that should stand in its place.
import * as vscode from 'vscode';
import { locationOf } from './diagnostics';
import { cudaFiles, type Glider, type Subscription } from './glider';

function provide({ workbench }: Glider, document: vscode.TextDocument, selected: vscode.Range): vscode.CodeAction[] {
  const file = document.uri.fsPath;
  // A report's columns are those of the saved text.
  const diagnostics = document.isDirty ? [] : (workbench.stateOf(workbench.rootOf(file))?.report.diagnostics ?? []);
  return diagnostics.flatMap((diagnostic) => {
    const { replacement, endColumn } = diagnostic;
    const { uri, range } = locationOf(diagnostic, file);
    if (replacement === undefined || endColumn === undefined || uri.fsPath !== file || !range.intersection(selected))
      return [];
    const action = new vscode.CodeAction(`Replace with ${replacement}`, vscode.CodeActionKind.QuickFix);
    action.isPreferred = true;
    action.edit = new vscode.WorkspaceEdit();
    action.edit.replace(uri, range, replacement);
    return action;
  });
}

export function registerQuickFixes(glider: Glider): Subscription[] {
  const provider: vscode.CodeActionProvider = {
    provideCodeActions: (document, range) => provide(glider, document, range),
  };
  return [
    vscode.languages.registerCodeActionsProvider(cudaFiles, provider, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  ];
}
