import { expect, test } from 'vitest';
import { descendants, until } from '../support/processes';
import { Editor } from '../support/vscode';

const program = `#include <stdio.h>

// glider: let n = 1 << 16
// glider: twice<<<n / 256, 256>>>(random(n))
__global__ void twice(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main() {
  int number, *device;
  printf("Number? ");
  scanf("%d", &number);
  cudaMalloc(&device, sizeof number);
  cudaMemcpy(device, &number, sizeof number, cudaMemcpyHostToDevice);
  twice<<<1, 1>>>(device);
  cudaMemcpy(&number, device, sizeof number, cudaMemcpyDeviceToHost);
  printf("Twice that is %d.\\n", number);
}
`;

test('a file with main offers Run Kernel and Run Program, whose terminal takes input', async () => {
  const editor = await Editor.launch({ files: { 'twice.cu': program } });
  const { page } = editor;
  const terminal = page.locator('.xterm-rows');
  await editor.open('twice.cu');
  await editor.act('Run Kernel');
  await editor.lens(/[\d.]+ [µm]s ±[\d.]+ \(emulated\)/).waitFor();

  await editor.act('Run Program');
  await terminal.getByText('Number?').waitFor();
  await page.keyboard.type('29');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('1\n');
  await terminal.getByText('Twice that is 42.').waitFor();
  await terminal.getByText('The program ran in').waitFor();
  expect(await terminal.innerText()).not.toContain('1 launch');
  await editor.lens(/\(emulated\) · 1 launch/).waitFor();
  await editor.screenshot('program');

  await editor.command('Glider: Run Program');
  await until('it waits for input again', () => descendants('/program', editor.serverPid).length === 1);
  await editor.lens('Stop').click();
  await terminal.getByText('Stopped.').waitFor();
  await until('the program is gone', () => descendants('/program', editor.serverPid).length === 0);
});

test('the doctor lists its findings, and the status item picks the device', async () => {
  const editor = await Editor.launch();
  const { page } = editor;
  await editor.open('life/life.cu');
  await editor.command('Glider: Doctor');
  await page.getByPlaceholder('Kernels run on: CPU emulator.').waitFor();
  await page.locator('.quick-input-list').getByText('Built and ran a kernel').last().waitFor();
  await editor.screenshot('doctor');
  await page.keyboard.press('Escape');

  await page.locator('.statusbar-item', { hasText: 'Glider: cpu' }).click();
  await editor.pick('Automatic');
  await page.locator('.statusbar-item', { hasText: 'Glider: auto' }).waitFor();
});
