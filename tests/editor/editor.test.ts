import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { expect, test } from 'vitest';
import { dist, root } from '../support/project';
import { scratchFolder } from '../support/vscode';

test("the suite passes inside VS Code's extension host", async () => {
  const folder = scratchFolder();
  const [workspace, results] = [path.join(folder, 'workspace'), path.join(folder, 'results.json')];
  mkdirSync(workspace);
  await runTests({
    // GLIDER_VSCODE names a desktop VS Code to use instead.
    vscodeExecutablePath: process.env.GLIDER_VSCODE ?? path.join(__dirname, 'code-in-browser.mjs'),
    extensionDevelopmentPath: root,
    extensionTestsPath: path.join(dist, 'test/editor.js'),
    extensionTestsEnv: { GLIDER_TEST_RESULTS: results },
    launchArgs: [workspace, `--user-data-dir=${folder}/profile`, `--extensions-dir=${folder}/extensions`],
  });
  const outcomes = Object.entries(JSON.parse(readFileSync(results, 'utf8')) as Record<string, string>);
  expect(outcomes.length).toBeGreaterThan(0);
  expect(outcomes.filter(([, outcome]) => outcome !== 'passed')).toEqual([]);
}, 600_000);
