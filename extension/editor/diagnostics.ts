// Squiggles. Each file's run owns a collection, because two files may both have findings in one header.
import path from 'node:path';
import * as vscode from 'vscode';
import type { Diagnostic, Place } from '../core/base/diagnostic';
import { findingCodes } from '../core/report/profile';
import type { FileState } from '../core/requests/file-runs';
import { isError } from '../core/toolchain/builder';
import type { Glider, Subscription } from './glider';

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

/** A finding with no place goes on the first line of the file that was run. */
export function locationOf({ file, line = 1, column, endColumn }: Partial<Place>, root: string): vscode.Location {
  if (file === undefined || !path.isAbsolute(file)) return locationOf({ file: root }, root);
  const uri = vscode.Uri.file(file);
  if (column !== undefined)
    return new vscode.Location(uri, new vscode.Range(line - 1, column - 1, line - 1, (endColumn ?? column + 1) - 1));
  const document = vscode.workspace.textDocuments.find((open) => open.uri.fsPath === uri.fsPath);
  const text = document && line <= document.lineCount ? document.lineAt(line - 1) : undefined;
  return new vscode.Location(
    uri,
    new vscode.Range(line - 1, text?.firstNonWhitespaceCharacterIndex ?? 0, line - 1, text?.text.length ?? 1000),
  );
}

/** What Check or a run of the program found, as against what the compiler said of its build. Nothing for other runs. */
export function findingsOf({ phase, operation, report }: FileState): Diagnostic[] | undefined {
  const { checkedBy, program, diagnostics } = report;
  if (phase !== 'done' || operation === 'capture') return undefined;
  if (checkedBy) return diagnostics.filter(({ code }) => !['compile', 'architecture', 'overridden'].includes(code));
  return program && diagnostics.filter(isError);
}

/** These get a mark at the end of their line, and no squiggle. */
function isProfileFinding({ code }: Diagnostic): boolean {
  return findingCodes.some((one) => one === code);
}

export function toEditorDiagnostic(diagnostic: Diagnostic, root: string): [vscode.Uri, vscode.Diagnostic[]] {
  const { uri, range } = locationOf(diagnostic, root);
  const converted = new vscode.Diagnostic(range, diagnostic.message, severities[diagnostic.severity]);
  converted.source = 'Glider';
  converted.code = diagnostic.code;
  converted.relatedInformation = diagnostic.related?.map(
    (note) => new vscode.DiagnosticRelatedInformation(locationOf(note, root), note.message),
  );
  return [uri, [converted]];
}

export function registerDiagnostics({ runs }: Glider): Subscription[] {
  const collections = new Map<string, { collection: vscode.DiagnosticCollection; shown: Diagnostic[] }>();
  const forget = (uris: readonly vscode.Uri[]): void => {
    for (const file of uris.flatMap(({ fsPath }) => runs.filesAt(fsPath))) runs.forget(file);
  };
  return [
    runs.onChange((file, state) => {
      const known = collections.get(file);
      if (!state) {
        known?.collection.dispose();
        collections.delete(file);
      } else if (known?.shown !== state.report.diagnostics || state.phase === 'done') {
        const collection = known?.collection ?? vscode.languages.createDiagnosticCollection(`glider ${file}`);
        collections.set(file, { collection, shown: state.report.diagnostics });
        collection.clear();
        const findings = findingsOf(state) ?? [];
        collection.set(
          state.report.diagnostics.flatMap((one) =>
            findings.includes(one) || isProfileFinding(one) ? [] : [toEditorDiagnostic(one, file)],
          ),
        );
      }
    }),
    vscode.workspace.onDidDeleteFiles(({ files }) => {
      forget(files);
    }),
    new vscode.Disposable(() => {
      for (const { collection } of collections.values()) collection.dispose();
    }),
  ];
}
