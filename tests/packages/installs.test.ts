// Each way of installing Glider does the main job, away from the checkout and from a folder that it cannot write to.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Report } from '../../extension/core/report/report';
import { until } from '../support/processes';
import { connectAgent, stridedLauncher } from '../support/agent';
import { root } from '../support/project';
import { asOrdinaryUser, awkwardName, makeReadOnly } from '../support/read-only';
import { Editor, scratchFolder } from '../support/vscode';

const run = (cwd: string, command: string, ...words: string[]) => execFileSync(command, words, { cwd, stdio: 'pipe' });

/** Each gives what to tell `npm install`. */
const sources = {
  'the tarball of npm pack'(folder: string) {
    run(root, 'npm', 'pack', '--pack-destination', folder);
    return path.join(folder, readdirSync(folder)[0]!);
  },
  'a git repository'(folder: string) {
    const isSource = (file: string) =>
      !/^(\.git|\.cache|dist|node_modules|test-results)$/.test(path.relative(root, file));
    cpSync(root, folder, { recursive: true, filter: isSource });
    run(folder, 'git', 'init');
    run(folder, 'git', 'add', '.');
    run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Test');
    return `git+file://${folder}`;
  },
};

test.for(Object.entries(sources))(
  'installed from %s, the command verifies a kernel, times a program, profiles a launcher and serves an agent',
  { timeout: 600_000 },
  async ([, source]) => {
    const [home, work] = [path.join(scratchFolder(), awkwardName), path.join(scratchFolder(), awkwardName)];
    mkdirSync(home);
    writeFileSync(path.join(home, 'package.json'), '{}');
    run(home, 'npm', 'install', '--prefer-offline', '--no-audit', source(scratchFolder()));
    expect(readdirSync(path.join(home, 'node_modules/glider')).sort()).toEqual([
      'LICENSE',
      'README.md',
      'dist',
      'package.json',
    ]);
    cpSync(path.join(root, 'examples'), work, { recursive: true });
    makeReadOnly(home);
    const [command, ...words] = [...asOrdinaryUser, path.join(home, 'node_modules/.bin/glider')];
    const env = { GLIDER_CACHE_DIR: path.join(work, 'cache'), GLIDER_DATA_DIR: path.join(work, 'data') };
    const glider = (file: string) =>
      JSON.parse(
        spawnSync(command, [...words, 'run', file, '--json'], {
          cwd: work,
          env: { ...process.env, ...env },
          encoding: 'utf8',
        }).stdout,
      ) as Report;
    expect(glider('life/life.cu')).toMatchObject({ diagnostics: [], kernels: [{ life: { verdict: 'correct' } }] });
    expect(glider('course/02_round_trip.cu')).toMatchObject({
      diagnostics: [],
      program: { stdout: '21 went to the device, and 42 came back.\n' },
      kernels: [{ name: 'double_it', launches: 1 }],
    });
    writeFileSync(path.join(work, 'launcher.cu'), stridedLauncher);
    const agent = await connectAgent({ command, args: [...words, 'mcp'], cwd: work, env });
    expect((await agent.ask('profile', { file: 'launcher.cu' })).text).toContain('32 sectors a request; 4 would do');
  },
);

test('installed from the .vsix, the editor answers a save, plays a board, profiles a launcher, serves an agent and hands out examples that can be edited', async () => {
  const HOME = scratchFolder();
  const editor = await Editor.launch({
    isReadOnly: true,
    environment: { HOME },
    files: { 'launcher.cu': stridedLauncher },
  });
  await editor.open('life/life.cu');
  await editor.act('Visualize');
  await until('the board plays', async () => (await editor.generation()) > 5);
  await editor.edit('life/life.cu', '(x + 1) % size', 'min(x + 1, size - 1)');
  await editor.lens(/wrong at cell/).waitFor();

  await editor.command('View: Close All Editors');
  await editor.open('launcher.cu');
  await editor.act('Profile');
  await editor.lens(/32 sectors a request/).waitFor();
  const extensions = path.join(editor.workspace, '../extensions');
  const cli = path.join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('glider.'))!,
    'dist/cli.js',
  );
  const agent = await connectAgent({ command: process.execPath, args: [cli, 'mcp'], cwd: editor.workspace });
  expect((await agent.ask('profile', { file: 'launcher.cu' })).text).toContain('32 sectors a request; 4 would do');

  await editor.command('Glider: Open Example');
  await editor.page.getByText('Open your own copy').waitFor();
  await editor.screenshot('examples');
  await editor.pick('round_trip');
  await editor.tab('02_round_trip.cu').waitFor();
  const [command, ...words] = [
    ...asOrdinaryUser,
    'test',
    '-w',
    path.join(HOME, 'glider-examples/course/02_round_trip.cu'),
  ];
  expect(spawnSync(command, words).status).toBe(0);
});
