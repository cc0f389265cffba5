// Run, Accept Output, Verify, Build and Stop.
import * as vscode from 'vscode';
import { hasKernelsToRun } from '../core/operations/catalogue';
import { outline } from '../core/source/outline';
import type { Glider, Subscription } from './glider';

/** Whether a plain Run can only mean the program. */
export function isOnlyAProgram(document: vscode.TextDocument): boolean {
  const found = outline(document.uri.fsPath, document.getText());
  return found.main !== undefined && !hasKernelsToRun([found]);
}

export function registerKernelCommands(glider: Glider): Subscription[] {
  return [
    glider.fileCommand('run', (document, kernel) =>
      kernel === undefined && isOnlyAProgram(document)
        ? vscode.commands.executeCommand('glider.runProgram', document.uri)
        : glider.runKernels(document.uri.fsPath, { insistOn: kernel }),
    ),
    // What is accepted is the output that was shown, so a later edit is not saved for it.
    glider.fileCommand(
      'acceptOutput',
      ({ uri }, series) => {
        const shown = glider.runs.stateOf(uri.fsPath)?.report.kernels?.find((kernel) => kernel.output?.version)?.output;
        return glider.runKernels(uri.fsPath, { accept: series ?? true, acceptedVersion: shown?.version });
      },
      { saves: false },
    ),
    glider.fileCommand('verify', async ({ uri }, kernel) => {
      const report = await glider.start(uri.fsPath, { operation: 'verify', file: uri.fsPath, kernel });
      if (report?.life?.verdict === 'unbound' && report.kernels?.some(({ life }) => life))
        await vscode.commands.executeCommand('glider.writeBinding', uri, kernel);
      return report;
    }),
    glider.fileCommand('build', ({ uri }) =>
      glider.start(uri.fsPath, { operation: 'build', file: uri.fsPath }, { mayQueue: false }),
    ),
    vscode.commands.registerCommand('glider.stop', () => {
      glider.stop();
    }),
  ];
}
