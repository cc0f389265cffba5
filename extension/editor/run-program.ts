// Run Program and Check, in a terminal of its own that shows the output and takes the input.
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../core/base/failure';
import { splitWords } from '../core/base/shell-words';
import type { Report } from '../core/report/report';
import type { Glider, Subscription } from './glider';
import { RunTerminals } from './run-terminal';

const argumentsKey = 'programArguments.v1';

/** What the user last gave each program, as they typed it. */
export function argumentLines({ context }: Glider): Record<string, string | undefined> {
  return context.workspaceState.get(argumentsKey, {});
}

export function registerRunProgram(glider: Glider): Subscription[] {
  const terminals = new RunTerminals();
  const runProgram = async (
    { uri: { fsPath: file } }: vscode.TextDocument,
    operation: 'runProgram' | 'check' = 'runProgram',
    kernel?: string,
  ): Promise<Report | undefined> => {
    const line = (kernel === undefined ? argumentLines(glider)[file] : undefined) ?? '';
    const given = splitWords(line);
    const pty = terminals.open(file);
    const asked = operation === 'runProgram' && glider.profiled.has(file) ? 'profile' : operation;
    const doing = operation === 'check' ? 'checking' : 'running';
    pty.say([`Building and ${doing} ${`${kernel ?? path.basename(file)} ${line}`.trim()}. Ctrl+C stops it.`]);
    const report = await pty.run(glider, file, {
      operation: asked,
      file,
      arguments: given,
      ...(operation === 'check' && { kernel }),
    });
    if (report?.program && !report.checkedBy && !report.diagnostics.some(({ code }) => code === 'timeout')) {
      // A program that was run from another of its sources is still one program.
      for (const other of report.sources ?? []) glider.programRuns.delete(other);
      const seconds = pty.input === '' ? report.program.wallNs / 1e9 : undefined;
      glider.programRuns.set(file, { arguments: given, input: pty.input, seconds });
    }
    return report;
  };
  const askAndRun = async (document: vscode.TextDocument): Promise<Report | undefined> => {
    const file = document.uri.fsPath;
    const line = await vscode.window.showInputBox({
      title: `Arguments for ${path.basename(file)}`,
      prompt: 'Quotes group words. They are kept for later runs.',
      value: argumentLines(glider)[file],
      validateInput(text) {
        try {
          splitWords(text);
          return undefined;
        } catch (error) {
          return messageOf(error);
        }
      },
    });
    if (line === undefined) return undefined;
    await glider.context.workspaceState.update(argumentsKey, { ...argumentLines(glider), [file]: line });
    return runProgram(document);
  };
  return [
    glider.fileCommand('runProgram', (document) => runProgram(document)),
    glider.fileCommand('check', (document, kernel) => runProgram(document, 'check', kernel)),
    glider.fileCommand('runProgramWithArguments', askAndRun),
    glider.runs.onChange((file, state) => {
      if (state?.phase === 'done' && state.operation === 'save' && state.report.program)
        terminals.showRepeat(file, state.report);
    }),
    terminals,
  ];
}
