// Real VS Code for the tests: code-server with a fresh profile, in a headless Chromium.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { createProfile, installExtension, startCodeServer } from '../../scripts/lib/code-server.mjs';
import companionManifest from '../companion/manifest.json';
import { until } from './processes';
import { dist, root } from './project';
import { asOrdinaryUser, awkwardName, makeReadOnly } from './read-only';

function fromTestScript(name: string) {
  const value = process.env[name];
  if (!value)
    throw new Error(`${name} is not set. Run these tests through "npm test", which gets the editor and the browser.`);
  return value;
}

export function codeServerCommand() {
  return JSON.parse(fromTestScript('GLIDER_CODE_SERVER_COMMAND')) as string[];
}

/** It is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'glider-editor-')));
  onTestFinished(() => {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return folder;
}

export async function newPage() {
  const browser = await chromium.launch({
    executablePath: fromTestScript('GLIDER_CHROMIUM'),
    args: [
      '--disable-quic',
      '--enable-unsafe-swiftshader',
      '--disable-gpu-compositing',
      // The editor would otherwise ask the internet for news and recommendations.
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      await page.screenshot({ path: path.join(root, 'test-results', `failed-${task.id}.png`) });
    await browser.close();
  });
  page.setDefaultTimeout(80_000);
  return page;
}

interface LaunchOptions {
  files?: Record<string, string>;
  settings?: Record<string, unknown>;
  trusted?: boolean;
  environment?: Record<string, string>;
  /** With the extension in tests/companion installed too. */
  hasCompanion?: boolean;
  /** An lldb-dap program, which the companion then offers as its only debugger. */
  lldbDap?: string;
  /** With Glider in a folder that it cannot write to, and whose name has spaces and accents. */
  isReadOnly?: boolean;
}

