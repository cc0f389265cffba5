// A file that is renamed, or whose folder is, takes along its history and what was said of it.
import path from 'node:path';
import * as vscode from 'vscode';
import { isFolder } from '../core/base/files';
import type { Glider, Subscription } from './glider';

/** Where `file` is once `from`, which is that file or a folder above it, is called `to`. */
export function movedPath(file: string, from: string, to: string): string {
  return path.join(to, path.relative(from, file));
}

async function follow(glider: Glider, from: string, to: string): Promise<void> {
  const { runs, programRuns, gateway } = glider;
  const moved = (file: string): string => movedPath(file, from, to);
  const known = runs.filesAt(from).map((file) => ({ file, operation: runs.stateOf(file)?.operation }));
  for (const { file } of known) {
    if (glider.profiled.delete(file)) glider.profiled.add(moved(file));
    runs.forget(file);
  }

  const inside = (await isFolder(to))
    ? await vscode.workspace.findFiles(new vscode.RelativePattern(to, '**/*.{cu,cuh}'), null)
    : [vscode.Uri.file(to)];
  for (const { fsPath } of inside) await gateway.followRename(movedPath(fsPath, to, from), fsPath);

  for (const { file, operation } of known.filter((one) => /\.cuh?$/.test(moved(one.file)))) {
    const program = programRuns.get(file);
    if (program) programRuns.set(moved(file), program);
    programRuns.delete(file);
    if (operation === 'save' || operation === 'runKernels') await glider.answerSave(moved(file), true);
    else await glider.start(moved(file), { operation: 'build', file: moved(file) }, { mayQueue: false });
  }
}

export function registerRenames(glider: Glider): Subscription[] {
  return [
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) {
        follow(glider, oldUri.fsPath, newUri.fsPath).catch((error: unknown) => {
          glider.log.warn(`The history of ${oldUri.fsPath} stays under that name: ${String(error)}`);
        });
      }
    }),
  ];
}
