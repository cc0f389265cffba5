// `npm run test:quick`: the tests of core and the emulator. Its arguments go to vitest.
import { installPackages, runNode } from './lib/project.mjs';
import { useToolkitParts } from './lib/tools.mjs';

installPackages();
runNode('scripts/build.mjs');
useToolkitParts();
runNode('node_modules/vitest/vitest.mjs', [
  ...['run', 'tests/core', 'tests/runner/check', 'tests/runner/emulator', 'tests/runner/live-board'],
  ...['--reporter=dot', ...process.argv.slice(2)],
]);
