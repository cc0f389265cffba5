// Packs dist/ as .cache/glider.vsix, for this platform. With --local, it need run only on this machine, and is
// .cache/glider-local.vsix.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { cache, installPackages, root, runNode } from './lib/project.mjs';

const isLocal = process.argv.includes('--local');
installPackages();
runNode('scripts/build.mjs', isLocal ? [] : ['--portable']);
const { createVSIX } = await import('@vscode/vsce');
// The Marketplace needs absolute links in the README, and GitHub Actions knows where the files are.
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_SHA: commit } = process.env;
const home = server && repository && commit ? `${server}/${repository}` : undefined;
mkdirSync(cache, { recursive: true });
await createVSIX({
  cwd: root,
  packagePath: path.join(cache, isLocal ? 'glider-local.vsix' : 'glider.vsix'),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: home !== undefined,
  baseContentUrl: home && `${home}/blob/${commit ?? ''}`,
  baseImagesUrl: home && `${home}/raw/${commit ?? ''}`,
});
