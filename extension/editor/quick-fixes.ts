// A quick fix for each diagnostic that knows the text that should stand in its place, for what OpenCL or Windows
// cannot run, for a capture that is out of date, and for the macro that snippets use.
import * as vscode from 'vscode';
import { baseName } from '../core/source/unit';
import snippets from '../snippets/cuda.json';
import { locationOf } from './diagnostics';
import { cudaFiles, type Glider, type Subscription } from './glider';
import { captureAgain, wantsCapture } from './result-lenses';
import { setDevice } from './status';
import { needsWsl, reopenInWsl } from './wsl';

function defineCheckMacro(uri: vscode.Uri): vscode.CodeAction {
  const action = new vscode.CodeAction('Define CUDA_CHECK', vscode.CodeActionKind.QuickFix);
  const macro = new vscode.SnippetString(`${snippets['Error-check macro'].body.join('\n')}\n`);
  action.edit = new vscode.WorkspaceEdit();
  action.edit.set(uri, [vscode.SnippetTextEdit.insert(new vscode.Position(0, 0), macro)]);
  return action;
}

function fixByCommand(command: vscode.Command): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(command.title, vscode.CodeActionKind.QuickFix), { command });
}

function provide({ runs }: Glider, document: vscode.TextDocument, selected: vscode.Range): vscode.CodeAction[] {
  const file = document.uri.fsPath;
  // A report's columns are those of the saved text.
  const root = runs.rootOf(file);
  const { diagnostics = [], kernels = [] } = (document.isDirty ? undefined : runs.stateOf(root)?.report) ?? {};
  return diagnostics.flatMap((diagnostic) => {
    const { replacement, endColumn } = diagnostic;
    const { uri, range } = locationOf(diagnostic, file);
    if (uri.fsPath !== file || !range.intersection(selected)) return [];
    if (needsWsl(diagnostic)) return fixByCommand(reopenInWsl);
    const failed = kernels.find(({ failure, line }) => failure === diagnostic.code && line === diagnostic.line);
    if (failed && wantsCapture(diagnostic)) return fixByCommand(captureAgain(root, baseName(failed.name)));
    if (diagnostic.code === 'untranslatable')
      return fixByCommand({
        title: 'Run on the CPU emulator instead',
        command: 'glider.useEmulator',
        arguments: [document.uri],
      });
    if (
      document.getText(range) === 'CUDA_CHECK' &&
      !/#\s*define\s+CUDA_CHECK\b/.test(document.getText()) &&
      /undefined|declared/.test(diagnostic.message)
    )
      return defineCheckMacro(uri);
    if (replacement === undefined || endColumn === undefined) return [];
    const title = diagnostic.code === 'guess' ? 'Confirm this guess' : `Replace with ${replacement}`;
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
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
    glider.command('useEmulator', async (uri) => {
      await setDevice('cpu');
      await vscode.commands.executeCommand('glider.run', uri);
    }),
    vscode.languages.registerCodeActionsProvider(cudaFiles, provider, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  ];
}
