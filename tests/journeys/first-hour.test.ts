import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const files = {
  'app/include/scale.h': '#define GAIN 2\nint scale(int number);\n',
  'app/kernels/scale.cu': `#include "scale.h"
__global__ void times(int* p) { *p *= GAIN; }
int scale(int number) {
  int* p;
  cudaMalloc(&p, 4);
  cudaMemcpy(p, &number, 4, cudaMemcpyHostToDevice);
  times<<<1, 1>>>(p);
  cudaMemcpy(&number, p, 4, cudaMemcpyDeviceToHost);
  cudaFree(p);
  return number;
}
`,
  'app/src/main.cu': `#include <stdio.h>
#include "scale.h"
int main() {
  int number;
  printf("Number? ");
  if (scanf("%d", &number) != 1) return 3;
  printf("It is %d.\\n", scale(number));
}
`,
};

test('a program in three folders waits at its prompt, takes keys typed ahead, and follows its header', async () => {
  const editor = await Editor.launch({ files, settings: { 'glider.timeoutSeconds': 3 } });
  const { page } = editor;
  const terminal = page.locator('.xterm-rows:visible');
  await editor.open('app/src/main.cu');
  await editor.lens('Run Program').click();
  await terminal.getByText('Building and running').waitFor();
  await page.keyboard.type('2');
  await terminal.getByText('Number?').waitFor();
  await sleep(4500);
  await page.keyboard.type('1\n');
  await terminal.getByText('It is 42.').waitFor();

  await editor.open('app/include/scale.h');
  await editor.edit('app/include/scale.h', 'GAIN 2', 'GAIN 3');
  await terminal.getByText('It is 63.').waitFor();
  expect(await terminal.innerText()).not.toContain('It is 42.');
  await editor.screenshot('repeated-program');

  await editor.type('app/include/scale.h', 'GAIN 3', 'GAIN 4');
  await editor.tab('main.cu').click();
  await editor.lens('Run Program').click();
  await terminal.getByText('Building and running').waitFor();
  await page.keyboard.type('5\n');
  await terminal.getByText('It is 20.').waitFor();

  await editor.lens('Run Program').click();
  await until('the terminal is new', async () => !(await terminal.innerText()).includes('It is'));
  await terminal.getByText('Number?').waitFor();
  await page.keyboard.type('x\n');
  await editor.lens('failed: exit status 3').waitFor();
});

test('a task runs with unsaved edits, and New Kernel File makes a folder', async () => {
  const source = '#include <stdio.h>\nint main() { puts("turn 0"); }\n';
  const task = {
    label: 'go',
    type: 'glider',
    command: 'run',
    file: 'hello.cu',
    problemMatcher: [],
    group: { kind: 'build', isDefault: true },
  };
  const editor = await Editor.launch({
    files: { 'hello.cu': source, '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: [task] }) },
  });
  const { page } = editor;
  await editor.open('hello.cu');
  await editor.lens('Run Program').waitFor();
  for (const turn of [1, 2, 3]) {
    await editor.type('hello.cu', `turn ${turn - 1}`, `turn ${turn}`);
    await editor.command('Tasks: Run Build Task');
    await page.locator('.xterm-rows:visible').getByText(`turn ${turn}`).waitFor();
  }

  await editor.command('Glider: New Kernel File');
  await editor.pick('Program');
  const input = page.locator('.quick-input-widget input[type=text]');
  await until('the dialog has a name', async () => (await input.inputValue()).endsWith('program.cu'));
  await input.fill(`${editor.workspace}/fresh/first.cu`);
  await until('the file opens', async () => {
    if (await input.isVisible()) await input.press('Enter');
    await sleep(500);
    return editor.tab('first.cu').isVisible();
  });
  await until('it has the template', () => editor.read('fresh/first.cu').includes('int main'));
});
