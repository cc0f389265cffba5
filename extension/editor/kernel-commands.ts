// Run, Accept Output, Verify, Build and Stop.
import * as vscode from 'vscode';
import { hasKernelsToRun } from '../core/operations/catalogue';
import { outline } from '../core/source/outline';
import type { Glider, Subscription } from './glider';

/** The file's kernels or, if a plain Run can only mean that, its program. */
export function runDocument(glider: Glider, document: vscode.TextDocument, kernel?: string): Thenable<unknown> {
  const found = outline(document.uri.fsPath, document.getText());
  return kernel === undefined && found.main && !hasKernelsToRun([found])
    ? vscode.commands.executeCommand('glider.runProgram', document.uri)
    : glider.runKernels(document.uri.fsPath, { insistOn: kernel });
}

export function registerKernelCommands(glider: Glider): Subscription[] {
  return [
    glider.fileCommand('run', (document, kernel) => runDocument(glider, document, kernel)),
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
