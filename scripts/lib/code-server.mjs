// Runs code-server on loopback with a profile of its own, apart from any that the user has.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/**
 * @typedef {object} Profile
 * @property {string[]} command what `getCodeServer` returned
 * @property {string} folder for its settings and extensions
 * @property {string} [extensions] another folder for those
 */

/** @param {Profile} profile @param {string[]} flags */
function invocation({ command: [program = '', ...words], folder, extensions = 'extensions' }, flags) {
  const folders = ['--config', 'config.yaml', '--user-data-dir', 'data', '--extensions-dir', extensions];
  /** @type {NodeJS.ProcessEnv} */
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}' };
  // Inside another VS Code's terminal, code-server would hand its work to that one.
  delete env.VSCODE_IPC_HOOK_CLI;
  return {
    program,
    env,
    words: [...words, ...folders.map((word) => (word.startsWith('--') ? word : path.resolve(folder, word))), ...flags],
  };
}

/** Makes the profile, unless it is there. @param {Profile} profile @param {Record<string, unknown>} settings */
export function createProfile({ folder }, settings = {}) {
  const user = path.join(folder, 'data', 'User');
  mkdirSync(user, { recursive: true });
  writeFileSync(path.join(folder, 'config.yaml'), 'cert: false\n');
  if (existsSync(path.join(user, 'settings.json'))) return;
  const quiet = {
    'workbench.startupEditor': 'none',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'chat.disableAIFeatures': true,
  };
  writeFileSync(path.join(user, 'settings.json'), JSON.stringify({ ...quiet, ...settings }, null, 2));
}

/** @param {Profile} profile @param {string} vsix */
export function installExtension(profile, vsix) {
  const { program, words, env } = invocation(profile, ['--install-extension', vsix, '--force']);
  const { status, stdout, stderr } = spawnSync(program, words, { env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`code-server could not install ${vsix}:\n${stdout}${stderr}`);
}

/**
 * Unless `flags` say otherwise, it asks for a password, which is new each time.
 * @param {Profile} profile @param {{ port?: number, flags?: string[], environment?: Record<string, string> }} options
 * @returns {Promise<{ address: string, password: string, pid: number, ended: Promise<unknown>, stop: () => Promise<unknown> }>}
 */
export function startCodeServer(profile, { port = 0, flags = [], environment = {} } = {}) {
  const fixed = [
    '--bind-addr',
    `127.0.0.1:${port}`,
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  const { program, words, env } = invocation(profile, [...fixed, ...flags]);
  const password = randomBytes(12).toString('base64url');
  // These two would override the password and the port.
  delete env.HASHED_PASSWORD;
  delete env.PORT;
  const child = spawn(program, words, {
    env: { ...env, ...environment, PASSWORD: password },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const ended = new Promise((resolve) => child.on('exit', resolve));
  const kill = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has already gone.
    }
  };
  process.on('exit', kill);
  const stop = () => {
    process.off('exit', kill);
    kill();
    return ended;
  };
  return new Promise((resolve, reject) => {
    let said = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        said = (said + String(text)).slice(-4000);
        const address = /HTTP server listening on (http:\S+)/.exec(said)?.[1];
        if (address) resolve({ address, password, pid: child.pid ?? 0, ended, stop });
      });
    }
    child.on('error', reject);
    void ended.then(() => {
      reject(new Error(`code-server did not start:\n${said}`));
    });
  });
}
