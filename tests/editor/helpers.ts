// For the suite that runs inside VS Code.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { GliderApi } from '../../extension/editor/extension';
import { until } from '../support/processes';

export const extension = vscode.extensions.getExtension<GliderApi>('glider.glider')!;
export const example = readFileSync(path.join(extension.extensionPath, 'examples/life/life.cu'), 'utf8');

export function write(name: string, text: string) {
  const file = path.join(vscode.workspace.workspaceFolders![0]!.uri.fsPath, name);
  writeFileSync(file, text);
  return vscode.Uri.file(file);
}

export async function open(name: string, text: string) {
  return (await vscode.window.showTextDocument(write(name, text))).document;
}

export async function replaceText(document: vscode.TextDocument, text: string) {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  await vscode.workspace.applyEdit(edit);
}

/** The first report of `uri` that ends after `action` begins. */
export async function reportAfter(uri: vscode.Uri, action: () => Thenable<unknown>) {
  const earlier = extension.exports.reportOf(uri);
  await action();
  return until('a run ends', () => extension.exports.reportOf(uri) !== earlier && extension.exports.reportOf(uri));
}

/** Saves new text, and returns the report of `root`. */
export function save(document: vscode.TextDocument, text: string, root = document.uri) {
  return reportAfter(root, async () => {
    await replaceText(document, text);
    return document.save();
  });
}

export async function lensesOf({ uri }: vscode.TextDocument) {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
  // The menu has only an icon, and its tooltip lists what it holds.
  const textOf = ({ title, tooltip }: vscode.Command) => title.replace(/\$\(\S+\) ?/g, '') || tooltip!;
  return lenses.map(({ range, command }) => `${range.start.line + 1}: ${textOf(command!)}`);
}

/** Changes a setting for the length of `work`. */
export async function withSetting(name: string, value: unknown, work: () => Promise<void>) {
  await vscode.workspace.getConfiguration().update(name, value, vscode.ConfigurationTarget.Workspace);
  try {
    await work();
  } finally {
    await vscode.workspace.getConfiguration().update(name, undefined, vscode.ConfigurationTarget.Workspace);
  }
}