async function packageCompanion(folder: string, lldbDap?: string) {
  const [cwd, packagePath] = [path.join(folder, 'companion'), path.join(folder, 'companion.vsix')];
  const manifest = structuredClone(companionManifest);
  if (lldbDap) Object.assign(manifest.contributes.debuggers[0]!, { type: 'lldb-dap', program: lldbDap });
  cpSync(path.join(dist, 'test/companion.js'), path.join(cwd, 'main.js'));
  writeFileSync(path.join(cwd, 'package.json'), JSON.stringify(manifest));
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

export class Editor {
  readonly viewer;
  readonly results;

  constructor(
    readonly page: Page,
    readonly workspace: string,
    readonly serverPid: number,
  ) {
    this.viewer = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    // No journey has both panels open.
    this.results = this.viewer;
  }

  /** Opens a copy of examples/, with these files added, and the packaged extension installed. */
  static async launch({
    files = {},
    settings = {},
    trusted = true,
    environment,
    hasCompanion,
    lldbDap,
    isReadOnly,
  }: LaunchOptions = {}) {
    const folder = path.join(scratchFolder(), isReadOnly ? awkwardName : '');
    const workspace = path.join(folder, 'examples');
    cpSync(path.join(root, 'examples'), workspace, { recursive: true });
    rmSync(path.join(workspace, '.vscode'), { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(workspace, name)), { recursive: true });
      writeFileSync(path.join(workspace, name), text);
    }
    // In another place, Glider would build its emulator afresh.
    const extensions = isReadOnly ? path.join(folder, 'extensions') : path.join(root, '.cache/test-extensions');
    const profile = { command: codeServerCommand(), folder, extensions };
    createProfile(profile, {
      'workbench.colorTheme': 'Dark Modern',
      'files.autoSave': 'off',
      'editor.minimap.enabled': false,
      'workbench.reduceMotion': 'on',
      'editor.autoClosingBrackets': 'never',
      'editor.autoSurround': 'never',
      'terminal.integrated.gpuAcceleration': 'off',
      'security.workspace.trust.startupPrompt': 'never',
      'glider.device': 'cpu',
      ...settings,
    });
    if (!existsSync(extensions)) installExtension(profile, path.join(root, '.cache/glider.vsix'));
    if (hasCompanion || lldbDap) {
      onTestFinished(() => {
        rmSync(extensions, { recursive: true, force: true });
      });
      installExtension(profile, await packageCompanion(folder, lldbDap));
    }
    if (isReadOnly) {
      makeReadOnly(
        path.join(
          extensions,
          readdirSync(extensions).find((name) => name.startsWith('glider.'))!,
        ),
      );
      profile.command = [...asOrdinaryUser, ...profile.command];
    }
    const server = await startCodeServer(profile, {
      environment: { NODE_COMPILE_CACHE: path.join(root, '.cache/compiled-editor'), ...environment },
      flags: ['--auth', 'none', ...(trusted ? ['--disable-workspace-trust'] : [])],
    });
    onTestFinished(async () => {
      await server.stop();
    });
    const page = await newPage();
    await page.goto(`${server.address}?folder=${encodeURIComponent(workspace)}`);
    await page.getByRole('treeitem', { name: 'life' }).first().waitFor();
    return new Editor(page, workspace, server.pid);
  }

  read(name: string) {
    return readFileSync(path.join(this.workspace, name), 'utf8');
  }

  write(name: string, text: string) {
    writeFileSync(path.join(this.workspace, name), text);
  }

  /** Types into the quick pick that is open, and takes the row that shows `label`. */
  async pick(text: string, label = text) {
    await this.page.locator('.quick-input-widget input[type=text]').fill(text);
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
  }

  /** The palette lists only what was known when it opened, and closes if a webview takes the focus back. */
  private async fromPalette(text: string, label: string) {
    const row = this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
    await until(`the palette has ${label}`, async () => {
      await this.page.locator('.command-center-center').click();
      try {
        await this.page.locator('.quick-input-widget input[type=text]').fill(text, { timeout: 10_000 });
        await row.waitFor({ timeout: 10_000 });
        await row.click({ timeout: 30_000 });
        return true;
      } catch {
        await this.page.keyboard.press('Escape');
        return false;
      }
    });
  }

  command(title: string) {
    return this.fromPalette(`>${title}`, title);
  }

  async open(name: string) {
    // First, since VS Code drops a pending update of the lenses when the editor loses the focus.
    if (await this.page.locator('.part.sidebar').isVisible()) await this.page.keyboard.press('ControlOrMeta+b');
    await this.fromPalette(name, path.basename(name));
    await this.tab(path.basename(name)).waitFor();
    // The tab comes before the text, and until then a command finds no active file.
    if (name.endsWith('.cu'))
      await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
  }

  tab(name: string) {
    return this.page.locator('.tabs-container .tab', { has: this.page.getByText(name, { exact: true }) });
  }

  /** Replaces text in an open file as a user would, through the find box and the keyboard. */
  async type(name: string, from: string, to: string) {
    const { keyboard } = this.page;
    // An editor that has only just opened may not have the focus yet.
    await until('the find box opens', async () => {
      await this.tab(path.basename(name)).click();
      await keyboard.press('ControlOrMeta+f');
      return this.page
        .locator('.find-widget.visible')
        .waitFor({ timeout: 2000 })
        .then(
          () => true,
          () => false,
        );
    });
    await this.page.locator('.find-widget.visible .find-part textarea').fill(from);
    await this.page.locator('.find-widget.visible .matchesCount', { hasText: /\d of \d/ }).waitFor();
    // Escape closes a notification first, if one is showing.
    await until('the find box closes', async () => {
      await keyboard.press('Escape');
      return (await this.page.locator('.find-widget.visible').count()) === 0;
    });
    await keyboard.insertText(to);
  }

  async edit(name: string, from: string, to: string) {
    await this.type(name, from, to);
    await this.page.keyboard.press('ControlOrMeta+s');
    await until('the edit is saved', () => this.read(name).includes(to));
  }

  /** Takes a code action at the cursor. */
  async quickFix(title: string) {
    const row = this.page.locator('.action-widget .monaco-list-row', { hasText: title });
    // The menu has only the actions that were known when it opened, and closes if the editor's own change.
    await until(`the menu has ${title}`, async () => {
      await this.page.keyboard.press('ControlOrMeta+.');
      return row.waitFor({ timeout: 3000 }).then(
        () => true,
        () => this.page.keyboard.press('Escape').then(() => false),
      );
    });
    await this.page.keyboard.press('Enter');
  }

  async goTo(line: number, column: number) {
    await this.page.keyboard.press('Control+g');
    await this.page.locator('.quick-input-widget input[type=text]').fill(`:${line}:${column}`);
    await this.page.keyboard.press('Enter');
  }

  /** The lines of the right-hand editor that an extension has highlighted. */
  async markedText() {
    const editor = this.page.locator('.editor-group-container').last();
    const marks = await editor.locator('.view-overlays > div:has([class*=TextEditorDecorationType])').all();
    const tops = await Promise.all(
      marks.map(
        async (mark) =>
          /top: ?\d+px/.exec((await mark.getAttribute('style', { timeout: 500 }).catch(() => '')) ?? '')?.[0],
      ),
    );
    const lines = await Promise.all(
      tops.map((top) => editor.locator(`.view-line[style*="${top ?? 'none'}"]`).allInnerTexts()),
    );
    return lines.flat().join('\n');
  }

  lens(text: string | RegExp) {
    // Lenses keep their words apart with no-break spaces.
    const form = typeof text === 'string' ? text : new RegExp(text.source.replaceAll(' ', '\\s'));
    return this.page.locator('.codelens-decoration a', { hasText: form }).first();
  }

  /** The first lens that is this action, or whose menu has it. `name` may end in `.*`. */
  offer(name: string) {
    const lenses = this.page.locator('.codelens-decoration a');
    return lenses
      .filter({ hasText: new RegExp(`^\\s*${name.replaceAll(' ', '\\s')}\\s*$`) })
      .or(lenses.and(this.page.getByTitle(new RegExp(`^More: (.*, )?${name}(,|$)`))))
      .first();
  }

  async act(name: string) {
    // A run that ends may move the action between the two.
    await until(`${name} is offered`, async () => {
      const lens = await this.offer(name).elementHandle();
      const isMenu = (await lens.getAttribute('title'))?.startsWith('More: ');
      if (
        !(await lens.click({ timeout: 3000 }).then(
          () => true,
          () => false,
        ))
      )
        return false;
      if (isMenu) await this.pick(name.replace('.*', ''));
      return true;
    });
  }

  /** One of the figures under the board. */
  figure(name: string) {
    return this.viewer.locator(`dd[aria-label="${name}"]`).innerText();
  }

  /** Waits until the figures under the board read so. */
  async shows(figures: Record<string, string>) {
    for (const [name, value] of Object.entries(figures))
      await until(`${name} is ${value}`, async () => (await this.figure(name)) === value);
  }

  /** One of the viewer's buttons. */
  press(name: string) {
    return this.viewer.getByRole('button', { name, exact: true }).click();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
  }

  async generation() {
    return Number((await this.figure('Generation')).replaceAll(',', ''));
  }

  boardPixels() {
    return this.viewer.locator('canvas').screenshot();
  }

  async screenshot(name: string) {
    await this.page.screenshot({ path: path.join(root, 'test-results', `${name}.png`) });
  }
}
