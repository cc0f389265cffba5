// Builds the launcher's addon. It calls the C++ compiler itself, so it needs no Python, make or download.
import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { cache, dist, fail, findProgram, hashOf, root, run } from './project.mjs';

const folders = ['native/launcher', 'native/life', 'native/emulator/include/glider'];
const warnings = ['-Wall', '-Wextra', '-Wpedantic', '-Werror'];
const flags = [
  ...['-std=c++17', '-O3', '-fPIC', '-fvisibility=hidden', '-pthread', ...warnings],
  ...['-DNAPI_VERSION=8', '-DNODE_ADDON_API_CPP_EXCEPTIONS', '-DNODE_ADDON_API_CPP_EXCEPTIONS_ALL'],
  ...['-isystem', 'node_modules/node-addon-api', '-isystem', 'node_modules/node-api-headers/include'],
];
const linkFlagsFor = {
  linux: ['-shared', '-s', '-ldl'],
  mac: ['-bundle', '-undefined', 'dynamic_lookup'],
  windows: ['-shared', '-s', '-static'],
};
/**
 * The CPU engine picks one of these at run time. MinGW does not align the stack for them, so Windows has neither.
 * @type {Record<string, string[] | undefined>}
 */
const x86Flags = { 'vectors_avx2.cpp': ['-mavx2'], 'vectors_avx512.cpp': ['-mavx512f'] };

export async function buildAddon() {
  const compiler =
    process.env.CXX ??
    findProgram('c++', 'g++', 'clang++') ??
    fail(
      `Glider needs a C++ compiler. Install ${process.platform === 'win32' ? 'MinGW-w64, or work inside WSL' : 'g++ or clang++'}.`,
    );
  /** @param {string[]} words */
  const compile = (words) =>
    promisify(execFile)(compiler, words, { cwd: root }).catch((/** @type {unknown} */ error) => fail(String(error)));

  const machine = (await compile(['-dumpmachine'])).stdout.trim();
  const system = /mingw|windows/.test(machine) ? 'windows' : machine.includes('darwin') ? 'mac' : 'linux';
  const linkFlags = linkFlagsFor[system];

  const files = folders.flatMap((folder) =>
    readdirSync(path.join(root, folder)).map((name) => path.join(folder, name)),
  );
  /** @param {string} file */
  const read = (file) => readFileSync(path.join(root, file));
  const common = [
    compiler,
    ...flags,
    read('package-lock.json'),
    ...files.filter((file) => file.endsWith('.h')).map(read),
  ];
  const folder = path.join(cache, 'addon');
  const units = files
    .filter((file) => file.endsWith('.cpp'))
    .map((file) => {
      const own = machine.startsWith('x86_64') && system !== 'windows' ? (x86Flags[path.basename(file)] ?? []) : [];
      return { file, own, object: path.join(folder, `${hashOf([...common, ...own, read(file)])}.o`) };
    });
  const objects = units.map(({ object }) => object);
  const addon = path.join(folder, `${hashOf([...objects, ...linkFlags])}.node`);

  if (!existsSync(addon)) {
    console.log('Building the native launcher...');
    mkdirSync(folder, { recursive: true });
    const queue = units.filter(({ object }) => !existsSync(object));
    const work = async () => {
      for (let unit = queue.pop(); unit; unit = queue.pop()) {
        await compile([...flags, ...unit.own, '-c', unit.file, '-o', `${unit.object}.tmp`]);
        renameSync(`${unit.object}.tmp`, unit.object);
      }
    };
    await Promise.all(Array.from({ length: os.availableParallelism() }, work));
    const imports = system === 'windows' ? [path.join(folder, 'node.a')] : [];
    for (const library of imports) {
      const dlltool = (await compile(['-print-prog-name=dlltool'])).stdout.trim();
      run(findProgram(`${machine}-dlltool`) ?? dlltool, [
        '-d',
        'node_modules/node-api-headers/def/node_api.def',
        '-y',
        library,
      ]);
    }
    await compile([...objects, ...imports, '-pthread', ...linkFlags, '-o', `${addon}.tmp`]);
    renameSync(`${addon}.tmp`, addon);
    for (const name of readdirSync(folder)) {
      if (![addon, ...objects].includes(path.join(folder, name))) rmSync(path.join(folder, name));
    }
  }
  // Writing over an addon that a running worker has mapped would crash that worker.
  rmSync(path.join(dist, 'launcher.node'), { force: true });
  copyFileSync(addon, path.join(dist, 'launcher.node'));
}
