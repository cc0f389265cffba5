import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bugs } from '../support/lab';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const example = 'life/life.cu';
const gun = `#N <b>Gun</b>
#C <img src=x onerror="document.body.remove()"> stays text.
x = 36, y = 9, rule = B3/S23
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!
`;

/** Moves the mouse to a point of the board, given in shares of its sides. */
async function pointAt({ viewer, page }: Editor, across: number, down: number) {
  const { x, y, width, height } = (await viewer.locator('canvas').boundingBox())!;
  await page.mouse.move(x + across * width, y + down * height, { steps: 3 });
}

async function drag(editor: Editor, from: [number, number], to: [number, number]) {
  await pointAt(editor, ...from);
  await editor.page.mouse.down();
  await pointAt(editor, ...to);
  await editor.page.mouse.up();
}

async function saveAs(editor: Editor, button: string, name: string) {
  const file = path.join(editor.workspace, name);
  await editor.press(button);
  const input = editor.page.locator('.quick-input-widget input[type=text]');
  await until('the dialog offers a name', async () => (await input.inputValue()).includes('-board.'));
  await input.fill(file);
  await editor.page.keyboard.press('Enter');
  await until('the file is there', () => existsSync(file));
  return readFileSync(file);
}

test('a pattern file opens on the built-in engine, takes edits, is saved, and outlives its window', async () => {
  const editor = await Editor.launch({
    files: { 'gun.rle': gun },
    settings: { 'workbench.colorTheme': 'Light Modern' },
  });
  const { viewer, page } = editor;
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await editor.open('gun.rle');
  await editor.shows({ Generation: '0', Population: '36', Rate: 'paused', Device: 'CPU' });
  await editor.press('<b>Gun</b>');
  await viewer.getByText('<img src=x onerror="document.body.remove()"> stays text.').waitFor();
  await page.keyboard.press('Escape');

  await editor.press('Age colours');
  await viewer.getByLabel('Speed').focus();
  for (let step = 0; step < 31; step++) await page.keyboard.press('n');
  await editor.shows({ Generation: '31' });
  await page.keyboard.press('b');
  await editor.shows({ Generation: '30', Population: '41' });
  await page.keyboard.press('r');
  await editor.shows({ Generation: '0', Population: '36' });

  await page.keyboard.press('m');
  await drag(editor, [0.2, 0.3], [0.8, 0.7]);
  await page.keyboard.press('ControlOrMeta+c');
  await viewer.getByText('Copied a 36×9 pattern as RLE.').waitFor();
  await pointAt(editor, 0.5, 0.85);
  await page.keyboard.press('ControlOrMeta+v');
  await editor.shows({ Population: '72' });
  await editor.screenshot('viewer-light-pasted');
  await page.keyboard.press('Escape');
  await editor.press('Erase');
  await drag(editor, [0.1, 0.5], [0.9, 0.5]);
  await until('cells are erased', async () => Number(await editor.figure('Population')) < 72);
  await page.keyboard.press('ControlOrMeta+z');
  await editor.shows({ Population: '72' });

  await editor.press('Board…');
  await viewer.getByLabel('Width').fill('200');
  await viewer.getByLabel('Rule').fill('B9');
  await editor.press('Apply');
  await viewer.getByRole('alert').getByText('"B9" is not a rule').waitFor();
  await viewer.getByLabel('Rule').fill('B36/S23');
  await viewer.getByLabel('Edges').selectOption('Dead');
  await editor.screenshot('viewer-light-board');
  await editor.press('Apply');
  await viewer.getByText('B36/S23, dead edges · 200×256').waitFor();
  expect(String(await saveAs(editor, 'Save…', 'two.rle'))).toContain('rule = B36/S23:P200,256');
  expect(String((await saveAs(editor, 'Save picture…', 'two.png')).subarray(1, 4))).toBe('PNG');

  await editor.reload();
  await editor.shows({ Population: '72', Rate: 'paused' });
  await viewer.getByText('B36/S23, dead edges · 200×256').waitFor();
  expect(editor.read('gun.rle')).toBe(gun);
  await editor.press('Keys');
  await editor.screenshot('viewer-light-keys');
});

