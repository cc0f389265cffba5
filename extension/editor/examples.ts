// Open Example, and Get Started, whose walkthrough opens examples.
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { copyExamples, listExamples } from './example-files';
import type { Glider, Subscription } from './glider';

/** `wanted` is an example's name. Without one, it asks. */
async function openExample({ context }: Glider, wanted: unknown): Promise<void> {
  const [originals, copies] = [context.asAbsolutePath('dist/examples'), path.join(os.homedir(), 'glider-examples')];
  const choices = (await listExamples(originals)).map(({ name, title }) => ({ label: title, description: name }));
  const choice =
    choices.find(({ description }) => description === wanted) ??
    (await vscode.window.showQuickPick(choices, {
      title: `Open your own copy, in ${copies}`,
      matchOnDescription: true,
    }));
  if (!choice) return;
  await copyExamples(originals, copies);
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(copies, choice.description)), { preview: false });
}

async function getStarted({ context }: Glider, isFirst: boolean): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
  const { tabGroups } = vscode.window;
  await open();
  // The first call in a window makes VS Code read the extensions' walkthroughs. Meanwhile it shows its own, to which
  // that tab would keep going back.
  if (isFirst) {
    await sleep(500);
    const tab = tabGroups.activeTabGroup.activeTab;
    if (tab && tab.input === undefined) await tabGroups.close(tab);
    await open();
  }
  // In half a window, VS Code leaves out each step's page.
  if (tabGroups.all.length > 1) await vscode.commands.executeCommand('workbench.action.maximizeEditorHideSidebar');
}

export function registerExamples(glider: Glider): Subscription[] {
  let starts = 0;
  return [
    glider.harmlessCommand('openExample', (name) => openExample(glider, name)),
    glider.harmlessCommand('getStarted', () => getStarted(glider, starts++ === 0)),
  ];
}
