import { chmodSync, existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { descendants, isAlive, until } from '../support/processes';
import { Editor, scratchFolder } from '../support/vscode';

test('nothing outlives an extension host that is killed while a kernel and a program spin', async () => {
  const spin = '__global__ void spin(int* p) { while (atomicAdd(p, 0) == 0) {} }\n';
  const editor = await Editor.launch({
    files: {
      'kernel.cu': `// glider: spin<<<1, 1>>>(zeros(1))\n${spin}`,
      'program.cu': `${spin}int main() { int* p; cudaMalloc(&p, 4); cudaMemset(p, 0, 4); spin<<<1, 1>>>(p); }\n`,
    },
    settings: { 'glider.timeoutSeconds': 600 },
  });
  for (const name of ['kernel.cu', 'program.cu']) {
    await editor.open(name);
    await editor.command('Glider: Run');
  }
  const [host] = descendants('--type=extensionHost', editor.serverPid);
  const spins = (part: string) => descendants(part, host!.pid).some(({ cpuSeconds }) => cpuSeconds >= 2);
  await until('both spin', () => spins('worker.js') && spins('/program'));
  const started = descendants('', host!.pid);
  process.kill(host!.pid, 'SIGKILL');
  await until('they are all gone', () => !started.some(({ pid }) => isAlive(pid)));
});

test('an untrusted workspace compiles and runs nothing, however a command is called', async () => {
  const [folder, HOME] = [scratchFolder(), scratchFolder()];
  const [cache, sign] = [path.join(folder, 'cache'), path.join(folder, 'ran')];
  const editor = await Editor.launch({
    trusted: false,
    hasCompanion: true,
    environment: { GLIDER_CACHE_DIR: cache, HOME },
    files: {
      tool: `#!/bin/sh\ntouch ${sign}\n`,
      'blinker.rle': 'x = 3, y = 1\n3o!',
      '.vscode/tasks.json': JSON.stringify({
        version: '2.0.0',
        tasks: [{ label: 'life', type: 'glider', command: 'run', file: 'life/life.cu' }],
      }),
      '.vscode/settings.json': JSON.stringify({
        'glider.nvccPath': './tool',
        'glider.hostCompilerPath': './tool',
        'glider.life.visualizeOnStartup': 'life/life.cu',
      }),
    },
  });
  const { page } = editor;
  chmodSync(path.join(editor.workspace, 'tool'), 0o755);
  await editor.lens('Visualize').waitFor();
  await editor.edit('life/life.cu', 'Three neighbours', 'Exactly three neighbours');
  await editor.act('Visualize');
  await page.getByText('only in a workspace that you trust').first().waitFor();
  await editor.act('Run');
  await editor.command('Glider: Verify');
  await editor.command('Call Every Command');
  const called = await until(
    'all are called',
    () => existsSync(path.join(editor.workspace, 'called.json')) && editor.read('called.json'),
  );
  expect(JSON.parse(called)).toEqual(
    expect.arrayContaining(manifest.contributes.commands.map(({ command }) => command)),
  );
  await editor.screenshot('untrusted');
  expect([existsSync(sign), existsSync(cache), descendants('supervisor.js', editor.serverPid)]).toEqual([
    false,
    false,
    [],
  ]);

  // The task has asked for trust. With it, the same workspace does run its tool.
  await page.getByRole('button', { name: /^Trust.*Continue/ }).click();
  await until('the tool runs', () => existsSync(sign));
});

test('markup and command links in names and output stay text', async () => {
  const markup = '<img src=x>[a](command:glider.showLog)$(zap)';
  const name = `=${markup}.cu`;
  const source = `#include <stdio.h>
// glider: fill<decltype(sizeof("${markup}"))><<<1, 1>>>(zeros(1))
template <class T> __global__ void fill(int* p) { *p = 1; }
int main() { puts("${markup}"); }
// With a second instance, the first goes by the name that its directive gives it.
template __global__ void fill<char>(int*);
`;
  const editor = await Editor.launch({
    files: { [name]: source, [`${markup}.rle`]: `#N ${markup}\nx = 3, y = 1\n3o!` },
  });
  const { page } = editor;
  const expectText = async (part: ReturnType<typeof page.locator>) => {
    await until('the markup shows as text', async () => (await part.innerText()).replace(/\s/g, ' ').includes(markup));
    expect(await part.locator('img, .codicon-zap, a[href^="command:"], a[data-href^="command:"]').count()).toBe(0);
  };
  await page.getByRole('treeitem', { name }).dblclick();
  await editor.act('Run Kernel');
  await expectText(editor.lens('emulated'));
  await editor.goTo(3, 37);
  await editor.command('Show or Focus Hover');
  await expectText(page.locator('.monaco-hover:visible', { hasText: 'Result' }));
  await editor.lens('emulated').click();
  await expectText(editor.results.locator('body'));
  await editor.screenshot('markup');
  await editor.command('View: Close All Editors');

  await page.getByRole('treeitem', { name }).dblclick();
  await editor.act('Run Program');
  await expectText(page.locator('.xterm-rows'));
  editor.write(name, `#error ${markup}\n${source}`);
  await editor.command('Glider: Debug Program');
  const notice = page.locator('.notification-list-item-message', { hasText: 'nothing to debug' });
  await notice.waitFor();
  expect([await notice.innerText(), await notice.locator('a').count()]).toEqual([
    expect.stringContaining('(command:glider.showLog)'),
    0,
  ]);
  await editor.command('View: Close All Editors');

  await page.getByRole('treeitem', { name: `${markup}.rle` }).dblclick();
  await editor.shows({ Population: '3' });
  await expectText(editor.viewer.locator('body'));
});
