// Debug. Glider builds the program, and another extension debugs it.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { debuggers, type Debugger } from '../core/debuggers';
import { listWords } from '../core/format';
import { buildForDebugging } from '../core/operations/debug';
import type { Report } from '../core/report';
import { splitWords } from '../core/settings';
import { isError } from '../core/toolchain/builder';
import type { Glider, Subscription } from './glider';
import { argumentLines } from './run-program';

const manifestSchema = z.object({ contributes: z.object({ debuggers: z.array(z.object({ type: z.string() })) }) });

/** By its type, so that a fork under another name will do. */
function isInstalled({ type }: Debugger): boolean {
  return vscode.extensions.all.some(({ packageJSON }) =>
    manifestSchema.safeParse(packageJSON).data?.contributes.debuggers.some((one) => one.type === type),
  );
}

async function sayWhatIsMissing(wanted: Debugger[], { device }: Report): Promise<void> {
  const names = listWords(wanted.map(({ title, extension }) => `${title} (${extension})`));
  const message = `To debug on the ${device?.kind === 'gpu' ? 'GPU' : 'emulator'}, install the extension ${names}.`;
  const choice = await vscode.window.showWarningMessage(message, ...wanted);
  if (choice) await vscode.commands.executeCommand('workbench.extensions.search', `@id:${choice.extension}`);
}

async function debug(glider: Glider, { uri }: vscode.TextDocument): Promise<Report | undefined> {
  const file = uri.fsPath;
  const report = await glider.start(file, buildForDebugging(file), { mayQueue: false });
  const build = report?.debug;
  if (!report) return undefined;
  if (!build) throw new Error(`There is nothing to debug. ${report.diagnostics.find(isError)?.message ?? ''}`);
  const chosen = debuggers[build.debugger].find(isInstalled);
  if (!chosen) void sayWhatIsMissing(debuggers[build.debugger], report);
  else {
    await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(uri), {
      type: chosen.type,
      request: 'launch',
      name: `Glider: ${report.device?.name ?? ''}`,
      program: build.program,
      args: splitWords(argumentLines(glider)[file] ?? ''),
      cwd: path.dirname(file),
      ...chosen.configure(build),
    });
  }
  return report;
}

export function registerDebug(glider: Glider): Subscription[] {
  return [glider.fileCommand('debug', (document) => debug(glider, document))];
}
