// Machines that lack something, as their users meet them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

test('on Windows a save offers WSL in a lens, Run and the doctor offer it too, and it leads to the WSL extension', async () => {
  const editor = await Editor.launch({ hasCompanion: true });
  const { page } = editor;
  const notice = (text: string) => page.locator('.notification-toast', { hasText: text });
  await editor.open('life/life.cu');
  await editor.lens('Run').waitFor();
  await editor.command('Pretend to Be Windows');
  await until('it pretends', () => existsSync(path.join(editor.workspace, 'pretending')));

  await editor.edit('life/life.cu', 'Three neighbours', 'Just three neighbours');
  await editor.lens('Reopen in WSL').waitFor();
  expect(await notice('WSL').count()).toBe(0);
  await editor.act('Run');
  await notice('does not run on Windows itself').waitFor();
  await editor.screenshot('wsl-offer');
  await notice('does not run on Windows itself').getByRole('button', { name: 'Reopen in WSL' }).click();
  await notice("Install Microsoft's WSL extension").waitFor();
  await editor.screenshot('wsl-extension');

  await editor.command('Pretend to Be the WSL Extension');
  await editor.command('Glider: Doctor');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: 'The emulator, Check and Debug' }).waitFor();
  await editor.screenshot('wsl-doctor');
  await editor.pick('Reopen in WSL');
  await notice('was asked to reopen').waitFor();
});
