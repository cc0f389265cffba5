import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const files = {
  'common/sizes.h': '#define COUNT (1 << 20)\n',
  'app/steps.h': 'void smooth(float* values, int turns);\n',
  'app/steps.cu': `#include <sizes.h>
__global__ void halve(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] /= 2; }
void smooth(float* values, int turns) {
  while (turns-- > 0) halve<<<COUNT / 256, 256>>>(values);
}
`,
  'app/main.cu': `#include <stdio.h>
#include <sizes.h>
#include "steps.h"

__global__ void shift(float* values) { values[threadIdx.x] += OFFSET; }

float host[COUNT];

int main(int, char** words) {
  float* values;
  cudaMalloc(&values, sizeof host);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  shift<<<1, 64>>>(values);
  smooth(values, atoi(words[2]));
  cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s: %g\\n", words[1], host[0]);
}
`,
  'compile_commands.json': '[]',
};

test('a project runs with arguments, shows a timeline, and is run again on save once it has run', async () => {
  const editor = await Editor.launch({ files });
  const { page, results } = editor;
  editor.write(
    'compile_commands.json',
    JSON.stringify([{ directory: editor.workspace, file: 'app/main.cu', command: 'nvcc -DOFFSET=48 -c app/main.cu' }]),
  );
  await editor.open('app/main.cu');
  await editor.command('Glider: Run Program with Arguments');
  await page.locator('.quick-input-widget input[type=text]').fill('"the answer" 3');
  await page.keyboard.press('Enter');
  await page.locator('.xterm-rows').getByText('the answer: 6').waitFor();
  await editor.command('View: Toggle Terminal');
  await editor.lens(/ran in .* transfers are <?\d+%/).click();
  await results.getByRole('listitem').filter({ hasText: 'halve' }).getByText('3×').waitFor();
  await results.getByRole('listitem').filter({ hasText: 'copies to the host' }).getByText('4.00 MiB').waitFor();
  await editor.screenshot('timeline');

  await editor.edit('app/main.cu', '+= OFFSET', '-= OFFSET');
  await editor.lens(/output changed · /).waitFor();
  await editor.edit('app/main.cu', '<<<1, 64>>>', '<<<1, dim3(40, 40)>>>');
  await editor.lens('failed: invalid launch').waitFor();
  await page.locator('.squiggly-error').first().waitFor();
  await results.getByText(/Line 13: shift never ran.*1600 threads a block/).waitFor();
});

test('the doctor offers IntelliSense settings, and adds them to existing ones', async () => {
  const editor = await Editor.launch({ files: { '.clangd': 'Index: {}\n' } });
  await editor.open('life/life.cu');
  await editor.command('Glider: Doctor');
  await editor.page.getByPlaceholder('Kernels run on').waitFor();
  await editor.pick('False errors');
  await editor.page.getByText('Which extension shows').waitFor();
  await editor.pick('cpptools');
  await editor.tab('c_cpp_properties.json').waitFor();
  await until('the settings are written', () =>
    editor.read('.vscode/c_cpp_properties.json').includes('"CUDA (Glider)"'),
  );

  await editor.command('Glider: Set Up IntelliSense');
  await editor.page.getByText('Which extension shows').waitFor();
  await editor.pick('clangd');
  await editor.page.getByText('now stand below your own').first().waitFor();
  expect(editor.read('.clangd')).toBe('Index: {}\n');
  await editor.command('File: Save All');
  await until('both are there', () => /^Index: {}\n---\n.*-xcuda/s.test(editor.read('.clangd')));
});

test('Check marks a race on its line, and the mended program passes', async () => {
  const source = `__global__ void histogram(int* bins) {
  bins[threadIdx.x % 26]++;
}

int main() {
  int* bins;
  cudaMalloc(&bins, 26 * sizeof(int));
  cudaMemset(bins, 0, 26 * sizeof(int));
  histogram<<<1, 64>>>(bins);
  cudaFree(bins);
}
`;
  const editor = await Editor.launch({ files: { 'histogram.cu': source } });
  await editor.open('histogram.cu');
  await editor.act('Check');
  await editor.lens('failed: race').waitFor();
  await editor.page.locator('.xterm-rows').getByText('Threads 0 and 26 of block 0 both update').waitFor();
  await editor.page.locator('.squiggly-error').first().waitFor();
  await editor.screenshot('check');
  await editor.edit('histogram.cu', 'bins[threadIdx.x % 26]++', 'atomicAdd(&bins[threadIdx.x % 26], 1)');
  await editor.command('Glider: Check');
  await editor.lens('checked by the emulator: 0 errors, 0 warnings').waitFor();
});

test('a kernel with no main is checked, and its finding stays through a save and an edit until the next Check', async () => {
  const source = `// glider: flip<<<1, 64>>>(zeros(64))
__global__ void flip(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x + 1;
  // wait
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
`;
  const editor = await Editor.launch({ files: { 'flip.cu': source } });
  const problem = (text: string | RegExp) => editor.page.locator('.markers-panel').getByText(text).first();
  await editor.open('flip.cu');
  await editor.act('Check');
  await editor.lens('failed: race').waitFor();
  await editor.command('View: Focus Problems');
  await problem(/^Thread \d+ of block 0 writes `tile/).waitFor();
  await editor.edit('flip.cu', '+ 1;', '+ 2;');
  await editor.lens(/emulated|counts cannot tell/).waitFor();
  await problem(/^Out of date; run Check again. Thread/).waitFor();
  await editor.screenshot('check-out-of-date');
  await editor.edit('flip.cu', '// wait', '__syncthreads();');
  await editor.act('Check');
  await editor.lens('checked by the emulator: 0 errors, 0 warnings').waitFor();
  await editor.command('View: Focus Problems');
  await problem('No problems have been detected').waitFor();
});
