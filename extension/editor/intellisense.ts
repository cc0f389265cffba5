// Set Up IntelliSense. It writes a settings file only where there is none, and otherwise shows what to merge.
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { isFile } from '../core/files';
import { readSource } from '../core/operations/prepare';
import { copyHeaders, intellisenseFiles } from '../core/project/intellisense';
import { Run } from '../core/run/run';
import { currentCudaDocument, type Glider, type Subscription } from './glider';
import { settingsFor } from './settings';

async function setUp({ workbench: { session }, context }: Glider): Promise<void> {
  const file = currentCudaDocument()?.uri.fsPath;
  const run = new Run(session, { settings: settingsFor(file) });
  const folder = run.settings.workspaceFolder;
  if (folder === undefined) throw new Error('Open a folder first: these settings belong to one.');
  const choices = [
    { label: 'C/C++ (cpptools)', description: '.vscode/c_cpp_properties.json', tool: 'cpptools', language: 'jsonc' },
    { label: 'clangd', description: '.clangd', tool: 'clangd', language: 'yaml' },
  ] as const;
  const choice = await vscode.window.showQuickPick(choices, {
    title: 'Which extension shows false errors in CUDA files?',
  });
  if (!choice) return;
  const headers = path.join(context.globalStorageUri.fsPath, 'headers');
  await copyHeaders(session.nativeFolder, headers);
  const options = file === undefined ? run.settings : (await readSource(run, file)).options;
  const { name, text } = intellisenseFiles((await run.backend()).cuda, options, headers)[choice.tool];
  const target = path.join(folder, name);
  const exists = await isFile(target);
  await mkdir(path.dirname(target), { recursive: true });
  if (!exists) await writeFile(target, text, { flag: 'wx' });
  await vscode.window.showTextDocument(vscode.Uri.file(target));
  if (!exists) return;
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: choice.language, content: text }),
    vscode.ViewColumn.Beside,
  );
  void vscode.window.showInformationMessage(
    `${name} is already there, and Glider has left it alone. Copy what you need from the settings beside it.`,
  );
}

export function registerIntellisense(glider: Glider): Subscription[] {
  return [glider.command('setUpIntellisense', () => setUp(glider))];
}
