import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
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
  await editor.lens('Run Kernel').click();
  await editor.lens(/[\d.]+ [µm]s ±[\d.]+ \(emulated\)/).waitFor();

  await editor.lens('Run Program').click();
  await terminal.getByText('Number?').waitFor();
  await page.keyboard.type('29');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('1\n');
  await terminal.getByText('Twice that is 42.').waitFor();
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

test('Debug says which extension is missing', async () => {
  const editor = await Editor.launch({ files: { 'twice.cu': program } });
  await editor.open('twice.cu');
  await editor.lens('Debug').click();
  await editor.page.getByText('install the extension C/C++ (ms-vscode.cpptools)').first().waitFor();
  await editor.screenshot('debug-missing');
});

test("Debug hands the emulator's build to a C++ debugger", async () => {
  const editor = await Editor.launch({ files: { 'twice.cu': program }, hasCompanion: true });
  await editor.open('twice.cu');
  await editor.lens('Debug').click();
  const launched = await until(
    'it is handed over',
    () => existsSync(`${editor.workspace}/launched.json`) && editor.read('launched.json'),
  );
  const configuration = JSON.parse(launched) as { program: string };
  expect(configuration).toMatchObject({
    type: 'cppdbg',
    request: 'launch',
    cwd: editor.workspace,
    args: [],
    MIMode: 'gdb',
  });
  expect(execFileSync(configuration.program, { input: '21', encoding: 'utf8' })).toContain('Twice that is 42.');
});
