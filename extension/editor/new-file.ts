// New Kernel File. It starts from one of the snippets that are a whole file.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { fileProblemOf } from '../core/base/failure';
import snippets from '../snippets/cuda.json';
import { currentCudaDocument, type Glider, type Subscription } from './glider';

const templates = [
  { label: 'Kernel', stem: 'kernel', snippet: snippets['Kernel with a directive'] },
  { label: 'Program', stem: 'program', snippet: snippets['Whole program'] },
  { label: 'Game of Life', stem: 'life', snippet: snippets['Life kernel'] },
];

function unusedName(stem: string): string {
  const beside = currentCudaDocument()?.uri;
  const folder =
    beside?.scheme === 'file' ? path.dirname(beside.fsPath) : vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  for (let count = 1; ; count++) {
    const file = path.join(folder ?? os.homedir(), `${stem}${count > 1 ? count : ''}.cu`);
    if (!existsSync(file)) return file;
  }
}

async function newFile(): Promise<void> {
  const template = await vscode.window.showQuickPick(
    templates.map((one) => ({ ...one, detail: one.snippet.description })),
    { title: 'What should the new file hold?' },
  );
  if (!template) return;
  const chosen = await vscode.window.showSaveDialog({
    title: 'New Kernel File',
    defaultUri: vscode.Uri.file(unusedName(template.stem)),
  });
  if (!chosen) return;
  const file = /\.cuh?$/.test(chosen.fsPath) ? chosen.fsPath : `${chosen.fsPath}.cu`;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    // The dialog has asked about a file of the name that was typed, and of no other. Undo brings its text back.
    await writeFile(file, '', { flag: file === chosen.fsPath ? 'a' : 'wx' });
  } catch (error) {
    throw new Error(`Cannot create ${file}: ${fileProblemOf(error)}.`, { cause: error });
  }
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  await editor.insertSnippet(
    new vscode.SnippetString(template.snippet.body.join('\n')),
    new vscode.Range(0, 0, editor.document.lineCount, 0),
  );
  await editor.document.save();
}

export function registerNewFile(glider: Glider): Subscription[] {
  return [glider.harmlessCommand('newFile', newFile)];
}
