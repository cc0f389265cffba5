import { expect, test } from 'vitest';
import { spinner } from '../device/edit-cases';
import { until } from '../support/processes';
import { hasNvcc, hasNvdisasm } from '../support/project';
import { Editor } from '../support/vscode';

test('each edit gets a verdict, and the history has a chart, diffs and a pin that outlast a reload', async () => {
  const editor = await Editor.launch({ files: { 'spin.cu': spinner(20000) } });
  const { page, results } = editor;
  await editor.open('spin.cu');
  await editor.act('Run');
  await editor.lens(/\(emulated\)/).waitFor();
  await editor.edit('spin.cu', '20000', '4000');
  await editor.lens(/less work for a GPU than the last run/).click();
  await results.getByRole('button', { name: 'Diff version 2' }).waitFor();
  await results.locator('.chart canvas').waitFor();

  await editor.edit('spin.cu', 'value * 1', 'value * 3');
  await editor.lens(/output changed/).waitFor();
  await results.getByRole('table', { name: 'Values of out' }).getByText('6', { exact: true }).first().waitFor();
  await editor.screenshot('output-changed');
  await editor.lens('Accept Output').click();
  await results.getByRole('button', { name: 'Pin version 3' }).waitFor();
  await results.getByRole('button', { name: 'Pin version 1' }).click();
  await results.getByText('Pinned', { exact: true }).waitFor();

  await page.reload();
  await editor.lens('Run').waitFor();
  // A browser may not have stored the layout just before the reload.
  await editor.command('Glider: Show Results');
  await results.getByText('Pinned', { exact: true }).waitFor();
  await editor.edit('spin.cu', 'turn < 4000', 'turn < 1000');
  await editor.lens(/less work for a GPU than pinned/).waitFor();
  await results.getByRole('button', { name: 'Diff version 1' }).click();
  await page.locator('.monaco-diff-editor').getByText('20000').first().waitFor();
  await editor.screenshot('history');
});

test('a kernel is checked against its reference, shown as a heat map, and tuned with an edit that can be undone', async () => {
  const editor = await Editor.launch({ settings: { 'workbench.colorTheme': 'Light Modern' } });
  const { page, results } = editor;
  const name = 'tuning/matmul.cu';
  await editor.open(name);
  await editor.lens('Tune').waitFor();
  await editor.act('Run');
  await editor.lens(/matches plain · .*\(emulated\)/).click();
  await results.getByRole('img', { name: 'Heat map of c' }).click();
  await results
    .getByRole('table', { name: 'Values of c' })
    .getByRole('rowheader', { name: '136', exact: true })
    .waitFor();
  await editor.screenshot('outputs');

  await editor.act('Tune');
  await editor.lens(/best: TILE = (16|32) · less work for a GPU/).waitFor();
  await editor.screenshot('tune');
  await editor.tab('matmul.cu').click();
  await page.keyboard.press('ControlOrMeta+s');
  await until('the best setting is saved', () => /define TILE (16|32)[^]*TILE = \1, 4, /.test(editor.read(name)));
  await page.keyboard.press('ControlOrMeta+z');
  await page.keyboard.press('ControlOrMeta+s');
  await until('it is undone', () => /define TILE 8[^]*TILE = 8, 4, 16, 32/.test(editor.read(name)));

  await editor.type(name, '8, 4, 16, 32', '8, 64');
  await editor.act('Tune');
  await results.getByText('1 setting dropped').click();
  await results.getByText('4096 threads a block').waitFor();
});

const undirected = `__global__ void scale(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 3 * in[i];
}

int main() {
  int count = 5000;
  float *in, *out;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  scale<<<(count + 127) / 128, 128>>>(in, out, count);
}
`;

test('a code action drafts a directive, a hover gives occupancy, and PTX and SASS follow the cursor', async ({
  skip,
}) => {
  skip(!hasNvcc || !hasNvdisasm, 'needs nvcc and nvdisasm');
  const editor = await Editor.launch({ files: { 'scale.cu': undirected } });
  const { page } = editor;
  await editor.open('scale.cu');
  await editor.lens('Run Program').waitFor();
  await editor.tab('scale.cu').click();
  await editor.quickFix('Draft a launch directive');
  await editor.lens('Run Kernel').waitFor();
  await page.keyboard.press('ControlOrMeta+s');
  await editor.lens(/\(emulated\)/).waitFor();
  expect(editor.read('scale.cu')).toContain(
    '// glider: scale<<<(count + 127) / 128, 128>>>(random(count), zeros(count), count)',
  );

  await editor.goTo(3, 18);
  await editor.command('Show or Focus Hover');
  await page
    .locator('.monaco-hover')
    .getByText(/100% with 128 threads a block/)
    .waitFor();
  await editor.screenshot('hover');
  await page.keyboard.press('Escape');

  for (const [kind, load, index] of [
    ['PTX', /ld\.global/, /%ctaid/],
    ['SASS', /LDG/, /CTAID/],
  ] as const) {
    await editor.goTo(6, 1);
    await editor.command(`Glider: Show ${kind}`);
    await editor.tab(`scale.cu.${kind.toLowerCase()}`).waitFor();
    await until(
      'the load is marked',
      async () => load.test(await editor.markedText()) && !index.test(await editor.markedText()),
    );
    await editor.screenshot(kind.toLowerCase());
    await editor.goTo(4, 1);
    await until(
      'the index is marked',
      async () => index.test(await editor.markedText()) && !load.test(await editor.markedText()),
    );
  }
  await editor.goTo(6, 1);
  await page.keyboard.press('Enter');
  await page.keyboard.press('ControlOrMeta+s');
  await until('the load is marked from its new line', async () => (await editor.markedText()).includes('LDG'));
  await editor.edit('scale.cu', '3 * in[i]', '__sinf(in[i])');
  await page.getByText('MUFU').first().waitFor();
});
