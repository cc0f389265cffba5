// Run Program, in a terminal of its own that shows the output and takes the input.
import path from 'node:path';
import * as vscode from 'vscode';
import { LineEditor } from '../core/line-editor';
import { runFileProgram } from '../core/operations/run';
import type { Report } from '../core/report';
import { formatDiagnostic, formatResults } from '../core/report-text';
import type { ProgramConsole } from '../core/run/runner';
import type { Glider, Subscription } from './glider';

class ProgramTerminal implements vscode.Pseudoterminal, ProgramConsole {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  /** Output from before VS Code opened the terminal, which it would drop. */
  private early?: string = '';
  private editor?: LineEditor;
  private isMidLine = false;

  constructor(private stop?: () => void) {}

  open(): void {
    const { early = '' } = this;
    this.early = undefined;
    this.written.fire(early);
  }

  close(): void {
    this.stop?.();
    this.written.dispose();
  }

  handleInput(keys: string): void {
    if (this.editor) this.editor.type(keys);
    else if (keys === '\x03') this.stop?.();
  }

  onOutput({ text }: { text: string }): void {
    const lines = text.replace(/\r?\n/g, '\r\n');
    if (this.early === undefined) this.written.fire(lines);
    else this.early += lines;
    if (text !== '') this.isMidLine = !text.endsWith('\n');
  }

  onStart(send: (text: string | null) => void): void {
    const echo = (text: string): void => {
      this.onOutput({ text });
    };
    this.editor = new LineEditor({ echo, send, interrupt: () => this.stop?.() });
  }

  /** Glider's own words are in colour, to set them apart from the program's. */
  say(lines: string[]): void {
    this.onOutput({ text: `${this.isMidLine ? '\n' : ''}\x1b[36m${lines.join('\n')}\x1b[0m\n` });
  }

  finish(report: Report | undefined): void {
    this.editor = this.stop = undefined;
    const shorten = (file: string): string => vscode.workspace.asRelativePath(file);
    this.say(
      report
        ? ['', ...formatResults(report, shorten), ...report.diagnostics.map((one) => formatDiagnostic(one, shorten))]
        : ['Stopped.'],
    );
  }
}

export function registerRunProgram(glider: Glider): Subscription[] {
  const terminals = new Map<string, vscode.Terminal>();
  const runProgram = async ({ uri: { fsPath: file } }: vscode.TextDocument): Promise<Report | undefined> => {
    const stopping = new AbortController();
    const pty = new ProgramTerminal(() => {
      stopping.abort();
    });
    terminals.get(file)?.dispose();
    const terminal = vscode.window.createTerminal({
      name: path.basename(file),
      iconPath: new vscode.ThemeIcon('chip'),
      pty,
      isTransient: true,
    });
    terminals.set(file, terminal);
    terminal.show();
    pty.say([`Building and running ${path.basename(file)}. Ctrl+C stops it.`]);
    const report = await glider.start(file, (run) => {
      stopping.signal.addEventListener('abort', () => {
        // By now a newer run of this file may have taken over, and that one must go on.
        if (!run.signal.aborted) glider.workbench.stop(file);
      });
      return runFileProgram(file, { arguments: [], console: pty })(run);
    });
    pty.finish(report);
    return report;
  };
  return [
    glider.fileCommand('runProgram', runProgram),
    new vscode.Disposable(() => {
      for (const terminal of terminals.values()) terminal.dispose();
    }),
  ];
}
