import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

test('Sweep charts a kernel and a rung as it goes, stops, exports, and outlasts a reload', async () => {
  const editor = await Editor.launch({ settings: { 'glider.sweepSeconds': 0.03 } });
  const { page, results } = editor;
  await editor.open('life/life.cu');
  await editor.command('Glider: Sweep Board Sizes');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: 'rung 4: bits' }).click();
  await editor.screenshot('sweep-choice');
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();

  const rates = results.getByRole('table', { name: 'Rates' });
  await rates.getByRole('rowheader', { name: '2048' }).waitFor();
  await results.getByRole('progressbar').waitFor();
  await editor.screenshot('sweep-running');
  await results.getByRole('button', { name: 'Stop' }).click();
  await results.getByText('Stopped.').waitFor();
  expect(await rates.getByRole('columnheader').allInnerTexts()).toEqual([
    ...['side', 'life (emulated)', 'rung 4: bits (emulated)', 'CPU engine', 'CPU loop'],
  ]);
  expect(await results.locator('.plot polyline').count()).toBe(4);

  await results.getByRole('button', { name: 'Export CSV' }).click();
  await until('a name is offered', async () =>
    (await page.locator('.quick-input-widget input[type=text]').inputValue()).endsWith('sweep.csv'),
  );
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await until(
    'it is written',
    () => existsSync(path.join(editor.workspace, 'sweep.csv')) && editor.read('sweep.csv') !== '',
  );
  expect(editor.read('sweep.csv')).toMatch(/^life,emulated,256,256,[^]*^CPU engine,cpu,1024,1024,/m);

  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await page.locator('.monaco-workbench.vs').waitFor();
  await editor.reload();
  await rates.getByRole('rowheader', { name: '2048' }).waitFor();
  await editor.screenshot('sweep-light');
});
