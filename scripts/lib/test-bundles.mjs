import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { dist, root } from './project.mjs';

/** The tests that run outside vitest: on a GPU machine, and inside VS Code. They go to dist/test. */
export async function bundleTests() {
  const { build } = await import('esbuild');
  const outdir = path.join(dist, 'test');
  rmSync(outdir, { recursive: true, force: true });
  await build({
    ...{ absWorkingDir: root, outdir, bundle: true, platform: 'node', target: 'node20', external: ['vscode'] },
    entryPoints: {
      gpu: 'tests/device/gpu-main.ts',
      editor: 'tests/editor/suite.ts',
      companion: 'tests/companion/main.ts',
    },
    logLevel: 'warning',
  });
  cpSync(path.join(root, 'tests/fixtures'), path.join(outdir, 'fixtures'), { recursive: true });
}
