// Lints the code with ESLint, and the GitHub Actions workflow with actionlint.
import { installPackages, run, runNode } from './lib/project.mjs';
import { getActionlint } from './lib/tools.mjs';

installPackages();
runNode('node_modules/eslint/bin/eslint.js', ['--max-warnings', '0', '.']);
run(getActionlint(), ['.github/workflows/packages.yml']);
