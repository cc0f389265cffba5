import { expect, test } from 'vitest';
import { bugs } from '../support/lab';
import { descendants, until } from '../support/processes';
import { Editor } from '../support/vscode';

const example = 'life/life.cu';
const timed = /correct · [\d.]+ [µm]s\/gen \(emulated\)/;

async function visualize(options?: Parameters<typeof Editor.launch>[0]) {
  const editor = await Editor.launch(options);
  await editor.open(example);
  await editor.act('Visualize');
  await editor.lens(timed).waitFor();
  await until('the board plays', async () => (await editor.generation()) > 0);
  return editor;
}

async function carriesOn(editor: Editor) {
  const from = await editor.generation();
  await until('the board moves on', async () => (await editor.generation()) > from + 5);
}

test.for(['Dark Modern', 'Light Modern'])(
  'a bug is saved, found and mended while the board plays (%s)',
  async (theme) => {
    const look = theme.split(' ')[0]!.toLowerCase();
    const editor = await visualize({ settings: { 'workbench.colorTheme': theme } });
    const first = await editor.boardPixels();
    await until("the board's pixels change", async () => !first.equals(await editor.boardPixels()));
    await until('the soup has thinned', async () => (await editor.generation()) > 60);
    expect(await editor.figure('Device')).toBe('CPU emulator');
    expect(await editor.figure('Rate')).toMatch(/cells\/s, emulated/);
    await editor.screenshot(`loop-${look}-playing`);

    const [right, wrong] = bugs.wrongCell;
    const before = await editor.generation();
    await editor.edit(example, right, wrong);
    await editor.lens(/wrong at cell \(127, \d+\) in generation 1/).waitFor();
    await editor.viewer.getByText(/This kernel is wrong\. Cell \(127, \d+\) should be/).waitFor();
    await editor.page.locator('.squiggly-error').first().waitFor();
    await editor.screenshot(`loop-${look}-wrong`);

    await editor.edit(example, wrong, right);
    await editor.lens(timed).waitFor();
    await editor.viewer.locator('.notice').waitFor({ state: 'detached' });
    await editor.page.locator('.squiggly-error').first().waitFor({ state: 'detached' });
    expect(await editor.generation()).toBeGreaterThan(before);
    await carriesOn(editor);
    expect(await editor.page.locator('.notification-toast').count()).toBe(0);
    await editor.screenshot(`loop-${look}-mended`);
  },
);

test('the board takes new code, and keeps the old through every kind of failure', async () => {
  const editor = await visualize({ settings: { 'glider.timeoutSeconds': 2 } });
  const failures = [
    [bugs.typo, /does not compile: 1 error/, /Line 21: .*wrold/],
    [bugs.outOfBounds, /wrong: out of bounds/, /Line 2\d: Thread \(0, 0\) of block \(0, 0\) reads/],
    [
      ['int neighbours = 0;', 'int neighbours = 0; while (size > 0) {}'],
      /failed: timeout/,
      /Line 19: The kernel did not finish in 2 s/,
    ],
  ] as const;
  for (const [index, [[right, wrong], lens, notice]] of failures.entries()) {
    await editor.edit(example, right, wrong);
    await editor.lens(lens).waitFor();
    await editor.viewer.getByText(notice).waitFor();
    await carriesOn(editor);
    await editor.screenshot(`failure-${index}`);
    await editor.edit(example, wrong, right);
    await editor.lens(timed).waitFor();
  }

  const reached = await editor.generation();
  for (const { pid } of descendants('worker.js', editor.serverPid)) process.kill(pid, 'SIGKILL');
  await editor.viewer.getByText(/The board is back at generation/).waitFor();
  expect(await editor.generation()).toBeGreaterThan(reached / 2);
  await carriesOn(editor);

  // With no births the cells can only die, which shows whose code steps the board.
  await editor.edit(example, 'neighbours == 3 || (alive && neighbours == 2)', 'alive && neighbours == 8');
  await editor.lens(/correct for B\/S8/).waitFor();
  await until('the board is empty', async () => (await editor.figure('Population')) === '0');
});

test('the viewer pauses, steps, changes speed, zooms, pans and takes patterns', async () => {
  const editor = await visualize({ files: { 'broken.rle': 'x = 3, y = 1\n3o%!' } });
  const { viewer, page } = editor;
  const press = (name: string) => editor.press(name);
  const changesPixels = async (action: () => Promise<unknown>) => {
    const before = await editor.boardPixels();
    await action();
    await until('the picture changes', async () => !before.equals(await editor.boardPixels()));
  };

  await press('Pause');
  await press('Pattern…');
  await editor.pick('Gosper');
  await until('the gun is on the board', async () => (await editor.figure('Population')) === '36');
  expect([await editor.generation(), await editor.figure('Rate')]).toEqual([0, 'paused']);
  await press('Step');
  await viewer.locator('canvas').focus();
  for (let step = 1; step < 30; step++) await page.keyboard.press('n');
  await until('it has stepped 30 times', async () => (await editor.generation()) === 30);
  expect(await editor.figure('Population')).toBe('41');

  await changesPixels(() => press('Zoom in'));
  const box = (await viewer.locator('canvas').boundingBox())!;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y);
  await changesPixels(() => page.mouse.wheel(0, -450));
  await changesPixels(async () => {
    await page.mouse.down();
    await page.mouse.move(x + 20, y - 60, { steps: 3 });
    await page.mouse.up();
  });
  await editor.screenshot('viewer-zoomed');
  await changesPixels(() => press('Fit'));

  await press('Pattern…');
  await editor.pick('broken.rle');
  await viewer.getByText(/Line 2: "%" has no meaning/).waitFor();
  expect([await editor.generation(), await editor.figure('Population')]).toEqual([30, '41']);

  await press('Soup');
  await until(
    'there is a new soup',
    async () => (await editor.generation()) === 0 && (await editor.figure('Population')).startsWith('3'),
  );
  await viewer.getByLabel('Speed').selectOption('Flat out');
  await press('Play');
  await until('it has run far', async () => (await editor.generation()) > 2500);
});

test('the viewer survives a hidden tab and a window reload', async () => {
  const editor = await visualize({ settings: { 'glider.life.boardSize': 2048 } });
  await editor.viewer.getByRole('button', { name: 'Pause' }).click();
  await until('it is paused', async () => (await editor.figure('Rate')) === 'paused');
  const paused = await editor.generation();
  await editor.screenshot('viewer-density');
  await editor.command('File: New Untitled Text File');
  await editor.tab('Life: life.cu').click();
  await until('the board is back', async () => (await editor.generation()) === paused);
  expect(await editor.figure('Rate')).toBe('paused');

  await editor.tab('life.cu').click();
  await editor.reload();
  await until('the board is back', async () => (await editor.generation()) === paused);
  await editor.press('Play');
  await until('the board plays again', async () => (await editor.figure('Rate')).includes('cells/s'));
});
