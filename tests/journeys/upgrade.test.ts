// What earlier releases left in VS Code's storage. tests/fixtures/stored has it as they wrote it, for "/workspace".
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/project';
import { Editor } from '../support/vscode';

const files = { 'echo.cu': '#include <stdio.h>\nint main(int, char** given) { printf("got %s", given[1]); }\n' };

function stored(editor: Editor, name: string) {
  const text = readFileSync(path.join(root, 'tests/fixtures/stored', `${name}.json`), 'utf8');
  return text.replaceAll('/workspace', editor.workspace);
}

/** Opens the window again with these items in its workspace's storage, which code-server keeps in the browser. */
async function reopenWith({ page }: Editor, items: Record<string, unknown>) {
  const address = page.url();
  await page.goto(new URL('/healthz', address).href);
  await page.evaluate(async (entries) => {
    const { name } = (await indexedDB.databases()).find((one) => /^vscode-web-state-db-(?!global)/.test(one.name!))!;
    const opening = indexedDB.open(name!);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction('ItemTable', 'readwrite');
    for (const [key, value] of entries) writing.objectStore('ItemTable').put(JSON.stringify(value), key);
    await new Promise((resolve) => (writing.oncomplete = resolve));
  }, Object.entries(items));
  await page.goto(address);
}

async function reopenWithPanel(editor: Editor, id: string, name: string) {
  const location = (...parts: string[]) => ({
    ...{ scheme: 'vscode-remote', authority: new URL(editor.page.url()).host, $mid: 1 },
    path: path.join(editor.workspace, '../extensions/glider.glider-0.1.0', ...parts),
  });
  const panel = {
    ...{ viewType: `mainThreadWebview-${id}`, providedId: id, title: name, state: stored(editor, name) },
    ...{ extensionId: 'glider.glider', extensionLocation: location() },
    options: { allowScripts: true, localResourceRoots: [location('dist')] },
  };
  const group = { id: 0, editors: [{ id: 'workbench.editors.webviewInput', value: JSON.stringify(panel) }], mru: [0] };
  const serializedGrid = {
    root: { type: 'branch', data: [{ type: 'leaf', data: group, size: 1000 }], size: 800 },
    ...{ orientation: 1, width: 1000, height: 800 },
  };
  const layout = { serializedGrid, activeGroup: 0, mostRecentActiveGroups: [0] };
  await reopenWith(editor, { 'memento/workbench.parts.editor': { 'editorpart.state': layout } });
}

test('the viewer with its board, both panels, arguments, save toggles and the commands of captures all open', async () => {
  const editor = await Editor.launch({ files });
  const { page, viewer, results } = editor;
  await reopenWithPanel(editor, 'glider.life', 'viewer-2');
  await editor.shows({ Generation: '3', Population: '954', Rate: 'paused' });
  await viewer.getByRole('button', { name: 'Age colours', pressed: true }).waitFor();

  await reopenWithPanel(editor, 'glider.sweep', 'sweep-panel-1');
  await results.getByRole('table', { name: 'Rates' }).getByRole('rowheader', { name: '2304' }).waitFor();

  await reopenWithPanel(editor, 'glider.results', 'results-panel-1');
  await results.getByRole('heading', { name: 'life.cu' }).waitFor();

  const values = ['program-arguments-1', 'save-toggles-1', 'capture-commands-1'].map(
    (name) => JSON.parse(stored(editor, name)) as object,
  );
  await reopenWith(editor, { 'glider.glider': Object.assign({}, ...values) as object });
  await editor.open('echo.cu');
  await editor.act('Run Program');
  await page.locator('.xterm-rows').getByText('got the answer').waitFor();
  await editor.command('Glider: Toggle Run on Save');
  const status = page.locator('.statusbar-item', { hasText: 'saves of this file' });
  expect(await status.innerText()).toContain('Glider answers saves');
  await editor.open('life.cu');
  await editor.command('Glider: Capture a Launch');
  await page.locator('.quick-input-widget').getByText('Capture life').waitFor();
  expect(await page.locator('.quick-input-widget input[type=text]').inputValue()).toBe('python play.py --size 64');
});
