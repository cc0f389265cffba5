// What the .vsix holds, and that it runs. This file also runs on Windows and macOS.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import JSZip from 'jszip';
import { expect, onTestFinished, test } from 'vitest';
import type { Report } from '../../extension/core/report/report';
import manifest from '../../package.json';
import { findProgram } from '../../scripts/lib/project.mjs';
import { root } from '../support/project';

const bytes = readFileSync(path.join(root, '.cache/glider.vsix'));
const zip = await JSZip.loadAsync(bytes);
const files = new Map<string, Buffer>();
for (const entry of zip.file(/./)) files.set(entry.name.replace(/^extension\//, ''), await entry.async('nodebuffer'));

test('it is for this platform, under 10 MB, and has every file that its manifest names', () => {
  expect(bytes.length).toBeLessThan(10e6);
  expect(String(files.get('extension.vsixmanifest'))).toContain(`TargetPlatform="${process.platform}-${process.arch}"`);
  const { grammars, snippets, walkthroughs } = manifest.contributes;
  const wanted = [
    ...[manifest.main, manifest.icon, manifest.bin.glider, 'LICENSE.txt', 'readme.md', 'dist/launcher.node'],
    ...[...grammars, ...snippets].map((one) => one.path),
    ...walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.markdown)),
    ...Array.from(
      decodeURIComponent(JSON.stringify(walkthroughs)).matchAll(/\["(\w+\/\w+\.cu)"\]/g),
      ([, name]) => `dist/examples/${name!}`,
    ),
  ];
  expect(wanted.filter((name) => !files.has(path.posix.normalize(name)))).toEqual([]);
  expect(
    [...files].filter(([name, content]) => name.includes('test/') || content.includes(root)).map(([name]) => name),
  ).toEqual([]);
});

test('its Linux addon needs glibc 2.28 at most, as VS Code does, and no C++ library', ({ skip }) => {
  skip(process.platform !== 'linux', 'is for Linux');
  skip(!findProgram('micromamba', 'mamba', 'conda'), 'needs a conda client');
  const addon = files.get('dist/launcher.node')!.toString('latin1');
  const minors = Array.from(addon.matchAll(/\0GLIBC_2\.(\d+)/g), ([, minor]) => Number(minor));
  expect(minors.length).toBeGreaterThan(0);
  expect(Math.max(...minors)).toBeLessThanOrEqual(28);
  expect(addon.includes('libstdc++.so')).toBe(false);
});

test('it gives the licence of each package that is built into it', () => {
  const notices = String(files.get('dist/THIRD-PARTY-NOTICES.txt'))
    .split(/^===== (.*) =====$/m)
    .slice(1);
  expect(notices.filter((_, at) => at % 2 === 0)).toEqual([
    ...['@exodus/bytes', '@modelcontextprotocol/core', '@modelcontextprotocol/server', '@msgpack/msgpack'],
    ...['@opentelemetry/api', 'ajv', 'ajv-formats', 'commander', 'content-type', 'fast-deep-equal', 'fast-uri'],
    ...['json-schema-traverse', 'jsonc-parser', 'node-addon-api', 'node-api-headers'],
    ...['preact', 'shlex', 'uplot', 'vscode-jsonrpc', 'zod'],
  ]);
  for (const text of notices.filter((_, at) => at % 2 === 1))
    expect(text).toMatch(/Permission (is hereby granted|to use)|Grant of Copyright License|Redistribution and use/);
});

test('every setting has a default and a description, and the manual has every setting and command', () => {
  const manual = readFileSync(path.join(root, 'docs/editor.md'), 'utf8');
  const { configuration, commands } = manifest.contributes;
  for (const [name, setting] of Object.entries(configuration.properties)) {
    expect(setting.default, name).toBeDefined();
    expect(setting.markdownDescription, name).toMatch(/\w.*\.$/);
    expect(manual).toContain(`| \`${name}\``);
  }
  for (const { title } of commands) expect(manual).toMatch(new RegExp(`^\\| (.*, )?${title}[ ,]`, 'm'));
});

test('its launcher steps a board, and runs a kernel where there is an emulator', () => {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'glider é '));
  onTestFinished(() => {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const [name, content] of files) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  const life = (...words: string[]) => {
    const command = [
      'dist/cli.js',
      'life',
      ...words,
      '--pattern',
      'r.rle',
      '--size',
      '128x128',
      '--generations',
      '100',
      '--json',
    ];
    const report = JSON.parse(spawnSync(process.execPath, command, { cwd: folder, encoding: 'utf8' }).stdout) as Report;
    return [report.diagnostics, report.life?.population];
  };
  writeFileSync(path.join(folder, 'r.rle'), 'x = 3, y = 3\nb2o$2o$bo!');
  expect(life()).toEqual([[], 121]);
  if (process.platform !== 'win32') expect(life('dist/examples/life/life.cu')).toEqual([[], 121]);
});
