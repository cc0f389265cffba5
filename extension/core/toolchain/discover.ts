// Finding CUDA toolkits and host compilers.
import { readdir, realpath } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../failure';
import { isFile } from '../files';
import { ignoreUnlessInterrupted, runTool } from '../processes';

export interface Toolkit {
  nvcc: string;
  /** The folder that it is installed in. */
  top: string;
  /** 13000 for 13.0, as the driver counts. */
  version: number;
  /** All that `--version` prints, to tell builds of one version apart. */
  banner: string;
  /** 90 for sm_90, lowest first. */
  architectures: number[];
}

export interface HostCompiler {
  path: string;
  family: 'gcc' | 'clang';
  banner: string;
}

export function executableName(name: string): string {
  return process.platform === 'win32' ? `${name}.exe` : name;
}

export function formatCudaVersion(version: number): string {
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}

function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

async function existing(files: string[]): Promise<string[]> {
  const found = await Promise.all(files.map(isFile));
  return files.filter((_, index) => found[index]);
}

export async function findOnPath(name: string, firstIn: string[] = []): Promise<string | undefined> {
  if (name.includes('/') || name.includes(path.sep)) return (await existing([path.resolve(name)]))[0];
  return (await existing([...firstIn, ...pathFolders()].map((folder) => path.join(folder, executableName(name)))))[0];
}

/** The folders that a path with `*` in some of its parts names, highest version first. */
async function expand(...parts: string[]): Promise<string[]> {
  let folders = parts.slice(0, 1);
  for (const part of parts.slice(1)) {
    const children = async (folder: string): Promise<string[]> => {
      const names = part.endsWith('*')
        ? (await readdir(folder).catch(() => [])).filter((name) => name.startsWith(part.slice(0, -1)))
        : [part];
      return names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).map((name) => path.join(folder, name));
    };
    folders = (await Promise.all(folders.map(children))).flat();
  }
  return folders;
}

/** Where toolkits are installed without being on the PATH. GLIDER_NO_TOOLKIT_SEARCH turns this off. */
async function usualToolkitRoots(): Promise<string[]> {
  const { CONDA_PREFIX, VIRTUAL_ENV, ProgramFiles, GLIDER_NO_TOOLKIT_SEARCH } = process.env;
  if (GLIDER_NO_TOOLKIT_SEARCH) return [];
  const pythons = [VIRTUAL_ENV, CONDA_PREFIX, path.join(os.homedir(), '.local')].filter(
    (prefix) => prefix !== undefined,
  );
  const searches = [
    ['/usr/local', 'cuda*'],
    ['/opt', 'cuda*'],
    ['/opt/nvidia/hpc_sdk', 'Linux_*', '2*', 'cuda', '1*'],
    ...(ProgramFiles ? [[ProgramFiles, 'NVIDIA GPU Computing Toolkit', 'CUDA', 'v*']] : []),
    ...(CONDA_PREFIX ? [[CONDA_PREFIX], [CONDA_PREFIX, 'Library']] : []),
    ...pythons.flatMap((prefix) => [
      [prefix, 'lib', 'python3*', 'site-packages', 'nvidia', 'cu*'],
      [prefix, 'Lib', 'site-packages', 'nvidia', 'cu*'],
    ]),
  ];
  return (await Promise.all(searches.map((parts) => expand(...parts)))).flat();
}

