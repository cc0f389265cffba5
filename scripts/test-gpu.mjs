// `npm run test:gpu`: the device cases on a real GPU. To run them elsewhere, copy dist/ there after
// `npm run test:gpu -- --bundle-only`, and run `node dist/test/gpu.js`.
import { installPackages, runNode } from './lib/project.mjs';
import { bundleTests } from './lib/test-bundles.mjs';

installPackages();
runNode('scripts/build.mjs');
await bundleTests();
if (!process.argv.includes('--bundle-only')) runNode('dist/test/gpu.js', process.argv.slice(2));
