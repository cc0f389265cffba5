// Writes a Life kernel's binding above it: the one that Glider found, or else a draft.
import * as vscode from 'vscode';
import { draftBinding, lifeDirectiveAbove } from '../core/life/binder/draft';
import type { KernelReport } from '../core/report/report';
import { outline } from '../core/source/outline';
import { namesKernel } from '../core/source/unit';
import type { Glider, Subscription } from './glider';

async function writeBinding(glider: Glider, root: vscode.TextDocument, wanted?: string): Promise<void> {
  const file = root.uri.fsPath;
  const judgedIn = (kernels: KernelReport[] = []): KernelReport | undefined =>
    kernels.find(({ name, life }) => life && (wanted === undefined || namesKernel(wanted, name)));
  const judged =
    judgedIn(glider.runs.stateOf(file)?.report.kernels) ??
    judgedIn((await glider.start(file, { operation: 'verify', file, kernel: wanted }))?.kernels);
  if (!judged) throw new Error('There is no Life kernel to write a binding for. The file must compile first.');

  // The kernel may be in a header.
  const document = await vscode.workspace.openTextDocument(judged.file ?? file);
  const own = outline(document.uri.fsPath, document.getText());
  const kernel = own.kernels.find(({ name }) => namesKernel(name, judged.name));
  if (!kernel) throw new Error(`${judged.name} is no longer in the file.`);
  const written = lifeDirectiveAbove(document.getText().split('\n'), kernel.firstLine - 1);
  const binding = judged.life?.binding?.split('\n');
  // A draft must not replace what the user has written, though a binding has all of that in it.
  if (!binding && written.length > 0) return;
  const { text, firstNonWhitespaceCharacterIndex, range } = document.lineAt(kernel.firstLine - 1);
  const indent = text.slice(0, firstNonWhitespaceCharacterIndex);
  const edit = new vscode.WorkspaceEdit();
  for (const line of written) edit.delete(document.uri, document.lineAt(line).rangeIncludingLineBreak);
  edit.insert(
    document.uri,
    range.start,
    (binding ?? draftBinding(kernel, { outlines: [own] })).map((line) => `${indent}${line}\n`).join(''),
  );
  await vscode.workspace.applyEdit(edit);
}

export function registerWriteBinding(glider: Glider): Subscription[] {
  return [glider.fileCommand('writeBinding', (document, kernel) => writeBinding(glider, document, kernel))];
}
