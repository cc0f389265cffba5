// A code action, and a command, that draft a kernel's launch directive.
import * as vscode from 'vscode';
import { dialects } from '../core/operations/catalogue';
import { everyLaunchOf, parseDirectives } from '../core/source/directives';
import { draftDirective, launchersOf } from '../core/source/draft';
import { namesKernel, noOptions, readUnit } from '../core/source/unit';
import { cudaFiles, currentCudaDocument, type Glider, type Subscription } from './glider';

/** For the kernel whose head is on the line or, `isAsked`, the nearest one. */
async function draftAt(
  document: vscode.TextDocument,
  line: number,
  isAsked: boolean,
): Promise<vscode.WorkspaceEdit | undefined> {
  const file = document.uri.fsPath;
  const unit = await readUnit(file, noOptions, { contents: new Map([[file, Buffer.from(document.getText())]]) });
  const { source } = unit.root;
  const kernels = [...unit.root.kernels, ...launchersOf(unit)].sort((a, b) => a.firstLine - b.firstLine);
  const kernel = isAsked
    ? (kernels.find(({ lastLine }) => lastLine >= line) ?? kernels.at(-1))
    : kernels.find(
        ({ firstLine, body, lastLine }) =>
          line >= firstLine && line <= (body[0] ? source.placeOf(body[0].start).line : lastLine),
      );
  const written = everyLaunchOf(parseDirectives([unit.root], dialects));
  if (!kernel || (!isAsked && written.some((launch) => namesKernel(launch.kernel, kernel.name)))) return undefined;
  const { text, firstNonWhitespaceCharacterIndex, range } = document.lineAt(kernel.firstLine - 1);
  const indent = text.slice(0, firstNonWhitespaceCharacterIndex);
  const edit = new vscode.WorkspaceEdit();
  edit.insert(
    document.uri,
    range.start,
    draftDirective(kernel, unit)
      .map((one) => `${indent}${one}\n`)
      .join(''),
  );
  return edit;
}

export function registerDraftDirective(glider: Glider): Subscription[] {
  const provideCodeActions = async (
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<vscode.CodeAction[]> => {
    const edit = await draftAt(document, range.start.line + 1, false).catch(() => undefined);
    return edit
      ? [Object.assign(new vscode.CodeAction('Draft a launch directive', vscode.CodeActionKind.QuickFix), { edit })]
      : [];
  };
  return [
    vscode.languages.registerCodeActionsProvider(
      cudaFiles,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    glider.command('draftDirective', async (uri, place) => {
      const document = uri instanceof vscode.Uri ? await vscode.workspace.openTextDocument(uri) : currentCudaDocument();
      const cursor = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.selection.active;
      const line = (place instanceof vscode.Position ? place : cursor)?.line ?? 0;
      const edit = document && (await draftAt(document, line + 1, true));
      if (!edit)
        throw new Error(
          'Put the cursor in a kernel (a __global__ function), or in a function that launches one, first.',
        );
      await vscode.workspace.applyEdit(edit);
    }),
  ];
}
