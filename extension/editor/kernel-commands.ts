// Run, Verify, Build and Stop.
import * as vscode from 'vscode';
import { buildFile } from '../core/operations/build';
import { verifyFile } from '../core/operations/verify';
import { parseDirectives } from '../core/source/directives';
import { outline } from '../core/source/outline';
import type { Glider, Subscription } from './glider';
import { isLifeKernel } from './lenses';

/** Whether a plain Run can only mean the program. */
function isOnlyAProgram(document: vscode.TextDocument): boolean {
  const found = outline(document.uri.fsPath, document.getText());
  const directives = parseDirectives([found]);
  return (
    found.main !== undefined &&
    found.directiveLines.length === 0 &&
    !found.kernels.some((kernel) => isLifeKernel(kernel, found, directives))
  );
}

export function registerKernelCommands(glider: Glider): Subscription[] {
  return [
    glider.fileCommand('run', (document, kernel) =>
      kernel === undefined && isOnlyAProgram(document)
        ? vscode.commands.executeCommand('glider.runProgram', document.uri)
        : glider.runKernels(document.uri.fsPath, { isAsked: true, insistOn: kernel }),
    ),
    glider.fileCommand('verify', ({ uri }, kernel) => glider.start(uri.fsPath, verifyFile(uri.fsPath, kernel))),
    glider.fileCommand('build', ({ uri }) => glider.start(uri.fsPath, buildFile(uri.fsPath))),
    vscode.commands.registerCommand('glider.stop', () => {
      glider.workbench.stop();
    }),
  ];
}
