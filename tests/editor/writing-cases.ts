// Snippets and tasks, inside VS Code's extension host.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { withBug } from '../support/lab';
import { expand, snippets } from '../support/snippets';
import { example, open, replaceText, reportAfter, save, write } from './helpers';

async function exitStatusOf(label: string) {
  const task = (await vscode.tasks.fetchTasks()).find(({ name }) => name === label);
  const ending = new Promise((resolve) => {
    const listener = vscode.tasks.onDidEndTaskProcess(({ exitCode }) => {
      listener.dispose();
      resolve(exitCode);
    });
  });
  await vscode.tasks.executeTask(task!);
  return ending;
}

export const writingCases: Record<string, () => Promise<void>> = {
  async 'VS Code expands each snippet to the text that the other tests compile'() {
    const document = await open('snippets.cu', '');
    const tidy = (text: string) => text.replace(/^[ \t]+/gm, '');
    for (const { name, prefix } of snippets) {
      await vscode.commands.executeCommand('editor.action.insertSnippet', { langId: 'cuda-cpp', name });
      await vscode.commands.executeCommand('leaveSnippet');
      assert.equal(tidy(document.getText()), tidy(expand(prefix)));
      await replaceText(document, '');
    }
    await reportAfter(document.uri, () => document.save());
  },

  async 'a kernel that needs a directive gets a lens that drafts one'() {
    const document = await open('bare.cu', '__global__ void first() {}\n__global__ void relu(float* x) { *x = 1; }\n');
    await vscode.commands.executeCommand('glider.run', document.uri, 'relu');
    const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
      'vscode.executeCodeLensProvider',
      document.uri,
      10,
    );
    const { command, arguments: given = [] } = lenses.find((lens) => lens.command!.title.includes('Draft'))!.command!;
    await vscode.commands.executeCommand(command, ...(given as unknown[]));
    assert.ok(
      (await reportAfter(document.uri, () => document.save())).kernels!.find(({ name }) => name === 'relu')!.time,
    );
  },

  async 'a quick fix defines the macro that snippets use'() {
    const document = await open('macro.cu', '');
    await save(document, 'int main() {\n  CUDA_CHECK(cudaFree(0));\n}\n');
    const { range } = vscode.languages.getDiagnostics(document.uri)[0]!;
    const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      document.uri,
      range,
    );
    await vscode.workspace.applyEdit(actions.find(({ title }) => title === 'Define CUDA_CHECK')!.edit!);
    assert.deepEqual((await reportAfter(document.uri, () => document.save())).diagnostics, []);
  },

  async "a task ends with the command line's exit status, and marks its problems"() {
    const wrong = write('task.cu', withBug(example, 'wrongCell'));
    write('arguments.cu', 'int main(int count, char**) { return count != 3; }');
    const tasks = [
      { label: 'verify', command: 'verify', file: 'task.cu' },
      { label: 'run', command: 'run', file: '${workspaceFolder}/arguments.cu', args: ['a b', 'c'] },
      { label: 'missing', command: 'build', file: 'missing.cu' },
      { label: 'bad', command: 'fly', file: 'task.cu' },
    ];
    await vscode.workspace.getConfiguration('tasks').update('version', '2.0.0');
    await vscode.workspace.getConfiguration('tasks').update(
      'tasks',
      tasks.map((task) => ({ type: 'glider', ...task })),
    );
    const statuses = [];
    for (const { label } of tasks) statuses.push(await exitStatusOf(label));
    await open('active.cu', example);
    statuses.push(await exitStatusOf('build the active file'));
    assert.deepEqual(statuses, [1, 0, 2, 2, 0]);
    assert.equal(vscode.languages.getDiagnostics(wrong)[0]!.code, 'wrong-cell');
  },
};
