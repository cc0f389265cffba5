import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const name = 'tuning/transpose.cu';

/** The texts that decorations add at the ends of lines. */
function marksIn({ page }: Editor) {
  return page
    .locator('.view-line span[class*=TextEditorDecorationType]')
    .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, '::after').content).join());
}

test('Profile marks the lines that matter, draws a request, and follows saves until it is turned off', async () => {
  const editor = await Editor.launch();
  const { page, results } = editor;
  await editor.open(name);
  await editor.lens('Profile').click();
  await until('both lines are marked', async () =>
    /32 sectors a request; 4 would do.*32-way bank conflict/.test(await marksIn(editor)),
  );
  await results.getByRole('img', { name: /One warp writes “out” in 32 sectors/ }).waitFor();
  await page.locator('.view-line', { hasText: 'out[x' }).getByText('out').first().hover();
  await page.locator('.monaco-hover').getByText('Let threadIdx.x choose the column').waitFor();
  await editor.screenshot('profile-dark');
  expect(await page.locator('.squiggly-info').count()).toBe(0);

  await editor.command('Preferences: Toggle between Light/Dark Themes');
  await results.getByRole('button', { name: 'tiled', exact: true }).click();
  await results.getByRole('img', { name: /reads “tile” in 1 bank\. The busiest gives 32 words/ }).waitFor();
  await editor.screenshot('profile-light');

  await editor.edit(name, 'PAD 0', 'PAD 1');
  await editor.lens(/less work for a GPU than the last run · bank conflicts gone/).waitFor();
  expect(await marksIn(editor)).not.toContain('bank conflict');
  await editor.screenshot('profile-cured');
  await editor.lens('Profile: on').click();
  await until('the marks go', async () => (await marksIn(editor)) === '');
});
