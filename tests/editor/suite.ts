// Runs inside VS Code's extension host, started by editor.test.ts.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';
import manifest from '../../package.json';
import { edited, lineOf, withBug } from '../support/lab';
import { descendants, until } from '../support/processes';
import { example, extension, lensesOf, open, replaceText, reportAfter, save, withSetting, write } from './helpers';
import { savingCases } from './saving-cases';
import { writingCases } from './writing-cases';

const cases: Record<string, () => Promise<void>> = {
  async 'opening a file gives lenses and starts no process'() {
    const document = await open('first.cu', example);
    await until('the extension is active', () => extension.isActive);
    assert.deepEqual(await lensesOf(document), ['8: Run', '8: Visualize', '8: More: Profile']);
    assert.deepEqual(descendants(extension.extensionPath + '/dist'), []);
    assert.deepEqual(descendants('--version'), []);
  },

  async 'every command in the manifest is registered, under Glider'() {
    const registered = await vscode.commands.getCommands();
    for (const { command, category } of manifest.contributes.commands)
      assert.ok(registered.includes(command) && category === 'Glider', command);
  },

  async 'a save puts a squiggle on the very token, and the next takes it away'() {
    const document = await open('typo.cu', example);
    await save(document, withBug(example, 'typo'));
    const [squiggle, ...others] = vscode.languages.getDiagnostics(document.uri);
    assert.deepEqual(
      [document.getText(squiggle!.range), squiggle!.severity, others],
      ['wrold', vscode.DiagnosticSeverity.Error, []],
    );
    await save(document, example);
    assert.deepEqual(vscode.languages.getDiagnostics(document.uri), []);
    assert.match((await lensesOf(document))[0]!, /^8: correct · .*s\/gen/);
  },

  async 'a lens writes the binding into the file, in place of a bare life directive'() {
    const document = await open('bound.cu', '');
    await save(document, edited(example, '__global__', '// glider: life edges=torus\n__global__'));
    assert.equal((await lensesOf(document)).at(-1), '9: More: Profile, Write Binding');
    await vscode.commands.executeCommand('glider.writeBinding', document.uri, 'life');
    assert.match(
      document.getText(),
      /dead\.\n\/\/ glider: life edges=torus rule=B3\/S23 .*\n\/\/ glider: life<<<.*\n__global__/,
    );
    assert.equal((await reportAfter(document.uri, () => document.save())).kernels![0]!.life!.verdict, 'correct');
    assert.doesNotMatch((await lensesOf(document)).join(), /Write Binding/);
  },

  async 'Verify inserts a draft for a kernel that it cannot bind, once'() {
    const document = await open('unbound.cu', '__global__ void k(char* a, char* b, int n) { *b = *a; }\n');
    const draft =
      '// glider: life\n// glider: k<<<ceil_div(width * height, 256), 256>>>(board, next, width)\n__global__';
    for (let turn = 0; turn < 2; turn++) {
      await vscode.commands.executeCommand('glider.verify', document.uri);
      assert.equal(document.getText().slice(0, draft.length), draft);
    }
  },

  async 'a mistake in a directive is marked in its comment'() {
    const document = await open('directive.cu', '');
    await save(document, '// glider: fill<<<1, thread>>>(zeros(8))\n__global__ void fill(int* p) {}');
    assert.deepEqual(
      vscode.languages.getDiagnostics(document.uri).map(({ range }) => document.getText(range)),
      ['thread'],
    );
  },

  async 'a function that CUDA removed has a quick fix'() {
    const document = await open('old.cu', '');
    await save(document, 'int main() {\n\t  cudaThreadSynchronize();\n}\n');
    const { range } = vscode.languages.getDiagnostics(document.uri)[0]!;
    const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      document.uri,
      range,
    );
    await vscode.workspace.applyEdit(actions.find(({ title }) => title.startsWith('Replace'))!.edit!);
    assert.equal(document.lineAt(1).text, '\t  cudaDeviceSynchronize();');
    assert.deepEqual((await reportAfter(document.uri, () => document.save())).diagnostics, []);
  },

  async 'of many quick saves, only the last shows'() {
    const document = await open('quick.cu', example);
    for (const bug of ['endless', 'typo', 'outOfBounds', 'typo'] as const) {
      await replaceText(document, withBug(example, bug));
      await document.save();
    }
    const report = await save(document, withBug(example, 'wrongCell'));
    assert.deepEqual(
      report.diagnostics.map(({ code }) => code),
      ['wrong-cell'],
    );
    assert.deepEqual(
      vscode.languages.getDiagnostics(document.uri).map(({ code }) => code),
      ['wrong-cell'],
    );
  },

  async 'saving a header runs the file that includes it'() {
    const header = await open('kernel.cuh', example);
    const root = write('root.cu', '#include "kernel.cuh"\n');
    assert.equal((await reportAfter(root, () => vscode.commands.executeCommand('glider.run', root))).ok, true);
    await save(header, withBug(example, 'wrongCell'), root);
    assert.equal(vscode.languages.getDiagnostics(header.uri)[0]!.range.start.line + 1, lineOf(example, '__global__'));
    assert.match((await lensesOf(header))[0]!, /wrong at cell/);
  },

  async 'a save never runs a main'() {
    const document = await open('main.cu', '');
    const report = await save(document, `${example}\nint main() { return 1; }\n`);
    assert.deepEqual([report.ok, report.program, report.kernels![0]!.life!.verdict], [true, undefined, 'correct']);
    assert.deepEqual(
      (await lensesOf(document)).filter((lens) => lens.includes('Run')).map((lens) => lens.replace(/^\d+: /, '')),
      ['Run Kernel', 'Run Program'],
    );
  },

  async 'onSave can be set to build, and turned off for one file'() {
    const document = await open('modes.cu', example);
    await withSetting('glider.onSave', 'build', async () => {
      const { ok, kernels } = await save(document, withBug(example, 'wrongCell'));
      assert.deepEqual([ok, kernels![0]!.life, kernels![0]!.time], [true, undefined, undefined]);
    });
    await vscode.commands.executeCommand('glider.toggleOnSave');
    await replaceText(document, withBug(example, 'typo'));
    await document.save();
    await until('its results are gone', async () => (await lensesOf(document))[0] === '8: Run');
    await vscode.commands.executeCommand('glider.toggleOnSave');
    assert.ok((await save(document, example)).kernels![0]!.time);
  },

  async 'an auto-save builds at once, and times after a pause'() {
    const document = await open('auto.cu', example);
    await withSetting('files.autoSave', 'afterDelay', async () => {
      await replaceText(document, edited(example, 'Three', 'Exactly three'));
      await until('it is timed', () => extension.exports.reportOf(document.uri)?.kernels?.[0]?.time);
      const baselines = [];
      for (const word of ['Just three', 'Only three']) {
        const earlier = extension.exports.reportOf(document.uri);
        await replaceText(document, edited(example, 'Three', word));
        const latest = () => extension.exports.reportOf(document.uri);
        baselines.push(
          await until('it is judged', () => latest() !== earlier && latest()?.kernels?.[0]?.comparison?.baseline.id),
        );
      }
      assert.equal(baselines[0], baselines[1]);
    });
  },

  async 'a bad setting is named'() {
    const document = await open('setting.cu', example);
    await withSetting('glider.device', 'tpu', async () => {
      assert.match((await save(document, `${example}\n`)).diagnostics[0]!.message, /"tpu" is not a device/);
    });
    await withSetting('glider.defines', 'N=1', async () => {
      assert.match((await save(document, example)).diagnostics[0]!.message, /glider\.defines has a bad value/);
    });
  },
};

export async function run() {
  const outcomes: Record<string, string> = {};
  for (const [name, check] of Object.entries({ ...cases, ...writingCases, ...savingCases })) {
    outcomes[name] = await check().then(
      () => 'passed',
      (error: unknown) => (error instanceof Error ? (error.stack ?? '') : String(error)),
    );
    console.log(`${outcomes[name] === 'passed' ? 'ok  ' : 'FAIL'} ${name}`);
  }
  writeFileSync(process.env.GLIDER_TEST_RESULTS!, JSON.stringify(outcomes));
}