test("a kernel's board shows its blocks and its wrong cells, and keeps a drawing", async () => {
  const editor = await Editor.launch({ settings: { 'glider.life.boardSize': 128 } });
  const { viewer, page } = editor;
  await editor.open(example);
  await editor.act('Visualize');
  await editor.press('Age colours');
  await until('the soup has thinned', async () => (await editor.generation()) > 60);
  await editor.press('Launch grid');
  await pointAt(editor, 0.6, 0.4);
  await viewer.getByText(/^Cell \(\d+, \d+\) · thread \(\d+, \d+\) of block \(2, 1\)$/).waitFor();
  await editor.screenshot('viewer-dark-grid');

  await editor.press('Age colours');
  await editor.edit(example, ...bugs.wrongCell);
  await viewer.getByText(/This kernel is wrong/).waitFor();
  await viewer.getByRole('img', { name: /^((alive|dead), ){8}(alive|dead)$/ }).waitFor();
  await editor.press('Reset');
  await editor.press('Step');
  await until('it finds wrong cells', async () => Number(await editor.figure('Wrong')) > 10);
  await editor.screenshot('viewer-dark-wrong');

  await editor.press('Clear');
  await editor.shows({ Population: '0' });
  await editor.press('Draw');
  await drag(editor, [0.3, 0.5], [0.7, 0.6]);
  await until('the line is drawn', async () => Number(await editor.figure('Population')) > 45);
  await editor.press('Save…');
  await page.locator('.quick-input-widget').waitFor();
  await page.keyboard.press('Escape');
  const Population = await editor.figure('Population');
  await editor.command('File: New Untitled Text File');
  await editor.tab('Life: life.cu').click();
  await editor.shows({ Population });
  await editor.reload();
  await editor.shows({ Population, Generation: '0', Rate: 'paused' });
});

async function drawLine(editor: Editor) {
  await editor.press('Clear');
  await editor.shows({ Population: '0' });
  await editor.press('Draw');
  await drag(editor, [0.3, 0.5], [0.7, 0.6]);
  await until('the line is drawn', async () => Number(await editor.figure('Population')) > 5);
}

test('a drawing keeps its preview tab', async () => {
  const editor = await Editor.launch({ files: { 'one.rle': gun, 'two.rle': gun } });
  await editor.command('View: Show Explorer');
  await editor.page.getByRole('treeitem', { name: 'one.rle' }).click();
  await editor.shows({ Population: '36' });
  await drawLine(editor);
  await editor.page.getByRole('treeitem', { name: 'two.rle' }).click();
  await editor.tab('two.rle').waitFor();
  expect(await editor.tab('one.rle').count()).toBe(1);
});

test('a drawing outlives a visit to another file and a reload, and the viewer follows a rename', async () => {
  const source = readFileSync(path.resolve(import.meta.dirname, '../../examples', example), 'utf8');
  const files = { 'first.cu': source, 'second.cu': source };
  const editor = await Editor.launch({ files, settings: { 'glider.life.boardSize': 128 } });
  const { viewer, page } = editor;
  const visualize = async (name: string) => {
    await editor.open(name);
    await editor.act('Visualize');
    await editor.tab(`Life: ${name}`).waitFor();
  };
  await visualize('first.cu');
  await until('the board plays', async () => (await editor.generation()) > 0);
  await drawLine(editor);
  await editor.tab('first.cu').click();
  await editor.command('View: Show Explorer');
  const Population = await editor.figure('Population');
  await visualize('second.cu');
  await until('the other board plays', async () => (await editor.generation()) > 0);
  await editor.reload();
  // Until then, the panel may yet take the focus.
  await until('it plays again', async () => (await editor.generation()) > 0);
  await editor.tab('first.cu').click();
  await page.locator('.monaco-editor[data-uri$="/first.cu"] .view-line').first().waitFor();
  await editor.act('Visualize');
  await editor.tab('Life: first.cu').waitFor();
  await editor.shows({ Population, Rate: 'paused' });

  await editor.command('View: Show Explorer');
  await page.getByRole('treeitem', { name: 'first.cu' }).click();
  await page.keyboard.press('F2');
  await page.locator('.explorer-item input').fill('moved.cu');
  await page.keyboard.press('Enter');
  await editor.tab('Life: moved.cu').waitFor();
  await editor.edit('moved.cu', ...bugs.wrongCell);
  await viewer.getByText(/This kernel is wrong/).waitFor();
  await editor.shows({ Population });
});
