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
  await editor.act('Profile');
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
  const edge = (await page.locator('.editor-group-container').first().boundingBox())!;
  for (const line of await page.locator('.codelens-decoration').all()) {
    const last = (await line.locator('a').last().boundingBox())!;
    expect(last.x + last.width, 'the lenses fit beside the panel').toBeLessThan(edge.x + edge.width);
  }
  await page.locator('.codelens-decoration a[title^="More: "]').last().click();
  await page.locator('.quick-input-list').getByText('Keep one of its launches').waitFor();
  await editor.screenshot('lens-menu');
  await editor.pick('Profile: on');
  await until('the marks go', async () => (await marksIn(editor)) === '');

  const product = 'tuning/towards_cublas.cu';
  await editor.open(product);
  await editor.act('Profile');
  await results.getByRole('img', { name: /^Roofline\. It does 0\.1\d FLOP a byte/ }).waitFor();
  await editor.lens(/sectors a request/).waitFor();
  await editor.screenshot('product-naive');
  const [x, y] = ['x', 'y'].map((axis) => `blockIdx.${axis} * blockDim.${axis} + threadIdx.${axis};`);
  await editor.type(product, `row = ${x!}`, `column = ${x!}`);
  await editor.edit(product, `column = ${y!}`, `row = ${y!}`);
  await results
    .getByRole('img', { name: /^Roofline\. It does 0\.5 .* and did 0\.1\d before/ })
    .scrollIntoViewIfNeeded();
  await editor.lens(/uncoalesced accesses gone/).waitFor();
  await editor.screenshot('product-coalesced');
});
