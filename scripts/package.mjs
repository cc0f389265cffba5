// Packs dist/ as .cache/glider.vsix, for this platform.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { cache, installPackages, root, runNode } from './lib/project.mjs';

installPackages();
runNode('scripts/build.mjs');
const { createVSIX } = await import('@vscode/vsce');
mkdirSync(cache, { recursive: true });
await createVSIX({
  cwd: root,
  packagePath: path.join(cache, 'glider.vsix'),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
