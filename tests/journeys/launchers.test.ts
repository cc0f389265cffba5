import { expect, test } from 'vitest';
import { Editor } from '../support/vscode';

const launcher = `#include <torch/extension.h>

__global__ void square(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i];
}

__global__ void halve(float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] /= 2;
}

extern "C" void solve(const float* input, float* output, int N) {
  square<<<(N + 63) / 64, 64>>>(input, output, N);
  halve<<<(N + 63) / 64, 64>>>(output, N);
}

torch::Tensor forward(torch::Tensor x) { return x; }
`;

test('a host function gets a draft, a lens, its parts and a chart of sizes, and the rest of its file is built later', async () => {
  const editor = await Editor.launch({ files: { 'solve.cu': launcher } });
  const { results } = editor;
  await editor.open('solve.cu');
  await editor.goTo(13, 18);
  await editor.command('Glider: Draft Launch Directive');
  await editor.page.locator('.view-line', { hasText: 'guessed' }).first().waitFor();
  await editor.edit('solve.cu', '1 << 20 // guessed', '65536, 1024, 4096, 16384');
  expect(editor.read('solve.cu')).toContain('// glider: solve(random(n), zeros(n), n)');
  await editor.lens(/\(emulated\)/).click();
  await results.getByRole('region', { name: 'Kernels and copies' }).getByText('halve').waitFor();
  await editor.screenshot('host-function');

  await editor.act('Tune');
  await results.getByRole('region', { name: 'Rate against size' }).locator('canvas').waitFor();
  await editor.screenshot('sizes');

  await editor.type('solve.cu', '#include <torch/extension.h>', '#include <vector>');
  await editor.edit('solve.cu', 'y[i] /= 2', 'y[i] *= 0.5f');
  await editor.page.locator('.squiggly-error').first().waitFor();
  await editor.lens(/counts cannot tell|work for a GPU/).waitFor();
  await editor.screenshot('host-mistake');
});
