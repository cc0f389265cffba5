// Settings that stop cpptools and clangd from showing false errors in CUDA files.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import type { Backend } from '../run/backend';
import type { BuildOptions } from '../source/unit';

export interface SettingsFile {
  /** From the workspace's folder. */
  name: string;
  text: string;
}

/** The settings name the copy, because the extension's own folder gets a new name with each update. */
export async function copyHeaders(nativeFolder: string, to: string): Promise<void> {
  for (const folder of ['emulator/include', 'intellisense'])
    await cp(path.join(nativeFolder, folder), path.join(to, folder), { recursive: true });
}

/** `copy` is where `copyHeaders` put them. The emulator's headers stand in where there is no toolkit. */
export function intellisenseFiles(
  cuda: Backend['cuda'],
  { includeFolders, defines }: BuildOptions,
  copy: string,
): Record<'clangd' | 'cpptools', SettingsFile> {
  const [headers, extras] = [path.join(copy, 'emulator/include'), path.join(copy, 'intellisense')];
  const prelude = path.join(extras, 'prelude.h');
  const clangFlags = [
    ...['-xcuda', '-std=c++17', '--cuda-host-only', '-nocudalib'],
    ...(cuda
      ? [
          `--cuda-path=${cuda.toolkit.top}`,
          '--no-cuda-version-check',
          '-Wno-unknown-cuda-version',
          `-idirafter${extras}`,
          `-isystem${path.join(cuda.toolkit.top, 'include', 'cccl')}`,
        ]
      : ['-nocudainc', `-isystem${headers}`, `-include${prelude}`]),
    ...includeFolders.map((folder) => `-I${folder}`),
    ...defines.map((define) => `-D${define}`),
  ];
  // clangd would stop at these, which nvcc's lines in a compile_commands.json have.
  const nvccOnly = [
    '-forward-unknown-to-host-compiler',
    '--generate-code*',
    '-gencode*',
    '-arch*',
    '-rdc*',
    '--expt-*',
    '--extended-lambda',
    '-Xcompiler*',
    '-Xptxas*',
    '-lineinfo',
  ];
  const list = (words: string[]): string => words.map((word) => `\n    - ${JSON.stringify(word)}`).join('');
  const configuration = {
    name: 'CUDA',
    ...(cuda ? { compilerPath: cuda.toolkit.nvcc } : { forcedInclude: [prelude] }),
    includePath: [...includeFolders, ...(cuda ? [] : [headers]), '${workspaceFolder}/**'],
    defines,
    cppStandard: 'c++17',
  };
  return {
    clangd: {
      name: '.clangd',
      text: `If:\n  PathMatch: .*\\.cuh?\nCompileFlags:\n  Add:${list(clangFlags)}\n  Remove:${list(nvccOnly)}\n`,
    },
    cpptools: {
      name: '.vscode/c_cpp_properties.json',
      text: `${JSON.stringify({ configurations: [configuration], version: 4 }, null, 2)}\n`,
    },
  };
}
