import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lineOf } from '../support/lab';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const lldbDap = process.env.GLIDER_TEST_LLDB_DAP;
const program = `#include <stdio.h>

__global__ void scale(int* values, int factor) {
  int product = threadIdx.x * factor;
  values[threadIdx.x] = product;
}

int main(int count, char** words) {
  for (int at = 1; at < count; at++) printf("[%s]", words[at]);
  int factor = 0, *values;
  printf("Factor?\\n");
  scanf("%d", &factor);
  cudaMallocManaged(&values, 2 * sizeof *values);
  scale<<<1, 2>>>(values, factor);
  cudaDeviceSynchronize();
  printf("The last is %d.\\n", values[1]);
}
`;
const files = { 'scale.cu': program };
const [typed, printed] = [`plain 'a b' 'c;$HOME"'`, '[plain][a b][c;$HOME"]'];

async function openWithArguments(editor: Editor) {
  await editor.open('scale.cu');
  await editor.command('Glider: Run Program with Arguments');
  await editor.page.getByText('Arguments for scale.cu').waitFor();
  await editor.page.locator('.quick-input-widget input[type=text]').fill(typed);
  await editor.page.keyboard.press('Enter');
  await editor.page.locator('.xterm-rows', { hasText: `${printed}Factor?` }).waitFor();
  await editor.command('Terminal: Kill All Terminals');
}

test('Debug says which extension is missing', async () => {
  const editor = await Editor.launch({ files });
  await editor.open('scale.cu');
  await editor.act('Debug');
  await editor.page.getByText('install the extension C/C++ (ms-vscode.cpptools)').first().waitFor();
  await editor.screenshot('debug-missing');
});

test("Debug hands the emulator's build to cpptools, and says that no breakpoint is set", async () => {
  const editor = await Editor.launch({ files, hasCompanion: true });
  await openWithArguments(editor);
  await editor.act('Debug');
  const launched = await until(
    'it is handed over',
    () => existsSync(`${editor.workspace}/launched.json`) && editor.read('launched.json'),
  );
  const configuration = JSON.parse(launched) as { program: string; args: string[] };
  expect(configuration).toMatchObject({ type: 'cppdbg', request: 'launch', cwd: editor.workspace, MIMode: 'gdb' });
  // gdb starts a program through a shell.
  const shell = ['-c', `"$0" ${configuration.args.join(' ')}`, configuration.program];
  expect(execFileSync('sh', shell, { input: '21', encoding: 'utf8' })).toBe(`${printed}Factor?\nThe last is 21.\n`);
  await editor.page.getByText('No breakpoint is set').first().waitFor();
});

test.skipIf(!lldbDap)('under lldb-dap, a program gets its arguments and input, and stops in each thread', async () => {
  const editor = await Editor.launch({ files, lldbDap });
  const { page } = editor;
  const shows = (name: string, value: number) =>
    page.locator('.debug-variables .expression', { hasText: new RegExp(`^${name}\\s*=\\s*${value}$`) }).waitFor();
  await openWithArguments(editor);
  await editor.goTo(lineOf(program, '= product'), 1);
  await page.keyboard.press('F9');
  await editor.act('Debug');
  await page.locator('.xterm-rows', { hasText: `${printed}Factor?` }).waitFor();
  await page.locator('.xterm-screen').click();
  await page.keyboard.type('21\n');
  await shows('product', 0);
  await shows('factor', 21);
  await editor.command('Debug: Continue');
  await shows('product', 21);
  await editor.screenshot('debug-stopped');
  await editor.command('Debug: Continue');
  await page.locator('.xterm-rows', { hasText: 'The last is 21.' }).waitFor();
});
