// Builds dist/: all that the extension and the `glider` command need at run time.
//
//   --portable    for other machines: on Linux, the addon is built against glibc 2.28
//   --out FOLDER  in place of dist/
import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { buildAddon, findCompiler } from './lib/addon.mjs';
import { writeNotices } from './lib/notices.mjs';
import { root } from './lib/project.mjs';
import { getPortableCompiler } from './lib/tools.mjs';

const { values } = parseArgs({ options: { portable: { type: 'boolean' }, out: { type: 'string', default: 'dist' } } });
const dist = path.resolve(root, values.out);
const isForOthers = values.portable ?? /^(pack|publish)$/.test(process.env.npm_command ?? '');
const portableCompiler = isForOthers && process.platform === 'linux' ? getPortableCompiler() : undefined;
if (isForOthers && process.platform === 'linux' && !portableCompiler)
  console.warn('This build will run on no older Linux than this one. With micromamba it would need only glibc 2.28.');

/** @type {import('esbuild').BuildOptions} */
const common = { absWorkingDir: root, outdir: dist, bundle: true, metafile: true, logLevel: 'warning' };
/** @type {import('esbuild').BuildOptions} */
const forNode = {
  ...common,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
  // jsonc-parser's CommonJS build cannot be bundled.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  minifySyntax: true,
  minifyWhitespace: true,
};

mkdirSync(dist, { recursive: true });
const bundling = Promise.all([
  build({
    ...forNode,
    entryPoints: {
      extension: 'extension/editor/extension.ts',
      supervisor: 'extension/runner/supervisor.ts',
      tether: 'extension/runner/tether.ts',
      worker: 'extension/runner/worker.ts',
      replay: 'extension/runner/replay.ts',
      jit: 'extension/jit/main.ts',
    },
  }),
  build({ ...forNode, entryPoints: { cli: 'extension/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),
  build({
    ...common,
    entryPoints: {
      viewer: 'webview/viewer/main.tsx',
      results: 'webview/results/main.tsx',
      sweep: 'webview/sweep/main.tsx',
    },
    target: 'es2022',
    minify: true,
    loader: { '.glsl': 'text' },
  }),
]);
const [bundles] = await Promise.all([
  bundling,
  buildAddon({
    compiler: portableCompiler ?? findCompiler(),
    to: path.join(dist, 'launcher.node'),
    isPortable: portableCompiler !== undefined,
  }),
]);
writeNotices(
  dist,
  bundles.flatMap(({ metafile }) => metafile ?? []),
);
chmodSync(path.join(dist, 'cli.js'), 0o755);

// These ship as source, and are built on the user's machine for its compiler and GPU.
rmSync(path.join(dist, 'native'), { recursive: true, force: true });
for (const folder of [
  'bench',
  'buffers',
  'doctor',
  'emulator',
  'intellisense',
  'life',
  'nvrtc',
  'opencl',
  'profile',
  'table',
  'trace',
]) {
  cpSync(path.join(root, 'native', folder), path.join(dist, 'native', folder), { recursive: true });
}
// Programs include these parts of the toolkit by name. All that the emulator has of them is in cuda_runtime.h.
const partsOfRuntime =
  'builtin_types channel_descriptor common_functions cuda_device_runtime_api cuda_profiler_api cuda_runtime_api ' +
  'device_atomic_functions device_double_functions device_functions device_launch_parameters device_types ' +
  'driver_functions driver_types host_config host_defines library_types math_functions sm_20_atomic_functions ' +
  'sm_20_intrinsics sm_30_intrinsics sm_32_atomic_functions sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics ' +
  'sm_60_atomic_functions sm_61_intrinsics surface_indirect_functions surface_types texture_indirect_functions ' +
  'texture_types vector_functions vector_types';
for (const name of partsOfRuntime.split(' '))
  writeFileSync(path.join(dist, `native/emulator/include/${name}.h`), '#include "cuda_runtime.h"\n');
rmSync(path.join(dist, 'examples'), { recursive: true, force: true });
for (const folder of ['course', 'life', 'tuning'])
  cpSync(path.join(root, 'examples', folder), path.join(dist, 'examples', folder), { recursive: true });
