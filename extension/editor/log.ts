// The log channel gets each finished report in full.
import * as vscode from 'vscode';
import { formatDiagnostic, formatResults } from '../core/report-text';
import type { Glider, Subscription } from './glider';

export function registerLog({ workbench, log }: Glider): Subscription[] {
  const shorten = (file: string): string => vscode.workspace.asRelativePath(file);
  return [
    vscode.commands.registerCommand('glider.showLog', () => {
      log.show(true);
    }),
    workbench.onChange((file, state) => {
      if (state?.phase !== 'done') return;
      const { report } = state;
      log.info(
        [
          shorten(file),
          ...formatResults(report, shorten),
          ...report.diagnostics.map((one) => formatDiagnostic(one, shorten)),
        ].join('\n'),
      );
    }),
  ];
}
