// Finds PyTorch's headers through the workspace's Python, for the few builds that need them.
import os from 'node:os';
import path from 'node:path';
import { existing, isFolder } from '../base/files';
import { runTool } from '../base/processes';
import { isPytorchHeader } from '../source/foreign-headers';
import type { Unit } from '../source/unit';
import { findOnPath } from '../toolchain/find-program';
import type { ProjectContext } from './project';
import { foldersUp, workspaceOf } from './workspace';

/** It does not import PyTorch, which takes seconds. */
const question = [
  'import importlib.util, sysconfig',
  'print(importlib.util.find_spec("torch").submodule_search_locations[0])',
  'print(sysconfig.get_path("include"))',
].join('; ');

async function pythonsFor({ settings }: ProjectContext, file: string, workspace: string): Promise<string[]> {
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const own = foldersUp(path.dirname(file), workspace).flatMap((folder) =>
    ['.venv', 'venv', 'env', '.conda'].map((name) => path.join(folder, name)),
  );
  const inside = [...own, VIRTUAL_ENV ?? [], CONDA_PREFIX ?? []]
    .flat()
    .flatMap((home) => ['bin/python', 'Scripts/python.exe', 'python.exe'].map((name) => path.join(home, name)));
  const onPath = (name?: string): Promise<string | undefined> =>
    name === undefined || path.isAbsolute(name)
      ? Promise.resolve(name)
      : /[\\/]/.test(name)
        ? Promise.resolve(path.resolve(name))
        : findOnPath(name);
  const [chosen, ...usual] = await Promise.all([settings.pythonPath, 'python3', 'python'].map(onPath));
  return existing([chosen, ...inside, ...usual].filter((one) => one !== undefined));
}

/** The folder that has `torch/`, and the one with Python's own headers. A copy of LibTorch in the workspace will do too. */
async function findHeaders(run: ProjectContext, { file }: Unit, name: string): Promise<string[]> {
  const workspace = await workspaceOf(file, run.settings.workspaceFolder);
  for (const python of await pythonsFor(run, file, workspace)) {
    const { ok, output } = await runTool(python, ['-c', question], { folder: os.tmpdir(), signal: run.signal });
    const [home = '', pythonHeaders = ''] = output.trim().split(/\r?\n/).slice(-2);
    if (ok && (await isFolder(path.join(home, 'include')))) return [path.join(home, 'include'), pythonHeaders];
  }
  const copy = await run.headers.findFolder(workspace, { name, isQuoted: true, isOptional: false }, file);
  return copy === undefined ? [] : [copy];
}

/** With what `torch.utils.cpp_extension` would tell nvcc, if the unit includes PyTorch. The user's own folders come first. */
export async function withPytorch(run: ProjectContext, unit: Unit): Promise<Unit> {
  const name = unit.foreignIncludes.find(isPytorchHeader);
  if (name === undefined) return unit;
  const { options } = unit;
  const [top, ...others] = await findHeaders(run, unit, name);
  const folders = top === undefined ? [] : [top, path.join(top, 'torch/csrc/api/include'), ...others];
  const isNamed = options.defines.some((define) => define.startsWith('TORCH_EXTENSION_NAME'));
  return {
    ...unit,
    options: {
      ...options,
      includeFolders: [...options.includeFolders, ...folders],
      defines: isNamed ? options.defines : [...options.defines, 'TORCH_EXTENSION_NAME=extension'],
      compilerFlags: [...new Set([...options.compilerFlags, '--expt-relaxed-constexpr'])],
    },
  };
}
