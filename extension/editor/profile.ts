// Profile. Once it is on for a file, it follows saves, and marks the ends of the lines that matter.
import * as vscode from 'vscode';
import { describeLine } from '../core/text/profile-text';
import { withoutMarkdown, type Glider, type Subscription } from './glider';
import { runDocument } from './kernel-commands';

function marksFor({ runs, profiled }: Glider, document: vscode.TextDocument): vscode.DecorationOptions[] {
  const file = document.uri.fsPath;
  const kernels = [...profiled].flatMap((root) => runs.stateOf(root)?.report.kernels ?? []);
  const found = kernels.flatMap(({ profile, lines = [] }) =>
    (profile?.findings ?? [])
      .filter((one) => one.file === file && one.line <= document.lineCount)
      .map((one) => ({ ...one, counts: lines.find(({ file: other, line }) => other === file && line === one.line) })),
  );
  // A template's instances, or a helper's callers, may all have the same finding.
  const distinct = found.filter(
    (one) => found.find(({ line, code }) => line === one.line && code === one.code) === one,
  );
  return distinct.map(({ line, mark, advice, counts }) => {
    const { range, firstNonWhitespaceCharacterIndex: start } = document.lineAt(line - 1);
    // The only names in the advice are those of C++, between backticks.
    const text = [`**${withoutMarkdown(mark)}**`, advice.replace(/[[\]]/g, '\\$&'), counts && describeLine(counts)];
    return {
      range: range.with(range.start.translate(0, start)),
      hoverMessage: new vscode.MarkdownString(text.filter(Boolean).join('\n\n')),
      renderOptions: { after: { contentText: mark } },
    };
  });
}

export function registerProfile(glider: Glider): Subscription[] {
  const marks = vscode.window.createTextEditorDecorationType({
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
    after: { margin: '0 0 0 2em', fontStyle: 'italic', color: new vscode.ThemeColor('editorWarning.foreground') },
  });
  const draw = (): void => {
    // The lines of a text with unsaved edits are no longer those that were counted.
    for (const editor of vscode.window.visibleTextEditors)
      editor.setDecorations(marks, editor.document.isDirty ? [] : marksFor(glider, editor.document));
  };
  return [
    marks,
    glider.runs.onChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    glider.fileCommand('profile', (document, kernel) => {
      glider.profiled.add(document.uri.fsPath);
      void vscode.commands.executeCommand('glider.showResults', document.uri, kernel);
      return runDocument(glider, document, kernel);
    }),
    glider.fileCommand(
      'stopProfiling',
      ({ uri }) => {
        glider.profiled.delete(glider.runs.rootOf(uri.fsPath));
        glider.lensesChanged.fire();
        draw();
      },
      { saves: false },
    ),
  ];
}
