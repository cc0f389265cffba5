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
  await editor.act('Run Program');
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
  await editor.act('Run Program');
  await terminal.getByText('Building and running').waitFor();
  await page.keyboard.type('5\n');
  await terminal.getByText('It is 20.').waitFor();

  await editor.act('Run Program');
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

test("a failed launch stays marked through a save that runs only the kernel, and Get Started and a snippet's fields work", async () => {
  const source = `// glider: fill<<<1, 64>>>(zeros(64))
__global__ void fill(int* p) { p[threadIdx.x] = 1; }

int main() {
  int* p;
  cudaMalloc(&p, 256);  // for 64
  fill<<<1, 2048>>>(p);
}
`;
  const editor = await Editor.launch({ files: { 'fill.cu': source, 'empty.cu': '' } });
  const { page } = editor;
  const problem = (text: string | RegExp) => page.locator('.markers-panel').getByText(text).first();
  await editor.open('fill.cu');
  await editor.act('Run Program');
  await editor.lens('failed: invalid launch').waitFor();
  await editor.edit('fill.cu', 'for 64', 'for 64 numbers');
  await editor.lens(/\(emulated\)/).waitFor();
  await editor.command('View: Focus Problems');
  await problem(/^Out of date; run the program again\. fill never ran/).waitFor();
  await editor.type('fill.cu', '2048', '64');
  await editor.act('Run Program');
  await editor.lens(/ran in/).waitFor();
  await editor.command('View: Focus Problems');
  await problem('No problems have been detected').waitFor();
  await editor.command('View: Toggle Panel Visibility');

  await editor.command('View: Close All Editors');
  await page.locator('.command-center-center').click();
  await editor.pick('empty.cu');
  await page.locator('.monaco-editor[data-uri$="/empty.cu"]').click();
  for (const prefix of ['cuda-check', 'cuda-kernel']) {
    await page.keyboard.type(prefix, { delay: 50 });
    await page.locator('.suggest-widget .monaco-list-row.focused', { hasText: prefix }).waitFor();
    await page.keyboard.press('Tab');
    if (prefix === 'cuda-check') await page.keyboard.press('Enter');
  }
  await page.keyboard.type('cuda', { delay: 200 });
  await page.keyboard.press('Tab');
  await page.keyboard.type('double');
  await page.keyboard.press('ControlOrMeta+s');
  await until('it is saved', () => editor.read('empty.cu') !== '');
  expect(editor.read('empty.cu')).toMatch(/^__global__ void cuda\(const double\* in, double\* out/m);

  await editor.open('life/life.cu');
  await editor.act('Visualize');
  await editor.generation();
  await editor.command('Glider: Get Started');
  await page.locator('.getting-started-step .monaco-button', { hasText: 'Run the Doctor' }).waitFor();
  await editor.tab('Welcome').waitFor();
  await page.locator('.getting-started-media:visible').waitFor();
  await editor.screenshot('get-started');
});
