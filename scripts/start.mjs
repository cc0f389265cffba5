// `npm start`: installs, builds, runs the example in the terminal, and opens it in VS Code.
import { spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { createProfile, installExtension, startCodeServer } from './lib/code-server.mjs';
import { cache, fail, findProgram, installPackages, root, run, runNode } from './lib/project.mjs';
import { getCodeServer } from './lib/tools.mjs';

const examples = path.join(root, 'examples');
const example = 'examples/life/life.cu';
const trustAdvice = 'If VS Code asks whether you trust the folder, say yes: Glider runs nothing until then.';
const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
const hasDesktop = Boolean(DISPLAY) || Boolean(WAYLAND_DISPLAY) || (process.platform === 'darwin' && !SSH_CONNECTION);

async function downloadDesktopEditor() {
  const { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  try {
    return resolveCliPathFromVSCodeExecutablePath(
      await downloadAndUnzipVSCode({ cachePath: path.join(cache, 'tools') }),
    );
  } catch (error) {
    console.log(`VS Code could not be downloaded (${String(error)}), so it will run in your browser.`);
    return undefined;
  }
}

function packageExtension() {
  run(process.execPath, ['scripts/package.mjs', '--local'], { stdio: ['ignore', 'ignore', 'inherit'] });
  return path.join(cache, 'glider-local.vsix');
}

/** @param {string} code */
function openDesktopEditor(code) {
  console.log(`\nOpening VS Code. ${trustAdvice}`);
  // From WSL, or in a remote window's terminal, `code` is a relay that cannot load an extension from a folder.
  const isRelay = Boolean(WSL_DISTRO_NAME) || !hasDesktop;
  if (isRelay) run(code, ['--install-extension', packageExtension(), '--force']);
  run(code, ['--new-window', ...(isRelay ? [] : [`--extensionDevelopmentPath=${root}`]), examples]);
}

async function serveEditor() {
  const profile = { command: await getCodeServer(), folder: process.env.GLIDER_PROFILE ?? path.join(cache, 'editor') };
  createProfile(profile, { 'security.workspace.trust.startupPrompt': 'always' });
  installExtension(profile, packageExtension());
  // The browser remembers the open tabs and your trust by address, so the same port is tried first.
  const server = await startCodeServer(profile, { port: 8417 }).catch(() => startCodeServer(profile));
  const address = `${server.address}?folder=${encodeURIComponent(examples)}`;
  const { port } = new URL(address);
  console.log(`\nVS Code is at ${address}\nPassword: ${server.password}\n`);
  console.log(
    `From another machine, first run: ssh -L ${port}:127.0.0.1:${port} THIS_MACHINE\n${trustAdvice}\nCtrl+C stops it.`,
  );
  const opener = hasDesktop ? findProgram('xdg-open', 'open') : undefined;
  if (opener) spawn(opener, [address], { stdio: 'ignore' }).unref();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void server.stop());
  await server.ended;
}

const unknown = process.argv.slice(2).filter((word) => word !== '--no-editor');
if (unknown.length > 0) fail(`npm start takes only --no-editor, not ${unknown.join(' ')}.`);

installPackages();
runNode('scripts/build.mjs');
console.log(`\n$ glider run ${example}`);
const { status } = spawnSync(process.execPath, ['dist/cli.js', 'run', example], { cwd: root, stdio: 'inherit' });
// An example that the user has broken is best mended in the editor.
if (process.argv.includes('--no-editor') || (status !== 0 && status !== 1)) process.exit(status ?? 1);

const canReachCode = hasDesktop || Boolean(WSL_DISTRO_NAME) || Boolean(process.env.VSCODE_IPC_HOOK_CLI);
const code =
  (canReachCode ? findProgram('code') : undefined) ??
  (hasDesktop && !WSL_DISTRO_NAME ? await downloadDesktopEditor() : undefined);
if (code) openDesktopEditor(code);
else await serveEditor();
