import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { descendants, isAlive, until } from '../support/processes';
import { root } from '../support/project';
import { Editor, newPage, scratchFolder } from '../support/vscode';

const script = path.join(root, 'scripts/start.mjs');
const headless = {
  ...process.env,
  DISPLAY: '',
  WAYLAND_DISPLAY: '',
  WSL_DISTRO_NAME: '',
  VSCODE_IPC_HOOK_CLI: '',
  SSH_CONNECTION: 'test',
};

test('npm start -- --no-editor verifies and times the example, and ends', () => {
  const { status, stdout } = spawnSync('npm', ['start', '--', '--no-editor'], { cwd: root, encoding: 'utf8' });
  expect(stdout).toMatch(/correct · [\d.]+ .s\/gen/);
  expect(status).toBe(0);
});

test('npm start hands over to the desktop code, where there is one', () => {
  const folder = scratchFolder();
  writeFileSync(path.join(folder, 'code'), `#!/bin/sh\nprintf '%s\\n' "$@" > "${folder}/arguments"\n`);
  chmodSync(path.join(folder, 'code'), 0o755);
  const env = { ...headless, DISPLAY: ':0', PATH: `${folder}${path.delimiter}${process.env.PATH ?? ''}` };
  expect(spawnSync(process.execPath, [script], { env }).status).toBe(0);
  expect(readFileSync(path.join(folder, 'arguments'), 'utf8')).toBe(
    `--new-window\n--extensionDevelopmentPath=${root}\n${root}/examples\n`,
  );
});

test('npm start with no desktop serves an editor behind a password, with the board running', async () => {
  const child = spawn(process.execPath, [script], { env: { ...headless, GLIDER_PROFILE: scratchFolder() } });
  onTestFinished(() => void child.kill());
  let said = '';
  child.stdout.on('data', (text) => (said += String(text)));
  const [, address, password] = await until(
    'it prints its address',
    () => /is at (\S+)\nPassword: (\S+)/.exec(said) ?? undefined,
  );
  expect(new URL(address!).hostname).toBe('127.0.0.1');

  const page = await newPage();
  await page.goto(address!);
  await page.locator('input[type=password]').fill(password!);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: /^Yes, I trust/ }).click();
  const editor = new Editor(page, path.join(root, 'examples'), child.pid!);
  await editor.lens(/correct · /).waitFor();
  await until('the board plays', async () => (await editor.generation()) > 10);
  await editor.screenshot('npm-start');

  const started = descendants('', child.pid);
  child.kill('SIGINT');
  await until('all that it started is gone', () => !started.some(({ pid }) => isAlive(pid)));
});
