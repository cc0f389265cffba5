// The order of the folders in extension/, lowest first. A folder imports only from those before it, for types too.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { root } from './project.mjs';

export const layers = [
  ...['base', 'report', 'source', 'protocol', 'toolchain', 'project', 'device'],
  ...['backends/probes', 'backends/cuda', 'backends/emulator', 'backends/opencl'],
  ...['subjects', 'history', 'measure', 'programs', 'captures', 'check', 'profile'],
  ...['life/model', 'life/patterns', 'life/engine', 'life/binder', 'life/verdict', 'life/viewer', 'life/sweep'],
  ...['text', 'session', 'operations', 'requests'],
]
  .map((name) => `core/${name}`)
  .concat('runner/device', 'runner/processes', 'runner/life', 'runner', 'jit', 'bench', 'mcp', 'cli', 'editor');

/** Imports that the order allows, and that are still wrong. */
const shortcuts = [
  { importers: ['mcp', 'cli', 'editor'], of: ['core/session'], message: 'A front end goes through the Gateway.' },
  {
    importers: ['bench', 'mcp', 'cli', 'editor'],
    of: layers.filter((name) => name.startsWith('runner')),
    message: 'The runner is another process.',
  },
  {
    importers: ['runner/device', 'runner/processes'],
    of: layers.filter((name) => name.startsWith('core/life')),
    message: 'Life belongs in runner/life.',
  },
  {
    importers: ['editor'],
    of: ['jit', 'bench', 'mcp', 'cli'],
    message: 'The editor is not built on the command line.',
  },
];

/** For the rule import-x/no-restricted-paths. It throws for a folder that has no place in the order. */
export function layerZones() {
  const home = path.join(root, 'extension');
  for (const file of readdirSync(home, { recursive: true, encoding: 'utf8' }))
    if (file.endsWith('.ts') && !layers.includes(path.dirname(file).replaceAll(path.sep, '/')))
      throw new Error(`extension/${file} is in no layer. Add its folder to scripts/lib/layers.mjs.`);
  /** @param {string[]} names */
  const filesOf = (names) => names.map((name) => `./extension/${name}/*.ts`);
  return [
    ...layers.slice(0, -1).map((name, at) => ({
      target: filesOf([name]),
      from: filesOf(layers.slice(at + 1)),
      message: `That folder lies above ${name}: see scripts/lib/layers.mjs.`,
    })),
    ...shortcuts.map(({ importers, of, message }) => ({ target: filesOf(importers), from: filesOf(of), message })),
  ];
}
