#!/usr/bin/env node
// Stands in for VS Code's executable under @vscode/test-electron. It takes the same arguments, and runs the
// tests in code-server's extension host, so that they need no desktop.
import { chromium } from 'playwright-core';
import { createProfile, startCodeServer } from '../../scripts/lib/code-server.mjs';

const words = process.argv.slice(2);
/** @param {string} name */
const option = (name) => words.find((word) => word.startsWith(`--${name}=`))?.slice(name.length + 3) ?? '';
/** @type {unknown} */
const command = JSON.parse(process.env.GLIDER_CODE_SERVER_COMMAND ?? '[]');

const profile = { command: /** @type {string[]} */ (command), folder: option('user-data-dir') };
createProfile(profile, { 'files.autoSave': 'off' });
const server = await startCodeServer(profile, { flags: ['--auth', 'none', '--disable-workspace-trust'] });
const browser = await chromium.launch({ executablePath: process.env.GLIDER_CHROMIUM });
const page = await browser.newPage();
await page.route(
  (address) => address.hostname !== '127.0.0.1',
  (route) => route.abort(),
);

await page.exposeFunction('codeAutomationLog', (/** @type {string} */ _level, /** @type {unknown[]} */ parts) => {
  // The rest is VS Code's own chatter.
  if (/^(ok|FAIL|Error)/.test(String(parts[0]))) console.log(...parts);
});
await page.exposeFunction('codeAutomationExit', async (/** @type {number} */ status) => {
  await browser.close();
  await server.stop();
  process.exit(status);
});
const remote = `vscode-remote://${new URL(server.address).host}`;
const payload = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [name, remote + option(name)]);
const query = new URLSearchParams({ folder: words[0] ?? '', payload: JSON.stringify(payload) });
await page.goto(`${server.address}?${query.toString()}`);
