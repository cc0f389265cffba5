import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { withoutToolkit } from '../support/project';
import { Editor, scratchFolder } from '../support/vscode';

test('the walkthrough leads from the doctor to a faster Life, with no GPU and no toolkit', async () => {
  const HOME = scratchFolder();
  // VSCODE_CLI keeps VS Code from taking the PATH of a login shell.
  const editor = await Editor.launch({
    environment: { ...(await withoutToolkit(HOME)), HOME, VSCODE_CLI: '1' },
    settings: { 'glider.device': 'auto' },
  });
  const { page } = editor;
  const take = async (step: string, button: string) => {
    // A click on it while it is in front makes VS Code forget which walkthrough it shows.
    if (!(await page.locator('.getting-started-step').first().isVisible())) await editor.tab('Welcome').click();
    await page.locator('.getting-started-step', { hasText: step }).locator('h3').click();
    await page.locator('.getting-started-step .monaco-button', { hasText: button }).click();
  };
  await page.setViewportSize({ width: 1400, height: 1100 });
  await editor.command('Glider: Get Started');
  await page.locator('.getting-started-step .monaco-button', { hasText: 'Run the Doctor' }).click();
  await page.getByText('Glider Doctor', { exact: true }).waitFor();
  await page.locator('.part.statusbar').click();
  await page.getByPlaceholder('Kernels run on: CPU emulator.').click();
  await page.locator('.quick-input-list').getByText('No nvcc was found').waitFor();
  await editor.screenshot('walk-doctor');
  await page.keyboard.press('Escape');

  await take('Run a first kernel', 'Open the Vector Add');
  await editor.act('Run Program');
  await editor.lens(/\(emulated\) · 1 launch/).waitFor();
  await editor.screenshot('walk-run');

  await take('Find a first bug', 'Open the Race');
  await editor.tab('05_one_value.cu').waitFor();
  await editor.act('Check');
  await editor.lens(/failed: race/).waitFor();
  await editor.screenshot('walk-bug');
  await editor.type('05_one_value.cu', '*counter += 1;', 'atomicAdd(counter, 1);');
  await page.keyboard.press('ControlOrMeta+s');
  await editor.lens('compiles').waitFor();
  await editor.act('Check');
  await editor.lens(/0 errors/).waitFor();
  await editor.command('View: Toggle Panel Visibility');

  await take('Watch the Game of Life', 'Open the Life Kernel');
  await editor.act('Visualize');
  await editor.lens(/correct · .*cells\/s/).waitFor();
  await editor.screenshot('walk-life');

  await take('Make it faster', 'Open the Faster Kernel');
  await editor.tab('life4_bits.cu').waitFor();
  await editor.act('Run');
  await editor.lens(/correct · .*cells\/s/).waitFor();
  await editor.screenshot('walk-faster');
  await page.locator('.tabs-container .tab').first().click();
  await until(
    'the steps before the chart are ticked',
    async () => (await page.locator('.getting-started-step .codicon.complete').count()) === 4,
  );
  // Opening more examples has left the mended one alone.
  expect(readFileSync(`${HOME}/glider-examples/course/05_one_value.cu`, 'utf8')).toContain('  atomicAdd(counter, 1);');
});

test('a new kernel file runs at once, and its directives are coloured, explained and completed', async () => {
  const editor = await Editor.launch();
  const { page } = editor;
  await editor.command('Glider: New Kernel File');
  await page.getByText('What should the new file hold?').waitFor();
  await editor.pick('Kernel');
  await until('it suggests a name', async () =>
    (await page.locator('.quick-input-widget input[type=text]').inputValue()).endsWith('/kernel.cu'),
  );
  await page.getByRole('button', { name: 'OK' }).click();
  await editor.lens(/\(emulated\)/).waitFor();
  await page.keyboard.type('plus');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ControlOrMeta+s');
  await until('both names change', () => /plus<<<.*\n__global__ void plus\(/.test(editor.read('kernel.cu')));

  const line = page.locator('.view-line', { hasText: 'ceil_div' });
  const colourOf = (text: string) =>
    line
      .getByText(text)
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  expect(new Set(await Promise.all(['glider:', 'ceil_div', 'threads'].map(colourOf))).size).toBe(3);
  await line.getByText('zeros').hover();
  await page.locator('.monaco-hover', { hasText: 'A buffer of zeros' }).waitFor();
  await editor.screenshot('directive-hover');

  await editor.goTo(4, 200);
  await page.keyboard.type(' by', { delay: 300 });
  await page.locator('.suggest-widget .monaco-list-row.focused', { hasText: 'bytes' }).waitFor();
  await editor.screenshot('directive-completion');
  await page.keyboard.press('Tab');
  await page.keyboard.type('12 * n');
  await page.keyboard.press('ControlOrMeta+s');
  await editor.lens(/B\/s/).waitFor();
});
