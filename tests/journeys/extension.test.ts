import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/project';
import { Editor } from '../support/vscode';

const fixture = (name: string) => readFileSync(path.join(root, 'tests/fixtures/extension', name), 'utf8');

test("a PyTorch extension's kernel over rows runs as drafted, and follows its header under auto-save", async () => {
  const [name, header] = ['csrc/norm.cu', 'csrc/reduce.cuh'];
  const editor = await Editor.launch({ files: { [name]: fixture('norm.cu'), [header]: fixture('reduce.cuh') } });
  const { page, results } = editor;
  await editor.open(name);
  await editor.offer('Capture').waitFor();
  await editor.goTo(fixture('norm.cu').split('__global__')[0]!.split('\n').length, 20);
  await editor.command('Glider: Draft Launch Directive');
  await page.locator('.view-line', { hasText: 'guessed' }).first().waitFor();
  await page.keyboard.press('ControlOrMeta+s');
  await editor.lens(/32 sectors a request/).click();
  expect(editor.read(name)).toContain('rms_norm_kernel<float><<<n, 128>>>(zeros(n, n), random(n, n)');
  await results.getByText('rms_norm_kernel<float>').first().waitFor();

  await editor.edit(name, 'threadIdx.x * share + k', 'k * blockDim.x + threadIdx.x');
  await editor.lens(/uncoalesced accesses gone/).waitFor();

  await editor.command('File: Toggle Auto Save');
  await editor.open(header);
  await editor.type(header, 'return v;', 'return total;');
  await results.getByText(/^reduce\.cuh:\d+: .*total/).waitFor();
  await editor.screenshot('extension-header');
  await editor.type(header, 'return total;', 'return 2 * v;');
  await results.getByRole('button', { name: 'Accept Output' }).waitFor();
  await editor.type(header, 'return 2 * v;', 'return v;');
  await results.getByRole('button', { name: 'Accept Output' }).waitFor({ state: 'detached' });
});