async function examineToolkit(nvcc: string): Promise<Toolkit | undefined> {
  const ask = async (...words: string[]): Promise<string> =>
    (await runTool(nvcc, words).catch(ignoreUnlessInterrupted))?.output ?? '';
  // nvcc on the PATH may be a script, so it is asked where it lives.
  const [banner, codes, steps] = await Promise.all([
    ask('--version'),
    ask('--list-gpu-code'),
    ask('--dryrun', '-E', 'none.cu'),
  ]);
  const top = path.resolve(/^#\$ TOP=(.*?)\r?$/m.exec(steps)?.[1] ?? path.join(nvcc, '../..'));
  const [, major, minor] = /release (\d+)\.(\d+)/.exec(banner) ?? [];
  if (major === undefined) return undefined;
  const architectures = Array.from(codes.matchAll(/^sm_(\d+)\s*$/gm), ([, digits]) => Number(digits)).sort(
    (a, b) => a - b,
  );
  return { nvcc, top, version: Number(major) * 1000 + Number(minor) * 10, banner, architectures };
}

/** Every working toolkit, in order of preference. A configured path is the only one considered. */
export async function findToolkits(configured?: string): Promise<Toolkit[]> {
  const inRoot = (root: string): string => path.join(root, 'bin', executableName('nvcc'));
  if (configured !== undefined) {
    const nvcc = (await findOnPath(configured)) ?? inRoot(configured);
    const toolkit = await examineToolkit(nvcc);
    if (toolkit) return [toolkit];
    throw new Failure(
      'machine',
      'toolchain',
      `${configured} is set as the path of nvcc, but no working nvcc is there.`,
    );
  }
  const { CUDA_PATH, CUDA_HOME } = process.env;
  const candidates = await existing([
    ...[CUDA_PATH, CUDA_HOME].flatMap((root) => (root ? inRoot(root) : [])),
    ...pathFolders().map((folder) => path.join(folder, executableName('nvcc'))),
    ...(await usualToolkitRoots()).map(inRoot),
  ]);
  // nvcc finds its own parts from the path that it was started by, so links are followed first.
  const real = await Promise.all(candidates.map(async (file) => realpath(file)));
  const distinct = new Set(
    candidates.map((file, index) =>
      path.basename(real[index] ?? '') === path.basename(file) ? (real[index] ?? file) : file,
    ),
  );
  const toolkits = (await Promise.all([...distinct].map(examineToolkit))).filter((toolkit) => toolkit !== undefined);
  return toolkits.filter(({ banner }, index) => toolkits.findIndex((other) => other.banner === banner) === index);
}

/** The architecture to build for so that the GPU runs it: its own, or the nearest older one of its family. */
export function architectureFor({ architectures }: Toolkit, computeCapability: number): number | undefined {
  // Toolkits before 11.1 cannot list theirs.
  if (architectures.length === 0) return computeCapability;
  const family = Math.floor(computeCapability / 10);
  return architectures.findLast((one) => one <= computeCapability && Math.floor(one / 10) === family);
}

/** The first C++ compiler on the PATH that the toolkit accepts: any g++ before any clang++, newest first. */
export async function findAcceptedCompiler({ nvcc }: Toolkit): Promise<string | undefined> {
  for (const family of ['g++*', 'clang++*']) {
    for (const compiler of (await Promise.all(pathFolders().map((folder) => expand(folder, family)))).flat()) {
      if ((await runTool(nvcc, ['-ccbin', compiler, '-E', '-x', 'cu', os.devNull, '-o', os.devNull])).ok)
        return compiler;
    }
  }
  return undefined;
}

export async function findHostCompiler(configured?: string): Promise<HostCompiler> {
  if (process.platform === 'win32')
    throw new Failure(
      'machine',
      'no-compiler',
      'The emulator does not run on Windows itself. Open the folder in WSL, and install g++ there.',
    );
  for (const name of configured === undefined ? [process.env.CXX ?? '', 'g++', 'clang++', 'c++'] : [configured]) {
    const file = name === '' ? undefined : await findOnPath(name);
    const answer = file === undefined ? undefined : await runTool(file, ['--version']).catch(ignoreUnlessInterrupted);
    if (file !== undefined && answer?.ok)
      return { path: file, family: /clang/i.test(answer.output) ? 'clang' : 'gcc', banner: answer.output };
  }
  const cure =
    process.platform === 'darwin' ? 'Run "xcode-select --install".' : 'Install g++ with your package manager.';
  const problem =
    configured === undefined
      ? `The emulator needs GCC or Clang, and neither was found. ${cure}`
      : `${configured} is set as the host compiler, but it does not run.`;
  throw new Failure('machine', 'no-compiler', problem);
}
