// What Check or a run of the program found stays marked through other runs, until the next of its kind. After an edit
// it says that it is old.
import * as vscode from 'vscode';
import type { Diagnostic, Place } from '../core/base/diagnostic';
import { findingsOf, toEditorDiagnostic } from './diagnostics';
import type { Glider, Subscription } from './glider';

interface Kept {
  root: string;
  isChecked: boolean;
  collection: vscode.DiagnosticCollection;
  found: Diagnostic[];
  /** The same, on the lines that edits have moved them to. */
  moved: Diagnostic[];
  sources: string[];
  /** Of the sources that were open when they were checked. */
  texts: Map<string, string>;
  edited: Set<string>;
}

function follow<T extends Partial<Place>>(place: T, { document, contentChanges }: vscode.TextDocumentChangeEvent): T {
  if (place.file !== document.uri.fsPath || place.line === undefined) return place;
  let line = place.line - 1;
  for (const { range, text } of contentChanges) {
    const isAbove = range.end.line < line || (range.end.line === line && range.end.character === 0);
    if (isAbove) line += text.split('\n').length - 1 - (range.end.line - range.start.line);
    else line = Math.min(line, range.start.line + (range.start.line < line ? text.split('\n').length - 1 : 0));
  }
  return { ...place, line: line + 1 };
}

function show({ root, isChecked, collection, moved, edited }: Kept): void {
  const aged = (one: Diagnostic): Diagnostic => ({
    ...one,
    severity: 'info',
    message: `Out of date; run ${isChecked ? 'Check' : 'the program'} again. ${one.message}`,
  });
  collection.clear();
  collection.set(moved.map((one) => toEditorDiagnostic(edited.size > 0 ? aged(one) : one, root)));
}

export function registerFindings({ runs }: Glider): Subscription[] {
  const all = new Set<Kept>();
  const forget = (isOver: (kept: Kept) => boolean): void => {
    for (const kept of [...all].filter(isOver)) {
      kept.collection.dispose();
      all.delete(kept);
    }
  };
  return [
    runs.onChange((root, state) => {
      if (!state) forget((kept) => kept.root === root);
      const found = state && findingsOf(state);
      if (!found) return;
      const { checkedBy, program, sources = [root] } = state.report;
      const isChecked = checkedBy !== undefined;
      // Check of a program runs it too.
      forget((kept) => kept.root === root && (kept.isChecked ? isChecked : program !== undefined));
      const open = vscode.workspace.textDocuments.filter(({ uri }) => sources.includes(uri.fsPath));
      const kept = {
        ...{ root, isChecked, found, moved: found, sources },
        collection: vscode.languages.createDiagnosticCollection(`glider ${isChecked ? 'check' : 'program'} ${root}`),
        texts: new Map(open.flatMap((one) => (one.isDirty ? [] : [[one.uri.fsPath, one.getText()]]))),
        edited: new Set(open.flatMap(({ isDirty, uri }) => (isDirty ? uri.fsPath : []))),
      };
      all.add(kept);
      show(kept);
    }),
    vscode.workspace.onDidChangeTextDocument((event) => {
      const file = event.document.uri.fsPath;
      for (const kept of all) {
        if (event.contentChanges.length === 0 || kept.found.length === 0 || !kept.sources.includes(file)) continue;
        if (kept.texts.get(file) === event.document.getText()) kept.edited.delete(file);
        else kept.edited.add(file);
        kept.moved =
          kept.edited.size === 0
            ? kept.found
            : kept.moved.map((one) => ({
                ...follow(one, event),
                related: one.related?.map((note) => follow(note, event)),
              }));
        show(kept);
      }
    }),
    new vscode.Disposable(() => {
      forget(() => true);
    }),
  ];
}
