import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/project';
import { Editor } from '../support/vscode';

test('a launch is captured, replayed on save, captured again in one click, and deleted', async () => {
  const text = readFileSync(path.join(root, 'tests/fixtures/captures/scale.cu'), 'utf8');
  const editor = await Editor.launch({ files: { 'scale.cu': text } });
  const { page, results } = editor;
  const picker = page.locator('.quick-input-widget');
  await editor.open('scale.cu');
  await editor.act('Capture');
  await picker.getByText('Capture scale').waitFor();
  await editor.screenshot('capture-command');
  await page.keyboard.press('Enter');
  await editor.lens(/same output as the program/).waitFor();
  await editor.lens(/captured launch 2 · \d/).waitFor();
  await editor.screenshot('capture-made');

  await editor.edit('scale.cu', 'turn < 40', 'turn < 4');
  await editor.lens(/same output as the program · less work/).click();
  await results.getByText(/In the program, the kernel as it was captured took/).waitFor();
  // Beside the panel, the result leaves no room for it but in the menu.
  await editor.lens(/captured launch 2/).waitFor({ state: 'detached' });
  await editor.screenshot('capture-replayed');

  await editor.edit('scale.cu', 'BLOCK 128', 'BLOCK 64');
  await editor.lens('Capture Again').waitFor();
  await editor.screenshot('capture-stale');
  await editor.lens('Capture Again').click();
  await editor.lens(/same output as the program/).waitFor();

  await editor.command('View: Close Editors in Other Groups');
  await editor.act('captured launch 2.*');
  await picker.getByText(/<<<2, 64>>>/).waitFor();
  await editor.screenshot('capture-launches');
  await picker.getByText(/<<<2, 64>>>/).click();
  await editor.offer('captured launch 1.*').waitFor();
  await editor.lens(/same output as the program/).waitFor();

  await editor.command('Glider: List and Delete Captures');
  await picker.getByText(/MiB · scale\.cu/).click();
  await editor.screenshot('capture-list');
  await picker.getByRole('button', { name: 'OK' }).click();
  await editor.offer('captured.*').waitFor({ state: 'detached' });
  await editor.offer('Run Kernel').waitFor({ state: 'detached' });
  await editor.command('Glider: List and Delete Captures');
  await expect(page.getByText('There are no captures.').first().waitFor()).resolves.toBeUndefined();
});
