// `npm test`: gets what the tests need, builds, and runs them all. Its arguments go to vitest.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { bundleTests } from './lib/test-bundles.mjs';
import {
  debianProgram,
  getChromium,
  getClangWithLibcxx,
  getCodeServer,
  getOpenclAndSlurm,
  useToolkitParts,
} from './lib/tools.mjs';
import { cache, installPackages, runNode } from './lib/project.mjs';

installPackages();
runNode('scripts/package.mjs');
// The journeys install the new package there.
rmSync(path.join(cache, 'test-extensions'), { recursive: true, force: true });
await bundleTests();
// Golly is a second opinion on patterns and on the reference. Without it, those tests say that they skipped.
debianProgram('golly', 'bgolly');
debianProgram('procps', 'ps');
debianProgram('clangd', 'clangd');
debianProgram('gdb', 'gdb');
process.env.GLIDER_TEST_LLDB_DAP = debianProgram('lldb-19', 'lldb-dap-19', 'lldb-dap') ?? '';
// The emulator is also tested as a Mac would build it: with Clang and libc++, and for Arm.
process.env.GLIDER_TEST_CLANG = getClangWithLibcxx() ?? '';
debianProgram('g++-aarch64-linux-gnu', 'aarch64-linux-gnu-g++');
debianProgram('qemu-user', 'qemu-aarch64');
getOpenclAndSlurm();
useToolkitParts();
process.env.GLIDER_CHROMIUM = await getChromium();
process.env.GLIDER_CODE_SERVER_COMMAND = JSON.stringify(await getCodeServer());
runNode('node_modules/vitest/vitest.mjs', ['run', ...process.argv.slice(2)]);
