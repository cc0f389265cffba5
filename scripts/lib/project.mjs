// What the scripts share. They run before `npm ci`, so this imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '../..');
export const dist = path.join(root, 'dist');
/** Downloaded tools and objects of the addon. It can be deleted at any time. */
export const cache = path.join(root, '.cache');

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a command in the open, and ends this script if it fails.
 * @param {string} command @param {string[]} words @param {import('node:child_process').SpawnSyncOptions} options
 */
export function run(command, words, options = {}) {
  const { status, error } = spawnSync(command, words, { cwd: root, stdio: 'inherit', ...options });
  if (error) fail(`Cannot run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string} script relative to the project @param {string[]} words */
export function runNode(script, words = []) {
  run(process.execPath, [path.join(root, script), ...words]);
}

/** The first of these programs that is on the PATH. @param {string[]} names */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))))
    .find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** @param {(string | Buffer)[]} parts */
export function hashOf(parts) {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

/** Runs `npm ci` unless node_modules already matches the lock file. */
export function installPackages() {
  if (Number(process.versions.node.split('.')[0]) < 20)
    fail(`Glider needs Node 20 or later, and this is ${process.version}.`);
  const stamp = path.join(root, 'node_modules', '.glider-lock');
  const wanted = hashOf([readFileSync(path.join(root, 'package-lock.json'))]);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error'], { shell: process.platform === 'win32' });
  writeFileSync(stamp, wanted);
}
