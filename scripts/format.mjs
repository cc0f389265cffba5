// Formats the project with Prettier and clang-format. With --check it only reports.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { installPackages, root, run, runNode } from './lib/project.mjs';
import { getClangFormat } from './lib/tools.mjs';

const check = process.argv.includes('--check');
installPackages();
runNode('node_modules/prettier/bin/prettier.cjs', [check ? '--check' : '--write', '--log-level=warn', '.']);

const sources = ['native', 'examples', 'tests'].flatMap((folder) =>
  readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(cpp|h|cu|cuh)$|cuda.barrier$/.test(name))
    .map((name) => path.join(folder, name)),
);
run(getClangFormat(), [...(check ? ['--dry-run', '--Werror'] : ['-i']), ...sources]);
